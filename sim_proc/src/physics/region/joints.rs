//! The joints of a region.
//!
//! An end that can't move is no member of any region, so a floor with many things hinged to it doesn't tie them all
//! into one.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::EntityId;
use farfield_solver::{JointEnd, JointKind};
use glam::DVec3;

use super::{ProxyKey, Region};
use crate::physics::{Joint, JointId, JointInstance, Motor, Pose};

/// Radians that a joint turns before its saved angle is brought up to date.
const HINT_STEP: f64 = 1.0;

impl Region {
    /// Makes a joint. One end must be a member, and `pose_of` places an end that isn't in its own space. If that is not
    /// the region's space, it is `foreign`, and the end's [anchor](ProxyKey::Anchor) must be there.
    pub fn put_joint(
        &mut self,
        id: JointId,
        link: &JointInstance,
        foreign: Option<SpaceId>,
        pose_of: impl Fn(EntityId) -> Pose,
    ) {
        self.remove_joint(id);
        self.joints.insert(id, self.scene.add_joint(self.describe(id, link, foreign, pose_of)));
        self.disturbed = true;
    }

    /// Changes the motor and the break limits of a joint, if nothing else about it differs. Says whether it did.
    pub fn adjust_joint(
        &mut self,
        id: JointId,
        link: &JointInstance,
        foreign: Option<SpaceId>,
        pose_of: impl Fn(EntityId) -> Pose,
    ) -> bool {
        self.disturbed = true;
        let joint = self.describe(id, link, foreign, pose_of);
        self.joints.get(&id).is_some_and(|&made| self.scene.adjust_joint(made, joint))
    }

    pub fn remove_joint(&mut self, id: JointId) {
        if let Some(joint) = self.joints.remove(&id) {
            self.scene.remove_joint(joint);
            self.disturbed = true;
        }
    }

    /// The force, and the torque about the anchor, that a joint put on its body in the last tick that simulated it.
    pub fn joint_load(&self, id: JointId) -> Option<[DVec3; 2]> {
        Some(self.scene.load(*self.joints.get(&id)?))
    }

    /// Takes the joints that the last step broke, each with its load.
    pub fn take_broken_joints(&mut self) -> impl Iterator<Item = (JointId, [DVec3; 2])> {
        self.scene.take_broken().map(|broken| {
            self.joints.remove(&JointId(broken.tag));
            (JointId(broken.tag), broken.load)
        })
    }

    /// Takes the joints whose saved angles are out of date, each with its angle.
    pub fn take_turned_joints(&mut self) -> impl Iterator<Item = (JointId, f64)> {
        self.scene.take_turned(HINT_STEP).map(|(tag, angle)| (JointId(tag), angle))
    }

    fn describe(
        &self,
        id: JointId,
        link: &JointInstance,
        foreign: Option<SpaceId>,
        pose_of: impl Fn(EntityId) -> Pose,
    ) -> farfield_solver::Joint {
        let place = |(end, frame): (Option<EntityId>, Pose)| match end.and_then(|end| self.bodies.get(&end)) {
            Some(&part) => (JointEnd::Part(part), frame.parry()),
            None => {
                let anchor = foreign.and_then(|space| self.proxies.get(&ProxyKey::Anchor(space, end)));
                let held = anchor.map_or(JointEnd::Fixed(end.map(|end| end.0)), |anchor| JointEnd::Part(anchor.part));
                (held, end.map_or(frame, |end| pose_of(end).then(frame)).parry())
            }
        };
        let [base, body] = [(link.base, link.in_base), (Some(link.body), link.in_body)].map(place);
        let kind = match link.joint {
            Joint::Fixed => JointKind::Weld,
            Joint::Hinge { limits, .. } => JointKind::Hinge(limits),
            Joint::Slider { limits, .. } => JointKind::Slider(limits),
            Joint::Ball { cone, twist, .. } => JointKind::Ball { cone, twist },
            Joint::Rope { length, .. } => JointKind::Rope(length),
            Joint::Spring { length, stiffness, damping, .. } => JointKind::Spring { length, stiffness, damping },
        };
        let motor = link.motor.map(|motor| match motor {
            Motor::Speed { speed, max_force } => farfield_solver::Motor { target: speed, rate: None, max_force },
            // It is within 2% after six time constants.
            Motor::Position { target, seconds, max_force } => {
                farfield_solver::Motor { target, rate: Some(6.0 / seconds), max_force }
            }
        });
        let strength = [link.break_force, link.break_torque].map(|limit| limit.unwrap_or(f64::INFINITY));
        let (ends, frames) = ([base.0, body.0], [base.1, body.1]);
        farfield_solver::Joint { tag: id.0, ends, frames, kind, motor, strength, angle: link.angle_hint }
    }
}
