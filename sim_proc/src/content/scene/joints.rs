//! The `[[joint]]` tables.

use std::collections::BTreeMap;

use farfield_shm::coords::Convention;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Scene;
use crate::content::invalid::{at_most, suggest, within};
use crate::content::source::{Value, read_keys};
use crate::content::{Invalid, Joint, JointSpec, Motor};
use crate::limits::MAX_JOINTS;

/// One `[[joint]]` table, in radians and metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SceneJoint {
    pub entity: String,
    pub base: Option<String>,
    pub spec: JointSpec,
}

impl Scene {
    pub(super) fn validate_joints(&self) -> Result<(), Invalid> {
        at_most("joint", self.joints.len(), MAX_JOINTS, "tables")?;
        let singles = self.placements.iter().filter(|placement| placement.repeat.is_none()).map(|it| &it.spawn);
        let named = BTreeMap::from_iter(singles.filter_map(|spawn| Some((spawn.name.as_deref()?, spawn))));
        let end = |key: &str, name: &str| {
            let Some(spawn) = named.get(name) else {
                let problem = format!("is \"{name:.60}\", and no entity without `repeat` has that name");
                return Err(Invalid::new(key, problem, suggest(name, &Vec::from_iter(named.keys().copied()))));
            };
            Ok((&spawn.name, self.space_id(&spawn.space), spawn.blueprint.body))
        };
        let validate = |SceneJoint { entity, base, spec }: &SceneJoint| {
            JointSpec::validate_ends(end("entity", entity)?, base.as_ref().map(|base| end("base", base)).transpose()?)?;
            spec.validate()
        };
        let mut joints = self.joints.iter().enumerate();
        joints
            .try_for_each(|(index, joint)| validate(joint).map_err(|error| error.under(format_args!("joint[{index}]"))))
    }
}

pub(super) fn read_joint(table: Value<'_>, inherited: Convention) -> Result<SceneJoint, Invalid> {
    let units = Units(table.convention(inherited)?);
    let (mut entity, mut base, mut joint, mut motor) = (None, None, None, None);
    let (mut break_force, mut break_torque) = (None, None);
    read_keys!(table, |value| {
        "entity" => entity = Some(value.text()?.to_owned()),
        "base" => base = Some(value.text()?.to_owned()),
        "joint" => joint = Some(units.joint(value)?),
        "motor" => motor = Some(read_motor(value)?),
        "break_force" => break_force = value.read()?,
        "break_torque" => break_torque = value.read()?,
        "convention" => (),
    })?;
    let (entity, joint) = (needed(entity, "entity", "\"door\"")?, needed(joint, "joint", "\"fixed\"")?);
    let motor = motor.map(|motor| units.motor(motor, &joint));
    Ok(SceneJoint { entity, base, spec: JointSpec { joint, motor, break_force, break_torque } })
}

/// Reads in a convention. Forces, torques, stiffness and damping are native in all of them, as mass is.
#[derive(Clone, Copy)]
struct Units(Convention);

impl Units {
    fn joint(self, table: Value<'_>) -> Result<Joint, Invalid> {
        let example = "write \"fixed\", or a table such as `{ hinge = { anchor = [0, 0, 0], axis = [0, 1, 0] } }`";
        if !table.is_table() {
            return if table.text() == Ok("fixed") { Ok(Joint::Fixed) } else { Err(table.not("a joint", example)) };
        }
        let mut joints = Vec::new();
        read_keys!(table, |value| {
            "hinge" => joints.push(self.hinge(value)?),
            "slider" => joints.push(self.slider(value)?),
            "spring" => joints.push(self.spring(value)?),
            "ball" => joints.push(self.ball(value)?),
            "rope" => joints.push(self.rope(value)?),
        })?;
        only(joints, "joints", example)
    }

    fn hinge(self, table: Value<'_>) -> Result<Joint, Invalid> {
        let (mut anchor, mut axis, mut limits) = (None, None, None);
        read_keys!(table, |value| {
            "anchor" => anchor = Some(value.point(self.0)?),
            "axis" => axis = Some(self.axis_of_turning(value)?),
            "limits" => limits = Some(value.read::<[f64; 2]>()?.map(|angle| self.radians(angle))),
        })?;
        Ok(Joint::Hinge { anchor: needed(anchor, "anchor", POINT)?, axis: needed(axis, "axis", AXIS)?, limits })
    }

    fn slider(self, table: Value<'_>) -> Result<Joint, Invalid> {
        let (mut axis, mut limits, to_native) = (None, None, self.0.to_native());
        read_keys!(table, |value| {
            "axis" => axis = Some(to_native.direction(value.read()?)),
            "limits" => limits = Some(value.read::<[f64; 2]>()?.map(|length| to_native.length(length))),
        })?;
        Ok(Joint::Slider { axis: needed(axis, "axis", AXIS)?, limits })
    }

