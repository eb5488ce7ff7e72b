//! The table of frozen entities.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId};
use farfield_shm::wire::EntityId;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Depot, Index, Need, Page, Parcel, Receipt, Sleeper};
use crate::content::Extent;
use crate::limits::MAX_REACHED_TILES;
use crate::world::{Entity, Halt, Sources, Span};

pub(crate) struct Frozen {
    cell_size: CellSize,
    pub depot: Arc<Depot>,
    /// Of the spaces that have any.
    sources: BTreeMap<SpaceId, Arc<Sources>>,
    /// Stands for those of every other space.
    barren: Arc<Sources>,
    /// The sum of what they have [counted](Sources::counted).
    counted: u64,
    taken: Taken,
    /// Where parcels or pristine cells have come or gone, once a publisher has asked to be told.
    unpublished: Option<BTreeSet<Span>>,
    index: Index,
    parcels: u64,
    entities: u64,
    set_aside: u64,
    digest: u64,
    /// Copies of the frozen entities that have a name, a player or a sun, which can be read at any time.
    tracked: BTreeMap<EntityId, Entity>,
    names: BTreeMap<Arc<str>, EntityId>,
}

/// Sums over the cells whose generated content has been taken into the world.
#[derive(Default)]
struct Taken {
    cells: u64,
    digest: u64,
    counted: u64,
}

impl Taken {
    fn replace(&mut self, cell: Span, before: Option<Receipt>, after: Option<Receipt>) {
        if before.is_some() != after.is_some() {
            self.digest ^= xxh3_64_with_seed(bytemuck::bytes_of(&cell.min), cell.space.0.into());
        }
        let counted = |receipt: Option<Receipt>| receipt.map_or(0, |receipt| receipt.counted);
        self.counted = self.counted + counted(after) - counted(before);
        self.cells = self.cells + u64::from(after.is_some()) - u64::from(before.is_some());
    }
}

impl Sleeper {
    fn digest(&self) -> u64 {
        xxh3_64(bytemuck::bytes_of(&[self.parcel.label.digest, self.since]))
    }
}

impl Frozen {
    pub(in crate::world) fn new(
        cell_size: CellSize,
        depot: Arc<Depot>,
        sources: BTreeMap<SpaceId, Arc<Sources>>,
        barren: Arc<Sources>,
    ) -> Self {
        let (taken, unpublished, index, tracked, names) = Default::default();
        let (parcels, entities, set_aside, digest) = (0, 0, 0, 0);
        Self {
            cell_size,
            depot,
            counted: sources.values().map(|sources| sources.counted()).fold(0, u64::saturating_add),
            sources,
            barren,
            taken,
            unpublished,
            index,
            parcels,
            entities,
            set_aside,
            digest,
            tracked,
            names,
        }
    }

    /// What a space generates, and its land.
    pub fn sources(&self, space: SpaceId) -> &Arc<Sources> {
        self.sources.get(&space).unwrap_or(&self.barren)
    }

    /// Those of the root and of each other space that has any, in order of id.
    pub fn all_sources(&self) -> impl Iterator<Item = &Arc<Sources>> {
        self.sources.values()
    }

    pub fn has_any_in(&self, space: SpaceId) -> bool {
        self.index.overlapping(Span::whole(space)).next().is_some()
    }

    pub fn parcels(&self) -> u64 {
        self.parcels
    }

    /// Those in parcels, and those of pristine cells that can be counted without generating them.
    pub fn entities(&self) -> u64 {
        self.entities + self.counted.saturating_sub(self.taken.counted)
    }

    pub fn set_aside(&self) -> u64 {
        self.set_aside
    }

    /// Covers the parcels, and which cells are pristine.
    pub fn digest(&self) -> u64 {
        self.digest.wrapping_add(self.taken.digest)
    }

    pub fn sleepers(&self) -> impl Iterator<Item = &Sleeper> {
        self.index.sleepers()
    }

    pub fn index(&self) -> &Index {
        &self.index
    }

    /// Fills an empty table.
    pub fn restore(&mut self, index: Index) {
        index.receipts().for_each(|(cell, receipt)| self.taken.replace(cell, None, Some(receipt)));
        index.sleepers().for_each(|sleeper| self.count(sleeper));
        self.index = index;
    }

