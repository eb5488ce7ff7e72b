//! Makes spaces, and passes entities from one to another.

mod aboard;
mod auto_spaces;
mod borrowed_stores;
mod boundary_crossing;
mod creation;
mod followers;
mod transfer;

pub(crate) use auto_spaces::{is_empty, remove_empty_auto_spaces};
pub(crate) use borrowed_stores::SpaceUpdate;
pub(crate) use creation::{allow_for_procgen, create};
