//! Farfield's rigid-body solver. Programs use it through `farfield-sim`, and its API may change in any release.
//!
//! A [`PhysicsScene`] holds [parts](PartState) and [joints](Joint). Parts that are welded together make one rigid body.
//! A step finds the pairs that may touch, makes their contact manifolds, groups the bodies into islands, and solves
//! each island in the way that it needs. `docs/physics.md` describes the methods.
//!
//! Terms used throughout:
//!
//! - A body is *dynamic* if impulses move it. Fixed and kinematic bodies and characters are *immovable*.
//! - A *tick* is one or more *steps*, a step is one or more *collision passes*, and a pass is several *substeps*.
//! - A shape's *scale* is the length that its tolerances are fractions of.
//! - `spin` is angular velocity. A *kick* applies forces to velocities, and a *drift* applies velocities to poses.
//!
//! Every machine gives the same bits, whatever its instructions and however many threads it has. So there is no fused
//! multiply-add, no approximate reciprocal, no system maths library and no [`max(0.0)`](SignedParts), and no order
//! depends on which thread did what.

#![deny(unsafe_code)]

mod body;
mod collide;
mod inertia;
mod joint;
pub mod limits;
mod part;
mod scene;
mod signed_parts;
#[allow(unsafe_code)]
mod simd;
mod slab;
mod solve;

pub use inertia::turn_freely;
pub use joint::{Joint, JointEnd, JointId, JointKind, Motor};
pub use part::{Collider, CollisionLayers, Exclusions, Motion, PartId, PartRole, PartState, TerrainSolid};
pub use scene::{BodySnapshot, BrokenJoint, Inertia, Load, MovedPart, PartView, PhysicsScene, Touch};
pub use signed_parts::SignedParts;
pub use simd::instructions;

/// Changes whenever a serialised [`PhysicsScene`] would be read, or would go on, differently.
pub const VERSION: &str = "farfield-solver 3";
