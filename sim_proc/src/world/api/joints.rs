//! Making, driving, reading and removing joints.

use farfield_shm::wire::EntityId;
use glam::DVec3;
use serde::Serialize;

use super::{EntityView, World};
use crate::content::{Joint, Motor};
use crate::physics::{JointId, JointInstance};
use crate::state::{Halt, WorldError};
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
    /// The mean force that it put on `entity` over the last tick, in newtons along the space's axes. It is zero
    /// while the entity is frozen or coasting.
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
        self.in_space_of(entity)?.add_joint(entity, base, joint)
    }

    /// Removes a joint.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), WorldError> {
        self.with_live_joint(id, |world| {
            joints::set(&mut world.globals.joints, &mut world.entities, id, None);
            Ok(())
        })
    }

    /// Starts, changes or stops the motor of a hinge or slider.
    pub fn set_motor(&mut self, id: JointId, motor: Option<Motor>) -> Result<(), WorldError> {
        self.edit_joint(id, |instance| instance.motor = motor)
    }

    /// Sets the force in newtons, and the torque about its anchor in newton-metres, past which a joint breaks. It is
    /// then removed, with an [`Event::JointBroke`](crate::world::Event::JointBroke). Without a limit it bears any load
    /// of that kind.
    pub fn set_break_limits(&mut self, id: JointId, force: Option<f64>, torque: Option<f64>) -> Result<(), WorldError> {
        self.edit_joint(id, |instance| (instance.break_force, instance.break_torque) = (force, torque))
    }

    fn edit_joint(&mut self, id: JointId, change: impl FnOnce(&mut JointInstance)) -> Result<(), WorldError> {
        self.with_live_joint(id, |world| joints::edit(&mut world.globals.joints, &mut world.entities, id, change))
    }

    fn with_live_joint(
        &mut self,
        id: JointId,
        change: impl FnOnce(&mut Self) -> Result<(), WorldError>,
    ) -> Result<(), WorldError> {
        let joint = self.find_joint(id).map_err(|halt| self.halted(halt))?.ok_or(WorldError::NoSuchJoint(id))?;
        self.with_live(joint.ends(), change)
    }

    fn find_joint(&self, id: JointId) -> Result<Option<JointInstance>, Halt> {
        self.globals.joints.get(id).map_or_else(|| self.frozen.find_joint(id), |&joint| Ok(Some(joint)))
    }

    /// Any joint, live or frozen.
    pub fn joint(&self, id: JointId) -> Option<JointView> {
        self.view_of(id, &self.or_halt(self.find_joint(id))?)
    }

    /// Every joint, in order of id. It waits for those that are not in memory.
    pub fn joints(&self) -> impl Iterator<Item = JointView> {
        let mut all = self.or_halt(self.frozen.joints());
        all.extend(self.globals.joints.iter().map(|(id, &joint)| (id, joint)));
        all.sort_unstable_by_key(|&(id, _)| id);
        all.into_iter().filter_map(|(id, joint)| self.view_of(id, &joint))
    }

    fn view_of(&self, id: JointId, instance: &JointInstance) -> Option<JointView> {
        let JointInstance { body: entity, base, joint, motor, break_force, break_torque, .. } = *instance;
        let (body, end) =
            (self.entity(entity)?, |it: EntityView<'_>| (it.entity.motion, it.entity.mass_properties().centre_of_mass));
        let [position, speed] =
            instance.measure(end(body), base.and_then(|base| self.entity(base)).map(end).unwrap_or_default());
        let load = self.regions.joint_load(id, &self.globals.spaces, body.stored_space());
        let [force, torque] = load.map(|vector| body.vector(vector));
        Some(JointView { id, entity, base, joint, motor, position, speed, force, torque, break_force, break_torque })
    }
}
