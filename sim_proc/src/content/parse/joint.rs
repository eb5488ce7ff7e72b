//! Reading a `[[joint]]` table.

use farfield_shm::coords::Convention;
use glam::DVec3;

use super::value::{Value, read_keys};
use crate::content::error::within;
use crate::content::keys::{
    BallKey, HingeKey, JointKey, JointKindKey, Key, MotorKey, PositionMotorKey, RopeKey, SliderKey, SpeedMotorKey,
    SpringKey,
};
use crate::content::scene::SceneJoint;
use crate::content::{Invalid, Joint, JointSpec, Motor};

const EXAMPLE_POINT: &str = "[0, 0, 0]";
const EXAMPLE_AXIS: &str = "[0, 1, 0]";

pub(super) fn read_joint(table: Value<'_>, inherited: Convention) -> Result<SceneJoint, Invalid> {
    let reader = JointReader(table.convention(JointKey::Convention, inherited)?);
    let (mut entity, mut base, mut joint, mut motor) = (None, None, None, None);
    let (mut break_force, mut break_torque) = (None, None);
    read_keys!(table, |value| {
        JointKey::Entity => entity = Some(value.text()?.to_owned()),
        JointKey::Base => base = Some(value.text()?.to_owned()),
        JointKey::Joint => joint = Some(reader.joint(value)?),
        JointKey::Motor => motor = Some(read_motor(value)?),
        JointKey::BreakForce => break_force = value.read()?,
        JointKey::BreakTorque => break_torque = value.read()?,
        // Read separately.
        JointKey::Convention => (),
    })?;
    let (entity, joint) = (required(entity, "entity", "\"door\"")?, required(joint, "joint", "\"fixed\"")?);
    let motor = motor.map(|motor| reader.motor(motor, &joint));
    Ok(SceneJoint { entity, base, spec: JointSpec { joint, motor, break_force, break_torque } })
}

/// Reads joints in one convention. Forces, torques, stiffness and damping are in native units in every convention, as
/// mass is.
#[derive(Clone, Copy)]
struct JointReader(Convention);

impl JointReader {
    fn joint(self, table: Value<'_>) -> Result<Joint, Invalid> {
        let example = "write \"fixed\", or a table such as `{ hinge = { anchor = [0, 0, 0], axis = [0, 1, 0] } }`";
        if !table.is_table() {
            return if table.text() == Ok("fixed") {
                Ok(Joint::Fixed)
            } else {
                Err(table.type_error("a joint", example))
            };
        }
        let mut joints = Vec::new();
        read_keys!(table, |value| {
            JointKindKey::Hinge => joints.push(self.hinge(value)?),
            JointKindKey::Slider => joints.push(self.slider(value)?),
            JointKindKey::Spring => joints.push(self.spring(value)?),
            JointKindKey::Ball => joints.push(self.ball(value)?),
            JointKindKey::Rope => joints.push(self.rope(value)?),
        })?;
        exactly_one(joints, "joints", example)
    }

    fn hinge(self, table: Value<'_>) -> Result<Joint, Invalid> {
        let (mut anchor, mut axis, mut limits) = (None, None, None);
        read_keys!(table, |value| {
            HingeKey::Anchor => anchor = Some(value.point(self.0)?),
            HingeKey::Axis => axis = Some(self.rotation_axis(value)?),
            HingeKey::Limits => limits = Some(value.read::<[f64; 2]>()?.map(|angle| self.radians(angle))),
        })?;
        Ok(Joint::Hinge {
            anchor: required(anchor, "anchor", EXAMPLE_POINT)?,
            axis: required(axis, "axis", EXAMPLE_AXIS)?,
            limits,
        })
    }

    fn slider(self, table: Value<'_>) -> Result<Joint, Invalid> {
        let (mut axis, mut limits, to_native) = (None, None, self.0.to_native());
        read_keys!(table, |value| {
            SliderKey::Axis => axis = Some(to_native.direction(value.read()?)),
            SliderKey::Limits => limits = Some(value.read::<[f64; 2]>()?.map(|length| to_native.length(length))),
        })?;
        Ok(Joint::Slider { axis: required(axis, "axis", EXAMPLE_AXIS)?, limits })
    }

    fn spring(self, table: Value<'_>) -> Result<Joint, Invalid> {
        let (mut stiffness, mut damping) = (None, None);
        read_keys!(table, |value| {
            SpringKey::Stiffness => stiffness = value.read()?,
            SpringKey::Damping => damping = value.read()?,
        })?;
        let (anchor, base_anchor, length) = self.anchors_and_length(table)?;
        let (stiffness, damping) = (required(stiffness, "stiffness", "100")?, required(damping, "damping", "0")?);
        Ok(Joint::Spring { anchor, base_anchor, length, stiffness, damping })
    }

