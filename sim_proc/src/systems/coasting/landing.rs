//! When a predicted fall comes down to its host's surface.

use farfield_shm::coords::{CellSize, Ellipsoid, SpaceId};

use super::approach::shell_of;
use crate::state::KeplerTrajectory;
use crate::systems::spaces::SpaceUpdate;

/// A fall within this many metres of the surface has reached it.
const TOUCHING: f64 = 0.5;
/// The most steps in which a fall is followed through the heights between a planet's equator and its poles.
const DESCENT_STEPS: usize = 10_000;

/// From within the surface radius, the fall is followed down to the planet's own figure.
pub(super) fn landing(update: &SpaceUpdate<'_>, host: SpaceId, trajectory: &KeplerTrajectory) -> Option<f64> {
    let (spaces, highest) = (&update.globals.spaces, update.surface_radius(host));
    let (config, orbit) = (&spaces[host].config, trajectory.orbit(spaces.cell_size()));
    let highest_here = highest - config.planet_radius + config.planet_radius_toward(orbit.position);
    let is_rising = orbit.position.dot(orbit.velocity) > 0.0;
    let leaves = is_rising && shell_of(&orbit)[1] > highest_here;
    let floor = if orbit.position.length() > highest_here || leaves { highest } else { config.planet_radius };
    if floor == 0.0 || orbit.periapsis() > floor {
        return None;
    }
    let top = if is_rising { orbit.period()? / 2.0 - orbit.seconds_from_periapsis()? } else { 0.0 };
    let falling = orbit.after(top);
    let at_sphere =
        trajectory.since + top + if falling.position.length() > floor { falling.seconds_until(floor)? } else { 0.0 };
    match config.ellipsoid().filter(|planet| planet.flattening > 0.0) {
        Some(planet) => descent(*trajectory, at_sphere, (planet, floor - planet.radius), spaces.cell_size()),
        None => Some(at_sphere),
    }
}

/// Follows a fall from `clock` down to a height over a flattened planet, by steps in which it can't pass that.
fn descent(
    mut trajectory: KeplerTrajectory,
    mut clock: f64,
    (planet, height): (Ellipsoid, f64),
    size: CellSize,
) -> Option<f64> {
    let gravity = trajectory.gm / planet.polar_radius().powi(2);
    for _ in 0..DESCENT_STEPS {
        let state = trajectory.advance(clock, size)?;
        let position = state.origin.metres(size);
        let gap = planet.height_and_up(position).0 - height;
        if gap <= TOUCHING {
            return Some(clock);
        }
        // It has passed over, and is well above even the equator's height.
        if position.length() > 1.01 * (planet.radius + height) {
            return None;
        }
        clock += gap / (state.velocity.length() + (gravity * gap).sqrt());
    }
    None
}
