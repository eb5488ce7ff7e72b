//! Air and water: where they are, and what they do to bodies and characters.

mod buoyancy;
mod passage;
mod surroundings;
mod swimming;
mod waking;

pub(crate) use buoyancy::Hull;
pub(crate) use passage::Passage;
pub(crate) use surroundings::{Fluids, LocalAir, LocalWater, Surroundings, WaterBoxes};
pub(crate) use swimming::swim;
pub(crate) use waking::wake_in_moving_fluids;
