//! Spaces: the same physics wherever they are, and how they move.

mod auto_spaces;
mod coasting;
mod force_fields;
mod hidden_spaces;
mod kepler_orbits;
mod motion;
mod real_orbits;
mod same_physics_anywhere;
mod ships;
mod transfers;

use farfield_sim::shm::coords::SpaceId;

use super::*;

const EARTH_GM: f64 = 3.986e14;

fn space(simulation: &Simulation, name: &str) -> SpaceId {
    simulation.world().space(name).unwrap().id()
}

/// The position and velocity of a space's origin, in another.
fn origin_in(simulation: &Simulation, space: &str, other: &str) -> (DVec3, DVec3) {
    let relation = simulation.world().relate(space, other).unwrap();
    (relation.translation, relation.velocity)
}

/// An entity's position and velocity in a space, whichever it is in.
fn state_in(simulation: &Simulation, id: EntityId, space: &str) -> (DVec3, DVec3) {
    let entity = get(simulation, id);
    let relation = simulation.world().relate(entity.space(), space).unwrap();
    (relation.position(entity.position()), relation.velocity_at(entity.position(), entity.velocity()))
}

/// The position and velocity after `seconds` on a circle about the Earth that starts on +X.
fn on_circle(radius: f64, seconds: f64) -> (DVec3, DVec3) {
    let speed = (EARTH_GM / radius).sqrt();
    let (sin, cos) = (speed / radius * seconds).sin_cos();
    (DVec3::new(cos, 0.0, -sin) * radius, DVec3::new(-sin, 0.0, -cos) * speed)
}

fn is_in_a_made_space(simulation: &Simulation, id: EntityId) -> bool {
    simulation.world().space(get(simulation, id).stored_space()).unwrap().name().is_none()
}
