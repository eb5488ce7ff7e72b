//! Moves views out of spaces that have just been removed.
//!
//! The engine sometimes replaces a ship's space, and a renderer learns of that a few packets later. Until then its view
//! is placed where the old space last was, so that no detail is unloaded.

use std::collections::BTreeMap;

use farfield_shm::coords::{Relation, SpaceId};
use farfield_shm::wire::control::View;

use crate::world::World;

/// The number of packets for which a removed space is remembered.
const RETENTION_PACKETS: u64 = 600;

#[derive(Debug, Default)]
pub(super) struct ViewRemapper {
    packets: u64,
    /// For each space that the engine created: its parent, its transform to the parent, and the last packet that had
    /// it.
    auto_spaces: BTreeMap<SpaceId, (SpaceId, Relation, u64)>,
    remapped: Vec<View>,
}

impl ViewRemapper {
    /// Returns the views, with those in a removed space moved to its parent.
    pub fn remap(&mut self, world: &World, views: &[View]) -> &[View] {
        let spaces = &world.globals.spaces;
        self.packets += 1;
        self.auto_spaces.retain(|_, &mut (.., seen)| seen + RETENTION_PACKETS > self.packets);
        for id in spaces.automatic().take_while(|_| !views.is_empty()) {
            self.auto_spaces.insert(id, (spaces[id].parent, spaces.relate(id, spaces[id].parent), self.packets));
        }
        self.remapped.clear();
        self.remapped.extend(views.iter().map(|&view| match self.auto_spaces.get(&view.space) {
            Some(&(space, relation, seen)) if seen < self.packets => {
                let velocity = relation.velocity_at(view.position, view.velocity);
                View { space, position: relation.position(view.position), velocity, ..view }
            }
            _ => view,
        }));
        &self.remapped
    }
}
