//! The description of a space, which scenes, games and commands share.

use std::fmt;

use farfield_shm::coords::{Cell, CellSize, GridPosition, SpaceId};
use farfield_shm::limits::MAX_SPACE_NAME_BYTES;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::air::AirModel;
use super::oblateness::Oblateness;
use super::orbital_elements::Elements;
use super::planet::Planet;
use super::terrain::Terrain;
use super::two_line_elements::TwoLineElements;
use crate::content::Invalid;
use crate::content::error::{all_within, at_most, is_default, require, validate_name, validate_rotation, within};
use crate::limits::{MAX_COORDINATE, MAX_GM, MAX_SPEED, MAX_SPIN, MIN_SIZE};

/// The name of the root space in scenes, requests and replies.
pub const ROOT_SPACE: &str = "root";

/// The acceleration in m/s² at the default radius of a mass that orbits nothing.
const MIN_ACCELERATION: f64 = 1e-7;

/// A reference to a space, by its name or its id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SpaceRef {
    /// The space with this id.
    Id(SpaceId),
    /// The space with this name.
    Name(String),
}

impl Default for SpaceRef {
    fn default() -> Self {
        Self::Id(SpaceId::ROOT)
    }
}

impl From<SpaceId> for SpaceRef {
    fn from(id: SpaceId) -> Self {
        Self::Id(id)
    }
}

impl From<&str> for SpaceRef {
    fn from(name: &str) -> Self {
        if name == ROOT_SPACE { Self::default() } else { Self::Name(name.to_owned()) }
    }
}

impl fmt::Display for SpaceRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(SpaceId::ROOT) => f.write_str(ROOT_SPACE),
            Self::Id(id) => write!(f, "#{}", id.0),
            Self::Name(name) => write!(f, "{name:.MAX_SPACE_NAME_BYTES$}"),
        }
    }
}

/// The motion model of a space.
#[doc(alias = "MotionModel")]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Movement {
    /// The space keeps its linear and angular velocity in its parent.
    #[default]
    Fixed,
    /// The space follows a Kepler orbit ("on rails") about its parent's mass.
    #[doc(alias = "Kepler")]
    Orbit,
    /// N-body gravity: the masses of the space's siblings and parent pull it.
    #[doc(alias = "NBody")]
    Gravity,
    /// The space is attached to the entity with this name: it has that entity's pose, and lies in its space.
    #[doc(alias = "Attached")]
    Ride(String),
}

/// The description of a new space (a frame of reference).
#[doc(alias = "ReferenceFrame")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SpaceSpec {
    /// A name that no other space has.
    pub name: String,
    /// The space that this one is placed in.
    pub parent: SpaceRef,
    /// The parent's cell that `position` is measured from.
    pub cell: Cell,
    /// The position, in metres from that cell's corner.
    pub position: DVec3,
    /// The linear velocity, in metres a second. On an orbit, it is taken as if the parent didn't rotate.
    pub velocity: DVec3,
    /// An orbit about the parent's mass to start on, in place of `position` and `velocity`.
    pub orbit: Option<Elements>,
    /// The rotation from the space's axes to its parent's, as a unit quaternion.
    pub rotation: DQuat,
    /// The angular velocity, in radians a second about the space's own axes. On an orbit, it is taken as if the parent
    /// didn't rotate.
    #[doc(alias = "angular_velocity")]
    pub spin: DVec3,
    /// What moves the space.
    pub motion: Movement,
    /// The radius of the space's bounds, in metres. The default follows from its `gm` or its contents.
    pub radius: Option<f64>,
    /// The gravitational parameter of the mass at the origin, in m³/s².
    #[doc(alias = "gravitational_parameter")]
    pub gm: f64,
    /// The uniform gravity inside the space, in m/s² along its own axes.
    pub gravity: DVec3,
    /// Whether bodies inside feel the fictitious forces of the space's rotation, and of the acceleration of the entity
    /// that it rides.
    pub feels_acceleration: bool,
    /// The space's height-field terrain. Only a scene can give it any.
    #[serde(rename = "terrain")]
    pub(crate) terrain: Option<Terrain>,
    /// The planet around the space's origin.
    #[serde(rename = "planet")]
    pub planet: Option<Planet>,
    /// The space's own air. Without any, a fixed space that has no mass lies in the air and the water of its parent.
    pub air: Option<AirModel>,
    /// The oblateness of its mass about its own +Y.
    #[serde(skip_serializing_if = "is_default")]
    pub j2: f64,
    /// The reference radius of `j2`, in metres. The default is the planet's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub j2_radius: Option<f64>,
    /// An element set that the space follows, in place of its position, velocity and motion. The world needs a date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tle: Option<TwoLineElements>,
}

impl Default for SpaceSpec {
    fn default() -> Self {
        Self {
            name: String::new(),
            parent: SpaceRef::default(),
            cell: Cell::default(),
            position: DVec3::ZERO,
            velocity: DVec3::ZERO,
            orbit: None,
            rotation: DQuat::IDENTITY,
            spin: DVec3::ZERO,
            motion: Movement::Fixed,
            radius: None,
            gm: 0.0,
            gravity: DVec3::ZERO,
            feels_acceleration: true,
            terrain: None,
            planet: None,
            air: None,
            j2: 0.0,
            j2_radius: None,
            tle: None,
        }
    }
}

