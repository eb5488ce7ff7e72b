//! Tells the regions what has changed since they last stepped.

use std::collections::BTreeSet;

use farfield_shm::wire::EntityId;
use glam::DVec3;

use super::{Member, RegionId};
use crate::physics::{BodyState, JointId};
use crate::world::entities::Resident;
use crate::world::touching::pair;
use crate::world::{Entity, Halt, Span, World};

impl World {
    pub(super) fn sync_regions(&mut self) -> Result<(), Halt> {
        // Leavers go first, so that a merge never has to carry a member that no longer exists.
        for id in std::mem::take(&mut self.regions.pending.entities) {
            self.regions.dormant.remove(&id);
            let space = self.live.get(id).map(|entity| entity.space);
            if self.regions.members.get(&id).is_some_and(|member| Some(member.region.0) != space) {
                self.dismiss(id);
            }
            if !self.live.get(id).is_some_and(Entity::is_movable) {
                self.dismiss(id);
                self.unsettle(id);
            } else if self.can_lie_dormant(id) && !self.regions.members.contains_key(&id) {
                self.regions.dormant.insert(id);
            } else {
                self.regions.pending.entities.insert(id);
            }
        }
        self.rouse();
        for id in std::mem::take(&mut self.regions.pending.entities) {
            if let Some((region, reach)) = self.sync_claim(id) {
                self.admit(id, region, reach);
            }
        }
        for id in std::mem::take(&mut self.regions.pending.reaches) {
            if self.regions.members.contains_key(&id) {
                self.sync_claim(id);
            }
        }
        self.split_regions();
        while let Some(id) = self.regions.pending.joints.pop_first() {
            self.sync_joint(id);
        }
        self.sync_obstacles()
    }

    /// Claims what a body can reach, and returns that with the region that it belongs in.
    fn sync_claim(&mut self, id: EntityId) -> Option<(RegionId, Span)> {
        let reach = self.reach_of(self.live.resident(id).filter(|resident| resident.entity.is_movable())?);
        let Some(member) = self.regions.members.get_mut(&id) else {
            return Some((self.claim(reach, None), reach));
        };
        let region = member.region;
        if std::mem::replace(&mut member.reach, reach) == reach {
            return Some((region, reach));
        }
        self.regions.territory(region).loose = true;
        Some((self.claim(reach, Some(region)), reach))
    }

    /// Puts a body into a region, or brings it up to date there.
    pub(super) fn admit(&mut self, id: EntityId, region: RegionId, reach: Span) {
        let Some(resident @ Resident { entity, solid, .. }) = self.live.resident(id) else { return };
        self.regions.dormant.remove(&id);
        let before = self.regions.members.insert(id, Member { region, reach, discontinuity: entity.discontinuity });
        let [force, torque] = entity.load.as_deref().copied().unwrap_or([DVec3::ZERO; 2]);
        let state = BodyState {
            blueprint: &entity.kind.blueprint,
            solid: solid.as_ref(),
            mass: solid.is_none().then(|| resident.mass_properties()),
            layers: entity.layers(),
            motion: entity.motion,
            acceleration: entity.acceleration,
            force,
            torque,
            teleported: before.is_none_or(|member| member.discontinuity != entity.discontinuity),
        };
        self.regions.territory(region).region.put_body(id, &state);
        if before.is_none() {
            self.unsettle(id);
        }
    }

    /// Takes a body out of its region with its joints, and returns its reach.
    pub(in crate::world) fn dismiss(&mut self, id: EntityId) -> Option<Span> {
        let member = self.regions.members.remove(&id)?;
        for (joint, _) in self.state.joints.of(id) {
            self.regions.joints.remove(&joint);
        }
        let territory = self.regions.territory(member.region);
        territory.region.remove_body(id);
        territory.loose = true;
        Some(member.reach)
    }

    /// Has an entity's joints made again, and what it touches looked at again.
    fn unsettle(&mut self, id: EntityId) {
        self.regions.pending.joints.extend(self.state.joints.of(id).map(|(joint, _)| joint));
        self.regions.suspects.extend(self.touching.of(id).map(|(other, _)| pair(id, other)));
    }

    fn sync_joint(&mut self, id: JointId) {
        let is_there = |end| self.live.get(end).is_some_and(|entity| !entity.set_aside);
        let link = self.state.joints.get(id).copied().filter(|link| link.ends().all(is_there));
        // A joint that is gone may have outlived its region too.
        if let Some(territory) = self.regions.joints.get(&id).and_then(|region| self.regions.all.get_mut(region)) {
            let pose_of = |end| self.live.get(end).map(Entity::pose).unwrap_or_default();
            if link.is_some_and(|link| territory.region.adjust_joint(id, &link, pose_of)) {
                return;
            }
            territory.region.remove_joint(id);
            territory.loose = true;
        }
        self.regions.joints.remove(&id);
        let Some(link) = link else { return };
        let ends: BTreeSet<_> = link.ends().filter_map(|end| Some(self.regions.members.get(&end)?.region)).collect();
        let Some(region) = self.merge(ends) else { return };
        let pose_of = |end| self.live.get(end).map(Entity::pose).unwrap_or_default();
        self.regions.territory(region).region.put_joint(id, &link, pose_of);
        self.regions.joints.insert(id, region);
    }
}
