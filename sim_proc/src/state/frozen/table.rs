//! The table of frozen entities.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId};
use farfield_shm::wire::EntityId;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{ChunkEntry, FrozenChunk, FrozenIndex, IndexPage};
use crate::content::Extent;
use crate::limits::MAX_REACHED_TILES;
use crate::state::cell_range::CellRange;
use crate::state::chunk_summary::GeneratedCellRecord;
use crate::state::entities::Entity;
use crate::state::error::Halt;
use crate::state::procgen::ProcGen;
use crate::state::residency::{LoadMode, ResidencyTracker};

pub(crate) struct FrozenEntities {
    cell_size: CellSize,
    pub residency: Arc<ResidencyTracker>,
    /// Of the spaces that have any.
    procgen: BTreeMap<SpaceId, Arc<ProcGen>>,
    /// Stands for those of every other space.
    no_procgen: Arc<ProcGen>,
    /// The sum of what they have [counted](ProcGen::counted).
    counted: u64,
    instantiated: InstantiatedCells,
    /// Where chunks or pristine cells have come or gone, once a publisher has asked to be told.
    unpublished: Option<BTreeSet<CellRange>>,
    index: FrozenIndex,
    chunks: u64,
    entities: u64,
    set_aside: u64,
    digest: u64,
    /// Copies of the frozen entities that have a name, a player or a sun, which can be read at any time.
    tracked: BTreeMap<EntityId, Entity>,
    names: BTreeMap<Arc<str>, EntityId>,
    /// False only while no live entity is outside the live area. It saves a search, and decides nothing.
    pub may_have_candidates: bool,
}

/// Sums over the cells whose generated content has been instantiated.
#[derive(Default)]
struct InstantiatedCells {
    cells: u64,
    digest: u64,
    counted: u64,
}

impl InstantiatedCells {
    fn replace(&mut self, cell: CellRange, before: Option<GeneratedCellRecord>, after: Option<GeneratedCellRecord>) {
        if before.is_some() != after.is_some() {
            self.digest ^= xxh3_64_with_seed(bytemuck::bytes_of(&cell.min), cell.space.0.into());
        }
        let counted = |record: Option<GeneratedCellRecord>| record.map_or(0, |record| record.counted);
        self.counted = self.counted + counted(after) - counted(before);
        self.cells = self.cells + u64::from(after.is_some()) - u64::from(before.is_some());
    }
}

impl ChunkEntry {
    fn digest(&self) -> u64 {
        xxh3_64(bytemuck::bytes_of(&[self.chunk.summary.digest, self.since]))
    }
}

impl FrozenEntities {
    pub fn new(
        cell_size: CellSize,
        residency: Arc<ResidencyTracker>,
        procgen: BTreeMap<SpaceId, Arc<ProcGen>>,
        no_procgen: Arc<ProcGen>,
    ) -> Self {
        let (instantiated, unpublished, index, tracked, names) = Default::default();
        let (chunks, entities, set_aside, digest) = (0, 0, 0, 0);
        Self {
            cell_size,
            residency,
            counted: procgen.values().map(|procgen| procgen.counted()).fold(0, u64::saturating_add),
            procgen,
            no_procgen,
            instantiated,
            unpublished,
            index,
            chunks,
            entities,
            set_aside,
            digest,
            tracked,
            names,
            may_have_candidates: true,
        }
    }

    /// What a space generates, and its land.
    pub fn procgen(&self, space: SpaceId) -> &Arc<ProcGen> {
        self.procgen.get(&space).unwrap_or(&self.no_procgen)
    }

    /// Those of the root and of each other space that has any, in order of id.
    pub fn all_procgen(&self) -> impl Iterator<Item = &Arc<ProcGen>> {
        self.procgen.values()
    }

    pub fn has_any_in(&self, space: SpaceId) -> bool {
        self.index.overlapping(CellRange::whole(space)).next().is_some()
    }

    pub fn chunks(&self) -> u64 {
        self.chunks
    }

    /// Those in chunks, and those of pristine cells that can be counted without generating them.
    pub fn entities(&self) -> u64 {
        self.entities + self.counted.saturating_sub(self.instantiated.counted)
    }

    pub fn set_aside(&self) -> u64 {
        self.set_aside
    }

    /// Covers the chunks, and which cells are pristine.
    pub fn digest(&self) -> u64 {
        self.digest.wrapping_add(self.instantiated.digest)
    }

    pub fn entries(&self) -> impl Iterator<Item = &ChunkEntry> {
        self.index.entries()
    }

    pub fn index(&self) -> &FrozenIndex {
        &self.index
    }

    /// Fills an empty table.
    pub fn restore(&mut self, index: FrozenIndex) {
        index.records().for_each(|(cell, record)| self.instantiated.replace(cell, None, Some(record)));
        index.entries().for_each(|entry| self.count(entry));
        self.index = index;
    }

    /// How many cells aren't pristine.
    pub fn instantiated_count(&self) -> u64 {
        self.instantiated.cells
    }

