//! The tree of spaces: how they move, what is felt in them, and how entities pass between them.
//!
//! The world's tables are keyed by space, so a space that holds nothing costs only its place in the
//! tree. No region, claim or parcel is in two spaces.

mod api;
mod clock;
mod coasting;
mod crossing;
mod deep;
mod field;
mod hazards;
mod kin;
mod node;
mod reporting;
mod riding;
mod sight;
mod swarm;
mod table;
mod transfer;

pub use api::SpaceView;
pub(crate) use coasting::Coast;
pub(crate) use node::Rules;
pub(crate) use table::Spaces;
