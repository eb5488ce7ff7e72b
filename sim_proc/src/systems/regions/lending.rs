//! Moves bodies between [frames](crate::systems::frames).

use std::collections::{BTreeMap, BTreeSet};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;

use super::{RegionSync, membership};
use crate::limits::DEEP_SPACE_DISTANCE;
use crate::state::{RegionId, ShipState, claim_grid};
use crate::systems::frames;

/// Radians a second up to which a frame's fictitious forces are integrated well enough for bodies that only pass by.
const MAX_FRAME_SPIN: f64 = 0.5;

impl RegionSync<'_> {
    /// Has the bodies aboard a ship put in again, if it has jumped or is simulated in another way than it was.
    pub(super) fn follow_ships(&mut self) {
        let (spaces, entities) = (&self.globals.spaces, &*self.entities);
        let state = |hull| {
            let (space, is_hull_simulated) = (spaces.attached_to(hull)?, entities.get(hull)?.is_movable());
            let (home_frame, discontinuity) =
                (frames::home_frame(spaces, entities, space), spaces[space].discontinuity);
            Some((space, ShipState { home_frame, is_hull_simulated, discontinuity }))
        };
        let ships: BTreeMap<_, _> = spaces.hulls().filter_map(state).collect();
        let before = std::mem::replace(&mut self.regions.ships, ships);
        let after = &self.regions.ships;
        let changed: BTreeSet<_> =
            before.keys().chain(after.keys()).filter(|&space| before.get(space) != after.get(space)).collect();

        let mut moved = Vec::new();
        let is_changed = |space| spaces.lineage(space).any(|space| changed.contains(&space));
        for (&space, state) in after.iter().filter(|(space, _)| !changed.is_empty() && is_changed(**space)) {
            let aboard = (state.home_frame != space).then(|| entities.in_space(space)).into_iter().flatten();
            moved.extend(aboard.filter(|&id| entities.get(id).is_some_and(|entity| entity.is_movable())));
        }
        let mut evicted = Vec::new();
        for (id, member) in self.regions.guests.iter().map(|id| (*id, self.regions.members[id])) {
            let frame = member.region.0;
            if spaces.get(frame).is_none()
                || (frame != member.home_frame && frames::host_frame(spaces, entities, frame) != frame)
            {
                evicted.push(id);
            } else if !changed.is_empty()
                && (is_changed(frame) || entities.get(id).is_some_and(|it| is_changed(it.space)))
            {
                moved.push(id);
            }
        }
        evicted.iter().for_each(|&id| _ = membership::remove_body(self.regions, &self.globals.joints, id));
        moved.into_iter().chain(evicted).for_each(|id| self.entities.log_body(id));
    }

    /// Merges regions of any frames into one.
    pub(super) fn join(&mut self, ids: BTreeSet<RegionId>) -> Option<RegionId> {
        let frame = ids.first()?.0;
        if ids.iter().all(|id| id.0 == frame) {
            return self.merge(ids);
        }
        let frame = frames::host_frame(&self.globals.spaces, self.entities, self.best_frame(&ids)?);
        let (own, lent): (BTreeSet<_>, BTreeSet<_>) = ids.into_iter().partition(|id| id.0 == frame);
        let mut region = self.merge(own);
        for id in Vec::from_iter(lent.iter().flat_map(|id| self.regions.all[id].region.members())) {
            membership::remove_body(self.regions, &self.globals.joints, id);
            let Some(reach) = self.reach_in(id, frame) else { continue };
            let claimed = *region.insert(self.claim(reach, region));
            self.upsert_body(id, claimed, reach);
        }
        region
    }

    /// The frame that keeps most bodies where they are, of those that turn slowly and whose coordinates are fine enough
    /// here.
    fn best_frame(&self, ids: &BTreeSet<RegionId>) -> Option<SpaceId> {
        let merit = |id: &&RegionId| {
            let (entry, grid) = (&self.regions.all[id], claim_grid(self.config.settings.cell_size));
            let is_fine = entry.claims.first().is_some_and(|claim| claim.extent(grid).farthest() < DEEP_SPACE_DISTANCE);
            let is_steady = self.globals.spaces.tree().absolute_spin(id.0).length() < MAX_FRAME_SPIN;
            (is_steady, is_fine, entry.region.members().len())
        };
        Some(ids.iter().max_by_key(merit)?.0)
    }

    /// Takes a part of a region out, to be put in again, if its `members` have all been lent by one frame. Returns
    /// whether it has.
    pub(super) fn send_home(&mut self, region: RegionId, members: &[EntityId]) -> bool {
        let home = |id: &EntityId| self.regions.members[id].home_frame;
        let is_lent = members
            .first()
            .map(home)
            .is_some_and(|first| first != region.0 && members.iter().all(|id| home(id) == first));
        for &id in members.iter().filter(|_| is_lent) {
            membership::remove_body(self.regions, &self.globals.joints, id);
            self.entities.log_body(id);
        }
        is_lent
    }
}
