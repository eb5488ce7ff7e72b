//! The saved form of frozen chunks, and of the pages of their index.

use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::wire::BlobId;
use serde::{Deserialize, Serialize};

use super::Save;
use super::SavedEntities;
use super::joints::{SavedContact, SavedJoint};
use crate::content::Extent;
use crate::physics::JointId;
use crate::state::cell_range::CellRange;
use crate::state::chunk_summary::{ChunkReference, ChunkSummary, GeneratedCellRecord};

saved_struct! {
    struct SavedCellRange for CellRange {
        space: SpaceId = space,
        min: Cell = min,
        max: Cell = max,
    }

    struct SavedChunkSummary for ChunkSummary {
        span: SavedCellRange = cells,
        extent: Extent = extent,
        entities: u64 = entities,
        set_aside: u64 = set_aside,
        bytes: u64 = bytes,
        digest: u64 = digest,
        models: Vec<BlobId> = models,
        #[serde(default)]
        ids: Vec<(u64, u32)> = ids,
        #[serde(default)]
        inert: bool = is_inert,
    }

    struct SavedChunkReference for ChunkReference {
        label: SavedChunkSummary = summary,
        blob: BlobId = blob,
    }

    struct SavedGeneratedCell for GeneratedCellRecord {
        digest: u64 = digest,
        counted: u64 = counted,
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedChunk {
    pub entities: SavedEntities,
    pub joints: Vec<(JointId, SavedJoint)>,
    pub touching: Vec<SavedContact>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedPage {
    /// The page's chunks, each with the tick in which it froze.
    #[serde(rename = "parcels")]
    pub chunks: Vec<(SavedChunkReference, u64)>,
    /// The cells whose generated content has been instantiated.
    #[serde(rename = "receipts")]
    pub records: Vec<(SavedCellRange, SavedGeneratedCell)>,
}
