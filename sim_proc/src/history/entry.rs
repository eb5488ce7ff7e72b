//! What the journal records.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::BlobId;
use farfield_shm::wire::control::Action;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::content::Spawn;

/// A point in history. Later ones compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment {
    pub timeline: u64,
    pub tick: u64,
}

/// Something from outside that changes the world. It is complete in itself: it depends on no
/// connection and no file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Join {
        player: String,
        stay: bool,
    },
    Leave {
        player: String,
    },
    Reset {
        seed: u64,
    },
    /// Keeps the world live around the view of a player who has no entity.
    LookFrom {
        player: String,
        #[serde(default)]
        space: SpaceId,
        position: DVec3,
    },
    Change(Change),
}

/// An input that can be taken back, and so may be part of a step's batch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// A `spawn` action, with its template and its model resolved.
    Spawn(Box<Spawn>),
    /// Any other action, with its player named.
    Act(Box<Action>),
}

impl Input {
    /// The model that it brings into the world.
    pub fn model(&self) -> Option<BlobId> {
        if let Self::Change(Change::Spawn(spawn)) = self { spawn.blueprint.model } else { None }
    }
}

/// Inputs, and the tick that followed them if one did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// One more than the entry before it, or than the checkpoint that begins its stretch.
    pub number: u64,
    /// Where it leaves the world.
    pub moment: Moment,
    pub inputs: Vec<Input>,
    /// The state hash after its tick. Inputs that were acknowledged between ticks have none.
    pub hash: Option<u64>,
}

/// The answer that a request with a key was given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub key: String,
    /// When it was done. For a step, where its ticks end.
    pub moment: Moment,
    pub result: Value,
}

/// How a simulation was running. It is no part of the world, but outlasts a crash.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    pub paused: bool,
    /// Simulated seconds per real second, or 0 for as many as possible.
    pub speed: f64,
    /// Whether ticks were recorded. If not, the world may have got further than its history.
    pub journal: bool,
    /// The latest timeline that anyone was shown.
    pub timeline: u64,
    /// Whether it ended with a checkpoint, and not with a crash.
    pub ended: bool,
}