    /// How many cells aren't pristine.
    pub fn taken_count(&self) -> u64 {
        self.taken.cells
    }

    pub fn is_taken(&self, space: SpaceId, cell: Cell) -> bool {
        self.index.receipt(Span::cell(space, cell)).is_some()
    }

    /// Takes a pristine cell, or with no receipt gives a taken one back.
    pub fn set_taken(&mut self, space: SpaceId, cell: Cell, receipt: Option<Receipt>) {
        let cell = Span::cell(space, cell);
        self.taken.replace(cell, self.index.set_receipt(cell, receipt), receipt);
        self.note(cell);
    }

    /// The spans whose parcels have changed since the last call, and the cells that have been taken
    /// or given back. The first call gives nothing.
    pub fn take_unpublished(&mut self) -> BTreeSet<Span> {
        self.unpublished.replace(BTreeSet::new()).unwrap_or_default()
    }

    fn note(&mut self, span: Span) {
        self.unpublished.iter_mut().for_each(|spans| _ = spans.insert(span));
    }

    /// The parcels of exactly this span.
    pub fn at(&self, span: Span) -> impl Iterator<Item = &Sleeper> {
        self.index.overlapping(span.first()).filter(move |sleeper| sleeper.parcel.label.span == span)
    }

    pub fn insert(&mut self, sleeper: Sleeper) {
        self.note(sleeper.parcel.label.span);
        self.count(&sleeper);
        self.index.insert(sleeper);
    }

    fn count(&mut self, sleeper: &Sleeper) {
        self.parcels += 1;
        self.entities += sleeper.parcel.label.entities;
        self.set_aside += sleeper.parcel.label.set_aside;
        self.digest = self.digest.wrapping_add(sleeper.digest());
    }

    /// The spans in `area` that hold anything.
    pub fn spans_in(&self, space: SpaceId, area: Extent) -> impl Iterator<Item = Span> {
        let spans =
            self.index.overlapping(Span::of(space, area, self.cell_size)).map(|sleeper| sleeper.parcel.label.span);
        let mut last = None;
        spans.filter(move |&span| last.replace(span) != Some(span))
    }

    pub fn remove(&mut self, span: Span) -> Vec<Sleeper> {
        self.note(span);
        let sleepers = self.index.remove(span);
        for sleeper in &sleepers {
            self.parcels -= 1;
            self.entities -= sleeper.parcel.label.entities;
            self.set_aside -= sleeper.parcel.label.set_aside;
            self.digest = self.digest.wrapping_sub(sleeper.digest());
        }
        sleepers
    }

    /// The pages of the index that may list something in `area`. They never change.
    pub fn pages_in(&self, space: SpaceId, area: Extent) -> impl Iterator<Item = &Arc<Page>> {
        self.index.pages_in(Span::of(space, area, self.cell_size))
    }

    /// The parcels that reach into `area`.
    pub fn parcels_in(&self, space: SpaceId, area: Extent) -> impl Iterator<Item = &Arc<Parcel>> {
        // An entity reaches less than a cell beyond its home.
        let near = self.index.overlapping(Span::of(space, area.grown(self.cell_size.metres()), self.cell_size));
        near.map(|sleeper| &sleeper.parcel).filter(move |parcel| parcel.label.extent.overlaps(area))
    }

    /// The pristine cells in `area` that may hold anything. See [`Sources::cells_in`].
    pub fn pristine_in(&self, space: SpaceId, area: Extent, limit: usize) -> impl Iterator<Item = Cell> {
        self.sources(space).cells_in(area, limit).into_iter().filter(move |&cell| !self.is_taken(space, cell))
    }

    /// Visits the solid entities that overlap `area`, in a fixed order. It waits for those that are
    /// not in memory.
    pub fn for_each_solid(&self, space: SpaceId, area: Extent, mut visit: impl FnMut(&Entity)) -> Result<(), Halt> {
        let mut visit_all = |entities: &[Entity]| {
            entities.iter().filter(|entity| entity.is_solid() && entity.extent().overlaps(area)).for_each(&mut visit);
        };
        for parcel in self.parcels_in(space, area) {
            visit_all(&parcel.open()?.entities);
        }
        for cell in self.pristine_in(space, area.grown(self.sources(space).reach()), MAX_REACHED_TILES) {
            visit_all(&self.sources(space).fill(cell, Need::Tick));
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
