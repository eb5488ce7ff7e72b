//! Farfield's rigid-body solver. Programs use it through `farfield-sim`, and its API may change in any release.
//!
//! A [`Scene`] holds [parts](PartState) and [joints](Joint). Parts that are welded together make one rigid body. A
//! step finds the pairs that may touch, makes their contact manifolds, groups the bodies into islands, and solves each
//! island in the way that it needs. `docs/physics.md` describes the methods.
//!
//! Every machine gives the same bits, whatever its instructions and however many threads it has. So there is no fused
//! multiply-add, no approximate reciprocal and no system maths library, and no order depends on which thread did what.

#![deny(unsafe_code)]

mod body;
mod collide;
mod inertia;
mod joint;
pub mod limits;
mod part;
mod scene;
#[allow(unsafe_code)]
mod simd;
mod slab;
mod solve;

pub use joint::{End, Joint, JointId, JointKind, Motor};
pub use part::{Collider, Ground, Layers, Motion, PartId, PartState, Role};
pub use scene::{Broken, Moved, PartView, Scene, Touch};
pub use simd::instructions;

/// Changes whenever a serialised [`Scene`] would be read, or would go on, differently.
pub const VERSION: &str = "farfield-solver 1";
