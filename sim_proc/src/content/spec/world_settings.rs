//! The settings of a whole world: gravity, tick rate, cell size and sky.

use farfield_shm::coords::CellSize;
use farfield_shm::wire::Environment;
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::air::AirModel;
use super::atmosphere::Air;
use super::date::DATE_RANGE;
use crate::content::Invalid;
use crate::content::error::{all_within, is_default, require, within};
use crate::limits::{MAX_BRIGHTNESS, MAX_COORDINATE, MAX_GM, MAX_SPEED, TICK_RATE_RANGE, WARP_RANGE};

/// The settings of a world, as a scene's `[world]` table gives them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// The root space's uniform gravity, in metres a second squared.
    pub gravity: DVec3,
    /// The gravitational parameter of the mass at the root's origin, in m³/s².
    #[doc(alias = "gravitational_parameter")]
    pub gm: f64,
    /// The starting time warp: the seconds that spaces move for in one simulated second.
    #[doc(alias = "time_warp")]
    pub warp: f64,
    /// The number of ticks in a simulated second.
    pub tick_rate: f64,
    /// The width of a cell.
    pub cell_size: CellSize,
    /// The activation radius: cells within this many metres of an observer are live. Without one, nothing freezes.
    #[doc(alias = "activation_radius")]
    pub live_radius: Option<f64>,
    /// The ambient light, where no atmosphere gives it.
    #[doc(alias = "ambient")]
    pub environment: Environment,
    /// The atmosphere over a flat world.
    pub atmosphere: Option<Air>,
    /// The brightness of the stars, or 0 for none. With any, the sky is black beyond the atmosphere.
    pub stars: f32,
    /// A directional light that is not an entity. A scene file with lights of its own has no sun unless it asks for
    /// one.
    pub sun: Option<Sun>,
    /// The air that bodies feel in the root space.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub air: Option<AirModel>,
    /// The oblateness of the root's mass about +Y.
    #[serde(skip_serializing_if = "is_default")]
    pub j2: f64,
    /// The reference radius of `j2`, in metres. The default is the planet's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub j2_radius: Option<f64>,
    /// The Unix time at the start, in seconds. It turns the Earth, and replaces the direction of the `sun`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<f64>,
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
            air: None,
            j2: 0.0,
            j2_radius: None,
            date: None,
            environment: Environment {
                sky: Vec3::new(0.16, 0.30, 0.60),
                horizon: Vec3::new(0.55, 0.64, 0.74),
                ground: Vec3::new(0.20, 0.19, 0.18),
            },
        }
    }
}

/// A directional light over the whole world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Sun {
    /// The unit direction in which the light travels.
    pub direction: Vec3,
    /// The colour and intensity, in linear RGB that may exceed 1. It is the colour of a matt white surface that faces
    /// the sun.
    pub color: Vec3,
}

impl Default for Sun {
    /// Returns a high sun, over the left shoulder of a camera that looks along −Z.
    fn default() -> Self {
        Self { direction: Vec3::new(0.36, -0.8, -0.48), color: Vec3::new(1.0, 0.94, 0.84) }
    }
}

impl Settings {
    /// Checks every field.
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        all_within::<f64>("gravity", self.gravity, -MAX_SPEED..=MAX_SPEED)?;
        within("gm", self.gm, 0.0..=MAX_GM)?;
        require(
            self.date.is_none_or(|date| DATE_RANGE.contains(&date)),
            "date",
            "is out of range",
            "use a year from 1800 to 2199",
        )?;
        within("warp", self.warp, WARP_RANGE)?;
        within("tick_rate", self.tick_rate, TICK_RATE_RANGE)?;
        self.live_radius.map_or(Ok(()), |radius| within("live_radius", radius, 1.0..=MAX_COORDINATE))?;
        let Environment { sky, horizon, ground } = self.environment;
        for (key, color) in [("environment.sky", sky), ("environment.horizon", horizon), ("environment.ground", ground)]
        {
            all_within::<f32>(key, color, 0.0..=MAX_BRIGHTNESS)?;
        }
        self.atmosphere.map_or(Ok(()), |air| air.validate().map_err(|error| error.under("atmosphere")))?;
        self.air.as_ref().map_or(Ok(()), AirModel::validate).map_err(|error| error.under("air"))?;
        within("stars", self.stars, 0.0..=1000.0)?;
        self.sun.map_or(Ok(()), |sun| {
            require(sun.direction.is_normalized(), "sun.direction", "is not of unit length", "normalise it")?;
            all_within::<f32>("sun.color", sun.color, 0.0..=MAX_BRIGHTNESS)
        })
    }
}
