//! Moves spaces and coasting bodies, and passes entities from one space to another.

mod auto_spaces;
mod boundary_crossing;
mod context;
mod creation;
mod orbits;
mod time_warp;
mod transfer;

pub(crate) use auto_spaces::{is_empty, remove_empty_auto_spaces};
pub(crate) use context::SpaceUpdate;
pub(crate) use creation::create;
