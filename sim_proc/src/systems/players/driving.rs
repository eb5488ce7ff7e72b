//! What a driver's buttons do to a car or a boat.

use glam::DVec3;

use super::cockpit::{Cockpit, slewed};
use crate::content::VehicleControls;
use crate::state::Player;

/// Metres a second below which a car is at a standstill, where it may change direction and holds itself.
const STANDSTILL: f64 = 0.6;
/// The seconds that the steering takes to reach what is asked.
const STEERING_SECONDS: f64 = 0.25;
/// Radians of steering that are allowed at any speed, for the tyres' slip.
const SLIP_ANGLE: f64 = 0.035;

pub(super) fn controls(cockpit: &Cockpit<'_>, player: &Player, seconds: f64) -> VehicleControls {
    let (pedal, wheels) = (player.input.axis("move_y"), cockpit.grounded_wheels());
    let count = wheels.clone().count();
    let speed = (count > 0).then(|| wheels.map(|wheel| wheel.ground_speed).sum::<f64>() / count as f64);
    let (throttle, brake) = match speed {
        _ if !player.connected => (0.0, 1.0),
        Some(speed) if speed.abs() < STANDSTILL && pedal == 0.0 => (0.0, 1.0),
        Some(speed) if speed.abs() >= STANDSTILL && pedal * speed < 0.0 => (0.0, pedal.abs()),
        _ => (pedal, 0.0),
    };
    let lock = useful_lock(cockpit, speed.unwrap_or(cockpit.velocity.length()));
    let step = lock.max(cockpit.controls.steer.abs()) * seconds / STEERING_SECONDS;
    let steer = slewed(cockpit.controls.steer, player.input.axis("move_x") * lock, step);
    VehicleControls {
        throttle,
        brake,
        steer,
        yaw: steer,
        handbrake: player.input.is_down("jump"),
        ..VehicleControls::default()
    }
}

/// The fraction of full lock beyond which the tyres would only slide, at a speed.
fn useful_lock(cockpit: &Cockpit<'_>, speed: f64) -> f64 {
    let wheels = cockpit.equipment().flat_map(|equipment| &equipment.wheels);
    let Some(front) = wheels.clone().max_by(|a, b| a.steer.total_cmp(&b.steer)).filter(|it| it.steer > 0.0) else {
        return 1.0;
    };
    let wheelbase =
        wheels.map(|wheel| (wheel.position - front.position).dot(DVec3::Z).abs()).fold(4.0 * front.radius, f64::max);
    ((wheelbase * front.friction * cockpit.pull.length() / (speed * speed) + SLIP_ANGLE) / front.steer.to_radians())
        .min(1.0)
}
