//! An `atmosphere` table.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{AirShape, Atmosphere};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::invalid::{all_within, within};
use super::rules::{COORDINATES, SHARES};
use super::source::{Value, read_keys};
use super::{Invalid, Planet};

/// What a metre of the Earth's air scatters at sea level, at the wavelengths of sRGB's primaries.
const EARTH_AIR: Vec3 = Vec3::new(7.2e-6, 13.0e-6, 31.0e-6);
/// What a metre of haze scatters there on a clear day.
const EARTH_HAZE: f32 = 1.2e-5;
/// Haze keeps to this share of the air's height.
const HAZE_HEIGHT: f32 = 0.15;

impl Planet {
    /// Its air as a packet has it. Even without any, its ball shades what is on its night side.
    pub(crate) fn air(&self, space: SpaceId) -> Atmosphere {
        let Some(air) = self.atmosphere else {
            // The ball must lie under all its land.
            let lowest = self.radius - 1.5 * self.continents.height.min(self.radius / 2.0);
            let vacuum = Air { density: 0.0, haze: 0.0, ground: self.colors.land.middle, ..Air::default() };
            return vacuum.record(space, AirShape::ROUND, self.sea.map_or(lowest, |sea| self.radius + sea));
        };
        air.record(space, AirShape::ROUND, self.radius + air.level.or(self.sea).unwrap_or_default())
    }
}

/// The air over a flat world or around a planet. The default is the Earth's, on a clear day.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Air {
    /// Where it is densest: a flat world's Y, or a height on a planet. A flat world without one has a sky
    /// that hazes nothing.
    pub level: Option<f64>,
    /// How much clear air scatters, as a multiple of the Earth's.
    pub density: f32,
    /// The hue that clear air scatters, and so the day sky's. The Earth's, without one.
    pub color: Option<Vec3>,
    /// How much haze there is, as a multiple of a clear day's.
    pub haze: f32,
    /// Metres over which clear air thins by a factor of e.
    pub height: f32,
    /// The linear RGB of the ground beyond all that is drawn.
    pub ground: Vec3,
    /// The share of the sky that clouds cover.
    pub clouds: f32,
}

impl Default for Air {
    fn default() -> Self {
        Self {
            level: None,
            density: 1.0,
            color: None,
            haze: 1.0,
            height: 8000.0,
            ground: Vec3::splat(0.2),
            clouds: 0.0,
        }
    }
}

impl Air {
    /// Checks every field.
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        within("level", self.level.unwrap_or_default(), COORDINATES)?;
        within("density", self.density, 0.0..=1e4)?;
        all_within::<f32>("color", self.color.unwrap_or_default(), SHARES)?;
        within("haze", self.haze, 0.0..=1e4)?;
        within("height", self.height, 1.0..=1e7)?;
        all_within::<f32>("ground", self.ground, SHARES)?;
        within("clouds", self.clouds, SHARES)
    }

    /// As a packet has it, with the ground at `level`.
    pub(crate) fn record(&self, space: SpaceId, shape: AirShape, level: f64) -> Atmosphere {
        let hue = |color: Vec3| color * EARTH_AIR.z / color.max_element().max(1e-6);
        Atmosphere {
            space,
            shape,
            level,
            air: self.color.map_or(EARTH_AIR, hue) * self.density,
            air_height: self.height,
            haze: EARTH_HAZE * self.haze,
            haze_height: self.height * HAZE_HEIGHT,
            ground: self.ground,
            clouds: self.clouds,
        }
    }

    /// `true`, `false`, or a table.
    pub(in crate::content) fn read(value: Value<'_>) -> Result<Option<Self>, Invalid> {
        let mut air = Self::default();
        if !value.is_table() {
            let cure = "write `atmosphere = false` for none";
            return Ok(value.read::<bool>().map_err(|_| value.not("a table, true or false", cure))?.then_some(air));
        }
        read_keys!(value, |value| {
            "level" => air.level = value.read()?,
            "density" => air.density = value.read()?,
            "color" => air.color = Some(value.color()?),
            "haze" => air.haze = value.read()?,
            "height" => air.height = value.read()?,
            "ground" => air.ground = value.color()?,
            "clouds" => air.clouds = value.read()?,
        })?;
        air.validate().map(|()| Some(air))
    }
}
