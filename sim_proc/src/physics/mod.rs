//! Rigid bodies, joints, casts and characters. This is the only folder that drives the solver and parry.

mod bvh;
mod cast;
mod character_controller;
mod collision_shape;
mod compound_shapes;
mod joint;
mod kinetic_bvh;
pub(crate) mod loads;
mod mass_properties;
mod motion;
mod moving_box;
mod parry_shapes;
mod region;
mod time_of_impact;
mod triangulation;

pub(crate) use bvh::Bvh;
pub(crate) use cast::{CastHit, Probe};
pub(crate) use character_controller::{CharacterInput, CharacterOutput, GOLDEN_ANGLE, GroundContact};
pub(crate) use collision_shape::CollisionShape;
pub(crate) use farfield_solver::limits::MAX_SWEEP;
pub(crate) use farfield_solver::{BodySnapshot, Exclusions, Load, PartId, SignedParts, instructions, turn_freely};
pub(crate) use joint::JointInstance;
pub use joint::{Joint, JointId, Motor};
pub(crate) use kinetic_bvh::KineticBvh;
pub(crate) use motion::{Motion, Pose, arc};
pub(crate) use moving_box::MovingBox;
pub(crate) use region::{
    BodyState, Mounting, MovedPart, Proxy, ProxyKey, Region, StaticCollider, StaticColliderKey, StepView, Touch,
    entity_of_tag,
};
pub(crate) use time_of_impact::{SweptBody, TimeOfImpact};

/// Names the solver whose exact state a [`Region`] holds. No other version can read that state.
pub(crate) const SOLVER_VERSION: &str = farfield_solver::VERSION;
