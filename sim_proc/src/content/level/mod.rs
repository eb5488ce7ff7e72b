//! Levels: rooms of sectors, joined by portals.
//!
//! A level is two things. What is drawn and what collides are ordinary entities, each of which names
//! its room, so they are saved, frozen and published like any others. Its layout says where the rooms
//! are and how they join.

mod block;
mod exterior;
mod faces;
mod keys;
mod layout;
mod levels;
mod masonry;
mod phd;
mod survey;
mod text;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::BlobId;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

pub(super) use self::keys::LevelReader;
pub(crate) use self::levels::{Flips, Levels};
pub use self::levels::{LevelReport, LevelStart, Sector};
pub(crate) use self::survey::RoomLayers;
use super::invalid::require;
use super::rules::validate_name;
use super::{Invalid, Spawn};

/// The name of what is in no room.
const OUTDOORS: &str = "outdoors";

/// One `[[level]]` table. Its masonry and fittings are among its scene's placements.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Level {
    /// In a scene of several levels, its rooms are called `NAME/ROOM`.
    pub name: String,
    /// The space that it stands in.
    pub space: SpaceId,
    /// Where its origin is, in metres.
    pub position: DVec3,
    /// A turn about Y.
    pub rotation: DQuat,
    /// Whether a character who steps on a deadly floor goes back to the start.
    pub respawn: bool,
    /// The blob of its rooms and sectors.
    pub layout: BlobId,
}

/// A level as it has been read, in its own axes.
#[derive(Default)]
struct Draft {
    layout: layout::Layout,
    /// Each with the index of its room, unless it is outdoors.
    fixtures: Vec<(Option<usize>, Spawn)>,
    /// The light from all around that a level file asks for.
    ambient: Option<f32>,
    warnings: Vec<String>,
}

impl Level {
    fn to_space(&self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }

    fn to_local(&self, point: DVec3) -> DVec3 {
        self.rotation.inverse() * (point - self.position)
    }
}

/// Checks the name of a level or of a room.
fn validate_room_name(name: &str) -> Result<(), Invalid> {
    validate_name(name)?;
    require(!name.contains('/'), "name", "has a /, which parts a level's name from a room's", "use another character")?;
    require(name != OUTDOORS, "name", "is the word for what is in no room", "choose another")
}
