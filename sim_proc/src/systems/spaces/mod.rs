//! Moves spaces and coasting bodies, and passes entities from one space to another.

mod auto_spaces;
mod borrowed_stores;
mod boundary_crossing;
mod creation;
mod orbits;
mod time_warp;
mod transfer;

pub(crate) use auto_spaces::{is_empty, remove_empty_auto_spaces};
pub(crate) use borrowed_stores::SpaceUpdate;
pub(crate) use creation::create;
