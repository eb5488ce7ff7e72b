//! Reads the change log, and brings the regions up to date with it before they step.

use std::collections::BTreeSet;

use farfield_shm::wire::EntityId;

use super::{RegionSync, membership, swept_bounds};
use crate::physics::JointId;
use crate::state::{CellRange, Entity, Halt, RegionId};

impl RegionSync<'_> {
    pub fn run(mut self) -> Result<(), Halt> {
        self.dirty_joints.append(&mut self.entities.changes.physics.take_joints());
        // Removals go first, so that a merge never has to carry a body that no longer exists.
        let mut changed = self.entities.changes.physics.take_bodies();
        changed.retain(|&id| self.remove_or_keep(id));
        self.wake_dormant(&changed);
        changed.append(&mut self.entities.changes.physics.take_bodies());
        for id in changed {
            if let Some((region, reach)) = self.sync_claim(id) {
                self.upsert_body(id, region, reach);
            }
        }
        for id in std::mem::take(&mut self.regions.stale_claims) {
            if self.regions.members.contains_key(&id) {
                self.sync_claim(id);
            }
        }
        self.split_regions();
        while let Some(id) = self.dirty_joints.pop_first() {
            self.sync_joint(id);
        }
        self.sync_static_colliders()
    }

    /// Takes a changed entity out of a region that it no longer belongs in. Returns whether it needs a body in one.
    fn remove_or_keep(&mut self, id: EntityId) -> bool {
        self.regions.dormant.remove(&id);
        let entity = self.entities.get(id);
        let (space, is_movable) = (entity.map(|entity| entity.space), entity.is_some_and(Entity::is_movable));
        if !is_movable || self.regions.members.get(&id).is_some_and(|member| Some(member.region.0) != space) {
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
        let live = self.entities.live_entity(id).filter(|live| live.entity.is_movable())?;
        let reach = swept_bounds::swept_cells(self.config, &self.globals.spaces, live, &live.entity.motion);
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
        // A joint that is gone may have outlived its region too.
        if let Some(entry) = self.regions.joints.get(&id).and_then(|region| self.regions.all.get_mut(region)) {
            let pose_of = |end| self.entities.get(end).map(Entity::pose).unwrap_or_default();
            if joint.is_some_and(|joint| entry.region.adjust_joint(id, &joint, pose_of)) {
                return;
            }
            entry.region.remove_joint(id);
            entry.may_split = true;
        }
        self.regions.joints.remove(&id);
        let Some(joint) = joint else { return };
        let ends: BTreeSet<_> = joint.ends().filter_map(|end| Some(self.regions.members.get(&end)?.region)).collect();
        let Some(region) = self.merge(ends) else { return };
        let pose_of = |end| self.entities.get(end).map(Entity::pose).unwrap_or_default();
        self.regions.entry(region).region.put_joint(id, &joint, pose_of);
        self.regions.joints.insert(id, region);
    }
}
