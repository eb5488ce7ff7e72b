//! Reading a `[[space]]` table.

use std::f64::consts::TAU;

use farfield_shm::coords::{Cell, Convention, rotation_from_ypr, turn};
use glam::{DQuat, DVec3};

use super::{Elements, Movement, SpaceSpec};
use crate::content::Invalid;
use crate::content::invalid::require;
use crate::content::source::{Value, read_keys};

const MOTIONS: [(&str, &Movement); 3] =
    [("fixed", &Movement::Fixed), ("orbit", &Movement::Orbit), ("gravity", &Movement::Gravity)];

/// Each key, and those that can't be given with it.
const RIVALS: [(&str, &[&str]); 5] = [
    ("ride", &["motion", "orbit", "cell", "position", "velocity", "rotation", "ypr", "tilt", "spin", "day"]),
    ("orbit", &["cell", "position", "velocity"]),
    ("rotation", &["ypr", "tilt"]),
    ("ypr", &["tilt"]),
    ("spin", &["day"]),
];

impl SpaceSpec {
    /// Reads and validates a JSON object with the keys of a scene file's `[[space]]` table, except
    /// `terrain`. `gravity` is the world's, which it has unless it has a `gm` or rides.
    pub(crate) fn from_json(json: &serde_json::Value, gravity: DVec3) -> Result<Self, Invalid> {
        read_space(Value::Json(json), Convention::Native, gravity, &[])
    }
}

/// A valid space. The table may have `other_keys` too, which are the caller's to read.
pub(in crate::content) fn read_space(
    table: Value<'_>,
    inherited: Convention,
    world_gravity: DVec3,
    other_keys: &[&str],
) -> Result<SpaceSpec, Invalid> {
    let convention = table.convention(inherited)?;
    let (mut space, mut gravity) = (SpaceSpec::default(), None);
    read_keys!(table, besides other_keys, |value| {
        "convention" => (),
        "name" => space.name = value.text()?.to_owned(),
        "parent" => space.parent = value.text()?.into(),
        "cell" => space.cell = read_cell(value, convention)?,
        "position" => space.position = value.point(convention)?,
        "velocity" => space.velocity = value.vector(convention)?,
        "orbit" => space.orbit = Some(read_elements(value, convention)?),
        "rotation" => space.rotation = value.rotation(convention)?,
        "ypr" => space.rotation = turned(value.ypr(convention)?),
        "tilt" => space.rotation = turn(DVec3::X * value.degrees(convention)?.to_radians()),
        "spin" => space.spin = read_spin(value, convention)?,
        "day" => space.spin = read_day(value)?,
        "motion" => space.motion = value.choice(&MOTIONS)?.clone(),
        "ride" => space.motion = Movement::Ride(value.text()?.to_owned()),
        "radius" => space.radius = Some(value.length(convention)?),
        "planet" => space.planet = value.read()?,
        "gm" => space.gm = value.read()?,
        "gravity" => gravity = Some(value.vector(convention)?),
        "feels_acceleration" => space.feels_acceleration = value.read()?,
    })?;
    require(table.get("name").is_some(), "", "has no `name`", "give it one, such as `name = \"station\"`")?;
    for (key, rivals) in RIVALS.into_iter().filter(|(key, _)| table.get(key).is_some()) {
        if let Some(rival) = rivals.iter().find(|rival| table.get(rival).is_some()) {
            return Err(Invalid::new(*rival, format!("can't be given with `{key}`"), "keep one or the other"));
        }
    }
    if space.orbit.is_some() && table.get("motion").is_none() {
        space.motion = Movement::Orbit;
    }
    let has_own_weight = space.gm > 0.0 || space.planet.is_some() || matches!(space.motion, Movement::Ride(_));
    space.gravity = gravity.unwrap_or(if has_own_weight { DVec3::ZERO } else { world_gravity });
    space.validate().map_err(|error| error.converted_from(convention))?;
    Ok(space)
}

fn read_cell(value: Value<'_>, convention: Convention) -> Result<Cell, Invalid> {
    let (indices, signs) =
        (convention.to_native().per_axis::<i64>(value.read()?), convention.to_native().direction(DVec3::ONE));
    let along = |axis: usize| indices[axis].checked_mul(signs[axis] as i64);
    let beyond = || Invalid::new("", "is beyond the grid", "bring it nearer");
    Ok(Cell([along(0).ok_or_else(beyond)?, along(1).ok_or_else(beyond)?, along(2).ok_or_else(beyond)?]))
}

fn turned(degrees: DVec3) -> DQuat {
    rotation_from_ypr(degrees.x.to_radians(), degrees.y.to_radians(), degrees.z.to_radians())
}

/// A vector, or a number for the turn about its own up.
fn read_spin(value: Value<'_>, convention: Convention) -> Result<DVec3, Invalid> {
    if value.is_array() {
        return value.spin(convention);
    }
    Ok(DVec3::Y * convention.degrees(value.read()?).to_radians())
}

fn read_day(value: Value<'_>) -> Result<DVec3, Invalid> {
    let seconds: f64 = value.read()?;
    require(seconds.abs() >= 1e-3, "", "is too short", "give the seconds in one turn: 0.001 or more")?;
    Ok(DVec3::Y * (TAU / seconds))
}

fn read_elements(table: Value<'_>, convention: Convention) -> Result<Elements, Invalid> {
    let (mut orbit, mut axis, mut periapsis) = (Elements::default(), None, None);
    let radians = |value: Value<'_>| Ok::<_, Invalid>(convention.degrees(value.read()?).to_radians());
    read_keys!(table, |value| {
        "semi_major_axis" => axis = Some(value.length(convention)?),
        "periapsis" => periapsis = Some(value.length(convention)?),
        "eccentricity" => orbit.eccentricity = value.read()?,
        "inclination" => orbit.inclination = radians(value)?,
        "node" => orbit.node = radians(value)?,
        "argument" => orbit.argument = radians(value)?,
        "anomaly" => orbit.anomaly = radians(value)?,
    })?;
    orbit.periapsis = match (axis, periapsis) {
        (Some(axis), None) => axis * (1.0 - orbit.eccentricity),
        (None, Some(periapsis)) => periapsis,
        _ => return Err(Invalid::new("", "needs one size", "give either a `semi_major_axis` or a `periapsis`")),
    };
    let cure = "give an ellipse a positive one and a hyperbola a negative one, or give the `periapsis` instead";
    let problem = "makes an impossible orbit with this `eccentricity`";
    require(axis.is_none() || orbit.periapsis > 0.0, "semi_major_axis", problem, cure).map(|()| orbit)
}
