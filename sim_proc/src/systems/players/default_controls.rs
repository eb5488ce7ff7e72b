//! What the default controls do: look about, change camera, and steer a character.

use std::f64::consts::TAU;

use super::cameras::chase_camera;
use crate::state::{Camera, Entities, Globals, Steering};

/// Radians. Looking straight up or down would leave the yaw undefined.
const MAX_PITCH: f64 = 1.55;
/// Running speed over walking speed.
const RUN: f64 = 2.0;

pub(crate) fn apply_default_controls(Globals { players, joints, .. }: &mut Globals, entities: &mut Entities) {
    for player in players.values_mut().filter(|player| player.connected) {
        let input = &player.input;
        player.yaw = (player.yaw + input.axis("look_x").to_radians()) % TAU;
        player.pitch = (player.pitch + input.axis("look_y").to_radians()).clamp(-MAX_PITCH, MAX_PITCH);
        if input.was_pressed("camera") {
            player.camera_cuts = player.camera_cuts.wrapping_add(1);
            player.camera = match player.camera {
                Camera::FirstPerson => player
                    .entity
                    .and_then(|id| entities.get(id))
                    .map_or(Camera::CHASE, |it| chase_camera(entities, joints, it)),
                Camera::Chase { .. } => Camera::FirstPerson,
                other => other,
            };
        }

        let Some(entity) = player.entity.and_then(|id| entities.get(id)).filter(|entity| entity.is_driven()) else {
            continue;
        };
        let [ahead, right] = player.heading();
        let heading = (ahead * input.axis("move_y") + right * input.axis("move_x")).clamp_length_max(1.0);
        let speed = entity.kind.blueprint.gait.speed * if input.is_down("run") { RUN } else { 1.0 };
        let steering = Steering { velocity: heading * speed, jump: input.is_down("jump") };
        if entity.components.character.is_some() {
            entities.edit(entity.id, |entity| entity.components.character.get_or_insert_default().steer(steering));
        }
    }
}
