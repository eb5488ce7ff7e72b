//! Indexes live entities by their home cells, which decide when they freeze. Coasting bodies never freeze, and aren't
//! here.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::wire::EntityId;

use crate::state::cell_range::CellRange;

#[derive(Debug, Default)]
pub(super) struct CellIndex {
    pub entities: BTreeMap<CellRange, BTreeSet<EntityId>>,
    /// The ranges that have gained their first entity since this set was last taken, and still have one.
    pub new_ranges: BTreeSet<CellRange>,
}

impl CellIndex {
    pub fn insert(&mut self, id: EntityId, home: Option<CellRange>) {
        let Some(home) = home else { return };
        let entities = self.entities.entry(home).or_default();
        self.new_ranges.extend(entities.is_empty().then_some(home));
        entities.insert(id);
    }

    pub fn remove(&mut self, id: EntityId, home: Option<CellRange>) {
        if let Some(Entry::Occupied(mut entities)) = home.map(|home| self.entities.entry(home)) {
            entities.get_mut().remove(&id);
            if entities.get().is_empty() {
                self.new_ranges.remove(&entities.remove_entry().0);
            }
        }
    }
}
