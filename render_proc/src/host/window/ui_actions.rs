//! Carries out UI actions: those from the HUD, selecting an entity, dropping a model and taking a screenshot.

use std::path::{Path, PathBuf};

use farfield_shm::Manifest;
use farfield_shm::kit::scene::Viewpoint;
use farfield_shm::process::kill;
use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::{Action, Query};
use glam::{DVec3, Vec2};
use serde_json::json;

use super::app::App;
use crate::camera::{CameraRequest, FollowTarget};
use crate::ui::UiAction;

/// The smallest and largest size of a dropped model, as fractions of its distance from the camera.
const DROPPED_SIZES: [f64; 2] = [0.08, 0.35];

impl App {
    pub(super) fn apply_action(&mut self, action: UiAction) {
        match action {
            UiAction::Send(command) => _ = self.client.session.post(*command),
            UiAction::Follow(id) => self.camera.request(CameraRequest::Follow(FollowTarget::Entity(id))),
            UiAction::StopFollowing => self.camera.toggle_follow(),
            UiAction::Deselect => self.selected = None,
            UiAction::GoToSpace(space) => self.camera.request(CameraRequest::Named(space)),
            UiAction::Screenshot => self.screenshot(),
            UiAction::KillSimulation => Manifest::read(&self.name).iter().for_each(|manifest| kill(manifest.sim_pid)),
            UiAction::KillRenderer => {
                self.saved_state.save(&self.camera, &self.options);
                kill(std::process::id());
            }
            UiAction::LoseDevice => self.surface.gpu.simulate_loss(),
        }
    }

    /// Selects the entity under a pixel, for the inspector.
    pub(super) fn select(&mut self, at: Vec2) {
        let picked = self.live_view.pick(self.camera.viewpoint, self.surface.size(), at);
        self.selected = picked.map(|picked| picked.entity).filter(|&id| id != EntityId::NONE);
        self.selected.into_iter().for_each(|id| _ = self.client.session.post(Query::Get { entity: id.into() }));
        self.needs_layout = true;
    }

    /// Spawns a model above the surface at the centre of the picture, scaled to be visible from the camera. If no
    /// surface is near, the model is placed in front of the camera.
    pub(super) fn add_model(&mut self, path: &Path) {
        let (viewpoint, size) = (self.camera.viewpoint, self.surface.size());
        let Some(file) = path.to_str() else { return self.show_toast("A model's path must be UTF-8 text.".into()) };
        let Some(space) =
            self.live_view.newest().and_then(|newest| newest.tick.spaces.get(viewpoint.location.space).copied())
        else {
            return self.show_toast("There is no world to add it to yet.".into());
        };
        let Viewpoint { location, cell_size, rotation, focus, .. } = viewpoint;
        // The player's own character would hide a model that fell straight ahead.
        let sideways = if self.is_playing() { 0.3 } else { 0.0 };
        let centre =
            Vec2::new(size[0] as f32 - sideways / viewpoint.tan_half_fov(size).y * size[1] as f32, size[1] as f32)
                / 2.0;
        let hit = self.live_view.pick(viewpoint, size, centre).map(|picked| picked.point.as_dvec3());
        let hit = hit.filter(|point| point.length() < 4.0 * f64::from(focus));
        let point = hit.unwrap_or(rotation * DVec3::new(-f64::from(sideways), 0.0, -1.0) * 2.0 * f64::from(focus));
        let (fit, position) =
            (DROPPED_SIZES.map(|fraction| fraction * point.length()), location.position(cell_size) + point);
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
        self.client.session.post(Action::Spawn(keys.into_iter().map(|(key, value)| (key.into(), value)).collect()));
    }

    /// Saves the picture without the HUD, in the current folder, under the first unused name.
    fn screenshot(&mut self) {
        let Some(picture) = self.live_view.capture(&self.surface.gpu, self.camera.viewpoint, self.surface.size())
        else {
            return;
        };
        let mut names = (1..).map(|number| PathBuf::from(format!("farfield-{number:03}.png")));
        let path = names.find(|path| !path.exists()).unwrap_or_default();
        let path = std::path::absolute(&path).unwrap_or(path);
        let saved = picture.and_then(|picture| picture.save(&path));
        self.show_toast(saved.map_or_else(|error| error.to_string(), |()| format!("Saved {}", path.display())));
    }
}
