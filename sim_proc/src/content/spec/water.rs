//! The description of water.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::content::Invalid;
use crate::content::error::{UNIT_RANGE, all_within, within};
use crate::limits::{DENSITY_RANGE, MAX_SPEED};

/// What fills a sea, or a box of water.
#[doc(alias = "Liquid")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Water {
    /// In kg/m³.
    pub density: f64,
    /// Its velocity, in metres a second. In a box that is along the box's axes, and on a planet X is east and Z south.
    pub current: DVec3,
    /// The colour of deep water, in linear RGB.
    pub color: Vec3,
    /// The metres of it through which things can be seen.
    pub visibility: f32,
    /// The height of the waves that are drawn, in metres. Bodies float on the mean level.
    pub waves: f32,
}

impl Default for Water {
    fn default() -> Self {
        Self {
            density: 1000.0,
            current: DVec3::ZERO,
            color: Vec3::new(0.008, 0.05, 0.09),
            visibility: 20.0,
            waves: 0.2,
        }
    }
}

impl Water {
    pub(in crate::content) fn validate(&self) -> Result<(), Invalid> {
        within("density", self.density, DENSITY_RANGE)?;
        all_within::<f64>("current", self.current, -MAX_SPEED..=MAX_SPEED)?;
        all_within::<f32>("color", self.color, UNIT_RANGE)?;
        within("visibility", self.visibility, 0.01..=1e4)?;
        within("waves", self.waves, 0.0..=2.0)
    }
}
