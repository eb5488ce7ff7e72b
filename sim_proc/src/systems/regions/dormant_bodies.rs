//! Dormant bodies: those that are asleep and in no region.
//!
//! The solver wakes every body that is added to it, since it must find the contacts that hold it up. So a body that
//! thaws or changes region in its sleep is left out, at no cost, until something comes near it.

use std::collections::BTreeSet;

use farfield_shm::wire::EntityId;

use super::{RegionSync, swept_bounds};
use crate::state::{BodyClass, Entity};
use crate::systems::frames;

/// The distance in metres within which a moving body wakes a dormant one. It covers the character controller's probes,
/// and the speed that a body gains in a tick.
const WAKE_DISTANCE: f64 = 0.5;

impl RegionSync<'_> {
    /// Whether a body that is in no region can stay out of them.
    pub(super) fn can_be_dormant(&self, id: EntityId) -> bool {
        // A hull that is struck moves what is aboard within the same step.
        let is_aboard =
            |entity: &Entity| frames::coupled_hull(&self.globals.spaces, self.entities, entity.space).is_some();
        let is_hull = self.globals.spaces.attached_to(id).is_some();
        self.entities.get(id).is_some_and(|entity| entity.asleep && !is_aboard(entity))
            && !is_hull
            && !self.globals.joints.has_any(id)
    }

    /// Wakes each dormant body that something is about to reach, and all that lie against those. `changed` are the
    /// bodies that are about to be added or updated. The other awake ones are looked at only `with_awake`.
    pub(super) fn wake_dormant(&mut self, changed: &BTreeSet<EntityId>, with_awake: bool) {
        let mut areas = self.entities.changes.physics.take_wake_areas();
        if self.regions.dormant.is_empty() {
            return;
        }
        let awake = self
            .regions
            .awake()
            .take_while(|_| with_awake)
            .chain(changed.iter().copied())
            .filter_map(|id| self.entities.get(id));
        let path = |entity: &Entity| {
            let travel = swept_bounds::look_ahead(self.config, &self.globals.spaces, entity, entity.motion.velocity);
            (entity.space, entity.extent().swept(travel))
        };
        areas.extend(awake.filter(|entity| entity.is_solid() && entity.is_movable() && !entity.asleep).map(path));

        while let Some((space, area)) = areas.pop() {
            let near = self.entities.solids_of_class(space, area.grown(WAKE_DISTANCE), BodyClass::Asleep);
            let woken = near.filter(|near| self.regions.dormant.remove(&near.entity.id));
            for (id, extent) in Vec::from_iter(woken.map(|near| (near.entity.id, near.entity.extent()))) {
                self.entities.wake(id);
                areas.push((space, extent));
            }
        }
    }
}
