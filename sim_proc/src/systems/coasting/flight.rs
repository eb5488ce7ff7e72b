//! The path of a coasting group's centre of mass.
//!
//! Without thrust, drag or an oblate mass it is a Kepler orbit. Otherwise it is integrated, in steps whose lengths follow
//! from the path alone. So the warp decides when the path is looked at, and never what it is.

use farfield_shm::coords::{CellSize, Placement};
use glam::DVec3;

use super::thin_air::ThinAir;
use crate::state::{KeplerTrajectory, STEP_SHARE};

#[derive(Clone, Debug)]
pub(super) struct Flight {
    /// Under thrust or drag, it starts at the end of the last whole step.
    pub trajectory: KeplerTrajectory,
    /// In metres a second squared, along the axes of its space.
    pub thrust: DVec3,
    /// The rate at which its velocity decays, per second.
    pub drag: f64,
    pub air: Option<ThinAir>,
}

impl Flight {
    pub fn is_ballistic(&self) -> bool {
        self.is_passive() && self.air.is_none() && self.trajectory.oblateness.is_none()
    }

    /// Whether only gravity and the air act on it.
    pub fn is_passive(&self) -> bool {
        self.thrust == DVec3::ZERO && self.drag == 0.0
    }

    /// The seconds in its current step.
    pub fn step_length(&self, size: CellSize) -> f64 {
        if self.is_ballistic() {
            return f64::INFINITY;
        }
        let (orbit, spin) = (self.trajectory.orbit(size), self.trajectory.parent_spin.length());
        let distance = orbit.position.length().max(1.0);
        let speed = orbit.velocity.length() + (orbit.gm / distance).sqrt() + (self.thrust.length() * distance).sqrt();
        let has_stopped =
            orbit.gm == 0.0 && self.thrust == DVec3::ZERO && self.trajectory.start.velocity == DVec3::ZERO;
        let rates =
            [if orbit.gm > 0.0 { speed / distance } else { 0.0 }, spin, if has_stopped { 0.0 } else { self.drag }];
        STEP_SHARE / rates.into_iter().chain(self.air.as_ref().map(|air| air.rate(&orbit))).sum::<f64>()
    }

    /// Where it is at `clock`, unless that is beyond the grid. It counts each step that it takes in `steps`.
    pub fn advance(&mut self, clock: f64, size: CellSize, steps: &mut usize) -> Option<Placement> {
        if self.is_ballistic() {
            return self.trajectory.at(clock, size);
        }
        loop {
            let since = self.trajectory.since;
            let end = (since + self.step_length(size)).max(since.next_up());
            if end > clock {
                return self.step(clock - since, size);
            }
            (self.trajectory.start, self.trajectory.since) = (self.step(end - since, size)?, end);
            *steps += 1;
        }
    }

    fn step(&self, seconds: f64, size: CellSize) -> Option<Placement> {
        self.trajectory.stepped(seconds, size, |state, seconds| {
            let drag = self.air.as_ref().map(|air| air.acceleration(state, self.trajectory.parent_spin, size));
            state.velocity = self.kicked(drag.map_or(state.velocity, |drag| state.velocity + drag * seconds), seconds);
        })
    }

    fn kicked(&self, velocity: DVec3, seconds: f64) -> DVec3 {
        /// Metres a second below which drag has stopped a body.
        const STOPPED: f64 = 1e-9;
        if self.drag == 0.0 {
            return velocity + self.thrust * seconds;
        } else if self.thrust == DVec3::ZERO && velocity.length() < STOPPED {
            return DVec3::ZERO;
        }
        velocity + (velocity - self.thrust / self.drag) * libm::expm1(-self.drag * seconds)
    }
}
