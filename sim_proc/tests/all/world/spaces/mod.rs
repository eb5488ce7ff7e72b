//! Spaces: the same physics wherever they are, and how they move.

mod anywhere;
mod motion;

use farfield_sim::shm::coords::SpaceId;

use super::*;

const EARTH_GM: f64 = 3.986e14;

fn named(simulation: &Simulation, name: &str) -> EntityId {
    simulation.world().find(name).unwrap()
}

fn space(simulation: &Simulation, name: &str) -> SpaceId {
    simulation.world().space(name).unwrap().id()
}

/// The position and velocity of a space's origin, in another.
fn origin_in(simulation: &Simulation, space: &str, other: &str) -> (DVec3, DVec3) {
    let relation = simulation.world().relate(space, other).unwrap();
    (relation.translation, relation.velocity)
}

#[track_caller]
fn assert_close(actual: DVec3, expected: DVec3, tolerance: f64) {
    let error = actual.distance(expected);
    assert!(error <= tolerance, "{actual} is {error:e} from {expected}, and not within {tolerance:e}");
}
