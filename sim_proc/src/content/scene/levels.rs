//! Adding levels to a scene: their entities, and a start for the player and the camera.

use glam::DVec3;

use super::camera::CameraOptions;
use super::description::Scene;
use super::repeated_entities::EntityPlacement;
use crate::content::level::LevelStart;
use crate::content::{Body, Gait, Invalid, Levels, Spawn};

/// The camera's height above a level's start, in metres.
const EYE_HEIGHT: f64 = 1.4;
/// The height of a player's feet above a level's start in metres, which keeps them clear of a slanted floor.
const CLEARANCE: f64 = 0.1;

impl Scene {
    pub(in crate::content) fn add_levels(
        &mut self,
        levels: &Levels,
        fixtures: Vec<Spawn>,
        starts_player: bool,
        camera: CameraOptions,
    ) -> Result<CameraOptions, Invalid> {
        self.levels = levels.iter().map(|opened| opened.level.clone()).collect();
        self.placements.extend(fixtures.into_iter().map(|spawn| EntityPlacement::new(spawn, None)));
        let Some(start) = levels.report().and_then(|report| report.start) else { return Ok(camera) };
        if starts_player {
            let LevelStart { position, rotation, space, .. } = start;
            let player = Spawn { space: space.into(), ..self.player.take().unwrap_or_else(default_level_player) };
            let player = player.rotated(rotation).in_room(&start.name);
            let lowest =
                Some(player.extent(&self.library)?).filter(|extent| !extent.is_empty()).map_or(0.0, |it| it.min.y);
            self.player = Some(player.at(position + DVec3::Y * (CLEARANCE - lowest)));
        }
        Ok(camera.or_at(&start, EYE_HEIGHT))
    }
}

/// Returns a character that is sized for sectors: it passes under three clicks, steps up one, and jumps onto four.
fn default_level_player() -> Spawn {
    let gait = Gait { jump_speed: 6.6, step_height: 0.55, ..Gait::default() };
    Spawn::capsule(0.28, 1.45).body(Body::Character).gait(gait).colored([0.1, 0.45, 0.5])
}
