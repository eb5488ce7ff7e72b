//! What a pilot's buttons do to a vehicle that flies on reaction control, as a `craft` does.
//!
//! With assistance, the controls ask for a velocity in the vehicle's named space, and its engines
//! hold it up and chase that velocity. The speed asked for grows with the room that there is, and a
//! descent is never faster than the engines can stop. By hand, the controls are the engines.

use farfield_shm::coords::{forward, rotation_from_ypr};
use glam::DVec3;

use super::cockpit::Cockpit;
use crate::content::{Hold, VehicleControls};
use crate::limits::MAX_SPEED;
use crate::state::Player;

/// The speed that the controls ask for with no clearance, and the seconds in which they would cross the clearance.
const CREEP: f64 = 7.0;
const CROSSING_SECONDS: f64 = 2.5;
/// What `run` multiplies the speed by. By hand, the thrust is this many times less without it.
const BOOST: f64 = 4.0;
/// Metres a second at which it meets the ground, and the seconds in which it closes what is left.
const TOUCHDOWN: f64 = 1.5;
const FLARE_SECONDS: f64 = 1.5;
/// The seconds in which the engines make up most of a missing velocity.
const RESPONSE_SECONDS: f64 = 0.25;
/// Its own radii of room within which it stays level, whichever way its pilot looks.
const LEVEL_WITHIN: f64 = 8.0;
/// Radians that it banks by, when it slides sideways.
const BANK: f64 = 0.35;

/// Metres a second squared that aren't worth firing for. Without this, a craft at rest could never coast.
const DEAD_BAND: f64 = 1e-5;

/// What the controller works from.
struct Hover {
    /// The greatest acceleration in any direction.
    thrust: f64,
    /// What is left of that after hovering. One that is too weak for that can still steer its fall.
    spare: f64,
    altitude: Option<f64>,
    /// The altitude, or else the distance to the space's origin.
    clearance: f64,
}

/// Whether it stands on something, and so needs no engines.
pub(super) fn is_resting(cockpit: &Cockpit<'_>) -> bool {
    cockpit.velocity.length() < CREEP && cockpit.is_grounded()
}

pub(super) fn controls(cockpit: &Cockpit<'_>, player: &Player, tick_seconds: f64) -> VehicleControls {
    let (input, level, is_resting) = (&player.input, player.horizon.declared, is_resting(cockpit));
    let down = |button| f64::from(u8::from(input.is_down(button)));
    // On the ground it only taxis, so that looking down at it doesn't drive it in.
    let ahead = forward(player.yaw, if is_resting { player.pitch.max(0.0) } else { player.pitch });
    let right = forward(player.yaw, 0.0).cross(DVec3::Y);
    let stick =
        ahead * input.axis("move_y") + right * input.axis("move_x") + DVec3::Y * (down("jump") - down("descend"));
    if is_resting && stick.with_y(0.0).length() < 1e-6 && stick.y <= 0.0 {
        return VehicleControls::parked();
    }
    let (stick, boost) = (level * stick.clamp_length_max(1.0), if input.is_down("run") { BOOST } else { 1.0 });
    let hover = Hover::of(cockpit);
    let acceleration = if player.is_flying_manually {
        stick * hover.thrust * boost / BOOST
    } else {
        let missing = hover.wanted_velocity(stick, boost, level * DVec3::Y) - cockpit.velocity;
        ((missing / RESPONSE_SECONDS.max(2.0 * tick_seconds)).clamp_length_max(hover.spare) - cockpit.pull)
            .clamp_length_max(hover.thrust)
    };
    let aloft = (hover.clearance / cockpit.entity.radius() / LEVEL_WITHIN - 0.5).clamp(0.0, 1.0);
    let attitude = level * rotation_from_ypr(player.yaw, player.pitch * aloft, BANK * input.axis("move_x") * aloft);
    VehicleControls {
        acceleration: if acceleration.length() < DEAD_BAND { DVec3::ZERO } else { acceleration },
        hold: Some(Hold::Rotation(attitude.normalize())),
        ..VehicleControls::default()
    }
}

impl Hover {
    fn of(cockpit: &Cockpit<'_>) -> Self {
        let members = cockpit.layout.members.iter().filter_map(|&(id, _)| cockpit.entities.live_entity(id));
        let masses = members.map(|live| (live.mass_properties().mass, live.entity.kind.blueprint.craft));
        let (mass, built_in) = masses
            .fold((0.0, 0.0), |sum, (mass, craft)| (sum.0 + mass, sum.1 + craft.map_or(0.0, |it| it.thrust * mass)));
        // A sixth of them push along any direction.
        let rcs: f64 =
            cockpit.equipment().flat_map(|it| &it.thrusters).filter(|it| it.rcs).map(|it| it.thrust / 6.0).sum();
        let (thrust, altitude) = (((built_in + rcs) / mass).min(MAX_SPEED / 2.0), cockpit.altitude());
        let spare = (thrust - cockpit.pull.length()).max(thrust / 4.0);
        Self { thrust, spare, altitude, clearance: altitude.unwrap_or(cockpit.position.length()) }
    }

    fn wanted_velocity(&self, stick: DVec3, boost: f64, up: DVec3) -> DVec3 {
        // From this speed it can stop within the room, with half of its thrust to spare.
        let stoppable = (self.spare * self.clearance).sqrt();
        let wanted = stick * (CREEP + (self.clearance / CROSSING_SECONDS).min(stoppable)) * boost;
        let Some(altitude) = self.altitude else { return wanted };
        let (sink, safe) = (-wanted.dot(up), TOUCHDOWN + (altitude / FLARE_SECONDS).min(stoppable));
        // It keeps its heading, and slows along it.
        if sink > safe { wanted * safe / sink } else { wanted }
    }
}
