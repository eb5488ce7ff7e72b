//! Making, driving, reading and removing joints.

use std::sync::Arc;

use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::Serialize;

use crate::content::JointSpec;
use crate::limits::MAX_JOINTS;
use crate::physics::Link;
use crate::world::{Entity, Event, Joint, JointId, Motor, World, WorldError};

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
    /// The angle of a hinge with its whole turns, or the swing of a ball joint, in radians. The travel of a slider,
    /// or the length of a spring or a rope, in metres. For a weld it is 0.
    pub position: f64,
    /// How fast the position changes, per second.
    pub speed: f64,
    /// The mean force that it put on `entity` over the last tick, in newtons along the space's axes.
    pub force: DVec3,
    /// Likewise the torque about its anchor, in newton-metres. A weld's or a slider's anchor is the entity's position.
    pub torque: DVec3,
    /// The force past which it breaks.
    pub break_force: Option<f64>,
    /// The torque past which it breaks.
    pub break_torque: Option<f64>,
}

impl World {
    /// Holds `entity` to `base`, or to the space itself. At least one of them must be dynamic. Unless
    /// the joint is a spring or a rope, the two no longer collide.
    pub fn add_joint(&mut self, entity: EntityId, base: Option<EntityId>, joint: Joint) -> Result<JointId, WorldError> {
        self.add_joint_with(entity, base, joint.into())
    }

    /// The same, with its motor and break limits.
    pub(crate) fn add_joint_with(
        &mut self,
        entity: EntityId,
        base: Option<EntityId>,
        spec: JointSpec,
    ) -> Result<JointId, WorldError> {
        spec.validate()?;
        WorldError::at_most(self.state.joints.len() + 1, MAX_JOINTS, "live joints")?;
        let end = |id| self.live.get(id).ok_or(WorldError::NotLive(id));
        let (body, base) = (end(entity)?, base.map(end).transpose()?);
        let traits = |end: &Entity| (end.id, end.space, end.kind.blueprint.body);
        JointSpec::validate_ends(traits(body), base.map(traits))?;

        let link = Link::new(spec, (body.id, body.pose()), base.map(|base| (base.id, base.pose())));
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
        self.change_joint(id, |link| link.motor = motor)
    }

    /// Sets the force in newtons, and the torque about its anchor in newton-metres, past which a joint breaks. It is
    /// then removed, with an [`Event::JointBroke`]. Without a limit it bears any load of that kind.
    pub fn set_break_limits(&mut self, id: JointId, force: Option<f64>, torque: Option<f64>) -> Result<(), WorldError> {
        self.change_joint(id, |link| (link.break_force, link.break_torque) = (force, torque))
    }

    /// A live joint.
    pub fn joint(&self, id: JointId) -> Option<JointView> {
        self.state.joints.get(id).map(|link| self.view_of(id, link))
    }

    /// The live joints, in order of id.
    pub fn joints(&self) -> impl Iterator<Item = JointView> {
        self.state.joints.iter().map(|(id, link)| self.view_of(id, link))
    }

    /// Removes a joint that broke under this force and torque, and tells of it.
    pub(in crate::world) fn break_joint(&mut self, id: JointId, force: f64, torque: f64) {
        let Some(&Link { body: entity, base, .. }) = self.state.joints.get(id) else { return };
        self.relink(id, None);
        self.state.events.push(Event::JointBroke { joint: id, entity, base, force, torque });
    }

    fn view_of(&self, id: JointId, link: &Link) -> JointView {
        let end = |id: Option<EntityId>| {
            let resident = id.and_then(|id| self.live.resident(id));
            resident.map(|it| (it.entity.motion, it.mass_properties().centre_of_mass)).unwrap_or_default()
        };
        let Link { body: entity, base, joint, motor, break_force, break_torque, .. } = *link;
        let ([position, speed], [force, torque]) =
            (link.measure(end(Some(entity)), end(base)), self.regions.joint_load(id));
        JointView { id, entity, base, joint, motor, position, speed, force, torque, break_force, break_torque }
    }

    fn change_joint(&mut self, id: JointId, change: impl FnOnce(&mut Link)) -> Result<(), WorldError> {
        let before = *self.state.joints.get(id).ok_or(WorldError::NoSuchJoint(id))?;
        let mut link = before;
        change(&mut link);
        link.spec().validate()?;
        if link != before {
            self.relink(id, Some(link));
        }
        Ok(())
    }

    pub(super) fn relink(&mut self, id: JointId, link: Option<Link>) {
        let joints = Arc::make_mut(&mut self.state.joints);
        let before = joints.remove(id);
        link.into_iter().for_each(|link| joints.insert(id, link));
        self.regions.pending.entities.extend(link.or(before).iter().flat_map(Link::ends));
        self.regions.pending.joints.insert(id);
    }
}
