//! The table of frozen entities.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId};
use farfield_shm::wire::EntityId;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::lookup::IdIndex;
use super::{ChunkEntry, FrozenIndex};
use crate::state::cell_range::CellRange;
use crate::state::chunk_summary::GeneratedCellRecord;
use crate::state::entities::Entity;
use crate::state::procgen::ProcGen;
use crate::state::residency::ResidencyTracker;

pub(crate) struct FrozenEntities {
    pub(super) cell_size: CellSize,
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
    pub(super) index: FrozenIndex,
    pub(super) by_id: IdIndex,
    chunks: u64,
    entities: u64,
    set_aside: u64,
    digest: u64,
    /// Copies of the frozen entities that have a name, a player or a sun, which are read without a load.
    tracked: BTreeMap<EntityId, Entity>,
    names: BTreeMap<Arc<str>, EntityId>,
    /// The homes of live entities that are outside the live area, and perhaps some that no entity has any more. It
    /// saves a search, and decides nothing.
    pub outside_homes: BTreeSet<CellRange>,
    undo: Option<Vec<Change>>,
}

/// What a change replaced.
enum Change {
    Chunks(CellRange, Vec<ChunkEntry>),
    Record(CellRange, Option<GeneratedCellRecord>),
    Tracked(EntityId, Option<Box<Entity>>),
    Land(SpaceId, Option<Arc<ProcGen>>),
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
        let (instantiated, unpublished, index, by_id, tracked, names) = Default::default();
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
            by_id,
            chunks,
            entities,
            set_aside,
            digest,
            tracked,
            names,
            outside_homes: BTreeSet::new(),
            undo: None,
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

    /// Gives land to a space that has just been made, or takes it from one that is being removed.
    pub fn set_land(&mut self, space: SpaceId, land: Option<Arc<ProcGen>>) {
        let before = self.procgen.remove(&space);
        self.procgen.extend(land.map(|land| (space, land)));
        self.log(Change::Land(space, before));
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
        let before = self.index.set_record(cell, record);
        self.instantiated.replace(cell, before, record);
        self.log(Change::Record(cell, before));
        self.note(cell);
    }

    /// The ranges whose chunks have changed since the last call, and the cells that have been instantiated or become
    /// pristine again. The first call gives nothing.
    pub fn take_unpublished(&mut self) -> BTreeSet<CellRange> {
        self.unpublished.replace(BTreeSet::new()).unwrap_or_default()
    }

    fn note(&mut self, range: CellRange) {
        self.by_id.forget_copies();
        self.unpublished.iter_mut().for_each(|ranges| _ = ranges.insert(range));
    }

    /// The chunks of exactly this range, oldest first.
    pub fn at(&self, range: CellRange) -> &[ChunkEntry] {
        self.index.at(range)
    }

    /// Replaces the chunks of a range, and returns those that it had.
    pub fn replace(&mut self, range: CellRange, entries: Vec<ChunkEntry>) -> Vec<ChunkEntry> {
        let before = self.index.replace(range, entries.clone());
        let addresses = |entries: &[ChunkEntry]| FxHashSet::from_iter(entries.iter().map(|it| Arc::as_ptr(&it.chunk)));
        let kept = &addresses(&before) & &addresses(&entries);
        let is_changed = |entry: &&ChunkEntry| !kept.contains(&Arc::as_ptr(&entry.chunk));
        before.iter().filter(is_changed).for_each(|entry| self.discount(entry));
        entries.iter().filter(is_changed).for_each(|entry| self.count(entry));
        self.note(range);
        self.log(Change::Chunks(range, before.clone()));
        before
    }

    fn count(&mut self, entry: &ChunkEntry) {
        self.by_id.add(&entry.chunk);
        self.chunks += 1;
        self.entities += entry.chunk.summary.entities;
        self.set_aside += entry.chunk.summary.set_aside;
        self.digest = self.digest.wrapping_add(entry.digest());
    }

    fn discount(&mut self, entry: &ChunkEntry) {
        self.by_id.remove(&entry.chunk);
        self.chunks -= 1;
        self.entities -= entry.chunk.summary.entities;
        self.set_aside -= entry.chunk.summary.set_aside;
        self.digest = self.digest.wrapping_sub(entry.digest());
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
        self.set_tracked(entity.id, Some(entity));
    }

    pub fn untrack(&mut self, id: EntityId) {
        if self.tracked.contains_key(&id) {
            self.set_tracked(id, None);
        }
    }

    fn set_tracked(&mut self, id: EntityId, entity: Option<Entity>) {
        let before = self.tracked.remove(&id);
        before.iter().filter_map(|it| it.name.as_ref()).for_each(|name| _ = self.names.remove(name));
        self.names.extend(entity.iter().filter_map(|it| Some((it.name.clone()?, id))));
        self.tracked.extend(entity.map(|entity| (id, entity)));
        self.log(Change::Tracked(id, before.map(Box::new)));
    }

    fn log(&mut self, change: Change) {
        if let Some(log) = &mut self.undo {
            log.push(change);
        }
    }

    /// Starts to remember changes, until [`end_undo`](Self::end_undo).
    pub fn begin_undo(&mut self) {
        self.undo = Some(Vec::new());
    }

    /// Keeps the changes since [`begin_undo`](Self::begin_undo), or takes them all back.
    pub fn end_undo(&mut self, keep: bool) {
        for change in self.undo.take().filter(|_| !keep).into_iter().flatten().rev() {
            match change {
                Change::Chunks(range, entries) => _ = self.replace(range, entries),
                Change::Record(cell, record) => self.set_instantiated(cell.space, cell.min, record),
                Change::Tracked(id, entity) => self.set_tracked(id, entity.map(|entity| *entity)),
                Change::Land(space, land) => self.set_land(space, land),
            }
        }
    }
}
