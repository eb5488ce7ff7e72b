//! Which live entities are at home where. That decides when they freeze.

use std::collections::{BTreeMap, BTreeSet, btree_map};

use farfield_shm::wire::EntityId;

use crate::world::Span;

#[derive(Debug, Default)]
pub(super) struct Homes {
    pub residents: BTreeMap<Span, BTreeSet<EntityId>>,
    /// What coasts never freezes, and is at home nowhere.
    pub coasting: BTreeSet<EntityId>,
    /// Whether an entity has a home that none had when this was last taken.
    pub has_new: bool,
}

impl Homes {
    pub fn move_in(&mut self, id: EntityId, home: Option<Span>) {
        let Some(home) = home else {
            self.coasting.insert(id);
            return;
        };
        let residents = self.residents.entry(home).or_default();
        self.has_new |= residents.is_empty();
        residents.insert(id);
    }

    pub fn move_out(&mut self, id: EntityId, home: Option<Span>) {
        let Some(home) = home else {
            self.coasting.remove(&id);
            return;
        };
        if let btree_map::Entry::Occupied(mut residents) = self.residents.entry(home) {
            residents.get_mut().remove(&id);
            if residents.get().is_empty() {
                residents.remove();
            }
        }
    }
}
