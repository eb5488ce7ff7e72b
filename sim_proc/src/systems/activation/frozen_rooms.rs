//! Swaps frozen entities in and out with their rooms, when a level is flipped.

use super::Activator;
use crate::state::{ChunkContents, ChunkEntry, Entity, FrozenChunk, Halt};
use crate::systems::rooms;

impl Activator<'_> {
    /// Brings every chunk that reaches into a level up to date with the flips.
    pub fn flip_frozen_rooms(&mut self) -> Result<(), Halt> {
        let summaries = self.frozen.entries().map(|entry| &entry.chunk.summary);
        let mut ranges =
            Vec::from_iter(summaries.filter(|it| self.levels.reach_into(it.cells.space, it.extent)).map(|it| it.cells));
        ranges.dedup();
        for cells in ranges {
            let mut entries = self.frozen.at(cells).to_vec();
            entries.iter_mut().try_for_each(|entry| self.flip_chunk(entry))?;
            self.frozen.replace(cells, entries);
        }
        Ok(())
    }

    fn flip_chunk(&mut self, entry: &mut ChunkEntry) -> Result<(), Halt> {
        let before = entry.chunk.open()?;
        let mut entities = before.entities.to_vec();
        entities.iter_mut().for_each(|entity| rooms::refresh_after_flip(self.levels, self.globals.flips, entity));
        let is_changed = |(old, new): &(&Entity, &Entity)| old.components.room != new.components.room;
        let changed =
            Vec::from_iter(before.entities.iter().zip(&entities).filter(is_changed).map(|(_, new)| new.clone()));
        if changed.is_empty() {
            return Ok(());
        }
        for entity in changed {
            self.entities.log_frozen_collider(&entity);
            if self.frozen.tracked(entity.id).is_some() {
                self.frozen.track(entity);
            }
        }
        let contents = ChunkContents {
            entities: entities.into(),
            joints: before.joints.clone(),
            touching: before.touching.clone(),
        };
        entry.chunk = FrozenChunk::new(entry.chunk.summary.cells, contents, &self.frozen.residency);
        Ok(())
    }
}
