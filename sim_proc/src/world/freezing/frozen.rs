//! The table of frozen entities.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::CellSize;
use farfield_shm::wire::EntityId;
use xxhash_rust::xxh3::xxh3_64;

use super::Parcel;
use crate::content::Extent;
use crate::world::span::{Span, SpanMap};
use crate::world::{Entity, Halt};

/// A parcel, and the tick in which it froze.
#[derive(Clone, Debug)]
pub(crate) struct Sleeper {
    pub parcel: Arc<Parcel>,
    pub since: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Frozen {
    cell_size: CellSize,
    /// A span has several parcels when things have strayed into it since it froze.
    sleepers: SpanMap<Vec<Sleeper>>,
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
    pub fn new(cell_size: CellSize) -> Self {
        Self { cell_size, ..Self::default() }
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
        self.sleepers.iter().flat_map(|(_, sleepers)| sleepers)
    }

    pub fn insert(&mut self, sleeper: Sleeper) {
        let label = &sleeper.parcel.label;
        self.entities += label.entities;
        self.set_aside += label.set_aside;
        self.digest = self.digest.wrapping_add(sleeper.digest());
        self.sleepers.entry(label.span).or_default().push(sleeper);
    }

    /// The spans in `area` that hold anything.
    pub fn spans_in(&self, area: Extent) -> impl Iterator<Item = Span> {
        self.sleepers.overlapping(Span::of(area, self.cell_size)).map(|(span, _)| span)
    }

    pub fn remove(&mut self, span: Span) -> Vec<Sleeper> {
        let sleepers = self.sleepers.remove(span).unwrap_or_default();
        for sleeper in &sleepers {
            self.entities -= sleeper.parcel.label.entities;
            self.set_aside -= sleeper.parcel.label.set_aside;
            self.digest = self.digest.wrapping_sub(sleeper.digest());
        }
        sleepers
    }

    /// The parcels that reach into `area`.
    pub fn parcels_in(&self, area: Extent) -> impl Iterator<Item = &Arc<Parcel>> {
        // An entity reaches less than a cell beyond its home.
        let near = self.sleepers.overlapping(Span::of(area.grown(self.cell_size.metres()), self.cell_size));
        near.flat_map(|(_, sleepers)| sleepers)
            .map(|sleeper| &sleeper.parcel)
            .filter(move |parcel| parcel.label.extent.overlaps(area))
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
