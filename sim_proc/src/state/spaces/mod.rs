//! The tree of spaces (reference frames): where each one is, how it moves, and the forces felt in it.
//!
//! The world's tables are keyed by space, so a space that holds nothing costs only its node. No region, claim or frozen
//! chunk is in two spaces.

mod force_field;
mod free_fall;
mod hierarchy;
mod indexes;
mod n_body;
mod proximity;
mod relative_field;
mod space_record;
mod table;
mod trajectory_advance;
mod warp_clock;

pub(crate) use force_field::{ForceField, up_against};
pub(crate) use free_fall::{KeplerTrajectory, STEP_SHARE, TleTrajectory};
pub(crate) use n_body::{NBodyMember, NBodySample, NBodySystem};
pub(crate) use proximity::SpaceProximity;
pub(crate) use space_record::{Attachment, ContentBounds, SpaceConfig, SpaceNode, Trajectory};
pub(crate) use table::{SpaceData, Spaces};
pub(crate) use warp_clock::SpaceClock;
