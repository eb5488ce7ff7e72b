//! The description of a space, as scenes, games and commands all give it.

mod elements;
mod keys;

use std::fmt;

use farfield_shm::coords::{Cell, CellSize, GridPosition, SpaceId};
use farfield_shm::limits::MAX_SPACE_NAME_BYTES;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

pub use self::elements::Elements;
pub(super) use self::keys::read_space;
use super::invalid::{all_within, at_most, require, within};
use super::rules::{validate_name, validate_rotation};
use super::{Invalid, Planet, Terrain};
use crate::limits::{MAX_COORDINATE, MAX_GM, MAX_SPEED, MAX_SPIN, MIN_SIZE};

/// What scenes, requests and replies call the absolute world.
pub const ROOT_SPACE: &str = "root";

/// The pull, in m/s², at which the bounds of a mass that orbits nothing lie by default.
const FAINT_PULL: f64 = 1e-7;

/// A space, by its name or its id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SpaceRef {
    /// By id.
    Id(SpaceId),
    /// By name.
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

/// What moves a space.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Movement {
    /// Nothing: it keeps its velocity and spin in its parent.
    #[default]
    Fixed,
    /// It is on a Kepler orbit about its parent's mass.
    Orbit,
    /// Its siblings' masses pull it, and its parent's.
    Gravity,
    /// It has the position and axes of the entity with this name, and lies in that entity's space.
    Ride(String),
}

/// A space that is yet to be made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SpaceSpec {
    /// A name that no other space has.
    pub name: String,
    /// The space that it is placed in.
    pub parent: SpaceRef,
    /// The parent's cell that `position` is measured from.
    pub cell: Cell,
    /// Metres from that cell's corner.
    pub position: DVec3,
    /// In metres a second. On an orbit it is taken as if the parent didn't spin.
    pub velocity: DVec3,
    /// An orbit about the parent's mass to start on, in place of `position` and `velocity`.
    pub orbit: Option<Elements>,
    /// A unit quaternion that takes its axes to the parent's.
    pub rotation: DQuat,
    /// In radians a second, about its own axes. On an orbit it is taken as if the parent didn't spin.
    pub spin: DVec3,
    /// What moves it.
    pub motion: Movement,
    /// Metres from its origin to its bounds. The default follows from its `gm` or its contents.
    pub radius: Option<f64>,
    /// The mass at its origin, in m³/s².
    pub gm: f64,
    /// The uniform gravity in it, in m/s² along its own axes.
    pub gravity: DVec3,
    /// Whether what is in it feels it spin, and feels the acceleration of the entity that it rides.
    pub feels_acceleration: bool,
    /// Its flat land. Only a scene can give it any.
    pub(crate) terrain: Option<Terrain>,
    /// The land around its origin. Only a scene can give it any.
    #[doc(hidden)]
    pub planet: Option<Planet>,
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
        }
    }
}

impl SpaceSpec {
    /// A space that is fixed at the root's origin, and has no gravity.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Checks every field that can be judged without its parent.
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
        let rides = matches!(self.motion, Movement::Ride(_));
        require(!rides || self.gm == 0.0, "gm", "is set for a space that rides an entity", "use `gravity` instead")?;
        self.orbit.as_ref().map_or(Ok(()), Elements::validate)
    }

    /// Where it starts and how fast, in a parent that has a mass of `parent_gm`.
    pub(crate) fn start(&self, parent_gm: f64, cell_size: CellSize) -> Result<(GridPosition, DVec3), Invalid> {
        let name = &self.name;
        if parent_gm == 0.0 && (self.orbit.is_some() || self.motion == Movement::Orbit) {
            let problem = format!("puts \"{name}\" on an impossible orbit: its parent has no mass");
            let key = if self.orbit.is_some() { "orbit" } else { "motion" };
            return Err(Invalid::new(key, problem, format!("give `{}` a `gm`", self.parent)));
        }
        let (position, velocity) = self.orbit.map_or((self.position, self.velocity), |orbit| orbit.state(parent_gm));
        let origin = GridPosition { cell: self.cell, offset: DVec3::ZERO }.moved(position, cell_size);
        let origin = origin.ok_or_else(|| {
            let reach = cell_size.metres() * i64::MAX as f64;
            let cure = format!("keep it within {reach:.1e} m of its parent's origin, or raise `cell_size`");
            let key = if self.orbit.is_some() { "orbit" } else { "position" };
            Invalid::new(key, format!("puts \"{name}\" beyond the grid"), cure)
        })?;
        if self.motion == Movement::Orbit {
            check_orbit(name, parent_gm, origin.metres(cell_size), velocity)?;
        }
        Ok((origin, velocity))
    }

    /// The radius within which its mass rules: its sphere of influence, if it has a `primary` of that
    /// gm and distance.
    pub(crate) fn influence(&self, primary: Option<(f64, f64)>) -> f64 {
        let alone = (self.gm / FAINT_PULL).sqrt();
        let beside = |(gm, distance): (f64, f64)| distance * libm::pow(self.gm / gm, 0.4);
        primary.map_or(alone, beside).min(MAX_COORDINATE)
    }
}

fn check_orbit(name: &str, gm: f64, position: DVec3, velocity: DVec3) -> Result<(), Invalid> {
    let impossible = |why: &str| format!("puts \"{name}\" on an impossible orbit: {why}");
    let (distance, momentum) = (position.length(), position.cross(velocity).length());
    let cure = "give it a `position` away from the origin, or an `orbit` table";
    require(distance >= MIN_SIZE, "position", &impossible("it starts at its parent's centre"), cure)?;
    let cure = format!("give it a sideways velocity; a circle needs {:.6e} m/s", (gm / distance).sqrt());
    let passes_by = momentum * momentum / gm >= MIN_SIZE;
    require(passes_by, "velocity", &impossible("it falls straight through its parent's centre"), &cure)
}

/// Of some masses, each with its gm and distance, the one that a body of `own_gm` orbits: the heavier
/// one that bends its path the most.
pub(crate) fn primary_among<T>(own_gm: f64, masses: impl Iterator<Item = (T, f64, f64)>) -> Option<(T, f64, f64)> {
    let tide = |(_, gm, distance): &(T, f64, f64)| gm / (distance * distance * distance);
    masses.filter(|&(_, gm, distance)| gm > own_gm && distance > 0.0).max_by(|a, b| tide(a).total_cmp(&tide(b)))
}