    pub fn is_instantiated(&self, space: SpaceId, cell: Cell) -> bool {
        self.index.record(CellRange::cell(space, cell)).is_some()
    }

    /// Marks a pristine cell as instantiated or, without a record, as pristine again.
    pub fn set_instantiated(&mut self, space: SpaceId, cell: Cell, record: Option<GeneratedCellRecord>) {
        let cell = CellRange::cell(space, cell);
        self.instantiated.replace(cell, self.index.set_record(cell, record), record);
        self.note(cell);
    }

    /// The ranges whose chunks have changed since the last call, and the cells that have been instantiated or become
    /// pristine again. The first call gives nothing.
    pub fn take_unpublished(&mut self) -> BTreeSet<CellRange> {
        self.unpublished.replace(BTreeSet::new()).unwrap_or_default()
    }

    fn note(&mut self, range: CellRange) {
        self.unpublished.iter_mut().for_each(|ranges| _ = ranges.insert(range));
    }

    /// The chunks of exactly this range.
    pub fn at(&self, range: CellRange) -> impl Iterator<Item = &ChunkEntry> {
        self.index.overlapping(range.first()).filter(move |entry| entry.chunk.summary.cells == range)
    }

    pub fn insert(&mut self, entry: ChunkEntry) {
        self.note(entry.chunk.summary.cells);
        self.count(&entry);
        self.index.insert(entry);
    }

    fn count(&mut self, entry: &ChunkEntry) {
        self.chunks += 1;
        self.entities += entry.chunk.summary.entities;
        self.set_aside += entry.chunk.summary.set_aside;
        self.digest = self.digest.wrapping_add(entry.digest());
    }

    /// The ranges in `area` that hold anything.
    pub fn ranges_in(&self, space: SpaceId, area: Extent) -> impl Iterator<Item = CellRange> {
        let ranges =
            self.index.overlapping(CellRange::of(space, area, self.cell_size)).map(|entry| entry.chunk.summary.cells);
        let mut last = None;
        ranges.filter(move |&range| last.replace(range) != Some(range))
    }

    pub fn remove(&mut self, range: CellRange) -> Vec<ChunkEntry> {
        self.note(range);
        let entries = self.index.remove(range);
        for entry in &entries {
            self.chunks -= 1;
            self.entities -= entry.chunk.summary.entities;
            self.set_aside -= entry.chunk.summary.set_aside;
            self.digest = self.digest.wrapping_sub(entry.digest());
        }
        entries
    }

    /// The pages of the index that may list something in `area`. They never change.
    pub fn pages_in(&self, space: SpaceId, area: Extent) -> impl Iterator<Item = &Arc<IndexPage>> {
        self.index.pages_in(CellRange::of(space, area, self.cell_size))
    }

    /// The chunks that reach into `area`.
    pub fn chunks_in(&self, space: SpaceId, area: Extent) -> impl Iterator<Item = &Arc<FrozenChunk>> {
        // An entity reaches less than a cell beyond its home.
        let near = self.index.overlapping(CellRange::of(space, area.grown(self.cell_size.metres()), self.cell_size));
        near.map(|entry| &entry.chunk).filter(move |chunk| chunk.summary.extent.overlaps(area))
    }

    /// The pristine cells in `area` that may hold anything. See [`ProcGen::cells_in`].
    pub fn pristine_in(&self, space: SpaceId, area: Extent, limit: usize) -> impl Iterator<Item = Cell> {
        self.procgen(space).cells_in(area, limit).into_iter().filter(move |&cell| !self.is_instantiated(space, cell))
    }

    /// Visits the solid entities that overlap `area`, in a fixed order. It waits for those that are
    /// not in memory.
    pub fn for_each_solid(&self, space: SpaceId, area: Extent, mut visit: impl FnMut(&Entity)) -> Result<(), Halt> {
        let mut visit_all = |entities: &[Entity]| {
            entities.iter().filter(|entity| entity.is_solid() && entity.extent().overlaps(area)).for_each(&mut visit);
        };
        for chunk in self.chunks_in(space, area) {
            visit_all(&chunk.open()?.entities);
        }
        for cell in self.pristine_in(space, area.grown(self.procgen(space).reach()), MAX_REACHED_TILES) {
            visit_all(&self.procgen(space).fill(cell, LoadMode::Tick));
        }
        Ok(())
    }

    pub fn tracked(&self, id: EntityId) -> Option<&Entity> {
        self.tracked.get(&id)
    }

    pub fn all_tracked(&self) -> impl Iterator<Item = &Entity> {
        self.tracked.values()
    }

    pub fn named(&self, name: &str) -> Option<EntityId> {
        self.names.get(name).copied()
    }

    pub fn track(&mut self, entity: Entity) {
        self.names.extend(entity.name.clone().map(|name| (name, entity.id)));
        self.tracked.insert(entity.id, entity);
    }

    pub fn untrack(&mut self, id: EntityId) {
        if let Some(name) = self.tracked.remove(&id).and_then(|entity| entity.name) {
            self.names.remove(&name);
        }
    }
}
