//! What the index of frozen entities knows of a chunk or a generated cell without loading it.

use std::collections::BTreeSet;

use farfield_shm::wire::BlobId;

use super::CellRange;
use crate::content::Extent;

#[derive(Clone, Debug)]
pub(crate) struct ChunkSummary {
    /// The chunk thaws when any of these cells is live.
    pub cells: CellRange,
    /// A box around all of its entities.
    pub extent: Extent,
    pub entities: u64,
    pub set_aside: u64,
    /// Roughly the memory that it takes when it is loaded.
    pub bytes: u64,
    /// The sum of the digests of all that it holds.
    pub digest: u64,
    pub models: BTreeSet<BlobId>,
    /// The ids of its entities and joints, as runs that each have a first id and a length. A save of 0.1.0 has none.
    pub ids: Vec<(u64, u32)>,
    /// Whether none of its entities is a dynamic body.
    pub is_inert: bool,
}

/// A chunk that is in a chunk store.
#[derive(Clone, Debug)]
pub(crate) struct ChunkReference {
    pub summary: ChunkSummary,
    pub blob: BlobId,
}

/// Records that a cell's generated entities have been instantiated, and so are now live or in chunks.
///
/// A cell without a record is pristine: its content is generated whenever it is needed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GeneratedCellRecord {
    /// The sum of the entities' digests as they were generated. If they freeze with the same sum, nothing has changed
    /// them.
    pub digest: u64,
    /// The cell's share of [`ProcGen::counted`](crate::state::ProcGen::counted).
    pub counted: u64,
}
