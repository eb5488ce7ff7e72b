//! Reads the change log, and brings the regions up to date with it before they step.

use std::collections::BTreeSet;

use farfield_shm::wire::EntityId;

use super::{RegionSync, membership};
use crate::physics::JointId;
use crate::state::{CellRange, Entity, Halt, RegionId, RegionMember};
use crate::systems::frames;

impl RegionSync<'_> {
    pub fn run(mut self) -> Result<(), Halt> {
        self.dirty_joints.append(&mut self.entities.changes.physics.take_joints());
        self.follow_ships();
        self.sync_bodies(true);
        for id in std::mem::take(&mut self.regions.stale_claims) {
            if self.regions.members.contains_key(&id) {
                self.sync_claim(id);
            }
        }
        self.split_regions();
        // Joining two regions gives their bodies new neighbours, and may take a joint's anchor away.
        let searches = loop {
            self.sync_bodies(false);
            self.dirty_joints.append(&mut self.regions.unanchored_joints);
            while let Some(id) = self.dirty_joints.pop_first() {
                self.sync_joint(id);
            }
            if let Some(searches) = self.search_other_spaces().filter(|_| self.regions.unanchored_joints.is_empty()) {
                break searches;
            }
        };
        self.sync_proxies(searches)?;
        self.sync_static_colliders()
    }

    fn sync_bodies(&mut self, is_first: bool) {
        // Removals go first, so that a merge never has to carry a body that no longer exists.
        let mut changed = self.entities.changes.physics.take_bodies();
        changed.retain(|&id| self.remove_or_keep(id));
        self.wake_dormant(&changed, is_first);
        changed.append(&mut self.entities.changes.physics.take_bodies());
        for id in changed {
            if let Some((region, reach)) = self.sync_claim(id) {
                self.upsert_body(id, region, reach);
            }
        }
    }

    /// Takes a changed entity out of a region that it no longer belongs in. Returns whether it needs a body in one.
    fn remove_or_keep(&mut self, id: EntityId) -> bool {
        self.regions.dormant.remove(&id);
        let entity = self.entities.get(id);
        let is_movable = entity.is_some_and(Entity::is_movable);
        let has_left_frame = |(member, entity): (&RegionMember, &Entity)| {
            member.home_frame != frames::home_frame(&self.globals.spaces, self.entities, entity.space)
                || (member.region.0 != member.home_frame && member.discontinuity != entity.discontinuity)
        };
        if !is_movable || self.regions.members.get(&id).zip(entity).is_some_and(has_left_frame) {
            membership::remove_body(self.regions, &self.globals.joints, id);
        }
        if !is_movable {
            self.dirty_joints_and_contacts(id);
        } else if self.can_be_dormant(id) && !self.regions.members.contains_key(&id) {
            self.regions.dormant.insert(id);
        } else {
            return true;
        }
        false
    }

    /// Claims the cells that a body can reach, and returns its region with those cells.
    fn sync_claim(&mut self, id: EntityId) -> Option<(RegionId, CellRange)> {
        let home = || Some(frames::home_frame(&self.globals.spaces, self.entities, self.entities.get(id)?.space));
        let reach = self.reach_in(id, self.regions.members.get(&id).map(|member| member.region.0).or_else(home)?)?;
        let Some(member) = self.regions.members.get_mut(&id) else {
            return Some((self.claim(reach, None), reach));
        };
        let region = member.region;
        if std::mem::replace(&mut member.reach, reach) == reach {
            return Some((region, reach));
        }
        self.regions.entry(region).may_split = true;
        Some((self.claim(reach, Some(region)), reach))
    }

    fn sync_joint(&mut self, id: JointId) {
        let is_there = |end| self.entities.get(end).is_some_and(|entity| !entity.set_aside);
        let joint = self.globals.joints.get(id).copied().filter(|joint| joint.ends().all(is_there));
        let space = joint.and_then(|joint| Some(self.entities.get(joint.body)?.space));
        let foreign = |region: &RegionId| space.filter(|&space| space != region.0);
        // A joint that is gone may have outlived its region too.
        let made_in = self.regions.joints.get(&id);
        if let Some((region, entry)) = made_in.and_then(|region| Some((region, self.regions.all.get_mut(region)?))) {
            let pose_of = |end| self.entities.get(end).map(Entity::pose).unwrap_or_default();
            if joint.is_some_and(|joint| entry.region.adjust_joint(id, &joint, foreign(region), pose_of)) {
                return;
            }
            entry.region.remove_joint(id);
            entry.may_split = true;
        }
        self.regions.joints.remove(&id);
        let Some(joint) = joint else { return };
        let ends: BTreeSet<_> = joint.ends().filter_map(|end| Some(self.regions.members.get(&end)?.region)).collect();
        let Some(mut region) = self.join(ends) else { return };
        let is_fixed = |end: &Option<EntityId>| end.is_none_or(|end| !self.regions.members.contains_key(&end));
        if let Some((space, end)) = foreign(&region).zip([joint.base, Some(joint.body)].into_iter().find(is_fixed)) {
            region = self.put_anchor(region, space, end);
        }
        let pose_of = |end| self.entities.get(end).map(Entity::pose).unwrap_or_default();
        self.regions.entry(region).region.put_joint(id, &joint, foreign(&region), pose_of);
        self.regions.joints.insert(id, region);
    }
}
