//! Reading a `[[space]]` table.

use std::f64::consts::TAU;

use farfield_shm::coords::{Cell, Convention, rotation_from_ypr, turn};
use glam::{DQuat, DVec3};

use super::date::read_tle;
use super::entity::EntityReader;
use super::fluid::read_air;
use super::planet_maps::{read_planet, with_flats};
use super::value::{Value, read_keys};
use crate::content::error::require;
use crate::content::keys::{Key, MOTIONS, OrbitKey, PlanetKey, SpaceKey, TableSpec};
use crate::content::spec::{EARTH_GM, EARTH_J2};
use crate::content::{Elements, Invalid, Library, Movement, Planet, SpaceSpec};

/// Pairs of a key and the keys that can't be given with it.
const CONFLICTS: [(SpaceKey, &[SpaceKey]); 6] = {
    use SpaceKey::{Cell, Day, Motion, Orbit, Position, Ride, Rotation, Spin, Tilt, Tle, Velocity, Ypr};
    [
        (Ride, &[Motion, Orbit, Cell, Position, Velocity, Rotation, Ypr, Tilt, Spin, Day]),
        (Tle, &[Ride, Motion, Orbit, Cell, Position, Velocity]),
        (Orbit, &[Cell, Position, Velocity]),
        (Rotation, &[Ypr, Tilt]),
        (Ypr, &[Tilt]),
        (Spin, &[Day]),
    ]
};

impl SpaceSpec {
    /// Reads and validates a JSON object with the keys of a scene file's `[[space]]` table, except `terrain`. `gravity`
    /// is the world's, which is the default unless the space has a `gm`, a planet or a `tle`, or rides an entity.
    pub(crate) fn from_json(json: &serde_json::Value, gravity: DVec3) -> Result<Self, Invalid> {
        read_space(Value::Json(json), Convention::Native, gravity, SpaceKey::TABLE, None)
    }
}

/// Reads and validates a space. `spec` is the kind of table, which may have more keys for the caller to read. Without
/// a reader of `files`, it can name none.
pub(super) fn read_space(
    table: Value<'_>,
    inherited: Convention,
    world_gravity: DVec3,
    spec: &TableSpec,
    mut files: Option<&mut EntityReader<'_>>,
) -> Result<SpaceSpec, Invalid> {
    let convention = table.convention(SpaceKey::Convention, inherited)?;
    let (mut space, mut gravity) = (SpaceSpec::default(), None);
    read_keys!(table, in spec, |value| {
        SpaceKey::Name => space.name = value.text()?.to_owned(),
        SpaceKey::Parent => space.parent = value.text()?.into(),
        SpaceKey::Cell => space.cell = read_cell(value, convention)?,
        SpaceKey::Position => space.position = value.point(convention)?,
        SpaceKey::Velocity => space.velocity = value.vector(convention)?,
        SpaceKey::Orbit => space.orbit = Some(read_elements(value, convention)?),
        SpaceKey::Rotation => space.rotation = value.rotation(convention)?,
        SpaceKey::Ypr => space.rotation = rotation_from_degrees(value.ypr(convention)?),
        SpaceKey::Tilt => space.rotation = turn(DVec3::X * value.degrees(convention)?.to_radians()),
        SpaceKey::Spin => space.spin = read_spin(value, convention)?,
        SpaceKey::Day => space.spin = read_day(value)?,
        SpaceKey::Motion => space.motion = value.choice(&MOTIONS)?.clone(),
        SpaceKey::Ride => space.motion = Movement::Ride(value.text()?.to_owned()),
        SpaceKey::Radius => space.radius = Some(value.length(convention)?),
        SpaceKey::Planet => space.planet = Some(files.as_deref_mut().map_or_else(|| read_bare_planet(value), |files| read_planet(value, files))?),
        SpaceKey::Tle => space.tle = Some(read_tle(value, files.as_deref_mut())?),
        SpaceKey::J2 => space.j2 = value.read()?,
        SpaceKey::J2Radius => space.j2_radius = Some(value.length(convention)?),
        SpaceKey::Gm => space.gm = value.read()?,
        SpaceKey::Air => space.air = Some(read_air(value, convention)?),
        SpaceKey::Gravity => gravity = Some(value.vector(convention)?),
        SpaceKey::FeelsAcceleration => space.feels_acceleration = value.read()?,
        // Read separately.
        SpaceKey::Convention => (),
    })?;
    require(table.get(SpaceKey::Name).is_some(), "", "has no `name`", "give it one, such as `name = \"station\"`")?;
    for (key, conflicts) in CONFLICTS.into_iter().filter(|&(key, _)| table.get(key).is_some()) {
        if let Some(conflict) = conflicts.iter().find(|&&conflict| table.get(conflict).is_some()) {
            return Err(Invalid::new(
                conflict.name(),
                format!("can't be given with `{}`", key.name()),
                "keep one or the other",
            ));
        }
    }
    if (space.orbit.is_some() || space.tle.is_some()) && table.get(SpaceKey::Motion).is_none() {
        space.motion = Movement::Orbit;
    }
    if space.planet.as_ref().is_some_and(Planet::is_earth)
        && table.get(SpaceKey::Gm).or(table.get(SpaceKey::Gravity)).is_none()
    {
        (space.gm, space.j2) = (EARTH_GM, if table.get(SpaceKey::J2).is_some() { space.j2 } else { EARTH_J2 });
    }
    let has_own_gravity =
        space.gm > 0.0 || space.planet.is_some() || space.tle.is_some() || matches!(space.motion, Movement::Ride(_));
    space.gravity = gravity.unwrap_or(if has_own_gravity { DVec3::ZERO } else { world_gravity });
    space.validate().map_err(|error| error.converted_from(convention))?;
    Ok(space)
}

