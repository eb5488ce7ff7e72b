//! Continuous collision detection (CCD) for bodies that are too fast for the solver's own speculative contacts.
//!
//! Before the solver steps, each fast body is swept along its straight path through the tick, and its hits are resolved
//! in order of time. A body that a hit deflects skips the solver's step, and is put where its path ends. All others are
//! left to the solver, so a world without fast bodies pays one comparison for each body that is awake.
//!
//! Each path is in its body's own [frame](super::frames). What it may hit is converted to that frame.

mod borrowed_stores;
mod drag;
mod fast_assemblies;
mod fast_bodies;
mod first_hit;
mod neighbours;
mod path;
mod path_index;
mod paths;
mod response;
mod results;
mod sweep_pass;

pub(crate) use borrowed_stores::Ccd;
pub(crate) use path::FAST_SPEED;
pub(crate) use results::{CcdResults, sweep_fast_bodies};