impl SpaceSpec {
    /// Returns a space that is fixed at the root's origin, and has no gravity.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Checks every field that doesn't depend on the parent.
    pub fn validate(&self) -> Result<(), Invalid> {
        validate_name(&self.name)?;
        at_most("name", self.name.len(), MAX_SPACE_NAME_BYTES, "bytes")?;
        require(self.name != ROOT_SPACE, "name", "is that of the absolute world", "choose another")?;
        require(self.position.is_finite(), "position", "is not finite", "use finite numbers")?;
        all_within::<f64>("velocity", self.velocity, -MAX_SPEED..=MAX_SPEED)?;
        validate_rotation(self.rotation)?;
        all_within::<f64>("spin", self.spin, -MAX_SPIN..=MAX_SPIN)?;
        self.radius.map_or(Ok(()), |radius| within("radius", radius, MIN_SIZE..=MAX_COORDINATE))?;
        within("gm", self.gm, 0.0..=MAX_GM)?;
        all_within::<f64>("gravity", self.gravity, -MAX_SPEED..=MAX_SPEED)?;
        require(
            self.terrain.is_none() || self.planet.is_none(),
            "planet",
            "shares a space with a `terrain`",
            "give each its own",
        )?;
        self.air.as_ref().map_or(Ok(()), AirModel::validate).map_err(|error| error.under("air"))?;
        self.oblateness()?;
        let rides = matches!(self.motion, Movement::Ride(_));
        require(!rides || self.gm == 0.0, "gm", "is set for a space that rides an entity", "use `gravity` instead")?;
        require(!rides || self.tle.is_none(), "tle", "can't be given with `ride`", "keep one or the other")?;
        self.orbit.as_ref().map_or(Ok(()), Elements::validate)
    }

    pub(crate) fn oblateness(&self) -> Result<Option<Oblateness>, Invalid> {
        Oblateness::of(self.gm, self.j2, self.j2_radius, self.planet.as_ref())
    }

    /// Returns the starting position and velocity at a `date`, in a parent whose gravitational parameter is `parent_gm`.
    pub(crate) fn start(
        &self,
        parent_gm: f64,
        date: Option<f64>,
        cell_size: CellSize,
    ) -> Result<(GridPosition, DVec3), Invalid> {
        let name = &self.name;
        if parent_gm == 0.0 && (self.orbit.is_some() || self.tle.is_some() || self.motion == Movement::Orbit) {
            let problem = format!("puts \"{name}\" on an impossible orbit: its parent has no mass");
            let key = if self.orbit.is_some() {
                "orbit"
            } else if self.tle.is_some() {
                "tle"
            } else {
                "motion"
            };
            return Err(Invalid::new(key, problem, format!("give `{}` a `gm`", self.parent)));
        }
        let (position, velocity) = match self.tle {
            Some(tle) => {
                let date =
                    date.ok_or_else(|| Invalid::new("tle", "needs a date", "give the scene's [world] a `date`"))?;
                let help = "use an element set and a `date` that are within days of each other";
                tle.state(date - tle.epoch())
                    .ok_or_else(|| Invalid::new("tle", format!("has \"{name}\" decayed by this date"), help))?
            }
            None => self.orbit.map_or((self.position, self.velocity), |orbit| orbit.state(parent_gm)),
        };
        let origin = GridPosition { cell: self.cell, offset: DVec3::ZERO }.moved(position, cell_size);
        let origin = origin.ok_or_else(|| {
            let reach = cell_size.metres() * i64::MAX as f64;
            let help = format!("keep it within {reach:.1e} m of its parent's origin, or raise `cell_size`");
            let key = if self.orbit.is_some() { "orbit" } else { "position" };
            Invalid::new(key, format!("puts \"{name}\" beyond the grid"), help)
        })?;
        if self.motion == Movement::Orbit {
            check_orbit(name, parent_gm, origin.metres(cell_size), velocity)?;
        }
        Ok((origin, velocity))
    }

    /// Returns the radius within which the space's gravity dominates. Given the gm and distance of a `primary`, this is
    /// its sphere of influence.
    pub(crate) fn influence(&self, primary: Option<(f64, f64)>) -> f64 {
        let alone = (self.gm / MIN_ACCELERATION).sqrt();
        let beside = |(gm, distance): (f64, f64)| distance * libm::pow(self.gm / gm, 0.4);
        primary.map_or(alone, beside).min(MAX_COORDINATE)
    }
}

fn check_orbit(name: &str, gm: f64, position: DVec3, velocity: DVec3) -> Result<(), Invalid> {
    let impossible = |why: &str| format!("puts \"{name}\" on an impossible orbit: {why}");
    let (distance, momentum) = (position.length(), position.cross(velocity).length());
    let help = "give it a `position` away from the origin, or an `orbit` table";
    require(distance >= MIN_SIZE, "position", &impossible("it starts at its parent's centre"), help)?;
    let help = format!("give it a sideways velocity; a circle needs {:.6e} m/s", (gm / distance).sqrt());
    let passes_by = momentum * momentum / gm >= MIN_SIZE;
    require(passes_by, "velocity", &impossible("it falls straight through its parent's centre"), &help)
}

/// Returns the mass that a body of `own_gm` orbits, from candidates that each have a gm and a distance. It is the
/// heavier mass with the strongest tidal pull.
pub(crate) fn primary_among<T>(own_gm: f64, masses: impl Iterator<Item = (T, f64, f64)>) -> Option<(T, f64, f64)> {
    let tide = |(_, gm, distance): &(T, f64, f64)| gm / (distance * distance * distance);
    masses.filter(|&(_, gm, distance)| gm > own_gm && distance > 0.0).max_by(|a, b| tide(a).total_cmp(&tide(b)))
}
