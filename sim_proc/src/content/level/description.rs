//! The stored description of a level, and the form that a level takes while it is being loaded.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::BlobId;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::layout::LevelLayout;
use crate::content::error::{require, validate_name};
use crate::content::{Invalid, Spawn};

/// The room name for anything that is in no room.
pub(in crate::content) const OUTDOORS: &str = "outdoors";

/// One `[[level]]` table. The level's geometry and other entities are among its scene's placements.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Level {
    /// The level's name. In a scene with several levels, its rooms are called `NAME/ROOM`.
    #[serde(rename = "name")]
    pub name: String,
    /// The space that the level is in.
    #[serde(rename = "space")]
    pub space: SpaceId,
    /// The position of the level's origin, in metres.
    #[serde(rename = "position")]
    pub position: DVec3,
    /// A rotation about Y.
    #[serde(rename = "rotation")]
    pub rotation: DQuat,
    /// Whether a character who steps on a deadly floor goes back to the start.
    #[serde(rename = "respawn")]
    pub respawn: bool,
    /// The blob of the level's rooms and sectors.
    #[serde(rename = "layout")]
    pub layout: BlobId,
}

/// A level that has just been read, in its local axes.
#[derive(Default)]
pub(in crate::content) struct LevelDraft {
    pub layout: LevelLayout,
    /// The level's entities, each with the index of its room unless it is outdoors.
    pub fixtures: Vec<(Option<usize>, Spawn)>,
    /// The ambient light that a level file asks for.
    pub ambient: Option<f32>,
    pub warnings: Vec<String>,
}

impl Level {
    pub(super) fn to_space(&self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }

    pub(super) fn to_local(&self, point: DVec3) -> DVec3 {
        self.rotation.inverse() * (point - self.position)
    }
}

/// Checks the name of a level or of a room.
pub(in crate::content) fn validate_room_name(name: &str) -> Result<(), Invalid> {
    validate_name(name)?;
    require(!name.contains('/'), "name", "has a /, which parts a level's name from a room's", "use another character")?;
    require(name != OUTDOORS, "name", "is the word for what is in no room", "choose another")
}
