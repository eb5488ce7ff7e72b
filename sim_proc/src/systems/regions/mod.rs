//! Divides the bodies that can move among regions, which step separately and in parallel.
//!
//! Each body claims the cells that it could reach in a tick. Bodies whose claims overlap, or that are jointed, are in
//! one region. Regions merge as soon as their claims meet, and split at intervals. All of it follows from ids and
//! positions, so it is the same on every run.
//!
//! A region has one [frame](super::frames). It holds *proxies* of the other spaces' colliders that its bodies are near.

mod borrowed_stores;
mod cell_claims;
mod dormant_bodies;
mod guests;
mod lending;
mod membership;
mod other_spaces;
mod proxies;
mod read_back;
mod split;
mod static_colliders;
mod step;
mod swept_bounds;
mod sync;

pub(crate) use borrowed_stores::RegionSync;
pub(crate) use guests::{GuestMotion, crosses_warped_spaces, read_back_guests};
pub(crate) use membership::remove_body;
pub(crate) use read_back::read_back;
pub(crate) use step::{StepResults, step};
