//! Finds live solids by place. Each index catches up only when it is asked something, so bodies that
//! nobody casts at cost nothing here.

use super::marks::Marks;
use super::{Entity, Resident};
use crate::content::Extent;
use crate::physics::{Index, Probe};

/// Solids are indexed apart by how often they move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Fixed,
    Asleep,
    Awake,
}

#[derive(Debug, Default)]
pub(super) struct Places {
    /// By sort, each with the slots that have changed since it caught up.
    indices: [(Index, Marks); 3],
}

impl Sort {
    pub const ALL: [Self; 3] = [Self::Fixed, Self::Asleep, Self::Awake];

    pub fn of(entity: &Entity) -> Self {
        match (entity.is_movable(), entity.asleep) {
            (false, _) => Self::Fixed,
            (true, true) => Self::Asleep,
            (true, false) => Self::Awake,
        }
    }
}

impl Places {
    pub fn mark(&mut self, sort: Sort, slot: u32) {
        self.indices[sort as usize].1.mark(slot);
    }

    pub fn catch_up(&mut self, sort: Sort, slots: &[Option<Resident>]) {
        let (index, stale) = &mut self.indices[sort as usize];
        let extent = |slot: u32| {
            let entity = &slots[slot as usize].as_ref()?.entity;
            (entity.is_solid() && Sort::of(entity) == sort).then(|| entity.extent())
        };
        // Moving a leaf costs about as much as building the tree over four.
        if stale.len() > 16 && stale.len() * 4 > index.len() {
            let mut all: Vec<_> = index.numbers().collect();
            stale.take(|slot| all.push(slot));
            all.sort_unstable();
            all.dedup();
            *index = Index::of(all.into_iter().filter_map(|slot| Some((slot, extent(slot)?))));
        } else {
            stale.take(|slot| index.set(slot, extent(slot)));
        }
    }

    pub fn near(&self, sort: Sort, area: Extent) -> impl Iterator<Item = u32> {
        self.indices[sort as usize].0.near(area)
    }

    pub fn along(&self, probe: &Probe<'_>) -> impl Iterator<Item = u32> {
        self.indices.iter().flat_map(|(index, _)| index.along(probe))
    }
}
