//! Making, driving, reading and removing joints.

use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::Serialize;

use super::World;
use crate::content::{Joint, JointSpec, Motor};
use crate::physics::{JointId, JointInstance};
use crate::state::WorldError;
use crate::systems::joints;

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
        joints::add(&mut self.globals, &mut self.entities, entity, base, spec)
    }

    /// Removes a joint.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), WorldError> {
        self.globals.joints.get(id).ok_or(WorldError::NoSuchJoint(id))?;
        joints::set(&mut self.globals.joints, &mut self.entities, id, None);
        Ok(())
    }

    /// Starts, changes or stops the motor of a hinge or slider.
    pub fn set_motor(&mut self, id: JointId, motor: Option<Motor>) -> Result<(), WorldError> {
        joints::edit(&mut self.globals.joints, &mut self.entities, id, |instance| instance.motor = motor)
    }

    /// Sets the force in newtons, and the torque about its anchor in newton-metres, past which a joint breaks. It is
    /// then removed, with an [`Event::JointBroke`](crate::world::Event::JointBroke). Without a limit it bears any load
    /// of that kind.
    pub fn set_break_limits(&mut self, id: JointId, force: Option<f64>, torque: Option<f64>) -> Result<(), WorldError> {
        joints::edit(&mut self.globals.joints, &mut self.entities, id, |instance| {
            (instance.break_force, instance.break_torque) = (force, torque)
        })
    }

    /// A live joint.
    pub fn joint(&self, id: JointId) -> Option<JointView> {
        self.globals.joints.get(id).map(|instance| self.view_of(id, instance))
    }

    /// The live joints, in order of id.
    pub fn joints(&self) -> impl Iterator<Item = JointView> {
        self.globals.joints.iter().map(|(id, instance)| self.view_of(id, instance))
    }

    fn view_of(&self, id: JointId, instance: &JointInstance) -> JointView {
        let end = |id: Option<EntityId>| {
            let live = id.and_then(|id| self.entities.live_entity(id));
            live.map(|it| (it.entity.motion, it.mass_properties().centre_of_mass)).unwrap_or_default()
        };
        let JointInstance { body: entity, base, joint, motor, break_force, break_torque, .. } = *instance;
        let ([position, speed], [force, torque]) =
            (instance.measure(end(Some(entity)), end(base)), self.regions.joint_load(id));
        JointView { id, entity, base, joint, motor, position, speed, force, torque, break_force, break_torque }
    }
}
