//! Collects the text and the numbers that the HUD shows.

use farfield_shm::Link;
use farfield_shm::coords::SpaceId;
use farfield_shm::kit::scene::{Location, PlayerClient};
use farfield_shm::wire::{HudText, PacketInfo, Space};
use glam::Vec3;

use super::app::{App, HudMode};
use crate::camera::{CameraController, FollowTarget};
use crate::ui::{CellMap, HudStats, HudStatus, LIVE_HELP, PlanetPlace, REPLAY_HELP, RoomMap, SelectedEntity};

/// The most spaces that the menu lists.
const MAX_LISTED_SPACES: usize = 256;
const FLY_HELP: [(&str, &str); 4] =
    [("W A S D Q E", "fly"), ("Drag, arrows", "look"), ("Wheel, Shift", "speed"), ("Home", "back to the start")];

/// The notice that F4 shows.
const PLAIN_F32_NOTICE: &str = "Drawn as a plain f32 engine would, which here moves in steps of";

impl App {
    /// Returns the HUD's content. `now` is on the loader's clock.
    pub(super) fn hud_data(&mut self, now: f64) -> (Option<HudStats>, HudStatus) {
        let stats = (self.hud_mode != HudMode::Hidden).then(|| self.hud_stats(now)).flatten();
        let mut status = self.hud_status();
        if stats.is_some() && matches!(self.hud_mode, HudMode::Welcome | HudMode::Help) {
            status.help = help(&self.client, &self.camera, status.space_names.len() > 1);
        }
        (stats, status)
    }

    fn hud_stats(&mut self, now: f64) -> Option<HudStats> {
        let (viewpoint, size, triangles) = (self.camera.viewpoint, self.surface.size(), self.live_view.stats.triangles);
        let (scene, location) = (self.live_view.scene_at(now)?, viewpoint.location);
        let state = |id| self.client.status.entity.clone().filter(|state| state.id == id);
        let marker = |id| {
            // A static entity isn't among a packet's instances, so use the position that the simulation reported.
            let reported = state(id).and_then(|state| {
                let space = scene.spaces.iter().find(|space| space.name() == state.space)?.id;
                Some((Location { space, ..Location::default() }.translated(state.position, viewpoint.cell_size), 0.0))
            });
            let (at, radius) = scene.find_entity(id).or(reported)?;
            let point = scene.space_transforms(viewpoint).corner(at.space, at.cell)?.point(at.offset).as_vec3();
            let clip = viewpoint.clip_from_eye(size) * point.extend(1.0);
            (clip.w > 0.0).then(|| Vec3::new(clip.x, clip.y, radius / viewpoint.tan_half_fov(size).y) / clip.w)
        };
        let selection = self.selected.map(|id| SelectedEntity {
            id,
            state: state(id),
            marker: marker(id),
            is_followed: self.camera.target() == Some(FollowTarget::Entity(id)),
        });
        let name = scene.spaces.get(location.space).map(Space::name).filter(|name| !name.is_empty());
        Some(HudStats {
            info: scene.snapshot.tick.info,
            triangles,
            space: name.map_or_else(|| format!("number {}", location.space.0), str::to_owned),
            cell: location.cell,
            offset: location.offset,
            position: location.position(viewpoint.cell_size),
            place: PlanetPlace::of(viewpoint, scene.spaces),
            speed: self.camera.fly_camera.map(|camera| camera.speed),
            frames_per_second: self.timing.mean.map(f64::recip),
            frame_times: self.timing.recent.iter().copied().collect(),
            selection,
        })
    }

