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

/// The live entities of one space. It numbers them by seats of its own, so that its size follows the
/// space's and not the world's.
#[derive(Debug, Default)]
pub(super) struct Places {
    /// By sort, each with the seats that have changed since it caught up.
    indices: [(Index, Marks); 3],
    /// By seat.
    slots: Vec<Option<u32>>,
    free: Vec<u32>,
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
    /// Gives the entity in `slot` a seat.
    pub fn seat(&mut self, slot: u32) -> u32 {
        let seat = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[seat as usize] = Some(slot);
        seat
    }

    /// Frees a seat, and says whether any other is taken.
    pub fn unseat(&mut self, seat: u32) -> bool {
        self.slots[seat as usize] = None;
        self.free.push(seat);
        self.free.len() < self.slots.len()
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.slots.iter().flatten().copied()
    }

    pub fn mark(&mut self, sort: Sort, seat: u32) {
        self.indices[sort as usize].1.mark(seat);
    }

    pub fn catch_up(&mut self, sort: Sort, residents: &[Option<Resident>]) {
        let (index, stale) = &mut self.indices[sort as usize];
        let extent = |seat: u32| {
            let entity = &residents[self.slots[seat as usize]? as usize].as_ref()?.entity;
            (entity.is_solid() && Sort::of(entity) == sort).then(|| entity.extent())
        };
        // Moving a leaf costs about as much as building the tree over four.
        if stale.len() > 16 && stale.len() * 4 > index.len() {
            let mut all: Vec<_> = index.numbers().collect();
            stale.take(|seat| all.push(seat));
            all.sort_unstable();
            all.dedup();
            *index = Index::of(all.into_iter().filter_map(|seat| Some((seat, extent(seat)?))));
        } else {
            stale.take(|seat| index.set(seat, extent(seat)));
        }
    }

    /// The slots of the solids of one sort that overlap `area`.
    pub fn near(&self, sort: Sort, area: Extent) -> impl Iterator<Item = u32> {
        self.indices[sort as usize].0.near(area).filter_map(|seat| self.slots[seat as usize])
    }

    /// The slots of the solids that `probe` may hit.
    pub fn along(&self, probe: &Probe<'_>) -> impl Iterator<Item = u32> {
        self.indices.iter().flat_map(|(index, _)| index.along(probe)).filter_map(|seat| self.slots[seat as usize])
    }
}
