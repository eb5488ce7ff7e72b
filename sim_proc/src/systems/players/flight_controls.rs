//! The flight controller, which turns a player's default controls into a craft's thrust and rotation.
//!
//! With assistance, the controls ask for a velocity in the craft's declared space, and its engines
//! hold it up and chase that velocity. The speed asked for grows with the room that there is, and a
//! descent is never faster than the engines can stop. By hand, the controls are the engines.

use std::fmt;

use farfield_shm::coords::{Relation, rotation_from_ypr};
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use crate::content::{Craft, Landscape};
use crate::physics::SignedParts;
use crate::state::{ContactSet, Entities, Entity, FrozenEntities, Globals, Player, Spaces};
use crate::systems::forces;

/// The speed that the controls ask for with no clearance, and the seconds in which they would cross the clearance.
const CREEP: f64 = 7.0;
const CROSSING_SECONDS: f64 = 2.5;
/// What `run` multiplies the speed by. By hand, the thrust is this many times less without it.
const BOOST: f64 = 4.0;
/// Metres a second at which it meets the ground, and the seconds in which it closes what is left.
const TOUCHDOWN: f64 = 1.5;
const FLARE_SECONDS: f64 = 1.5;
/// The seconds in which the engines make up most of a missing velocity, or of a turn.
const RESPONSE_SECONDS: f64 = 0.25;
/// Its own radii of room within which it stays level, whichever way its pilot looks.
const LEVEL_WITHIN: f64 = 8.0;
/// Radians that it banks by, when it slides sideways.
const BANK: f64 = 0.35;

/// What the flight controller knows of a craft. Vectors are along the axes of its own space.
pub(crate) struct FlightState<'a> {
    entity: &'a Entity,
    craft: Craft,
    /// The name of its declared space, and how that moves as its own sees it.
    place: &'a str,
    frame: Relation,
    /// Against the declared space.
    velocity: DVec3,
    /// The acceleration that it would have there without its engines.
    pull: DVec3,
    /// Metres between its underside and the ground, if there is land.
    altitude: Option<f64>,
    /// Its clearance: the altitude, or else the distance to the space's origin.
    clearance: f64,
    pub is_resting: bool,
}

/// Sets the thrust and the angular velocity of each craft that a player flies.
pub(crate) fn apply_flight_controls(
    globals: &mut Globals,
    entities: &mut Entities,
    contacts: &ContactSet,
    frozen: &FrozenEntities,
    tick_seconds: f64,
) {
    globals.players.values_mut().for_each(|player| player.is_flying_manually ^= player.input.was_pressed("assist"));
    let seconds = RESPONSE_SECONDS.max(2.0 * tick_seconds);
    let commands = globals.players.values().filter_map(|player| {
        let flight = FlightState::of(&globals.spaces, entities, contacts, frozen, player)?;
        Some((flight.entity.id, flight.engines(player, seconds)))
    });
    for (id, engines) in Vec::from_iter(commands) {
        let Some([thrust, spin]) = engines else {
            cut_engines(entities, id);
            continue;
        };
        // A craft that has been set aside refuses, which does no harm.
        let _ = forces::set_acceleration(entities, id, thrust);
        let _ = forces::set_spin(entities, &globals.joints, id, spin);
    }
}

/// Ends the thrust of an entity, if it is a craft.
pub(super) fn cut_engines(entities: &mut Entities, id: EntityId) {
    let thrusts = |entity: &Entity| entity.kind.blueprint.craft.is_some() && entity.acceleration != DVec3::ZERO;
    if entities.get(id).is_some_and(thrusts) {
        let _ = forces::set_acceleration(entities, id, DVec3::ZERO);
    }
}

/// Whether a craft touches anything outside it, with its hull or with what is fixed in its interior.
fn is_grounded(spaces: &Spaces, entities: &Entities, contacts: &ContactSet, craft: EntityId) -> bool {
    let aboard = spaces.attached_to(craft).map(|space| entities.in_space(space)).unwrap_or_default();
    let fixed = aboard.iter().copied().filter(|&id| entities.get(id).is_some_and(|entity| !entity.is_movable()));
    let mut touched = fixed.chain([craft]).flat_map(|id| contacts.of(id));
    touched.any(|(other, sensor)| sensor.is_none() && other != craft && aboard.binary_search(&other).is_err())
}

