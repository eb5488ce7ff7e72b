//! Thaws single entities that something needs, and leaves the rest of their cells frozen.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::wire::EntityId;

use super::Activator;
use crate::state::{ChunkContents, ChunkEntry, FrozenChunk, Halt, Holder};

/// Metres between two bodies that may pass a blow from one to the other within a step.
const TOUCHING: f64 = 0.02;
/// The frozen bodies that a blow is followed through at once. Those beyond thaw when these move.
const MAX_FOLLOWED: usize = 256;

impl Activator<'_> {
    /// Makes entities live, with all that is connected to them, wherever they are. Unknown ids are passed over.
    pub fn thaw_entities(&mut self, ids: &BTreeSet<EntityId>) -> Result<(), Halt> {
        for &id in ids {
            if self.entities.get(id).is_some() {
                continue;
            }
            if let Some(Holder::Pristine(space, cell)) = self.frozen.holder_of(id) {
                self.store_generated(space, cell);
            }
            if let Some(chunk) = self.frozen.chunk_with(id.0).cloned() {
                self.thaw_part(&chunk, |id| ids.contains(&id))?;
            }
        }
        Ok(())
    }

    /// Thaws and wakes some bodies.
    pub(super) fn thaw_and_wake(&mut self, ids: &BTreeSet<EntityId>) -> Result<(), Halt> {
        self.thaw_entities(ids)?;
        ids.iter().for_each(|&id| self.entities.wake(id));
        Ok(())
    }

    /// Thaws and wakes bodies that are about to be struck, and the frozen ones that lie against them.
    pub fn thaw_struck(&mut self, mut ids: BTreeSet<EntityId>) -> Result<(), Halt> {
        let mut followed = 0;
        while !ids.is_empty() {
            self.thaw_and_wake(&ids)?;
            let mut next = BTreeSet::new();
            for entity in ids.iter().filter_map(|&id| self.entities.get(id)) {
                let near = self.frozen.bodies_in(entity.space, entity.extent().grown(TOUCHING), true)?;
                next.extend(near.iter().map(|other| other.id));
            }
            ids = next.into_iter().take(MAX_FOLLOWED - followed).collect();
            followed += ids.len();
        }
        Ok(())
    }

    /// Turns a pristine cell into chunks, which have been frozen since the world began.
    fn store_generated(&mut self, space: SpaceId, cell: Cell) {
        let mut by_home = BTreeMap::<_, Vec<_>>::new();
        for entity in self.take_generated(space, cell).iter() {
            by_home.entry(entity.home_cells(self.config.settings.cell_size)).or_default().push(entity.clone());
        }
        for (cells, entities) in by_home {
            let contents = ChunkContents { entities: entities.into(), ..ChunkContents::default() };
            let entry = ChunkEntry { chunk: FrozenChunk::new(cells, contents, &self.frozen.residency), since: 0 };
            self.frozen.replace(cells, [&[entry], self.frozen.at(cells)].concat());
        }
    }

    fn thaw_part(&mut self, chunk: &Arc<FrozenChunk>, wanted: impl Fn(EntityId) -> bool) -> Result<(), Halt> {
        let (cells, (taken, rest)) = (chunk.summary.cells, chunk.open()?.divide(wanted));
        if taken.entities.is_empty() {
            return Ok(());
        }
        let mut entries = self.frozen.at(cells).to_vec();
        if let Some(index) = entries.iter().position(|entry| Arc::ptr_eq(&entry.chunk, chunk)) {
            let (since, residency) = (entries[index].since, &self.frozen.residency);
            entries.splice(
                index..=index,
                rest.into_iter().map(|it| ChunkEntry { chunk: FrozenChunk::new(cells, it, residency), since }),
            );
        }
        self.frozen.replace(cells, entries);
        self.thaw_contents(chunk, &taken)
    }
}
