//! The keys of a `[[joint]]` table, and of the tables nested in it.

use super::declaration_macro::ValueType::*;
use super::declaration_macro::{CONVENTION, Key, PAIR, VECTOR, tables};

tables! {
    /// A `[[joint]]` table.
    enum JointKey = "joint", requires [Entity, Joint] {
        /// The name of the entity that the joint holds.
        Entity = "entity": Text,
        /// The name of the entity that it is attached to. By default it is attached to its space.
        Base = "base": Text,
        /// The type of joint.
        Joint = "joint": AnyOf(&[Choice(&["fixed"]), Table(JointKindKey::NAME)]),
        /// A motor that drives a hinge or a slider.
        Motor = "motor": Table(MotorKey::NAME),
        /// The force above which the joint breaks, in N.
        BreakForce = "break_force": NonNegative,
        /// The torque about its anchor above which the joint breaks, in N·m.
        BreakTorque = "break_torque": NonNegative,
        /// The axes and units of this table's numbers.
        Convention = "convention": CONVENTION,
    }

    /// The `joint` table of a `[[joint]]`.
    enum JointKindKey = "joint_kind", key_count 1 {
        /// A revolute joint, which turns about one axis.
        Hinge = "hinge": Table(HingeKey::NAME),
        /// A prismatic joint, which slides along one axis.
        Slider = "slider": Table(SliderKey::NAME),
        /// A damped spring between two points.
        Spring = "spring": Table(SpringKey::NAME),
        /// A spherical joint, which turns freely about one point.
        Ball = "ball": Table(BallKey::NAME),
        /// A limit on the distance between two points.
        Rope = "rope": Table(RopeKey::NAME),
    }

    /// A `hinge` table.
    enum HingeKey = "hinge", requires [Anchor, Axis] {
        /// A point on the axis.
        Anchor = "anchor": VECTOR,
        /// The direction of the axis.
        Axis = "axis": VECTOR,
        /// The least and greatest angle, in degrees. Whole turns count.
        Limits = "limits": PAIR,
    }

    /// A `slider` table.
    enum SliderKey = "slider", requires [Axis] {
        /// The direction of sliding.
        Axis = "axis": VECTOR,
        /// The least and greatest distance.
        Limits = "limits": PAIR,
    }

    /// A `rope` table. A spring shares its keys.
    enum RopeKey = "rope", requires [Anchor, BaseAnchor, Length] {
        /// The point of attachment to the entity.
        Anchor = "anchor": VECTOR,
        /// The point of attachment to the base.
        BaseAnchor = "base_anchor": VECTOR,
        /// A rope's greatest length, or a spring's rest length.
        Length = "length": NonNegative,
    }

    /// A `spring` table.
    enum SpringKey = "spring", requires [Stiffness, Damping], shares RopeKey Except [] {
        /// The spring constant, in N/m.
        Stiffness = "stiffness": NonNegative,
        /// The damping coefficient, in N·s/m.
        Damping = "damping": NonNegative,
    }

    /// A `ball` table.
    enum BallKey = "ball", requires [Anchor] {
        /// The pivot point.
        Anchor = "anchor": VECTOR,
        /// The twist axis, which either limit needs.
        Axis = "axis": VECTOR,
        /// The greatest swing of the axis, in degrees up to 180.
        Cone = "cone": NonNegative,
        /// The least and greatest twist about the axis, in degrees.
        Twist = "twist": PAIR,
    }

    /// A joint's `motor` table.
    enum MotorKey = "motor", key_count 1 {
        /// A velocity motor, which holds a speed.
        Speed = "speed": Table(SpeedMotorKey::NAME),
        /// A servo, which moves to an angle or a distance.
        Position = "position": Table(PositionMotorKey::NAME),
    }

    /// A motor's `speed` table.
    enum SpeedMotorKey = "speed_motor", requires [Speed, MaxForce] {
        /// The target speed, in degrees or metres a second.
        Speed = "speed": Number,
        /// The greatest torque or force, in N·m or N.
        MaxForce = "max_force": NonNegative,
    }

    /// A motor's `position` table.
    enum PositionMotorKey = "position_motor", requires [Target, Seconds, MaxForce] {
        /// The target, in degrees or metres.
        Target = "target": Number,
        /// Roughly how long the motor takes to reach its target.
        Seconds = "seconds": Positive,
        /// The greatest torque or force, in N·m or N.
        MaxForce = "max_force": NonNegative,
    }
}