impl<'a> FlightState<'a> {
    /// The state of the craft that a player flies, if they fly one.
    pub fn of(
        spaces: &'a Spaces,
        entities: &'a Entities,
        contacts: &ContactSet,
        frozen: &FrozenEntities,
        player: &Player,
    ) -> Option<Self> {
        let entity = entities.get(player.entity?)?;
        let (craft, space) = (entity.kind.blueprint.craft?, spaces.declared(entity.space));
        let (there, frame) = (spaces.relate(entity.space, space), spaces.relate(space, entity.space));
        let (position, velocity) =
            (there.position(entity.position()), there.velocity_at(entity.position(), entity.motion.velocity));
        let altitude = frozen.procgen(space).land.as_ref().and_then(|land| match &land.shape {
            Landscape::Flat(ground) => Some(position.y - ground.height_at(position.x, position.z)?),
            Landscape::Round(globe) => Some(globe.altitude(position)),
        });
        let altitude = altitude.map(|altitude| (altitude + entity.kind.bounds.min.y * entity.scale.y).positive_part());
        Some(Self {
            entity,
            craft,
            place: spaces[space].config.name.as_deref()?,
            frame,
            velocity: frame.direction(velocity),
            pull: frame.direction(spaces.field(space).pull(position, velocity)),
            altitude,
            clearance: altitude.unwrap_or(position.length()),
            is_resting: velocity.length() < CREEP && is_grounded(spaces, entities, contacts, entity.id),
        })
    }

    /// The thrust and the spin that the controls ask for, unless the engines are to be off.
    fn engines(&self, player: &Player, seconds: f64) -> Option<[DVec3; 2]> {
        let (input, [gaze, up], [ahead, right]) = (&player.input, player.own_directions(), player.heading());
        let down = |button| f64::from(u8::from(input.is_down(button)));
        // On the ground it only taxis, so that looking down at it doesn't drive it in.
        let forward = if self.is_resting && player.pitch < 0.0 { ahead } else { gaze };
        let stick =
            forward * input.axis("move_y") + right * input.axis("move_x") + up * (down("jump") - down("descend"));
        let (stick, boost) = (stick.clamp_length_max(1.0), if input.is_down("run") { BOOST } else { 1.0 });
        if self.is_resting && stick.reject_from(up).length() < 1e-6 && stick.dot(up) <= 0.0 {
            return None;
        }
        let thrust = if player.is_flying_manually {
            stick * self.craft.thrust * boost / BOOST
        } else {
            let missing = (self.wanted_velocity(stick, boost, up) - self.velocity) / seconds;
            (missing.clamp_length_max(self.spare_thrust()) - self.pull).clamp_length_max(self.craft.thrust)
        };
        let aloft = (self.clearance / self.entity.radius() / LEVEL_WITHIN - 0.5).clamp(0.0, 1.0);
        let attitude = rotation_from_ypr(player.yaw, player.pitch * aloft, BANK * input.axis("move_x") * aloft);
        Some([thrust, self.spin_toward(player.horizon.rotation * attitude, seconds)])
    }

    /// The thrust that is left after hovering. One that is too weak for that can still steer its fall.
    fn spare_thrust(&self) -> f64 {
        (self.craft.thrust - self.pull.length()).max(self.craft.thrust / 4.0)
    }

    fn wanted_velocity(&self, stick: DVec3, boost: f64, up: DVec3) -> DVec3 {
        // From this speed it can stop within the room, with half of its thrust to spare.
        let stoppable = (self.spare_thrust() * self.clearance).sqrt();
        let wanted = stick * (CREEP + (self.clearance / CROSSING_SECONDS).min(stoppable)) * boost;
        let Some(altitude) = self.altitude else { return wanted };
        let (sink, safe) = (-wanted.dot(up), TOUCHDOWN + (altitude / FLARE_SECONDS).min(stoppable));
        // It keeps its heading, and slows along it.
        if sink > safe { wanted * safe / sink } else { wanted }
    }

    fn spin_toward(&self, attitude: DQuat, seconds: f64) -> DVec3 {
        let turn = attitude * self.entity.pose().rotation.inverse();
        let error = 2.0 * turn.xyz() * turn.w.signum();
        self.frame.spin + (error / seconds).clamp_length_max(self.craft.turn.to_radians())
    }
}

impl fmt::Display for FlightState<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let metres = |f: &mut fmt::Formatter<'_>, metres: f64| match metres {
            ..1e3 => write!(f, "{metres:.0} m"),
            ..1e6 => write!(f, "{:.1} km", metres / 1e3),
            _ => write!(f, "{:.0} km", metres / 1e3),
        };
        metres(f, self.clearance)?;
        write!(f, " {} {}, at ", if self.altitude.is_some() { "above" } else { "from" }, self.place)?;
        metres(f, self.velocity.length())?;
        f.write_str("/s")
    }
}