    fn rope(self, table: Value<'_>) -> Result<Joint, Invalid> {
        table.check_keys(RopeKey::TABLE)?;
        let (anchor, base_anchor, length) = self.anchors_and_length(table)?;
        Ok(Joint::Rope { anchor, base_anchor, length })
    }

    /// Reads the two anchors and the length of a spring or a rope.
    fn anchors_and_length(self, table: Value<'_>) -> Result<(DVec3, DVec3, f64), Invalid> {
        let point = |key: RopeKey| required(table.key(key, |value| value.point(self.0))?, key.name(), EXAMPLE_POINT);
        let length = table.key(RopeKey::Length, |value| value.length(self.0))?;
        Ok((point(RopeKey::Anchor)?, point(RopeKey::BaseAnchor)?, required(length, "length", "2")?))
    }

    fn ball(self, table: Value<'_>) -> Result<Joint, Invalid> {
        let (mut anchor, mut axis, mut cone, mut twist) = (None, None, None, None);
        read_keys!(table, |value| {
            BallKey::Anchor => anchor = Some(value.point(self.0)?),
            BallKey::Axis => axis = Some(self.rotation_axis(value)?),
            BallKey::Cone => {
                let degrees = self.0.degrees(value.read()?);
                within("", degrees, 0.0..=180.0).map_err(|error| error.converted_from(self.0))?;
                cone = Some(degrees.to_radians());
            },
            BallKey::Twist => twist = Some(value.read::<[f64; 2]>()?.map(|angle| self.radians(angle))),
        })?;
        Ok(Joint::Ball { anchor: required(anchor, "anchor", EXAMPLE_POINT)?, axis, cone, twist })
    }

    fn motor(self, mut motor: Motor, joint: &Joint) -> Motor {
        let (Motor::Speed { speed: goal, .. } | Motor::Position { target: goal, .. }) = &mut motor;
        *goal =
            if matches!(joint, Joint::Hinge { .. }) { self.radians(*goal) } else { self.0.to_native().length(*goal) };
        motor
    }

    /// Reads an axis of rotation. Angles about it follow the convention's handedness, as a `spin` does.
    fn rotation_axis(self, value: Value<'_>) -> Result<DVec3, Invalid> {
        Ok(self.0.to_native().angular_velocity(value.read()?))
    }

    /// Converts an angle to radians. It doesn't wrap, because whole turns count.
    fn radians(self, angle: f64) -> f64 {
        self.0.degrees(angle).to_radians()
    }
}

/// Reads a motor, leaving its speed or target in the table's units.
fn read_motor(table: Value<'_>) -> Result<Motor, Invalid> {
    let mut motors = Vec::new();
    read_keys!(table, |table| {
        MotorKey::Speed => {
            let (mut speed, mut force) = (None, None);
            read_keys!(table, |value| {
                SpeedMotorKey::Speed => speed = value.read()?,
                SpeedMotorKey::MaxForce => force = value.read()?,
            })?;
            let (speed, max_force) = (required(speed, "speed", "1")?, required(force, "max_force", "1000")?);
            motors.push(Motor::Speed { speed, max_force });
        },
        MotorKey::Position => {
            let (mut target, mut seconds, mut force) = (None, None, None);
            read_keys!(table, |value| {
                PositionMotorKey::Target => target = value.read()?,
                PositionMotorKey::Seconds => seconds = value.read()?,
                PositionMotorKey::MaxForce => force = value.read()?,
            })?;
            let (target, seconds) = (required(target, "target", "0")?, required(seconds, "seconds", "1")?);
            motors.push(Motor::Position { target, seconds, max_force: required(force, "max_force", "1000")? });
        },
    })?;
    exactly_one(motors, "motors", "give one, such as `{ speed = { speed = 1, max_force = 1000 } }`")
}

fn required<T>(value: Option<T>, key: &str, example: &str) -> Result<T, Invalid> {
    value.ok_or_else(|| Invalid::new("", format!("has no `{key}`"), format!("add one, such as `{key} = {example}`")))
}

fn exactly_one<T>(mut all: Vec<T>, things: &str, help: &str) -> Result<T, Invalid> {
    let count = all.len();
    all.pop().filter(|_| count == 1).ok_or_else(|| Invalid::new("", format!("names {count} {things}"), help))
}
