//! The static content of one cell: live entities at rest, and chunks of frozen or generated ones.

use std::io;
use std::sync::Arc;

use farfield_shm::coords::Cell;

use super::{Branch, LeafNodeBuilder, RefCountedBlobStore, SpaceContext};
use crate::content::Extent;
use crate::publish::renderable::Renderable;
use crate::state::{Entity, FrozenChunk};

/// A snapshot of one cell's static content. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub(crate) struct StaticCellContent {
    /// The live entities at rest, in runs of consecutive ids, each with its bounding box.
    pub runs: Vec<(Arc<[Renderable]>, Extent)>,
    /// The frozen chunks whose cell ranges begin in this cell.
    pub frozen_chunks: Vec<Arc<FrozenChunk>>,
    /// Whether the entities generated here have become part of the world, and so are live or in a frozen chunk.
    pub is_instantiated: bool,
}

/// A set of entities that aren't live. They appear and disappear together, and may be slow to read or generate.
#[derive(Clone, Debug)]
pub(crate) enum InactiveChunk {
    Generated(Cell),
    Frozen(Arc<FrozenChunk>),
}

/// Chunks with the same entities have the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InactiveChunkId {
    pub cell: Cell,
    digest: Option<u64>,
}

impl StaticCellContent {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.frozen_chunks.is_empty() && !self.is_instantiated
    }

    /// Returns the chunks, given the `cell` that this content belongs to. The generated one may be empty.
    pub fn inactive_chunks(&self, cell: Cell) -> impl Iterator<Item = InactiveChunk> {
        let generated = (!self.is_instantiated).then_some(InactiveChunk::Generated(cell));
        generated.into_iter().chain(self.frozen_chunks.iter().cloned().map(InactiveChunk::Frozen))
    }
}

impl InactiveChunk {
    pub fn id(&self) -> InactiveChunkId {
        match self {
            Self::Generated(cell) => InactiveChunkId { cell: *cell, digest: None },
            Self::Frozen(frozen_chunk) => {
                InactiveChunkId { cell: frozen_chunk.summary.cells.min, digest: Some(frozen_chunk.summary.digest) }
            }
        }
    }

    /// Reads or generates the renderables, in order of id, without changing the world. A view must never stop the
    /// simulation, so a frozen chunk that can't be read is logged and treated as empty.
    pub fn renderables(&self, context: &SpaceContext) -> Vec<Renderable> {
        let renderables = |entities: &[Entity]| entities.iter().filter_map(Renderable::of).collect::<Vec<_>>();
        let mut renderables = match self {
            Self::Generated(cell) => renderables(&context.procgen.generate(*cell)),
            Self::Frozen(frozen_chunk) => {
                let contents = frozen_chunk.peek().inspect_err(|halt| tracing::warn!("a cell is not drawn: {halt}"));
                contents.map(|contents| renderables(&contents.entities)).unwrap_or_default()
            }
        };
        renderables.sort_unstable_by_key(|renderable| renderable.id);
        renderables
    }

    /// Writes the chunk's node, unless nothing in it is visible.
    pub fn write(&self, context: &SpaceContext, store: &RefCountedBlobStore) -> io::Result<Option<Branch>> {
        let (renderables, cell) = (self.renderables(context), self.id().cell);
        (!renderables.is_empty())
            .then(|| LeafNodeBuilder::write_branch(&renderables, cell, context.cell_size, &context.library, store))
            .transpose()
    }
}
