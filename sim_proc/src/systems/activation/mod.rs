//! Decides, once a tick, which entities are simulated: thaws what has come near an observer or is about to be
//! disturbed, and freezes what is at rest and far from all.

mod disturbances;
mod freeze;
mod frozen_rooms;
mod observers;
mod overtaken;
mod passing_spaces;
mod strikes;
mod thaw;
mod thaw_on_demand;

pub(crate) use observers::{observers, positions_in_spaces};
pub(crate) use thaw::{Activator, validate_entity, validate_joint};
