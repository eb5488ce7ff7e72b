//! Joints, as the caller describes them.

use glam::DVec3;
use parry3d_f64::math::Pose;
use serde::{Deserialize, Serialize};

use crate::PartId;

/// Names a joint of a scene. The index of a removed one is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct JointId(pub(crate) u32);

/// What one end of a joint is fastened to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JointEnd {
    /// A part that isn't fixed. The joint's frame is in the part's axes.
    Part(PartId),
    /// Something that doesn't move, with the tag of its shape if it has one. The frame is in the scene's axes.
    Fixed(Option<u64>),
}

/// What a joint allows. Its axis is the X of its frames.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum JointKind {
    /// Nothing: the parts are one rigid body.
    Weld,
    /// Turning about the axis, perhaps between two angles.
    Hinge(Option<[f64; 2]>),
    /// Sliding along the axis, perhaps between two distances.
    Slider(Option<[f64; 2]>),
    /// Turning about a point.
    Ball {
        /// The greatest angle between the two frames' axes.
        cone: Option<f64>,
        /// The least and greatest angle about the axis.
        twist: Option<[f64; 2]>,
    },
    /// Any distance up to this one.
    Rope(f64),
    /// Any distance, against the force of a damped spring.
    Spring {
        /// At rest, in metres.
        length: f64,
        /// In newtons a metre.
        stiffness: f64,
        /// In newton-seconds a metre.
        damping: f64,
    },
}

/// Drives a hinge or a slider, with at most `max_force`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motor {
    /// A speed or, with a `rate`, a position.
    pub target: f64,
    /// How quickly it closes on a position, per second. The approach is critically damped.
    pub rate: Option<f64>,
    /// In newtons or newton-metres.
    pub max_force: f64,
}

/// Holds a part to another, or to the scene.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    /// The caller's tag for it.
    pub tag: u64,
    /// The base, and what it holds.
    pub ends: [JointEnd; 2],
    /// The joint's own axes on each end.
    pub frames: [Pose; 2],
    /// What it allows.
    pub kind: JointKind,
    /// Only a hinge or a slider uses its motor.
    pub motor: Option<Motor>,
    /// The force and the torque past which it breaks. Either may be infinite.
    pub strength: [f64; 2],
    /// Its angle about its axis, to within half a turn. The solver keeps it up to date.
    pub angle: f64,
}

/// The most constraint rows that a joint has.
pub(crate) const JOINT_ROWS: usize = 8;

/// A joint, with what the solver remembers of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JointState {
    pub joint: Joint,
    /// The angle that was last reported to the caller.
    pub known_angle: f64,
    /// The impulse on its second end in the last step, and the angular impulse about that end's frame.
    pub impulse: [DVec3; 2],
    /// The mean force and torque that this makes over the last tick.
    pub load: [DVec3; 2],
    /// The force of each row in the last substep.
    pub forces: [f64; JOINT_ROWS],
    /// How far each row's error strayed from its linear course in the last substep, over that substep's length squared.
    pub curvatures: [f64; JOINT_ROWS],
}

impl Joint {
    /// Parts that are hinged usually overlap, so only the ends of a spring or a rope collide.
    pub(crate) fn ends_collide(&self) -> bool {
        matches!(self.kind, JointKind::Rope(_) | JointKind::Spring { .. })
    }

    pub(crate) fn is_breakable(&self) -> bool {
        self.strength.iter().any(|strength| strength.is_finite())
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = u32> + use<> {
        self.ends.into_iter().filter_map(JointEnd::part)
    }
}

impl JointEnd {
    pub(crate) fn part(self) -> Option<u32> {
        match self {
            Self::Part(part) => Some(part.0),
            Self::Fixed(_) => None,
        }
    }
}
