//! Land on a sphere.
//!
//! A [`Planet`] is the description that scenes and saves hold. [`Planet::open`] gives the [`Globe`],
//! which answers for heights, colliders and what is drawn. Its middle is its space's origin, and its
//! north pole is along +Y.

mod drawing;
mod globe;
mod grain;
mod keys;
mod paint;
mod relief;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use self::globe::{Globe, TileMesh};
use self::relief::Heights;
use super::invalid::{all_within, at_most, require, within};
use super::rules::SHARES;
use super::{Air, Invalid, Palette};
use crate::limits::{MAX_PLANET_BANDS, MAX_PLANET_STEEPNESS, PLANET_RADIUS_RANGE, PLANET_SPACING_RANGE};

/// A `planet` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Planet {
    /// Metres from its middle to a height of zero.
    pub radius: f64,
    /// About how many metres lie between the vertices of its finest triangles.
    pub spacing: f64,
    /// Chooses its land. The world's seed doesn't change it.
    pub seed: u64,
    /// Its broad highs and lows, which make the coasts.
    pub continents: Relief,
    /// Ridges on top of them, which rise in some regions and leave others as plains.
    pub mountains: Relief,
    /// The height of its sea, which is level and as solid as the land.
    pub sea: Option<f64>,
    /// Degrees of latitude beyond which all is ice. Nearer the equator, only heights are.
    pub ice: Option<f64>,
    /// How it is coloured.
    pub colors: PlanetColors,
    /// Its air, which reaches down to its sea or else to a height of zero.
    pub atmosphere: Option<Air>,
    /// The coefficient of friction.
    pub friction: f64,
}

/// Features of many sizes, each half as wide as the one before.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Relief {
    /// About how many metres the largest rise.
    pub height: f64,
    /// About how many metres wide the largest are.
    pub wavelength: f64,
    /// The height of each size, as a share of the one before.
    pub roughness: f64,
}

/// A planet's colours, as linear RGB.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlanetColors {
    /// By height and slope.
    pub land: Palette,
    /// Takes the place of the lower colours in some regions, and along the shore.
    pub dry: Vec3,
    /// Deep water.
    pub sea: Vec3,
    /// Water near the shore.
    pub shallows: Vec3,
    /// Snow and ice.
    pub ice: Vec3,
    /// From the south pole to the north. If there are any, they take the place of `land` and `dry`.
    pub bands: Vec<Vec3>,
}

impl Default for PlanetColors {
    fn default() -> Self {
        Self {
            land: Palette::default(),
            dry: Vec3::new(0.45, 0.34, 0.18),
            sea: Vec3::new(0.004, 0.02, 0.07),
            shallows: Vec3::new(0.02, 0.14, 0.19),
            ice: Vec3::new(0.76, 0.78, 0.8),
            bands: Vec::new(),
        }
    }
}

impl Default for Planet {
    fn default() -> Self {
        Self::new(1_000.0)
    }
}

impl Planet {
    /// A green planet without a sea, with land that suits its radius.
    pub fn new(radius: f64) -> Self {
        // A small body holds up higher ground for its size.
        let height = (radius / 40.0).min(1.6 * radius.sqrt());
        Self {
            radius,
            spacing: (radius / 200.0).clamp(*PLANET_SPACING_RANGE.start(), 4.0),
            seed: 0,
            continents: Relief { height: height / 2.0, wavelength: radius, roughness: 0.55 },
            mountains: Relief { height, wavelength: 12.0 * height, roughness: 0.48 },
            sea: None,
            atmosphere: None,
            ice: None,
            colors: PlanetColors::default(),
            friction: 0.8,
        }
    }

    /// Checks every field.
    pub fn validate(&self) -> Result<(), Invalid> {
        within("radius", self.radius, PLANET_RADIUS_RANGE)?;
        within("spacing", self.spacing, PLANET_SPACING_RANGE)?;
        let highest = self.radius / 10.0;
        for (key, relief) in [("continents", self.continents), ("mountains", self.mountains)] {
            relief.validate(highest).map_err(|error| error.under(key))?;
        }
        self.sea.map_or(Ok(()), |sea| within("sea", sea, -highest..=highest))?;
        self.ice.map_or(Ok(()), |ice| within("ice", ice, 1.0..=90.0))?;
        self.colors.validate().map_err(|error| error.under("colors"))?;
        self.atmosphere.map_or(Ok(()), |air| air.validate().map_err(|error| error.under("atmosphere")))?;
        within("friction", self.friction, 0.0..=100.0)?;
        let cure = "lower the `height` or `roughness` of its mountains and continents, or widen their `wavelength`";
        let steepness = Heights::of(self).steepness;
        let problem = format!(
            "has land that is too steep: slopes of {steepness:.1} in 1, and the limit is {MAX_PLANET_STEEPNESS}"
        );
        require(steepness <= MAX_PLANET_STEEPNESS, "", &problem, cure)
    }
}

impl Relief {
    fn validate(&self, highest: f64) -> Result<(), Invalid> {
        within("height", self.height, 0.0..=highest)?;
        within("wavelength", self.wavelength, 1.0..=1e10)?;
        within("roughness", self.roughness, 0.1..=0.7)
    }
}

impl PlanetColors {
    fn validate(&self) -> Result<(), Invalid> {
        self.land.validate()?;
        at_most("bands", self.bands.len(), MAX_PLANET_BANDS, "colours")?;
        let own = [("dry", self.dry), ("sea", self.sea), ("shallows", self.shallows), ("ice", self.ice)];
        let mut all = own.into_iter().chain(self.bands.iter().map(|&band| ("bands", band)));
        all.try_for_each(|(key, color)| all_within::<f32>(key, color, SHARES))
    }
}
