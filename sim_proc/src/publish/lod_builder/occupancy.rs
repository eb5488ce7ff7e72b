//! Tracks which cubes of the octree hold anything, without reading or generating their entities.

use std::cell::RefCell;
use std::collections::BTreeSet;

use farfield_shm::coords::Cell;
use rustc_hash::{FxHashMap, FxHashSet};

use super::detail_demand::ViewSample;
use crate::content::Extent;
use crate::limits::ENDLESS_HORIZON_CELLS;
use crate::publish::renderable::Renderable;
use crate::publish::static_tree::{InactiveChunk, OctreeCube, SpaceContext, StaticCellContent};
use crate::state::CellRange;

/// Unbounded generated content enters the horizon in whole cubes of this level, called blocks.
const BLOCK_LEVEL: u32 = 2;

/// The totals of the static content of a cube's cells.
#[derive(Clone, Copy, Debug)]
struct ContentTotals {
    live: u64,
    has_frozen_chunks: bool,
    extent: Extent,
}

/// What is known of a cube without reading or generating anything.
#[derive(Clone, Copy, Debug)]
pub(super) struct NodeSummary {
    /// The number of live entities.
    pub live: u64,
    /// Whether the cube may have frozen or generated entities.
    pub has_inactive: bool,
    /// The bounding box of all its entities.
    pub extent: Extent,
}

pub(super) struct Occupancy {
    pub context: SpaceContext,
    contents: FxHashMap<Cell, StaticCellContent>,
    totals: FxHashMap<OctreeCube, ContentTotals>,
    /// The blocks that are within a view's horizon and may hold something, and their ancestors.
    in_range: FxHashSet<OctreeCube>,
    /// Cached results of `may_generate`, by cube and by whether unbounded generators count. The query is slow on
    /// terrain.
    generator_cache: RefCell<FxHashMap<(OctreeCube, bool), bool>>,
}

impl ContentTotals {
    const EMPTY: Self = Self { live: 0, has_frozen_chunks: false, extent: Extent::EMPTY };

    fn of(content: &StaticCellContent) -> Self {
        let frozen_chunks = content.frozen_chunks.iter().map(|frozen_chunk| frozen_chunk.summary.extent);
        Self {
            live: content.runs.iter().map(|(run, _)| run.len() as u64).sum(),
            has_frozen_chunks: !content.frozen_chunks.is_empty(),
            extent: content
                .runs
                .iter()
                .map(|&(_, extent)| extent)
                .chain(frozen_chunks)
                .fold(Extent::EMPTY, Extent::union),
        }
    }

    fn merge(self, other: Self) -> Self {
        let (live, has_frozen_chunks) = (self.live + other.live, self.has_frozen_chunks || other.has_frozen_chunks);
        Self { live, has_frozen_chunks, extent: self.extent.union(other.extent) }
    }
}

impl Occupancy {
    pub fn new(context: SpaceContext) -> Self {
        let (contents, totals, in_range, generator_cache) = Default::default();
        Self { context, contents, totals, in_range, generator_cache }
    }

    /// Replaces the content of some cells, and calls `changed` for each of them and its ancestors.
    pub fn update_cells(
        &mut self,
        contents: impl Iterator<Item = (Cell, StaticCellContent)>,
        mut changed: impl FnMut(OctreeCube),
    ) {
        let mut cubes = BTreeSet::new();
        for (cell, content) in contents {
            cubes.insert(OctreeCube::from(cell));
            if content.is_empty() {
                self.contents.remove(&cell)
            } else {
                self.contents.insert(cell, content)
            };
        }
        while let Some(cube) = cubes.pop_first() {
            let total = match cube.level {
                0 => self.contents.get(&cube.cell()).map(ContentTotals::of),
                _ => cube.children().filter_map(|child| self.totals.get(&child).copied()).reduce(ContentTotals::merge),
            };
            match total {
                Some(total) => self.totals.insert(cube, total),
                None => self.totals.remove(&cube),
            };
            changed(cube);
            cubes.extend(cube.parent());
        }
    }

