//! The description of a joint, which scenes, games and commands share.

use std::f64::consts::PI;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::blueprint::Body;
use crate::content::Invalid;
use crate::content::error::{require, within};

/// A constraint that attaches a body to its base. Points and axes are in the space's coordinates at the moment when the
/// joint is made, and angles and distances are measured from that pose.
#[doc(alias = "Constraint")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Joint {
    /// A weld, which allows no relative motion.
    #[doc(alias = "Weld")]
    Fixed,
    /// A revolute joint, which turns about one axis.
    #[doc(alias = "Revolute")]
    Hinge {
        /// A point on the axis.
        anchor: DVec3,
        /// The direction of the axis. Positive angles are counter-clockwise as seen from its tip.
        axis: DVec3,
        /// The least and greatest angle, in radians. Whole turns count.
        limits: Option<[f64; 2]>,
    },
    /// A prismatic joint, which slides along one axis.
    #[doc(alias = "Prismatic")]
    Slider {
        /// The direction of sliding.
        axis: DVec3,
        /// The least and greatest distance, in metres.
        limits: Option<[f64; 2]>,
    },
    /// A damped spring between two points.
    Spring {
        /// The point of attachment to the body.
        anchor: DVec3,
        /// The point of attachment to the base.
        base_anchor: DVec3,
        /// The rest length, in metres.
        length: f64,
        /// The spring constant, in newtons a metre.
        stiffness: f64,
        /// The damping coefficient, in newton-seconds a metre.
        damping: f64,
    },
    /// A spherical joint, which turns freely about one point.
    #[doc(alias = "Spherical")]
    Ball {
        /// The pivot point.
        anchor: DVec3,
        /// The twist axis, which either limit needs. Without one, swing is measured by the line from the anchor to the
        /// body.
        axis: Option<DVec3>,
        /// The greatest swing of the axis, in radians from 0 to π.
        cone: Option<f64>,
        /// The least and greatest twist, in radians counter-clockwise as seen from the axis's tip.
        twist: Option<[f64; 2]>,
    },
    /// A limit on the distance between two points. It pulls, and never pushes.
    #[doc(alias = "Distance")]
    Rope {
        /// The point of attachment to the body.
        anchor: DVec3,
        /// The point of attachment to the base.
        base_anchor: DVec3,
        /// The greatest distance, in metres.
        length: f64,
    },
}

/// A motor that drives a hinge, in radians and newton-metres, or a slider, in metres and newtons.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Motor {
    /// A velocity motor, which holds a speed.
    Speed {
        /// The target speed, in radians or metres a second.
        speed: f64,
        /// The greatest torque or force.
        max_force: f64,
    },
    /// A servo, which moves to a position. It doesn't overshoot while it has force to spare.
    #[doc(alias = "Servo")]
    Position {
        /// The target angle or distance.
        target: f64,
        /// Roughly how many seconds the motor takes to reach its target.
        seconds: f64,
        /// The greatest torque or force.
        max_force: f64,
    },
}

/// A joint with its motor and its breaking limits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct JointSpec {
    #[serde(rename = "joint")]
    pub joint: Joint,
    #[serde(rename = "motor")]
    pub motor: Option<Motor>,
    /// The force above which the joint breaks, in newtons.
    #[serde(rename = "break_force")]
    pub break_force: Option<f64>,
    /// The torque above which the joint breaks, in newton-metres.
    #[serde(rename = "break_torque")]
    pub break_torque: Option<f64>,
}

impl From<Joint> for JointSpec {
    fn from(joint: Joint) -> Self {
        Self { joint, motor: None, break_force: None, break_torque: None }
    }
}

impl JointSpec {
    pub fn validate(&self) -> Result<(), Invalid> {
        self.joint.validate().map_err(|error| error.under("joint"))?;
        self.motor.map_or(Ok(()), |motor| motor.validate(&self.joint)).map_err(|error| error.under("motor"))?;
        self.break_force.map_or(Ok(()), |force| not_negative("break_force", force))?;
        self.break_torque.map_or(Ok(()), |torque| not_negative("break_torque", torque))
    }

