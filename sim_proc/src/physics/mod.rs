//! Rigid bodies, joints, casts and characters. This is the only folder that drives the solver and parry.

mod cast;
mod character;
mod compound;
mod impact;
mod index;
mod joint;
mod mass;
mod motion;
mod region;
mod solid;
mod surface;

pub(crate) use cast::{Impact, Probe};
pub(crate) use character::{Arrival, Footing, Stride};
pub(crate) use farfield_solver::instructions;
pub(crate) use farfield_solver::limits::MAX_SWEEP;
pub(crate) use impact::{Meeting, Mover};
pub(crate) use index::Index;
pub(crate) use joint::Link;
pub use joint::{Joint, JointId, Motor};
pub(crate) use motion::{Motion, Pose, arc};
pub(crate) use region::{BodyState, Moved, Obstacle, ObstacleKey, Region, Touch};
pub(crate) use solid::Solid;

/// Names the solver whose exact state a [`Region`] holds. No other version can read that state.
pub(crate) const SOLVER_VERSION: &str = farfield_solver::VERSION;
