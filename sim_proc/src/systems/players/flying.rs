//! What a pilot's buttons do to an aeroplane or a rocket.
//!
//! By hand, the stick moves the control surfaces. With assistance it asks for a rate of pitch and an angle of bank, and
//! the attitude hold flies a level, coordinated turn that stays short of the stall.

use glam::DVec3;

use super::cockpit::{Cockpit, slewed};
use crate::content::{Hold, VehicleControls};
use crate::physics::SignedParts;
use crate::state::{Player, up_against};

/// The seconds that the throttle and the stick take over their travel.
const THROTTLE_SECONDS: f64 = 1.5;
const STICK_SECONDS: f64 = 0.3;
/// Radians of bank, and radians a second of pitch and of roll, at full stick.
const BANK: f64 = 0.95;
const PITCH_RATE: f64 = 0.5;
const ROLL_RATE: f64 = 1.6;
/// The rate at which it closes an error of bank, of sideslip or of the angle of attack, per second.
const GAIN: f64 = 2.5;
/// The fraction of the stall's angle of attack that it keeps within.
const STALL_MARGIN: f64 = 0.7;
/// Metres a second below which an aeroplane with its throttle closed holds itself on its brakes.
const TAXI_SPEED: f64 = 2.0;

pub(super) fn controls(cockpit: &Cockpit<'_>, player: &Player, seconds: f64) -> VehicleControls {
    let (input, before) = (&player.input, cockpit.controls);
    let down = |button| f64::from(u8::from(input.is_down(button)));
    let throttle = (before.throttle + (down("run") - down("descend")) * seconds / THROTTLE_SECONDS).clamp(0.0, 1.0);
    let (across, back) = (input.axis("move_x"), 0.0 - input.axis("move_y"));
    let moved = |control, target| slewed(control, target, seconds / STICK_SECONDS);
    let is_waiting = throttle == 0.0 && cockpit.velocity.length() < TAXI_SPEED;
    let brake = if is_waiting { 1.0 } else { down("jump") };
    let plain = VehicleControls { throttle, brake, pitch: moved(before.pitch, back), ..VehicleControls::default() };
    if !cockpit.is_aeroplane() {
        let hold = before.hold.or(Some(Hold::Still)).filter(|_| !player.is_flying_manually);
        // One that thrusts along its Y is tipped sideways by its roll control.
        let main = cockpit.equipment().flat_map(|it| &it.thrusters).filter(|it| !it.rcs);
        let is_upright = main.map(|it| it.direction * it.thrust).sum::<DVec3>().abs().max_position() == 1;
        let (yaw, roll) = if is_upright { (0.0, moved(before.roll, across)) } else { (moved(before.yaw, across), 0.0) };
        return VehicleControls { yaw, roll, hold, ..plain };
    }
    if cockpit.grounded_wheels().next().is_some() {
        let steer = moved(before.steer, across / (1.0 + cockpit.velocity.length_squared() / 100.0));
        return VehicleControls { steer, yaw: steer, ..plain };
    }
    match assisted_spin(cockpit, across, back).filter(|_| !player.is_flying_manually) {
        Some(spin) => VehicleControls { pitch: 0.0, hold: Some(Hold::Spin(spin)), ..plain },
        None => VehicleControls { roll: moved(before.roll, across), ..plain },
    }
}

/// The angle of attack at which the largest wing stalls, in radians from the vehicle's own −Z.
pub(super) fn stall_angle(cockpit: &Cockpit<'_>) -> Option<f64> {
    let wing = cockpit.equipment().flat_map(|it| &it.wings).max_by(|a, b| a.area.total_cmp(&b.area))?;
    Some(wing.stall.to_radians() - libm::asin((wing.rotation * DVec3::NEG_Z).y.clamp(-1.0, 1.0)))
}

/// The angular velocity that carries out the stick, about the vehicle's own axes. It has none unless it flies in air.
fn assisted_spin(cockpit: &Cockpit<'_>, across: f64, back: f64) -> Option<DVec3> {
    let airspeed = cockpit.airspeed().filter(|it| it.length() > TAXI_SPEED)?;
    let up = cockpit.rotation.inverse() * up_against(cockpit.pull)?;
    let (bank, level) = (libm::atan2(-up.x, up.y), (1.0 - up.z * up.z).positive_part());
    let turn = up * -(cockpit.pull.length() * libm::tan(bank.clamp(-BANK, BANK)) * level / airspeed.length());
    let (attack, most) = (libm::atan2(-airspeed.y, -airspeed.z), STALL_MARGIN * stall_angle(cockpit)?.abs());
    let pitch = (turn.x + back * PITCH_RATE).min((most - attack) * GAIN).max((-most - attack) * GAIN);
    let roll = ((across * BANK - bank) * GAIN).clamp(-ROLL_RATE, ROLL_RATE) * level;
    Some(
        DVec3::new(pitch, turn.y - GAIN * airspeed.x / airspeed.length(), turn.z - roll)
            .clamp_length_max(2.0 * ROLL_RATE),
    )
}
