//! Models of the forces that air, water and equipment put on a rigid body, for the solver to take as loads.

mod displacement;
mod drag;
mod load_sum;
mod silhouette;
mod wheel;
mod wing;

pub(crate) use displacement::Displacement;
pub(crate) use drag::{DragModel, Flow, Wetting, add_point_drag};
pub(crate) use load_sum::{LoadSum, MidStep, outer};
pub(crate) use wheel::{GroundHit, WheelDemand, WheelState, rim_forces, roll};
pub(crate) use wing::add_wing;
