//! The keys of a vehicle's equipment and of its controls.

use super::declaration_macro::ValueType::*;
use super::declaration_macro::{FRACTION, Key, QUATERNION, VECTOR, tables, words};
use crate::content::{Hold, Medium, SeatMode};

pub(in crate::content) const MEDIA: [(&str, Medium); 3] =
    [("any", Medium::Any), ("air", Medium::Air), ("water", Medium::Water)];
pub(in crate::content) const SEAT_MODES: [(&str, SeatMode); 4] = [
    ("drive", SeatMode::Drive),
    ("fly", SeatMode::Fly),
    ("hover", SeatMode::Hover),
    ("passenger", SeatMode::Passenger),
];
pub(in crate::content) const HOLDS: [(&str, Hold); 3] =
    [("still", Hold::Still), ("prograde", Hold::Prograde), ("retrograde", Hold::Retrograde)];

tables! {
    /// One of an entity's `wheels`.
    enum WheelKey = "wheel", requires [Radius] {
        /// The hub's position when the suspension is fully extended.
        Position = "position": VECTOR,
        /// The radius.
        Radius = "radius": Positive,
        /// How far the hub can rise.
        Travel = "travel": Positive,
        /// The spring's rate, in N/m.
        Stiffness = "stiffness": Positive,
        /// The damper's rate, in N·s/m.
        Damping = "damping": NonNegative,
        /// The tyre's coefficient of friction.
        Friction = "friction": NonNegative,
        /// The rolling resistance, as a fraction of the load.
        RollingResistance = "rolling_resistance": FRACTION,
        /// The steering angle at full lock. A negative one steers a rear wheel.
        Steer = "steer": Number,
        /// The drive torque at full throttle, in N·m.
        Torque = "torque": NonNegative,
        /// The most power that the drive gives, in watts.
        Power = "power": Positive,
        /// The brake torque, in N·m.
        Brake = "brake": NonNegative,
        /// Whether the wheel has anti-lock braking and traction control.
        Assist = "assist": Boolean,
        /// Whether the wheel is drawn.
        Visible = "visible": Boolean,
    }

    /// One of an entity's `wings`.
    enum WingKey = "wing", requires [Area] {
        /// The middle of the quarter-chord line.
        Position = "position": VECTOR,
        /// The rotation, as a quaternion: x, y, z, w.
        Rotation = "rotation": QUATERNION,
        /// Yaw, pitch and roll, in place of a rotation. The pitch is the wing's incidence, and a fin has a roll of 90.
        Ypr = "ypr": VECTOR,
        /// The area, in m².
        Area = "area": Positive,
        /// The distance from tip to tip.
        Span = "span": Positive,
        /// The angle by which each half rises toward its tip.
        Dihedral = "dihedral": Number,
        /// The lift coefficient at no angle of attack.
        Lift = "lift": Number,
        /// The drag coefficient at no lift.
        Drag = "drag": NonNegative,
        /// The coefficient of the pitching moment.
        Moment = "moment": Number,
        /// The angle of attack at which the wing stalls.
        Stall = "stall": Positive,
        /// The angle of attack that a full `pitch` control adds, as an elevator does.
        Elevator = "elevator": NonNegative,
        /// The angle of attack that a full `yaw` control adds.
        Rudder = "rudder": NonNegative,
        /// The angle of attack that a full `roll` control adds.
        Aileron = "aileron": NonNegative,
    }

    /// One of an entity's `thrusters`.
    enum ThrusterKey = "thruster", requires [Thrust] {
        /// Where the thruster pushes.
        Position = "position": VECTOR,
        /// The direction of its force.
        Direction = "direction": VECTOR,
        /// The thrust, in newtons.
        Thrust = "thrust": Positive,
        /// The specific impulse, in seconds. Without one, it needs no fuel.
        Isp = "isp": Positive,
        /// The specific impulse at the Earth's sea-level pressure.
        SeaLevelIsp = "sea_level_isp": NonNegative,
        /// The greatest angle by which it swivels.
        Gimbal = "gimbal": NonNegative,
        /// The fraction of its thrust that it gives backward.
        Reverse = "reverse": FRACTION,
        /// What it needs around it.
        Medium = "medium": Choice(&words(&MEDIA)),
        /// The speed through its medium at which its thrust has fallen to nothing.
        TopSpeed = "top_speed": Positive,
        /// Whether it is a reaction control thruster, which ignores the throttle.
        Rcs = "rcs": Boolean,
        /// The stage from which it works.
        Stage = "stage": Integer,
    }

    /// An entity's `tank` table.
    enum TankKey = "tank" {
        /// The fuel at the start, in kilograms.
        Fuel = "fuel": NonNegative,
        /// The most fuel that it holds, in kilograms.
        Capacity = "capacity": Positive,
        /// The fuel's centre of mass.
        Position = "position": VECTOR,
    }

    /// An entity's `reaction_wheel` table.
    enum ReactionWheelKey = "reaction_wheel", requires [Torque] {
        /// The torque about each axis, in N·m.
        Torque = "torque": Positive,
        /// The angular momentum at which it saturates, in N·m·s.
        Momentum = "momentum": NonNegative,
    }

    /// An entity's `parachute` table.
    enum ParachuteKey = "parachute", requires [DragArea] {
        /// Where its lines are tied.
        Position = "position": VECTOR,
        /// Its drag coefficient times its area, in m².
        DragArea = "drag_area": Positive,
        /// The seconds that it takes to open.
        Seconds = "seconds": NonNegative,
        /// The height below which it opens by itself on the way down.
        OpenBelow = "open_below": Number,
        /// The stage that opens it.
        Stage = "stage": Integer,
    }

    /// An entity's `decoupler` table.
    enum DecouplerKey = "decoupler" {
        /// The direction toward the parts that it lets go.
        Direction = "direction": VECTOR,
        /// The impulse that parts them, in N·s.
        Impulse = "impulse": NonNegative,
        /// The stage that fires it.
        Stage = "stage": Integer,
    }

    /// An entity's `docking_port` table.
    enum DockingPortKey = "docking_port" {
        /// The middle of the port's face.
        Position = "position": VECTOR,
        /// The direction that it faces.
        Direction = "direction": VECTOR,
        /// The distance within which it captures another port.
        Range = "range": Positive,
        /// The greatest speed at which it does.
        Speed = "speed": Positive,
        /// The greatest angle by which the two may be from facing each other.
        Angle = "angle": Positive,
        /// The impulse that parts them when it lets go, in N·s.
        Impulse = "impulse": NonNegative,
    }

    /// An entity's `seat` table.
    enum SeatKey = "seat" {
        /// The position of the player's eyes.
        Position = "position": VECTOR,
        /// What the player's buttons do.
        Mode = "mode": Choice(&words(&SEAT_MODES)),
        /// Where the player's character stands on leaving.
        Exit = "exit": VECTOR,
    }

    /// An entity's `controls` table.
    enum ControlsKey = "controls" {
        /// The throttle, from −1 to 1.
        Throttle = "throttle": Number,
        /// The brakes.
        Brake = "brake": FRACTION,
        /// Whether the wheels that don't steer are locked.
        Handbrake = "handbrake": Boolean,
        /// The steering, from −1 (left) to 1.
        Steer = "steer": Number,
        /// The pitch control, from −1 to 1 (nose up).
        Pitch = "pitch": Number,
        /// The yaw control, from −1 to 1 (right).
        Yaw = "yaw": Number,
        /// The roll control, from −1 to 1 (right side down).
        Roll = "roll": Number,
        /// Reaction control along each local axis, from −1 to 1.
        Translate = "translate": VECTOR,
        /// The acceleration that reaction control should give, along the space's axes.
        Acceleration = "acceleration": VECTOR,
        /// A forward speed for the wheels to keep.
        Speed = "speed": Number,
        /// The attitude to hold.
        Hold = "hold": AnyOf(&[Choice(&words(&HOLDS)), Table(HoldKey::NAME)]),
    }

    /// The `hold` table of some controls.
    enum HoldKey = "hold", key_count 1 {
        /// An angular velocity about the local axes, in degrees a second.
        Spin = "spin": VECTOR,
        /// A rotation, as a quaternion: x, y, z, w.
        Rotation = "rotation": QUATERNION,
        /// A direction for the nose.
        Direction = "direction": VECTOR,
    }
}
