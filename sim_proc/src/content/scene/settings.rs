//! The `[world]` table.

use farfield_shm::coords::CellSize;
use farfield_shm::wire::Environment;
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::content::invalid::{all_within, require, within};
use crate::content::source::{FromValue, Value, read_keys};
use crate::content::{Air, Invalid};
use crate::limits::{MAX_BRIGHTNESS, MAX_COORDINATE, MAX_GM, MAX_SPEED, TICK_RATE_RANGE, WARP_RANGE};

/// The rules of a world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// The root's uniform gravity, in metres a second squared.
    pub gravity: DVec3,
    /// The mass at the root's origin, in m³/s².
    pub gm: f64,
    /// Seconds that spaces move for in a simulated second, until that is changed.
    pub warp: f64,
    /// Ticks in a simulated second.
    pub tick_rate: f64,
    /// The width of a cell.
    pub cell_size: CellSize,
    /// Metres around each observer within which cells are live. Without one, nothing freezes.
    pub live_radius: Option<f64>,
    /// The light from all around, where no atmosphere gives it.
    pub environment: Environment,
    /// The air over a flat world.
    pub atmosphere: Option<Air>,
    /// How bright the stars are, or 0 for none. With any, the sky is black beyond the air.
    pub stars: f32,
    /// A directional light that is no entity. A scene file with lights of its own has none unless it asks.
    pub sun: Option<Sun>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: DVec3::new(0.0, -9.81, 0.0),
            gm: 0.0,
            warp: 1.0,
            tick_rate: 60.0,
            cell_size: CellSize::default(),
            live_radius: None,
            sun: Some(Sun::default()),
            atmosphere: Some(Air::default()),
            stars: 1.0,
            environment: Environment {
                sky: Vec3::new(0.16, 0.30, 0.60),
                horizon: Vec3::new(0.55, 0.64, 0.74),
                ground: Vec3::new(0.20, 0.19, 0.18),
            },
        }
    }
}

/// Parallel light over the whole world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Sun {
    /// The unit direction in which its light travels.
    pub direction: Vec3,
    /// Linear RGB, which may exceed 1: the colour of a matt white surface that faces it.
    pub color: Vec3,
}

impl Default for Sun {
    /// High, and over the left shoulder of a camera that looks along −Z.
    fn default() -> Self {
        Self { direction: Vec3::new(0.36, -0.8, -0.48), color: Vec3::new(1.0, 0.94, 0.84) }
    }
}

impl Settings {
    /// Checks every field.
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        all_within::<f64>("gravity", self.gravity, -MAX_SPEED..=MAX_SPEED)?;
        within("gm", self.gm, 0.0..=MAX_GM)?;
        within("warp", self.warp, WARP_RANGE)?;
        within("tick_rate", self.tick_rate, TICK_RATE_RANGE)?;
        self.live_radius.map_or(Ok(()), |radius| within("live_radius", radius, 1.0..=MAX_COORDINATE))?;
        let Environment { sky, horizon, ground } = self.environment;
        for (key, color) in [("environment.sky", sky), ("environment.horizon", horizon), ("environment.ground", ground)]
        {
            all_within::<f32>(key, color, 0.0..=MAX_BRIGHTNESS)?;
        }
        self.atmosphere.map_or(Ok(()), |air| air.validate().map_err(|error| error.under("atmosphere")))?;
        within("stars", self.stars, 0.0..=1000.0)?;
        self.sun.map_or(Ok(()), |sun| {
            require(sun.direction.is_normalized(), "sun.direction", "is not of unit length", "normalise it")?;
            all_within::<f32>("sun.color", sun.color, 0.0..=MAX_BRIGHTNESS)
        })
    }
}

impl FromValue for Settings {
    fn from_value(table: Value<'_>) -> Result<Self, Invalid> {
        let mut settings = Self::default();
        let environment = &mut settings.environment;
        read_keys!(table, |value| {
            "gravity" => settings.gravity = value.read()?,
            "tick_rate" => settings.tick_rate = value.read()?,
            "cell_size" => settings.cell_size = cell_size(value)?,
            "live_radius" => settings.live_radius = value.read()?,
            "gm" => settings.gm = value.read()?,
            "warp" => settings.warp = value.read()?,
            "sun" => settings.sun = sun(value)?,
            "atmosphere" => settings.atmosphere = Air::read(value)?,
            "stars" => settings.stars = value.read().map(|shine: bool| u8::from(shine).into()).or_else(|_| value.read())?,
            "environment" => read_keys!(value, |value| {
                "sky" => environment.sky = value.color()?,
                "horizon" => environment.horizon = value.color()?,
                "ground" => environment.ground = value.color()?,
            })?,
        })?;
        if settings.gm > 0.0 && table.get("gravity").is_none() {
            settings.gravity = DVec3::ZERO;
        }
        settings.validate().map(|()| settings)
    }
}

fn cell_size(value: Value<'_>) -> Result<CellSize, Invalid> {
    CellSize::try_from(value.read::<u32>()?)
        .map_err(|rule| Invalid::new("", format!("is not allowed: {rule}"), "use a size such as 64, 256 or 1024"))
}

/// `true`, `false`, or a table.
fn sun(value: Value<'_>) -> Result<Option<Sun>, Invalid> {
    let (mut sun, mut intensity) = (Sun::default(), 1.0_f32);
    if !value.is_table() {
        let shines: bool =
            value.read().map_err(|_| value.not("a table, true or false", "write `sun = false` for none"))?;
        return Ok(shines.then_some(sun));
    }
    read_keys!(value, |value| {
        "direction" => sun.direction = direction(value)?.as_vec3(),
        "color" => sun.color = value.color()?,
        "intensity" => intensity = value.read()?,
    })?;
    within("intensity", intensity, 0.0..=MAX_BRIGHTNESS)?;
    Ok(Some(Sun { color: sun.color * intensity, ..sun }))
}

/// A vector of any length but zero, made unit.
pub(super) fn direction(value: Value<'_>) -> Result<DVec3, Invalid> {
    let unit = value.read::<DVec3>()?.try_normalize();
    unit.ok_or_else(|| Invalid::new("", "points nowhere", "give the way that the light travels, such as [0, -1, 0]"))
}
