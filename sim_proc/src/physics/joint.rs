//! Joints between bodies.

use std::fmt;

use farfield_shm::wire::EntityId;
use glam::{DQuat, DVec3};
use rapier3d_f64::dynamics::{GenericJoint, JointAxesMask, JointAxis, MotorModel, SpringJoint};
use serde::{Deserialize, Serialize};

use super::Pose;

/// How quickly a [`Motor::Speed`] closes on its speed, per second, when force is to spare.
const SPEED_GAIN: f64 = 1e4;

/// Names a joint. Within one timeline no id is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JointId(pub u64);

impl fmt::Display for JointId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// How a body is held to its base. Points and axes are in the space's coordinates, as things stand
/// when the joint is made, and angles and distances count from that moment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Joint {
    /// Welded.
    Fixed,
    /// Free to turn about one line.
    Hinge {
        /// A point on the line.
        anchor: DVec3,
        /// Its direction. Positive angles are counter-clockwise as seen from its tip.
        axis: DVec3,
        /// The least and greatest angle, in radians.
        limits: Option<[f64; 2]>,
    },
    /// Free to slide along one direction.
    Slider {
        /// The direction.
        axis: DVec3,
        /// The least and greatest distance, in metres.
        limits: Option<[f64; 2]>,
    },
    /// Drawn toward a distance.
    Spring {
        /// Where it is fastened to the body.
        anchor: DVec3,
        /// Where it is fastened to the base.
        base_anchor: DVec3,
        /// Its length at rest, in metres.
        length: f64,
        /// In newtons a metre.
        stiffness: f64,
        /// In newton-seconds a metre.
        damping: f64,
    },
}

/// Drives a hinge, in radians and newton-metres, or a slider, in metres and newtons.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Motor {
    /// Keeps up a speed.
    Speed {
        /// Per second.
        speed: f64,
        /// The most that it can exert.
        max_force: f64,
    },
    /// Seeks a position, without overshooting while force is to spare.
    Position {
        /// The angle or distance.
        target: f64,
        /// About how many seconds it takes to get there.
        seconds: f64,
        /// The most that it can exert.
        max_force: f64,
    },
}

impl Joint {
    /// The rule that it breaks, if any.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let guide = |axis: DVec3, limits: Option<[f64; 2]>| {
            let ordered = limits.is_none_or(|[least, most]| least.is_finite() && most.is_finite() && least <= most);
            let axis = axis.try_normalize().is_none().then_some("a joint's axis must be finite and not zero");
            axis.or((!ordered).then_some("a joint's limits must be finite, with the lesser first"))
        };
        let anchored = |anchor: DVec3| (!anchor.is_finite()).then_some("a joint's anchor must be finite");
        match *self {
            Self::Fixed => None,
            Self::Hinge { anchor, axis, limits } => anchored(anchor).or(guide(axis, limits)),
            Self::Slider { axis, limits } => guide(axis, limits),
            Self::Spring { anchor, base_anchor, length, stiffness, damping } => {
                let sound = [length, stiffness, damping].iter().all(|number| (0.0..=f64::MAX).contains(number));
                let numbers =
                    (!sound).then_some("a spring's length, stiffness and damping must be finite and not negative");
                anchored(anchor).or(anchored(base_anchor)).or(numbers)
            }
        }
    }

    /// The one freedom that limits and a motor act on.
    fn free_axis(&self) -> Option<JointAxis> {
        match self {
            Self::Hinge { .. } => Some(JointAxis::AngX),
            Self::Slider { .. } => Some(JointAxis::LinX),
            Self::Fixed | Self::Spring { .. } => None,
        }
    }
}

impl Motor {
    /// The rule that it breaks on `joint`, if any.
    pub(crate) fn fault(&self, joint: &Joint) -> Option<&'static str> {
        let (goal, seconds, max_force) = match *self {
            Self::Speed { speed, max_force } => (speed, 1.0, max_force),
            Self::Position { target, seconds, max_force } => (target, seconds, max_force),
        };
        let sound = goal.is_finite() && (1e-6..=f64::MAX).contains(&seconds) && (0.0..=f64::MAX).contains(&max_force);
        let numbers =
            (!sound).then_some("a motor's numbers must be finite, its seconds positive and its force not negative");
        joint.free_axis().is_none().then_some("only a hinge or a slider takes a motor").or(numbers)
    }
}

/// A joint that has been made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Link {
    pub body: EntityId,
    /// Without one, the body is held to the space itself.
    pub base: Option<EntityId>,
    pub joint: Joint,
    pub motor: Option<Motor>,
    /// The joint's axes in the body's, with its free axis along X.
    in_body: Pose,
    /// The same in the base's axes, or the space's.
    in_base: Pose,
}

impl Link {
    pub fn new(joint: Joint, (body, pose): (EntityId, Pose), base: Option<(EntityId, Pose)>) -> Self {
        let along =
            |position, axis: DVec3| Pose { position, rotation: DQuat::from_rotation_arc(DVec3::X, axis.normalize()) };
        let [on_body, on_base] = match joint {
            Joint::Fixed => [pose; 2],
            Joint::Hinge { anchor, axis, .. } => [along(anchor, axis); 2],
            Joint::Slider { axis, .. } => [along(pose.position, axis); 2],
            Joint::Spring { anchor, base_anchor, .. } => [anchor, base_anchor].map(Pose::at),
        };
        let in_base = base.map_or(on_base, |(_, base)| base.relative(on_base));
        Self { body, base: base.map(|(id, _)| id), joint, motor: None, in_body: pose.relative(on_body), in_base }
    }

    pub fn ends(&self) -> impl Iterator<Item = EntityId> + use<> {
        std::iter::once(self.body).chain(self.base)
    }

    /// Rapier's form, with the base as its first body.
    pub(super) fn rapier(&self) -> GenericJoint {
        let (mut joint, limits) = match self.joint {
            Joint::Fixed => (GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES), None),
            Joint::Hinge { limits, .. } => (GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES), limits),
            Joint::Slider { limits, .. } => (GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES), limits),
            Joint::Spring { length, stiffness, damping, .. } => {
                (*SpringJoint::new(length, stiffness, damping).data(), None)
            }
        };
        joint.set_local_frame1(self.in_base.rapier()).set_local_frame2(self.in_body.rapier());
        joint.set_contacts_enabled(self.ends_collide());
        let Some(axis) = self.joint.free_axis() else { return joint };
        if let Some(limits) = limits {
            joint.set_limits(axis, limits);
        }
        if let Some(motor) = self.motor {
            let max_force = match motor {
                Motor::Speed { speed, max_force } => {
                    joint.set_motor_velocity(axis, speed, SPEED_GAIN);
                    max_force
                }
                Motor::Position { target, seconds, max_force } => {
                    // Critically damped, and within 2% after six time constants.
                    let rate = 6.0 / seconds;
                    joint.set_motor_position(axis, target, rate * rate, 2.0 * rate);
                    max_force
                }
            };
            joint.set_motor_model(axis, MotorModel::AccelerationBased).set_motor_max_force(axis, max_force);
        }
        joint
    }

    /// Parts that are hinged or welded usually overlap, so only a spring's ends collide.
    pub(super) fn ends_collide(&self) -> bool {
        matches!(self.joint, Joint::Spring { .. })
    }
}
