//! The spatial index of live colliders. Each BVH is updated only when it is queried, so bodies that
//! nobody casts at cost nothing here.

use super::slot_set::SlotSet;
use super::{Entity, LiveEntity};
use crate::content::Extent;
use crate::physics::{Bvh, Probe};

/// Solids are indexed apart by how often they move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BodyClass {
    Fixed,
    Asleep,
    Awake,
    Coasting,
}

/// The live entities of one space. It gives them proxy ids of its own, so that its size follows the
/// space's and not the world's.
#[derive(Debug, Default)]
pub(super) struct SpatialIndex {
    /// By class, each with the proxies that have changed since it caught up.
    indices: [(Bvh, SlotSet); 4],
    /// By proxy.
    slots: Vec<Option<u32>>,
    free: Vec<u32>,
}

impl BodyClass {
    pub const ALL: [Self; 4] = [Self::Fixed, Self::Asleep, Self::Awake, Self::Coasting];

    pub fn of(entity: &Entity) -> Self {
        match (entity.is_movable(), entity.asleep) {
            _ if entity.components.orbit.is_some() => Self::Coasting,
            (false, _) => Self::Fixed,
            (true, true) => Self::Asleep,
            (true, false) => Self::Awake,
        }
    }
}

impl SpatialIndex {
    /// Gives the entity in `slot` a proxy.
    pub fn add(&mut self, slot: u32) -> u32 {
        let proxy = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[proxy as usize] = Some(slot);
        proxy
    }

    /// Frees a proxy, and says whether any other is taken.
    pub fn remove(&mut self, proxy: u32) -> bool {
        self.slots[proxy as usize] = None;
        self.free.push(proxy);
        self.free.len() < self.slots.len()
    }

    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.slots.iter().flatten().copied()
    }

    pub fn mark(&mut self, class: BodyClass, proxy: u32) {
        self.indices[class as usize].1.mark(proxy);
    }

    pub fn update(&mut self, class: BodyClass, live_entities: &[Option<LiveEntity>]) {
        let (index, stale) = &mut self.indices[class as usize];
        let extent = |proxy: u32| {
            let entity = &live_entities[self.slots[proxy as usize]? as usize].as_ref()?.entity;
            (entity.has_collider() && BodyClass::of(entity) == class).then(|| entity.extent())
        };
        // Moving a leaf costs about as much as building the tree over four.
        if stale.len() > 16 && stale.len() * 4 > index.len() {
            let mut all: Vec<_> = index.numbers().collect();
            stale.take(|proxy| all.push(proxy));
            all.sort_unstable();
            all.dedup();
            *index = Bvh::of(all.into_iter().filter_map(|proxy| Some((proxy, extent(proxy)?))));
        } else {
            stale.take(|proxy| index.set(proxy, extent(proxy)));
        }
    }

    /// A box around the solids of one class. It may be larger than they need, by an amount that depends on history.
    pub fn bounds(&self, class: BodyClass) -> Extent {
        self.indices[class as usize].0.bounds()
    }

    /// The slots of the solids of one class that overlap `area`.
    pub fn near(&self, class: BodyClass, area: Extent) -> impl Iterator<Item = u32> {
        self.indices[class as usize].0.near(area).filter_map(|proxy| self.slots[proxy as usize])
    }

    /// The slots of the solids that `probe` may hit.
    pub fn along(&self, probe: &Probe<'_>) -> impl Iterator<Item = u32> {
        self.indices.iter().flat_map(|(index, _)| index.along(probe)).filter_map(|proxy| self.slots[proxy as usize])
    }
}
