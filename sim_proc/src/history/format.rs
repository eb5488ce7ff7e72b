//! The save format: every type and table that this folder writes to disk.
//!
//! **The serde names of these fields and variants, and the names of these tables and columns, are in users' saves.**
//! Type names are free. To rename a field or a variant, keep its stored name with `#[serde(rename)]`, and give a new
//! field a `#[serde(default)]`. No other file of this folder defines a stored type. The tests below pin the text.
//!
//! | File | Holds |
//! |---|---|
//! | `save.json` | A [`SaveLabel`]. |
//! | `journal.sqlite` | The tables of [`SCHEMA`]: each [`JournalEntry`] and [`StoredReply`], and the [`ClockState`]. |
//! | `checkpoints/*.checkpoint` | A [`CheckpointHeader`], its hash, and the two layers of the world's snapshot. |
//! | `store/*.zst` | The scene and its models. |
//! | `cells/*.zst` | Frozen cells, and the pages of their index. |
//!
//! The format also includes stored types that other folders define: [`Action`], [`Spawn`], the
//! [`Scene`](crate::content::Scene), and the world's snapshot and frozen cells.

use std::collections::BTreeMap;

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::BlobId;
use farfield_shm::wire::control::Action;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::content::Spawn;

/// The version that this release writes, and the highest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// The content of `save.json`, which marks a folder as a save.
#[derive(Deserialize)]
pub struct SaveLabel {
    pub format: u32,
}

/// A point in history. Later points compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TickId {
    pub timeline: u64,
    pub tick: u64,
}

/// Creates the journal's tables. `dropped` keeps the entries that recovery couldn't reach, and `content` lists the
/// blobs that each entry's inputs need. `receipts` holds each [`StoredReply`], and `pace` the one [`ClockState`].
pub const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA wal_autocheckpoint = 8000;
    BEGIN;
    CREATE TABLE IF NOT EXISTS entries (
        number INTEGER PRIMARY KEY, timeline INTEGER, tick INTEGER, inputs TEXT, hash INTEGER, checksum INTEGER);
    CREATE TABLE IF NOT EXISTS dropped AS SELECT * FROM entries WHERE 0;
    CREATE TABLE IF NOT EXISTS content (entry INTEGER, blob TEXT, PRIMARY KEY (entry, blob)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS receipts (number INTEGER PRIMARY KEY, entry INTEGER, receipt TEXT);
    CREATE TABLE IF NOT EXISTS pace (number INTEGER PRIMARY KEY, pace TEXT);
    COMMIT;";

pub const ENTRY_COLUMNS: &str = "number, timeline, tick, inputs, hash, checksum";

/// Each table's name and columns. Statements name the columns that they use, so a table may have others.
pub const TABLES: [(&str, &str); 5] = [
    ("entries", ENTRY_COLUMNS),
    ("dropped", ENTRY_COLUMNS),
    ("content", "entry, blob"),
    ("receipts", "number, entry, receipt"),
    ("pace", "number, pace"),
];

/// A row of the journal: some inputs, and the tick that followed them if one did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JournalEntry {
    /// One more than the previous entry's number, or than that of the checkpoint that begins its stretch.
    pub number: u64,
    /// Where the world is after this entry.
    pub tick_id: TickId,
    pub inputs: Vec<JournalInput>,
    /// The state hash after its tick. An entry of inputs that were acknowledged between ticks has none.
    pub hash: Option<u64>,
}

/// Returns the checksum of an entry, given its inputs as JSON. It omits the state hash, which a replay checks.
pub fn entry_checksum(number: u64, tick_id: TickId, inputs: Option<&str>) -> i64 {
    let seed = xxh3_64_with_seed(bytemuck::bytes_of(&[tick_id.timeline, tick_id.tick]), number);
    xxh3_64_with_seed(inputs.unwrap_or_default().as_bytes(), seed).cast_signed()
}

/// A change to the world that comes from outside it. It depends on no connection and no file, so it can be replayed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JournalInput {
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
    #[serde(rename = "change")]
    Action(ResolvedAction),
}

/// An action that is ready to apply and to journal. It can be undone, so it may be one of a step's actions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResolvedAction {
    /// A `spawn` action, with its template and its model resolved.
    Spawn(Box<Spawn>),
    /// Any other action. The host fills in its player before it is applied.
    Act(Box<Action>),
}

impl JournalInput {
    /// Returns the model that this input spawns, if any.
    pub fn model(&self) -> Option<BlobId> {
        if let Self::Action(ResolvedAction::Spawn(spawn)) = self { spawn.blueprint.model } else { None }
    }
}

