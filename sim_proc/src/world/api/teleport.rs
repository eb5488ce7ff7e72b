//! Putting entities somewhere else at once.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};

use super::check_point;
use crate::physics::{JointId, Link, Motion, Pose};
use crate::world::assembly::Welds;
use crate::world::{Entity, World, WorldError};

impl World {
    /// Puts an entity somewhere else at once, with the velocity that it has. It hits nothing on the
    /// way and draws no streak.
    ///
    /// The dynamic bodies that are welded to it go too. A weld that holds any of them to something that stays
    /// behind, or to the space, holds it in the new place from then on.
    pub fn teleport(&mut self, id: EntityId, position: DVec3, rotation: DQuat) -> Result<(), WorldError> {
        self.teleport_to(id, self.live.get(id).ok_or(WorldError::NotLive(id))?.space, position, rotation)
    }

    /// The same into any space. Its velocity, spin and thrust keep their numbers, so a body that was at
    /// rest is at rest there.
    pub fn teleport_to(
        &mut self,
        id: EntityId,
        space: SpaceId,
        position: DVec3,
        rotation: DQuat,
    ) -> Result<(), WorldError> {
        self.resolve(&space.into())?;
        check_point("the position", position)?;
        let is_unit = (rotation.length() - 1.0).abs() < 1e-3;
        WorldError::unless(is_unit, "a rotation must be a quaternion of length 1, as x, y, z, w")?;
        let before = self.live.get(id).ok_or(WorldError::NotLive(id))?;
        let rotation = if rotation == before.pose().rotation { rotation } else { rotation.normalize() };
        let (from, pose, welds) = (before.space, Pose { position, rotation }, self.welds_from(id));
        let others = welds.parts.iter().filter(|&&(part, _)| part != id).map(|&(part, local)| {
            let Pose { position, rotation } = pose.then(local);
            (part, Pose { position, rotation: rotation.normalize() })
        });
        others.clone().try_for_each(|(_, pose)| check_point("the position of what is welded to it", pose.position))?;
        if space != from {
            self.release_from_space(&welds, from, space)?;
        }
        self.jump(id, space, pose, None);
        let leader = self.live.resident(id).map(|resident| (resident.entity.motion, resident.centre()));
        others.for_each(|(part, pose)| self.jump(part, space, pose, leader));
        welds.anchors.iter().for_each(|&joint| self.weld_again(joint));
        Ok(())
    }

    /// Checks that nothing holds the parts in their space, and takes the spaces that ride them to the other.
    fn release_from_space(&mut self, welds: &Welds, from: SpaceId, to: SpaceId) -> Result<(), WorldError> {
        let parts = || welds.parts.iter().map(|&(part, _)| part);
        let is_part = |end| welds.parts.binary_search_by_key(&end, |part| part.0).is_ok();
        let mut links = parts().flat_map(|part| self.state.joints.of(part));
        let is_free = links.all(|(_, link)| link.base.is_some() && link.ends().all(is_part));
        drop(links);
        WorldError::unless(is_free, "a joint can't join two spaces; remove it first")?;
        if let Err(refusal) = parts().try_for_each(|part| self.reparent_rider(part, to)) {
            parts().try_for_each(|part| self.reparent_rider(part, from))?;
            return Err(refusal);
        }
        Ok(())
    }

    /// Moves one entity. With the motion and the centre of mass of a `leader`, it moves as a part of that body.
    fn jump(&mut self, id: EntityId, space: SpaceId, pose: Pose, leader: Option<(Motion, DVec3)>) {
        let Some(resident) = self.live.resident(id) else { return };
        let (before, centre) = (resident.entity.clone(), pose.to_space(resident.mass_properties().centre_of_mass));
        let motion = match leader {
            Some((Motion { velocity, spin, .. }, origin)) => {
                Motion { pose, velocity: velocity + spin.cross(centre - origin), spin }
            }
            None => Motion { pose, ..before.motion },
        };
        if space != before.space {
            self.live.remove(id);
            self.live.insert(Entity { space, ..before.clone() });
        }
        let after = self.live.edit(id, |entity, _| {
            entity.motion = motion;
            entity.discontinuity = entity.discontinuity.wrapping_add(1);
            (entity.asleep, entity.set_aside, entity.coast) = (false, false, None);
            entity.walker.iter_mut().for_each(|walker| walker.footing = None);
            entity.clone()
        });
        for entity in [before].iter().chain(&after) {
            self.jolt(entity);
            if !entity.is_movable() {
                self.disturb_place_of(entity);
            }
        }
        self.deepen(space, pose.position);
        self.carry_rider(id, true);
        self.relocate(id);
        self.regions.pending.entities.insert(id);
    }

    /// Has a weld hold its ends as they now stand.
    fn weld_again(&mut self, id: JointId) {
        let Some(link) = self.state.joints.get(id) else { return };
        let end = |id| Some((id, self.live.get(id)?.pose()));
        let link = end(link.body).map(|body| Link::new(link.spec(), body, link.base.and_then(end)));
        self.relink(id, link);
    }
}
