//! Views in spaces that have just gone.
//!
//! The engine replaces a ship's space now and then, and a renderer hears of that a few packets later.
//! Until it does, its view counts as being where that space last was, so no detail is dropped.

use std::collections::BTreeMap;

use farfield_shm::coords::{Relation, SpaceId};
use farfield_shm::wire::control::View;

use crate::world::World;

/// Packets for which a space that has gone is remembered.
const MEMORY: u64 = 600;

#[derive(Debug, Default)]
pub(super) struct Views {
    packets: u64,
    /// Each space that the engine made, with its parent, how it lay in that, and the last packet that had it.
    made: BTreeMap<SpaceId, (SpaceId, Relation, u64)>,
    placed: Vec<View>,
}

impl Views {
    /// The views, with those that are in such a space moved to its parent.
    pub fn place(&mut self, world: &World, views: &[View]) -> &[View] {
        let spaces = &world.state.spaces;
        self.packets += 1;
        self.made.retain(|_, &mut (.., seen)| seen + MEMORY > self.packets);
        for id in spaces.made().take_while(|_| !views.is_empty()) {
            self.made.insert(id, (spaces[id].parent, spaces.relate(id, spaces[id].parent), self.packets));
        }
        self.placed.clear();
        self.placed.extend(views.iter().map(|&view| match self.made.get(&view.space) {
            Some(&(space, relation, seen)) if seen < self.packets => {
                let velocity = relation.velocity_at(view.position, view.velocity);
                View { space, position: relation.position(view.position), velocity, ..view }
            }
            _ => view,
        }));
        &self.placed
    }
}