/// The result of a request that had an idempotency key, kept so that a retry gets the same result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredReply {
    pub key: String,
    /// When the request was carried out. For a step, this is where its ticks end.
    #[serde(rename = "moment")]
    pub tick_id: TickId,
    pub result: Value,
}

/// How the host was running the world. It is not part of the world's state, but it must survive a crash.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClockState {
    pub paused: bool,
    /// Simulated seconds per real second, or 0 for as fast as possible.
    pub speed: f64,
    /// Whether ticks were being recorded. If not, the world may have got further than its history.
    pub journal: bool,
    /// The latest timeline that any client has seen.
    pub timeline: u64,
    /// Whether the simulation ended cleanly, with a checkpoint.
    pub ended: bool,
}

/// The first line of a checkpoint file.
#[derive(Serialize, Deserialize)]
pub struct CheckpointHeader {
    #[serde(flatten)]
    pub checkpoint: Checkpoint,
    pub portable: LayerInfo,
    pub exact: LayerInfo,
}

/// The size and hash of a checkpoint's layer, as compressed in the file.
#[derive(Serialize, Deserialize)]
pub struct LayerInfo {
    pub bytes: u64,
    pub hash: BlobId,
}

/// A checkpoint's metadata.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The number of the last journal entry that the checkpoint includes.
    pub entry: u64,
    #[serde(flatten)]
    pub tick_id: TickId,
    /// Why the checkpoint doesn't follow from the history before it, if it doesn't. Such a checkpoint begins a stretch
    /// and is pinned. It uses up an entry number, which leaves a gap in the journal.
    #[serde(rename = "begins")]
    pub new_stretch: Option<String>,
    pub origin: RunOrigin,
    #[serde(rename = "seats")]
    pub sessions: PlayerSessions,
    /// The blobs that it needs from `store/`.
    pub blobs: Vec<BlobId>,
    /// The pages of its index of frozen cells.
    pub pages: Vec<BlobId>,
}

/// The players that clients have joined as, and whether each stays without a connection. A game's own bots aren't
/// included.
pub type PlayerSessions = BTreeMap<String, bool>;

/// Identifies the scene and the build of the game that a checkpoint came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunOrigin {
    pub game: String,
    pub game_version: u32,
    /// Tells one build of a game from another.
    pub build: String,
    /// The scene's identity.
    pub scene: BlobId,
    /// The blob in `store/` that holds the scene.
    pub scene_blob: BlobId,
    /// The file or built-in name that the scene was read from.
    pub scene_source: String,
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;

    use super::*;

    /// Reads `text`, which is as 0.1.0 stored it, and writes it again.
    fn assert_round_trip<T: Serialize + DeserializeOwned>(text: &str) {
        assert_eq!(serde_json::to_string(&serde_json::from_str::<T>(text).unwrap()).unwrap(), text);
    }

    #[test]
    fn the_journals_records_keep_their_stored_text() {
        for input in [
            r#"{"join":{"player":"ada","stay":true}}"#,
            r#"{"leave":{"player":"ada"}}"#,
            r#"{"reset":{"seed":7}}"#,
            r#"{"look_from":{"player":"ada","space":0,"position":[1.0,2.0,3.0]}}"#,
            r#"{"change":{"act":{"op":"remove","entity":"crate"}}}"#,
        ] {
            assert_round_trip::<JournalInput>(input);
        }
        let spawn = JournalInput::Action(ResolvedAction::Spawn(Box::new(Spawn::sphere(1.0))));
        assert!(serde_json::to_string(&spawn).unwrap().starts_with(r#"{"change":{"spawn":{"#));
        assert_round_trip::<StoredReply>(r#"{"key":"k","moment":{"timeline":1,"tick":2},"result":null}"#);
        assert_round_trip::<ClockState>(r#"{"paused":true,"speed":2.0,"journal":true,"timeline":1,"ended":false}"#);
    }

    #[test]
    fn a_checkpoints_header_keeps_its_stored_text() {
        let header = concat!(
            r#"{"entry":3,"timeline":1,"tick":2,"begins":"why","#,
            r#""origin":{"game":"g","game_version":1,"build":"b","scene":ID,"scene_blob":ID,"scene_source":"s"},"#,
            r#""seats":{"ada":false},"blobs":[ID],"pages":[ID],"#,
            r#""portable":{"bytes":4,"hash":ID},"exact":{"bytes":5,"hash":ID}}"#,
        );
        assert_round_trip::<CheckpointHeader>(&header.replace("ID", &format!("\"{}\"", "a".repeat(64))));
    }
}