    /// Checks that a joint can attach `entity` to `base`. Each end is given as its identity, its space and its type of
    /// body.
    pub fn validate_ends<I: PartialEq, S: PartialEq>(
        (entity, space, body): (I, S, Body),
        base: Option<(I, S, Body)>,
    ) -> Result<(), Invalid> {
        let (bodiless, give_one) = ("has the body \"none\", which no joint can hold", "give it another `body`");
        if let Some((base, base_space, base_body)) = &base {
            let help = "name a different entity, or leave it out to hold the entity to its space";
            require(*base != entity, "base", "is the entity itself, and a joint's two ends must be different", help)?;
            let help = "put both ends of the joint in one space";
            require(*base_space == space, "base", "is in another space than the entity", help)?;
            require(*base_body != Body::None, "base", bodiless, give_one)?;
        }
        require(body != Body::None, "entity", bodiless, give_one)?;
        let can_move = body == Body::Dynamic || base.is_some_and(|base| base.2 == Body::Dynamic);
        let problem = "is not dynamic, and one end of a joint must be dynamic";
        require(can_move, "entity", problem, "give it or its base `body = \"dynamic\"`")
    }
}

impl Joint {
    fn validate(&self) -> Result<(), Invalid> {
        match *self {
            Self::Fixed => Ok(()),
            Self::Hinge { anchor, axis, limits } => {
                finite("hinge.anchor", anchor)?;
                direction("hinge.axis", axis)?;
                ordered("hinge.limits", limits)
            }
            Self::Slider { axis, limits } => direction("slider.axis", axis).and(ordered("slider.limits", limits)),
            Self::Spring { anchor, base_anchor, length, stiffness, damping } => {
                finite("spring.anchor", anchor)?;
                finite("spring.base_anchor", base_anchor)?;
                not_negative("spring.length", length)?;
                not_negative("spring.stiffness", stiffness)?;
                not_negative("spring.damping", damping)
            }
            Self::Ball { anchor, axis, cone, twist } => {
                finite("ball.anchor", anchor)?;
                axis.map_or(Ok(()), |axis| direction("ball.axis", axis))?;
                let help = "give the `axis` that its `cone` and `twist` are measured by";
                require(axis.is_some() || (cone, twist) == (None, None), "ball", "has a limit and no axis", help)?;
                cone.map_or(Ok(()), |cone| within("ball.cone", cone, 0.0..=PI))?;
                ordered("ball.twist", twist)
            }
            Self::Rope { anchor, base_anchor, length } => {
                finite("rope.anchor", anchor)?;
                finite("rope.base_anchor", base_anchor)?;
                not_negative("rope.length", length)
            }
        }
    }
}

impl Motor {
    fn validate(&self, joint: &Joint) -> Result<(), Invalid> {
        let is_driven = matches!(joint, Joint::Hinge { .. } | Joint::Slider { .. });
        require(is_driven, "", "is only for a hinge or a slider", "leave it out, or use one of those")?;
        let number = |key, number: f64| require(number.is_finite(), key, "is not finite", "use a finite number");
        match *self {
            Self::Speed { speed, max_force } => {
                number("speed.speed", speed).and(not_negative("speed.max_force", max_force))
            }
            Self::Position { target, seconds, max_force } => {
                number("position.target", target)?;
                let is_time = (1e-6..=f64::MAX).contains(&seconds);
                require(is_time, "position.seconds", "is too short, or not finite", "use at least 0.000001")?;
                not_negative("position.max_force", max_force)
            }
        }
    }
}

fn finite(key: &str, point: DVec3) -> Result<(), Invalid> {
    require(point.is_finite(), key, "is not finite", "give three finite numbers")
}

fn direction(key: &str, axis: DVec3) -> Result<(), Invalid> {
    require(axis.try_normalize().is_some(), key, "is zero, or not finite", "give a direction, such as [0, 1, 0]")
}

fn ordered(key: &str, limits: Option<[f64; 2]>) -> Result<(), Invalid> {
    let is_ordered = limits.is_none_or(|[least, most]| least.is_finite() && most.is_finite() && least <= most);
    require(is_ordered, key, "is out of order, or not finite", "give two finite numbers, with the lesser first")
}

fn not_negative(key: &str, number: f64) -> Result<(), Invalid> {
    require((0.0..=f64::MAX).contains(&number), key, "is negative, or not finite", "use a finite number from 0 up")
}