    /// Moves the horizon of unbounded content, and calls `changed` for each cube that gains or loses content.
    pub fn update_horizon(&mut self, samples: &[ViewSample], mut changed: impl FnMut(OctreeCube)) {
        if !self.context.is_unbounded() {
            return;
        }
        let size = self.context.cell_size;
        let (horizon, mut in_range) = (ENDLESS_HORIZON_CELLS * size.metres(), FxHashSet::default());
        let mut frontier: Vec<_> = OctreeCube::octants().collect();
        while let Some(cube) = frontier.pop() {
            if !samples.iter().any(|sample| cube.extent(size).distance(sample.position) <= horizon) {
                continue;
            } else if cube.level > BLOCK_LEVEL {
                frontier.extend(cube.children());
            } else if self.generates(cube, true) {
                let _ = cube.self_and_ancestors().all(|cube| in_range.insert(cube));
            }
        }
        let blocks = in_range.symmetric_difference(&self.in_range).filter(|cube| cube.level == BLOCK_LEVEL);
        blocks.flat_map(|block| block.self_and_ancestors()).for_each(&mut changed);
        self.in_range = in_range;
    }

    fn generates(&self, cube: OctreeCube, include_unbounded: bool) -> bool {
        let query = || self.context.may_generate(cube.cell_range(self.context.space), include_unbounded);
        *self.generator_cache.borrow_mut().entry((cube, include_unbounded)).or_insert_with(query)
    }

    /// Drops the cached results for the cubes that `keep` rejects.
    pub fn retain_generator_cache(&mut self, keep: impl Fn(OctreeCube) -> bool) {
        self.generator_cache.get_mut().retain(|&(cube, _), _| keep(cube));
    }

    /// Returns a summary of a cube, or `None` if it is certainly empty.
    pub fn summary(&self, cube: OctreeCube) -> Option<NodeSummary> {
        let total = self.totals.get(&cube);
        let is_generated = match cube.level {
            0 if self.contents.get(&cube.cell()).is_some_and(|content| content.is_instantiated) => false,
            // A block is included either in full or not at all.
            level if level < BLOCK_LEVEL || (level == BLOCK_LEVEL && total.is_some()) => self.generates(cube, true),
            _ => self.in_range.contains(&cube) || self.generates(cube, false) || self.has_block_with_content(cube),
        };
        let ContentTotals { live, has_frozen_chunks, extent } = *total.unwrap_or(&ContentTotals::EMPTY);
        let generated =
            if is_generated { self.generated_extent(cube.cell_range(self.context.space)) } else { Extent::EMPTY };
        let has_inactive = has_frozen_chunks || is_generated;
        (live > 0 || has_inactive).then(|| NodeSummary { live, has_inactive, extent: extent.union(generated) })
    }

    /// Returns the children of a cube that may hold anything.
    pub fn occupied_children(&self, cube: OctreeCube) -> impl Iterator<Item = OctreeCube> {
        cube.children().filter(|&child| self.summary(child).is_some())
    }

    fn has_block_with_content(&self, cube: OctreeCube) -> bool {
        self.context.is_unbounded() && self.totals.contains_key(&cube)
    }

    fn generated_extent(&self, range: CellRange) -> Extent {
        range.extent(self.context.cell_size).grown(self.context.procgen.reach())
    }

    /// Returns the bounding box of a cube's live entities and frozen chunks.
    pub fn content_extent(&self, cube: OctreeCube) -> Extent {
        self.totals.get(&cube).map_or(Extent::EMPTY, |total| total.extent)
    }

    /// Returns the number of live entities in a cube.
    pub fn live(&self, cube: OctreeCube) -> u64 {
        self.totals.get(&cube).map_or(0, |total| total.live)
    }

    pub fn inactive_chunks(&self, cell: Cell) -> Vec<InactiveChunk> {
        let inactive_chunks: Vec<_> =
            self.contents.get(&cell).unwrap_or(&StaticCellContent::default()).inactive_chunks(cell).collect();
        inactive_chunks
            .into_iter()
            .filter(|chunk| matches!(chunk, InactiveChunk::Frozen(_)) || self.generates(cell.into(), true))
            .collect()
    }

    /// Returns every renderable in a cell, live or not, in order of id. It may read from disk.
    pub fn renderables(&self, cell: Cell) -> Vec<Renderable> {
        let runs = self.contents.get(&cell).into_iter().flat_map(|content| &content.runs);
        let mut renderables: Vec<_> = runs.flat_map(|(run, _)| run.iter().cloned()).collect();
        self.inactive_chunks(cell).iter().for_each(|chunk| renderables.append(&mut chunk.renderables(&self.context)));
        renderables.sort_by_key(|renderable| renderable.id);
        renderables
    }
}
