//! Making, driving and removing joints.

use std::sync::Arc;

use farfield_shm::wire::EntityId;
use serde::Serialize;

use crate::content::Body;
use crate::limits::MAX_JOINTS;
use crate::physics::Link;
use crate::world::{Joint, JointId, Motor, World, WorldError};

/// One joint, to read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointView {
    /// Its id.
    pub id: JointId,
    /// What it holds.
    pub entity: EntityId,
    /// What it holds that to, unless it is the space itself.
    pub base: Option<EntityId>,
    /// The joint, as it was given.
    pub joint: Joint,
    /// Its motor.
    pub motor: Option<Motor>,
}

impl World {
    /// Holds `entity` to `base`, or to the space itself. At least one of them must be dynamic. Unless
    /// the joint is a spring, the two no longer collide.
    pub fn add_joint(&mut self, entity: EntityId, base: Option<EntityId>, joint: Joint) -> Result<JointId, WorldError> {
        refuse(joint.fault())?;
        WorldError::at_most(self.state.joints.len() + 1, MAX_JOINTS, "live joints")?;
        WorldError::unless(base != Some(entity), "a joint's two ends must be different entities")?;
        let end = |id| self.live.get(id).ok_or(WorldError::NotLive(id));
        let (body, base) = (end(entity)?, base.map(end).transpose()?);
        WorldError::unless(
            base.is_none_or(|base| base.space == body.space),
            "a joint's two ends must be in one space",
        )?;
        let bodies = [body, base.unwrap_or(body)].map(|entity| entity.kind.blueprint.body);
        let can_hold = bodies.contains(&Body::Dynamic) && !bodies.contains(&Body::None);
        WorldError::unless(can_hold, "one end of a joint must be dynamic, and neither may have the body \"none\"")?;

        let link = Link::new(joint, (body.id, body.pose()), base.map(|base| (base.id, base.pose())));
        let id = JointId(self.state.take_ids(1));
        link.ends().for_each(|end| self.end_coast(end));
        self.relink(id, Some(link));
        Ok(id)
    }

    /// Removes a joint.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), WorldError> {
        self.state.joints.get(id).ok_or(WorldError::NoSuchJoint(id))?;
        self.relink(id, None);
        Ok(())
    }

    /// Starts, changes or stops the motor of a hinge or slider.
    pub fn set_motor(&mut self, id: JointId, motor: Option<Motor>) -> Result<(), WorldError> {
        let mut link = *self.state.joints.get(id).ok_or(WorldError::NoSuchJoint(id))?;
        refuse(motor.and_then(|motor| motor.fault(&link.joint)))?;
        if std::mem::replace(&mut link.motor, motor) != motor {
            self.relink(id, Some(link));
        }
        Ok(())
    }

    /// The live joints, in order of id.
    pub fn joints(&self) -> impl Iterator<Item = JointView> {
        self.state.joints.iter().map(|(id, &Link { body, base, joint, motor, .. })| JointView {
            id,
            entity: body,
            base,
            joint,
            motor,
        })
    }

    fn relink(&mut self, id: JointId, link: Option<Link>) {
        let joints = Arc::make_mut(&mut self.state.joints);
        joints.remove(id);
        if let Some(link) = link {
            joints.insert(id, link);
            self.regions.pending.entities.extend(link.ends());
        }
        self.regions.pending.joints.insert(id);
    }
}

fn refuse(fault: Option<&str>) -> Result<(), WorldError> {
    fault.map_or(Ok(()), |rule| Err(WorldError::Invalid(rule.into())))
}
