//! Sleeping bodies that are in no region.
//!
//! The solver wakes every body that is put in, since it must find the contacts that hold it up.
//! A body that thaws or changes regions in its sleep is therefore left out, at no cost,
//! until something comes near it.

use farfield_shm::wire::EntityId;

use crate::world::entities::Sort;
use crate::world::{Entity, World};

/// Metres within which a body that is awake rouses one that is dormant. It covers what a character
/// feels for, and what a body gains in a tick.
const NEARNESS: f64 = 0.5;

impl World {
    /// Whether a body that is in no region can stay out of them.
    pub(super) fn can_lie_dormant(&self, id: EntityId) -> bool {
        self.live.get(id).is_some_and(|entity| entity.asleep) && self.state.joints.of(id).next().is_none()
    }

    /// Notes that `entity`, as it now stands, has been put there or taken away, so that whatever
    /// sleeps against it must wake.
    pub(in crate::world) fn jolt(&mut self, entity: &Entity) {
        if entity.is_solid() && self.live.has_sleepers() {
            self.regions.pending.jolts.push((entity.space, entity.extent()));
        }
    }

    /// Wakes each dormant body that something is about to reach, and all that lie against those.
    pub(super) fn rouse(&mut self) {
        let mut areas = std::mem::take(&mut self.regions.pending.jolts);
        if self.regions.dormant.is_empty() {
            return;
        }
        let stepping = self.regions.all.values().flat_map(|territory| territory.region.awake());
        let awake = stepping.chain(self.regions.pending.entities.iter().copied()).filter_map(|id| self.live.get(id));
        let path =
            |entity: &Entity| (entity.space, entity.extent().swept(self.look_ahead(entity, entity.motion.velocity)));
        areas.extend(awake.filter(|entity| entity.is_solid() && entity.is_movable() && !entity.asleep).map(path));

        while let Some((space, area)) = areas.pop() {
            let near = self.live.solids_of_sort(space, area.grown(NEARNESS), Sort::Asleep);
            let roused = near.filter(|near| self.regions.dormant.remove(&near.entity.id));
            for (id, extent) in roused.map(|near| (near.entity.id, near.entity.extent())).collect::<Vec<_>>() {
                self.live.edit(id, |entity, _| entity.asleep = false);
                self.regions.pending.entities.insert(id);
                areas.push((space, extent));
            }
        }
    }
}