fn read_bare_planet(table: Value<'_>) -> Result<Planet, Invalid> {
    for key in [PlanetKey::Elevation, PlanetKey::Imagery] {
        require(
            table.get(key).is_none(),
            key.name(),
            "names files, as only a scene may",
            "put the planet in the scene",
        )?;
    }
    with_flats(Planet::read_figure(table)?.open(&Library::default())?, table)
}

fn read_cell(value: Value<'_>, convention: Convention) -> Result<Cell, Invalid> {
    let (indices, signs) =
        (convention.to_native().per_axis::<i64>(value.read()?), convention.to_native().direction(DVec3::ONE));
    let along = |axis: usize| indices[axis].checked_mul(signs[axis] as i64);
    let beyond = || Invalid::new("", "is beyond the grid", "bring it nearer");
    Ok(Cell([along(0).ok_or_else(beyond)?, along(1).ok_or_else(beyond)?, along(2).ok_or_else(beyond)?]))
}

fn rotation_from_degrees(degrees: DVec3) -> DQuat {
    rotation_from_ypr(degrees.x.to_radians(), degrees.y.to_radians(), degrees.z.to_radians())
}

/// Reads an angular velocity: a vector, or one number for a rotation about the space's own vertical.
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
        OrbitKey::SemiMajorAxis => axis = Some(value.length(convention)?),
        OrbitKey::Periapsis => periapsis = Some(value.length(convention)?),
        OrbitKey::Eccentricity => orbit.eccentricity = value.read()?,
        OrbitKey::Inclination => orbit.inclination = radians(value)?,
        OrbitKey::Node => orbit.node = radians(value)?,
        OrbitKey::Argument => orbit.argument = radians(value)?,
        OrbitKey::Anomaly => orbit.anomaly = radians(value)?,
    })?;
    orbit.periapsis = match (axis, periapsis) {
        (Some(axis), None) => axis * (1.0 - orbit.eccentricity),
        (None, Some(periapsis)) => periapsis,
        _ => return Err(Invalid::new("", "needs one size", "give either a `semi_major_axis` or a `periapsis`")),
    };
    let help = "give an ellipse a positive one and a hyperbola a negative one, or give the `periapsis` instead";
    let problem = "makes an impossible orbit with this `eccentricity`";
    require(axis.is_none() || orbit.periapsis > 0.0, "semi_major_axis", problem, help).map(|()| orbit)
}
