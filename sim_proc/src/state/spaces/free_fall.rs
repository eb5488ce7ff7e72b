//! The paths of what falls about the mass at a space's origin.

use farfield_shm::coords::{CellSize, GridPosition, Orbit, Placement, turn};
use glam::{DQuat, DVec3};
use serde::Serialize;

use crate::content::{Oblateness, TwoLineElements};

/// A step's share of the shortest time in which the pull, the axes or the velocity change by as much as they are.
pub(crate) const STEP_SHARE: f64 = 0.02;
/// The weights of Yoshida's fourth-order composition: `1 / (2 - cbrt(2))` at each end.
const WEIGHTS: [f64; 3] = [1.351_207_191_959_657_8, -1.702_414_383_919_315_5, 1.351_207_191_959_657_8];

/// A free fall. About a point mass it is worked out from its start, so no error grows. About an oblate one it is
/// integrated, in steps whose lengths follow from the path alone, so the warp never changes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct KeplerTrajectory {
    pub start: Placement,
    /// The clock at the start.
    pub since: f64,
    pub gm: f64,
    /// How the space turns under it.
    pub parent_spin: DVec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oblateness: Option<Oblateness>,
}

/// The path that SGP4 gives for an element set.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct TleTrajectory {
    /// Its start, which gives its attitude, and the mass that it falls about.
    pub fall: KeplerTrajectory,
    pub elements: TwoLineElements,
    /// The seconds from the elements' epoch to that start.
    pub age: f64,
    /// The rotation from equatorial axes to the parent's at that start.
    pub axes: DQuat,
}

impl KeplerTrajectory {
    /// Where it is at that time, unless that is beyond the grid. About an oblate mass, the work grows with the time
    /// since its start.
    pub fn at(mut self, clock: f64, cell_size: CellSize) -> Option<Placement> {
        self.advance(clock, cell_size)
    }

    /// The same, but about an oblate mass it also moves its start up to the last whole step before that time.
    pub fn advance(&mut self, clock: f64, cell_size: CellSize) -> Option<Placement> {
        if self.oblateness.is_none() {
            return self.start.coasted(self.gm, self.parent_spin, clock - self.since, cell_size);
        }
        loop {
            let end = (self.since + self.step_length(cell_size)).max(self.since.next_up());
            let stepped = self.stepped(end.min(clock) - self.since, cell_size, |_, _| ())?;
            if end > clock {
                return Some(stepped);
            }
            (self.start, self.since) = (stepped, end);
        }
    }

    /// The seconds in its current step, if it is integrated.
    pub fn step_length(&self, cell_size: CellSize) -> f64 {
        let orbit = self.orbit(cell_size);
        // Deep inside the mass the bulge has faded out, so the steps needn't shrink any further.
        let distance = orbit.position.length().max(self.oblateness.map_or(1.0, |it| it.radius / 2.0));
        let speed = orbit.velocity.length().min((2.0 * self.gm / distance).sqrt() + self.excess_speed(&orbit));
        STEP_SHARE / ((speed + (self.gm / distance).sqrt()) / distance + self.parent_spin.length())
    }

    /// The speed that an orbit has left at an infinite distance, or 0.
    fn excess_speed(&self, orbit: &Orbit) -> f64 {
        (orbit.velocity.length_squared() - 2.0 * self.gm / orbit.position.length()).max(0.0).sqrt()
    }

    /// Takes one step from its start: Kepler's orbit, with kicks from the bulge and from `kick`, which is given the
    /// seconds that it acts for.
    pub fn stepped(&self, seconds: f64, cell_size: CellSize, kick: impl Fn(&mut Placement, f64)) -> Option<Placement> {
        let kick = |state: &mut Placement, seconds: f64| {
            if let Some(bulge) = self.oblateness {
                state.velocity += bulge.pull(self.gm, state.origin.metres(cell_size), DVec3::Y) * seconds;
            }
            kick(state, seconds);
        };
        let mut state = self.start;
        for seconds in WEIGHTS.map(|weight| weight * seconds) {
            kick(&mut state, seconds / 2.0);
            state = state.coasted(self.gm, self.parent_spin, seconds, cell_size)?;
            kick(&mut state, seconds / 2.0);
        }
        Some(state)
    }

    /// A bound on the pull of the bulge, beyond half of a `distance` from the mass.
    pub fn bulge_bound(&self, distance: f64) -> f64 {
        self.oblateness.map_or(0.0, |bulge| bulge.bound(self.gm, distance))
    }

    /// The orbit that it starts on, in axes that don't turn.
    pub fn orbit(&self, cell_size: CellSize) -> Orbit {
        let position = self.start.origin.metres(cell_size);
        Orbit { gm: self.gm, position, velocity: self.start.velocity + self.parent_spin.cross(position) }
    }

    /// The first time after `now` at which it is `radius` from its space's origin, if it ever is.
    pub fn reaches(&self, radius: f64, now: f64, cell_size: CellSize) -> Option<f64> {
        let orbit = Self { start: self.at(now, cell_size)?, ..*self }.orbit(cell_size);
        Some(now + orbit.seconds_until(radius)?)
    }
}

impl TleTrajectory {
    /// Where it is at that time, unless it has decayed.
    pub fn at(&self, clock: f64, cell_size: CellSize) -> Option<Placement> {
        let KeplerTrajectory { start, since, parent_spin, .. } = self.fall;
        let (position, velocity) = self.elements.state(self.age + (clock - since))?;
        let (back, spin) = (turn(parent_spin * (since - clock)), start.spin + parent_spin);
        let position = back * self.axes * position;
        Some(Placement {
            origin: GridPosition::default().moved(position, cell_size)?,
            rotation: back * turn(spin * (clock - since)) * start.rotation,
            velocity: back * self.axes * velocity - parent_spin.cross(position),
            spin: back * spin - parent_spin,
        })
    }
}
