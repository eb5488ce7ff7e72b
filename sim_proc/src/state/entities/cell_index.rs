//! Indexes live entities by their home cells, which decide when they freeze. Coasting bodies never freeze, and aren't
//! here.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::EntityId;

use crate::state::cell_range::CellRange;

#[derive(Debug, Default)]
pub(super) struct CellIndex {
    pub entities: BTreeMap<CellRange, BTreeSet<EntityId>>,
    /// Whether a range has gained its first entity since this flag was last taken.
    pub has_new_range: bool,
}

impl CellIndex {
    pub fn insert(&mut self, id: EntityId, home: Option<CellRange>) {
        let Some(home) = home else { return };
        let entities = self.entities.entry(home).or_default();
        self.has_new_range |= entities.is_empty();
        entities.insert(id);
    }

    pub fn remove(&mut self, id: EntityId, home: Option<CellRange>) {
        if let Some(Entry::Occupied(mut entities)) = home.map(|home| self.entities.entry(home)) {
            entities.get_mut().remove(&id);
            if entities.get().is_empty() {
                entities.remove();
            }
        }
    }
}