    fn hud_status(&self) -> HudStatus {
        let Self { name, live_view, client, .. } = self;
        let (status, newest, world) = (live_view.loader.status(), live_view.newest(), &client.status.inspection);
        let is_attached = matches!(status.link, Link::Attached { .. });
        let (state, waiting) = match (status.link, newest) {
            (Link::Incompatible { message }, _) => ("incompatible".into(), Some(message)),
            (Link::Attached { .. }, Some(newest)) if !status.waiting_for_blob => {
                (describe_speed(&newest.tick.info), None)
            }
            (Link::Attached { .. }, _) => ("loading".into(), Some(format!("Loading the world \"{name}\"…"))),
            (_, None) => ("waiting".into(), Some(format!("Waiting for a world named \"{name}\"…"))),
            (_, Some(_)) => ("waiting".into(), Some("Waiting for the simulation…".into())),
        };
        let text = |kind| newest.map(|newest| newest.tick.text_for(client.player(), kind));
        let notices = [
            text(HudText::NOTICE),
            client.status.refusal().map(str::to_owned),
            newest.and_then(|newest| newest.unusable.as_ref()).map(|(_, problem)| problem.to_string()),
            (live_view.stats.omitted > 0)
                .then(|| "Some of what is in view is past the renderer's limits, and is left out.".into()),
            self.hot_reload.problem.clone(),
            self.toast.as_ref().map(|(toast, _)| toast.clone()),
            self.options.overlays.plain_f32.then(|| format!("{PLAIN_F32_NOTICE} {} m (F4)", self.f32_step())),
        ];
        let spaces = newest.into_iter().flat_map(|newest| newest.tick.spaces.iter());
        let space_names: Vec<_> = spaces
            .map(Space::name)
            .filter(|name| !name.is_empty())
            .take(MAX_LISTED_SPACES)
            .map(str::to_owned)
            .collect();
        let for_cell_map = newest.filter(|_| self.options.shows_cells);
        HudStatus {
            state,
            link: if is_attached { format!("linked to pid {}", world.sim_pid) } else { "no link".into() },
            waiting,
            replay: client.status.replay,
            warp: newest
                .and_then(|newest| newest.tick.spaces.get(SpaceId::ROOT))
                .filter(|_| space_names.len() > 1)
                .map(|root| root.warp),
            game: text(HudText::GAME).unwrap_or_default(),
            notices: notices.into_iter().flatten().filter(|notice| !notice.is_empty()).collect(),
            help: Vec::new(),
            cells: for_cell_map.map(|newest| CellMap::around(&self.camera.viewpoint, &newest.tick.cells)),
            rooms: RoomMap::around(&self.camera.viewpoint, &live_view.renderer.footprints, live_view.stats.rooms_drawn),
            scene: world.scene.clone(),
            scenes: world.scenes.clone(),
            space_names,
            adapter: Some((self.surface.adapter.clone(), live_view.default_preset)),
            is_supervised: self.is_supervised,
        }
    }

    /// Returns the spacing of f32 values, in metres, at the camera's distance from the root's origin.
    fn f32_step(&self) -> f32 {
        let viewpoint = self.camera.viewpoint;
        let in_root = self
            .live_view
            .newest()
            .and_then(|newest| viewpoint.in_space(newest.tick.spaces.tree(), SpaceId::default()));
        let farthest =
            in_root.unwrap_or(viewpoint).location.position(viewpoint.cell_size).abs().max_element().max(1.0) as f32;
        farthest.next_up() - farthest
    }
}

fn describe_speed(info: &PacketInfo) -> String {
    let kind = if info.flags & PacketInfo::REPLAY != 0 { "replay" } else { "live" };
    match info.speed {
        _ if info.flags & PacketInfo::PAUSED != 0 => "paused".into(),
        0.0 => format!("{kind}, unpaced"),
        1.0 => kind.into(),
        speed => format!("{kind} ×{speed}"),
    }
}

/// Replaces the name of a stock control, such as "move x", with a description for players.
fn with_friendly_name((keys, name): (String, String)) -> (String, String) {
    let meaning = match name.as_str() {
        "move x" => "go left, right",
        "move y" => "go back, ahead",
        "look x" => "turn",
        "look y" => "look down, up",
        "camera" => "first, third person",
        _ => return (keys, name),
    };
    (keys, meaning.into())
}

/// Returns the keys that work in the current mode, each with its description.
fn help(client: &PlayerClient, camera: &CameraController, has_spaces: bool) -> Vec<(String, String)> {
    let mut rows = Vec::new();
    let mut window_keys = Vec::new();
    if camera.fly_camera.is_some() {
        window_keys.extend(FLY_HELP);
        window_keys.push(("G", if camera.target().is_some() { "stop following" } else { "follow" }));
    } else if let Some(bindings) = &client.bindings {
        rows.push(("Click, Esc".into(), "take, free the mouse".into()));
        rows.extend(bindings.help().into_iter().map(with_friendly_name));
    }
    if camera.is_free || camera.fly_camera.is_none() {
        window_keys.push(("Tab", if camera.is_free { "stop flying" } else { "fly free" }));
    }
    window_keys.extend(if client.status.replay.is_some() { &REPLAY_HELP[..] } else { &LIVE_HELP });
    window_keys.extend(has_spaces.then_some(("N B", "next, previous space")));
    window_keys.push((if camera.fly_camera.is_some() { "Click" } else { "Right click" }, "inspect"));
    window_keys.extend([("F4", "see it in plain f32"), ("F12", "screenshot")]);
    window_keys.push(("F1, F11", "hide this, hide all"));
    rows.extend(window_keys.into_iter().map(|(keys, meaning)| (keys.into(), meaning.into())));
    rows
}