    fn spring(self, table: Value<'_>) -> Result<Joint, Invalid> {
        let (mut stiffness, mut damping) = (None, None);
        read_keys!(table, besides &TETHER_KEYS, |value| {
            "stiffness" => stiffness = value.read()?,
            "damping" => damping = value.read()?,
        })?;
        let (anchor, base_anchor, length) = self.tether(table)?;
        let (stiffness, damping) = (needed(stiffness, "stiffness", "100")?, needed(damping, "damping", "0")?);
        Ok(Joint::Spring { anchor, base_anchor, length, stiffness, damping })
    }

    fn rope(self, table: Value<'_>) -> Result<Joint, Invalid> {
        table.each_key(
            |key, _| if TETHER_KEYS.contains(&key) { Ok(()) } else { Err(Value::unknown_key(key, &TETHER_KEYS)) },
        )?;
        let (anchor, base_anchor, length) = self.tether(table)?;
        Ok(Joint::Rope { anchor, base_anchor, length })
    }

    /// The two anchors and the length of a spring or a rope.
    fn tether(self, table: Value<'_>) -> Result<(DVec3, DVec3, f64), Invalid> {
        let point = |key| needed(table.key(key, |value| value.point(self.0))?, key, POINT);
        let length = table.key("length", |value| value.length(self.0))?;
        Ok((point("anchor")?, point("base_anchor")?, needed(length, "length", "2")?))
    }

    fn ball(self, table: Value<'_>) -> Result<Joint, Invalid> {
        let (mut anchor, mut axis, mut cone, mut twist) = (None, None, None, None);
        read_keys!(table, |value| {
            "anchor" => anchor = Some(value.point(self.0)?),
            "axis" => axis = Some(self.axis_of_turning(value)?),
            "cone" => {
                let degrees = self.0.degrees(value.read()?);
                within("", degrees, 0.0..=180.0).map_err(|error| error.converted_from(self.0))?;
                cone = Some(degrees.to_radians());
            },
            "twist" => twist = Some(value.read::<[f64; 2]>()?.map(|angle| self.radians(angle))),
        })?;
        Ok(Joint::Ball { anchor: needed(anchor, "anchor", POINT)?, axis, cone, twist })
    }

    fn motor(self, mut motor: Motor, joint: &Joint) -> Motor {
        let (Motor::Speed { speed: goal, .. } | Motor::Position { target: goal, .. }) = &mut motor;
        *goal =
            if matches!(joint, Joint::Hinge { .. }) { self.radians(*goal) } else { self.0.to_native().length(*goal) };
        motor
    }

    /// Angles about it go by the rule of the convention's own hand, as a `spin` does.
    fn axis_of_turning(self, value: Value<'_>) -> Result<DVec3, Invalid> {
        Ok(self.0.to_native().angular_velocity(value.read()?))
    }

    /// It doesn't wrap, since whole turns count.
    fn radians(self, angle: f64) -> f64 {
        self.0.degrees(angle).to_radians()
    }
}

const POINT: &str = "[0, 0, 0]";
const AXIS: &str = "[0, 1, 0]";
const TETHER_KEYS: [&str; 3] = ["anchor", "base_anchor", "length"];

/// A motor, with its speed or target still in the table's units.
fn read_motor(table: Value<'_>) -> Result<Motor, Invalid> {
    let mut motors = Vec::new();
    read_keys!(table, |table| {
        "speed" => {
            let (mut speed, mut force) = (None, None);
            read_keys!(table, |value| {
                "speed" => speed = value.read()?,
                "max_force" => force = value.read()?,
            })?;
            let (speed, max_force) = (needed(speed, "speed", "1")?, needed(force, "max_force", "1000")?);
            motors.push(Motor::Speed { speed, max_force });
        },
        "position" => {
            let (mut target, mut seconds, mut force) = (None, None, None);
            read_keys!(table, |value| {
                "target" => target = value.read()?,
                "seconds" => seconds = value.read()?,
                "max_force" => force = value.read()?,
            })?;
            let (target, seconds) = (needed(target, "target", "0")?, needed(seconds, "seconds", "1")?);
            motors.push(Motor::Position { target, seconds, max_force: needed(force, "max_force", "1000")? });
        },
    })?;
    only(motors, "motors", "give one, such as `{ speed = { speed = 1, max_force = 1000 } }`")
}

fn needed<T>(value: Option<T>, key: &str, example: &str) -> Result<T, Invalid> {
    value.ok_or_else(|| Invalid::new("", format!("has no `{key}`"), format!("add one, such as `{key} = {example}`")))
}

fn only<T>(mut all: Vec<T>, things: &str, cure: &str) -> Result<T, Invalid> {
    let count = all.len();
    all.pop().filter(|_| count == 1).ok_or_else(|| Invalid::new("", format!("names {count} {things}"), cure))
}
