//! The table of frozen entities.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::CellSize;
use farfield_shm::wire::EntityId;
use xxhash_rust::xxh3::xxh3_64;

use super::{Depot, Index, Page, Parcel, Sleeper};
use crate::content::Extent;
use crate::world::entities::Kinds;
use crate::world::{Entity, Halt, Span};

#[derive(Debug)]
pub(crate) struct Frozen {
    cell_size: CellSize,
    pub depot: Arc<Depot>,
    index: Index,
    parcels: u64,
    entities: u64,
    set_aside: u64,
    digest: u64,
    /// Copies of the frozen entities that have a name or a player, which can be read at any time.
    tracked: BTreeMap<EntityId, Entity>,
    names: BTreeMap<Arc<str>, EntityId>,
}

impl Sleeper {
    fn digest(&self) -> u64 {
        xxh3_64(bytemuck::bytes_of(&[self.parcel.label.digest, self.since]))
    }
}

impl Frozen {
    pub(in crate::world) fn new(cell_size: CellSize, kinds: &Kinds) -> Self {
        let (index, tracked, names) = Default::default();
        let depot = Depot::new(kinds.clone(), cell_size);
        Self { cell_size, depot, index, parcels: 0, entities: 0, set_aside: 0, digest: 0, tracked, names }
    }

    pub fn parcels(&self) -> u64 {
        self.parcels
    }

    pub fn entities(&self) -> u64 {
        self.entities
    }

    pub fn set_aside(&self) -> u64 {
        self.set_aside
    }

    /// The sum of the parcels' digests.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn sleepers(&self) -> impl Iterator<Item = &Sleeper> {
        self.index.sleepers()
    }

    pub fn index(&self) -> &Index {
        &self.index
    }

    /// Fills an empty table.
    pub fn restore(&mut self, index: Index) {
        index.sleepers().for_each(|sleeper| self.count(sleeper));
        self.index = index;
    }

    pub fn insert(&mut self, sleeper: Sleeper) {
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
    pub fn spans_in(&self, area: Extent) -> impl Iterator<Item = Span> {
        let spans = self.index.overlapping(Span::of(area, self.cell_size)).map(|sleeper| sleeper.parcel.label.span);
        let mut last = None;
        spans.filter(move |&span| last.replace(span) != Some(span))
    }

    pub fn remove(&mut self, span: Span) -> Vec<Sleeper> {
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
    pub fn pages_in(&self, area: Extent) -> impl Iterator<Item = &Arc<Page>> {
        self.index.pages_in(Span::of(area, self.cell_size))
    }

    /// The parcels that reach into `area`.
    pub fn parcels_in(&self, area: Extent) -> impl Iterator<Item = &Arc<Parcel>> {
        // An entity reaches less than a cell beyond its home.
        let near = self.index.overlapping(Span::of(area.grown(self.cell_size.metres()), self.cell_size));
        near.map(|sleeper| &sleeper.parcel).filter(move |parcel| parcel.label.extent.overlaps(area))
    }

    /// Visits the solid entities that overlap `area`, in a fixed order. It waits for those that are
    /// not in memory.
    pub fn for_each_solid(&self, area: Extent, mut visit: impl FnMut(&Entity)) -> Result<(), Halt> {
        for parcel in self.parcels_in(area) {
            let contents = parcel.open()?;
            contents
                .entities
                .iter()
                .filter(|entity| entity.is_solid() && entity.extent().overlaps(area))
                .for_each(&mut visit);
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
