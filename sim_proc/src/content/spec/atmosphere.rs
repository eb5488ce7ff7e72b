//! The description of an atmosphere.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{AirShape, Atmosphere};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::content::Invalid;
use crate::content::error::{COORDINATE_RANGE, UNIT_RANGE, all_within, within};

/// The Rayleigh scattering of the Earth's air per metre at sea level, at the wavelengths of sRGB's primaries.
const EARTH_AIR: Vec3 = Vec3::new(7.2e-6, 13.0e-6, 31.0e-6);
/// The Mie scattering of haze per metre at sea level, on a clear day.
const EARTH_HAZE: f32 = 1.2e-5;
/// The scale height of haze, as a fraction of the air's.
const HAZE_HEIGHT: f32 = 0.15;

/// The atmosphere over a flat world or around a planet. The default is the Earth's, on a clear day.
#[doc(alias = "Atmosphere")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Air {
    /// Where the air is densest: a flat world's Y, or a height on a planet. A flat world without one has a sky, but no
    /// haze over its objects.
    pub level: Option<f64>,
    /// The scattering of clear air, as a multiple of the Earth's.
    pub density: f32,
    /// The hue that clear air scatters, which is the hue of the day sky. The default is the Earth's.
    pub color: Option<Vec3>,
    /// The amount of haze, as a multiple of a clear day's.
    pub haze: f32,
    /// The scale height: the metres over which clear air thins by a factor of e.
    pub height: f32,
    /// The colour of the ground beyond all that is drawn, in linear RGB.
    pub ground: Vec3,
    /// The fraction of the sky that clouds cover.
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
        within("level", self.level.unwrap_or_default(), COORDINATE_RANGE)?;
        within("density", self.density, 0.0..=1e4)?;
        all_within::<f32>("color", self.color.unwrap_or_default(), UNIT_RANGE)?;
        within("haze", self.haze, 0.0..=1e4)?;
        within("height", self.height, 1.0..=1e7)?;
        all_within::<f32>("ground", self.ground, UNIT_RANGE)?;
        within("clouds", self.clouds, UNIT_RANGE)
    }

    /// Returns the atmosphere's packet record, with the ground at `level`.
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
}
