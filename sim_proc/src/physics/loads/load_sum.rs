//! A body as the models see it in one step, and the sum of what they put on it.

use farfield_shm::coords::turn;
use farfield_solver::{BodySnapshot, Inertia, Load, PartId};
use glam::{DMat3, DQuat, DVec3};

use crate::physics::Pose;

/// A body in the middle of a step, with the velocities that it starts with. Forces that depend on its pose are worked
/// out there, which makes the solver's step a leapfrog. An *arm* runs from its centre of mass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MidStep {
    pub start: BodySnapshot,
    pub centre: DVec3,
    /// The rotation of its principal axes.
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
    /// The length of the step.
    pub seconds: f64,
}

/// Forces on one body, and the inertia that keeps them stable. See [`Load`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoadSum {
    pub force: DVec3,
    /// About the centre of mass.
    pub torque: DVec3,
    pub added: Inertia,
    pub least: Inertia,
}

/// The outer product of a vector with itself.
pub(crate) fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

impl MidStep {
    pub fn of(start: BodySnapshot, seconds: f64) -> Self {
        let farfield_solver::Motion { pose, velocity, spin } = start.motion;
        let (centre, rotation) =
            (pose.translation + velocity * (seconds / 2.0), turn(spin * (seconds / 2.0)) * pose.rotation);
        Self { start, centre, rotation, velocity, spin, seconds }
    }

    /// The arm and the axes of a part that has this place in the body.
    pub fn place(&self, in_body: Pose) -> Pose {
        Pose { position: DVec3::ZERO, rotation: self.rotation }.then(in_body)
    }

    pub fn velocity_at(&self, arm: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(arm)
    }

    pub fn inertia(&self) -> DMat3 {
        let axes = DMat3::from_quat(self.rotation);
        axes * DMat3::from_diagonal(self.start.moments) * axes.transpose()
    }

    /// The kilograms that stabilise a damper of `damping` N·s/m beside a spring of `stiffness` N/m.
    pub fn stabiliser(&self, damping: f64, stiffness: f64) -> f64 {
        self.seconds * (damping + self.seconds * stiffness / 2.0)
    }
}

fn at_point(direction: DVec3, arm: DVec3, kilograms: f64) -> Inertia {
    let (linear, angular) = (outer(direction) * kilograms, outer(arm.cross(direction)) * kilograms);
    Inertia { linear, angular, coupling: DMat3::ZERO }
}

impl LoadSum {
    pub const ZERO: Self = Self { force: DVec3::ZERO, torque: DVec3::ZERO, added: Inertia::ZERO, least: Inertia::ZERO };

    pub fn push(&mut self, force: DVec3, arm: DVec3) {
        (self.force, self.torque) = (self.force + force, self.torque + arm.cross(force));
    }

    /// Adds inertia at a point, along a unit direction.
    pub fn add_inertia(&mut self, direction: DVec3, arm: DVec3, kilograms: f64) {
        self.added += at_point(direction, arm, kilograms);
    }

    /// The same, but only as far as the body lacks it.
    pub fn need_inertia(&mut self, direction: DVec3, arm: DVec3, kilograms: f64) {
        self.least += at_point(direction, arm, kilograms);
    }

    /// The same, with the coupling of motion and turning that an arm gives. It costs more to solve, and holds where
    /// both are stiff.
    pub fn need_coupled_inertia(&mut self, direction: DVec3, arm: DVec3, kilograms: f64) {
        let (lever, momentum) = (arm.cross(direction), direction * kilograms);
        let coupling = DMat3::from_cols(momentum * lever.x, momentum * lever.y, momentum * lever.z);
        self.least += Inertia { coupling, ..at_point(direction, arm, kilograms) };
    }

    /// As a load on a part of `body`.
    pub fn on(self, part: PartId, body: &BodySnapshot) -> Load {
        let Self { force, torque, added, least } = self;
        Load {
            part,
            is_shared: false,
            force,
            torque,
            about: body.motion.pose.translation,
            added,
            least,
            spent: 0.0,
            delay: 0.0,
            is_support: false,
            keeps_awake: false,
            reacts_on: None,
        }
    }
}
