//! Carrying out what the user asks for.

use std::path::{Path, PathBuf};

use farfield_shm::Manifest;
use farfield_shm::kit::scene::Viewpoint;
use farfield_shm::process::kill;
use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::{Action, Query};
use glam::{DVec3, Vec2};
use serde_json::json;

use super::app::App;
use super::hud::Wish;
use super::pilot::Visit;
use super::visit::Target;

/// The least and the most that a dropped model measures, as shares of its distance from the camera.
const DROPPED_SIZES: [f64; 2] = [0.08, 0.35];

impl App {
    pub(super) fn grant(&mut self, wish: Wish) {
        match wish {
            Wish::Send(command) => _ = self.seat.session.post(*command),
            Wish::Follow(id) => self.pilot.visit(Visit::Follow(Target::Entity(id))),
            Wish::LetGo => self.pilot.toggle_follow(),
            Wish::Deselect => self.selected = None,
            Wish::Visit(space) => self.pilot.visit(Visit::Named(space)),
            Wish::Screenshot => self.screenshot(),
            Wish::KillSimulation => Manifest::read(&self.name).iter().for_each(|manifest| kill(manifest.sim_pid)),
            Wish::KillRenderer => {
                self.notes.keep(&self.pilot, &self.options);
                kill(std::process::id());
            }
            Wish::LoseDevice => self.screen.gpu.lose(),
        }
    }

    /// Inspects what is at a pixel.
    pub(super) fn select(&mut self, at: Vec2) {
        let picked = self.stage.pick(self.pilot.viewpoint, self.screen.size(), at);
        self.selected = picked.map(|picked| picked.entity).filter(|&id| id != EntityId::NONE);
        self.selected.into_iter().for_each(|id| _ = self.seat.session.post(Query::Get { entity: id.into() }));
        self.unsettled = true;
    }

    /// Lets a model fall onto what is in the middle of the picture, at a size that can be seen from here.
    /// With nothing there, or nothing near, it hangs ahead of the camera.
    pub(super) fn add_model(&mut self, path: &Path) {
        let (viewpoint, size) = (self.pilot.viewpoint, self.screen.size());
        let Some(file) = path.to_str() else { return self.say("A model's path must be UTF-8 text.".into()) };
        let Some(space) = self.stage.newest().and_then(|newest| newest.tick.spaces.get(viewpoint.place.space).copied())
        else {
            return self.say("There is no world to add it to yet.".into());
        };
        let Viewpoint { place, cell_size, rotation, focus, .. } = viewpoint;
        // A player's own figure would hide what fell straight ahead.
        let aside = if self.is_playing() { 0.3 } else { 0.0 };
        let middle =
            Vec2::new(size[0] as f32 - aside / viewpoint.spread(size).y * size[1] as f32, size[1] as f32) / 2.0;
        let hit = self.stage.pick(viewpoint, size, middle).map(|picked| picked.point.as_dvec3());
        let hit = hit.filter(|point| point.length() < 4.0 * f64::from(focus));
        let point = hit.unwrap_or(rotation * DVec3::new(-f64::from(aside), 0.0, -1.0) * 2.0 * f64::from(focus));
        let (fit, position) = (DROPPED_SIZES.map(|share| share * point.length()), place.position(cell_size) + point);
        let up = space.up(position).filter(|_| hit.is_some() || self.is_playing());
        let keys = [
            ("model", json!(file)),
            ("fit", json!(fit)),
            ("animation", json!(true)),
            ("collider", json!("box")),
            ("body", json!(if up.is_some() { "dynamic" } else { "fixed" })),
            ("position", json!(position + up.unwrap_or_default() * fit[1] * 0.6)),
            ("space", json!(Some(space.name()).filter(|_| space.id != Default::default()))),
        ];
        self.seat.session.post(Action::Spawn(keys.into_iter().map(|(key, value)| (key.into(), value)).collect()));
    }

    /// Saves the picture without the HUD, in the current folder, under a name that no file has.
    fn screenshot(&mut self) {
        let Some(picture) = self.stage.capture(&self.screen.gpu, self.pilot.viewpoint, self.screen.size()) else {
            return;
        };
        let mut names = (1..).map(|number| PathBuf::from(format!("farfield-{number:03}.png")));
        let path = names.find(|path| !path.exists()).unwrap_or_default();
        let path = std::path::absolute(&path).unwrap_or(path);
        let saved = picture.and_then(|picture| picture.save(&path));
        self.say(saved.map_or_else(|error| error.to_string(), |()| format!("Saved {}", path.display())));
    }
}
