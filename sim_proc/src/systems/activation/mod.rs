//! Decides, once a tick, which entities are simulated: thaws what has come near an observer, and freezes what is far
//! from all.

mod freeze;
mod observers;
mod thaw;

pub(crate) use freeze::freeze;
pub(crate) use observers::{observers, positions_in_spaces};
pub(crate) use thaw::{Thawer, validate_entity, validate_joint};
