//! Joints between bodies.

use std::f64::consts::TAU;
use std::fmt;

use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{Motion, Pose, arc};
use crate::content::JointSpec;
pub use crate::content::{Joint, Motor};

/// Names a joint. Within one timeline no id is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JointId(pub u64);

impl fmt::Display for JointId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A joint between two entities, with its frames in their own axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct JointInstance {
    pub body: EntityId,
    /// Without one, the body is held to the space itself.
    pub base: Option<EntityId>,
    pub joint: Joint,
    pub motor: Option<Motor>,
    /// The joint's axes in the body's, with its free axis along X.
    pub in_body: Pose,
    /// The same in the base's axes, or the space's.
    pub in_base: Pose,
    /// In newtons.
    pub break_force: Option<f64>,
    /// In newton-metres, about the anchor.
    pub break_torque: Option<f64>,
    /// A hinge's angle or a ball joint's twist, to within about a radian. The two poses give the angle only modulo a
    /// turn, so this supplies the count of whole turns.
    pub angle_hint: f64,
}

impl JointInstance {
    pub fn new(spec: JointSpec, (body, pose): (EntityId, Pose), base: Option<(EntityId, Pose)>) -> Self {
        let JointSpec { joint, motor, break_force, break_torque } = spec;
        let along = |position, axis: DVec3| Pose { position, rotation: turn_from_x(axis.normalize_or(DVec3::Y)) };
        let [on_body, on_base] = match joint {
            Joint::Fixed => [pose; 2],
            Joint::Hinge { anchor, axis, .. } => [along(anchor, axis); 2],
            Joint::Slider { axis, .. } => [along(pose.position, axis); 2],
            Joint::Ball { anchor, axis, .. } => [along(anchor, axis.unwrap_or(pose.position - anchor)); 2],
            Joint::Spring { anchor, base_anchor, .. } | Joint::Rope { anchor, base_anchor, .. } => {
                [anchor, base_anchor].map(Pose::at)
            }
        };
        let (in_body, in_base) = (pose.relative(on_body), base.map_or(on_base, |(_, base)| base.relative(on_base)));
        let base = base.map(|(id, _)| id);
        Self { body, base, joint, motor, in_body, in_base, break_force, break_torque, angle_hint: 0.0 }
    }

    pub fn spec(&self) -> JointSpec {
        let Self { joint, motor, break_force, break_torque, .. } = *self;
        JointSpec { joint, motor, break_force, break_torque }
    }

    pub fn ends(&self) -> impl Iterator<Item = EntityId> + use<> {
        std::iter::once(self.body).chain(self.base)
    }

    /// Radians that the body has turned about the joint's X, with whole turns, when the two ends are rotated so.
    pub fn twist(&self, body: DQuat, base: DQuat) -> f64 {
        let turn = (base * self.in_base.rotation).inverse() * (body * self.in_body.rotation);
        let wrapped = 2.0 * libm::atan2(turn.x, turn.w);
        wrapped + ((self.angle_hint - wrapped) / TAU).round() * TAU
    }

    /// Its position and speed, from each end's motion and its centre of mass in its own axes.
    pub fn measure(&self, body: (Motion, DVec3), base: (Motion, DVec3)) -> [f64; 2] {
        let velocity_at = |(motion, centre): (Motion, DVec3), local: DVec3| {
            motion.velocity + motion.spin.cross(motion.pose.rotation * (local - centre))
        };
        let (pose, base_pose, spin) = (body.0.pose, base.0.pose, body.0.spin - base.0.spin);
        let apart = (pose.position - base_pose.position) + pose.rotation * self.in_body.position
            - base_pose.rotation * self.in_base.position;
        let parting = velocity_at(body, self.in_body.position) - velocity_at(base, self.in_base.position);
        let axis = base_pose.rotation * self.in_base.rotation * DVec3::X;
        // At zero, a length or a swing angle has no direction, and its rate is the relative speed.
        let rate = |direction: DVec3, change: DVec3, from_zero: DVec3| {
            direction.try_normalize().map_or(from_zero.length(), |direction| direction.dot(change))
        };
        match self.joint {
            Joint::Fixed => [0.0; 2],
            Joint::Hinge { .. } => [self.twist(pose.rotation, base_pose.rotation), spin.dot(axis)],
            Joint::Slider { .. } => [apart.dot(axis), (parting - base.0.spin.cross(apart)).dot(axis)],
            Joint::Spring { .. } | Joint::Rope { .. } => [apart.length(), rate(apart, parting, parting)],
            Joint::Ball { .. } => {
                let swung = pose.rotation * self.in_body.rotation * DVec3::X;
                let across = axis.cross(swung);
                [libm::atan2(across.length(), axis.dot(swung)), rate(across, spin, spin.cross(axis))]
            }
        }
    }

    /// Parts that are hinged or welded usually overlap, so only the ends of a spring or a rope collide.
    pub fn ends_collide(&self) -> bool {
        matches!(self.joint, Joint::Spring { .. } | Joint::Rope { .. })
    }
}

/// A rotation that takes X to a unit `axis`. The least one loses precision near −X, so there it starts with half a
/// turn.
fn turn_from_x(axis: DVec3) -> DQuat {
    if axis.x < 0.0 { arc(DVec3::NEG_X, axis) * DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0) } else { arc(DVec3::X, axis) }
}
