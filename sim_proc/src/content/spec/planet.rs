//! The description of a planet, as scenes and saves hold it.
//!
//! A planet's centre is its space's origin, and its north pole is along +Y. [`Planet::open`] prepares it for queries.

use farfield_shm::coords::{Ellipsoid, SpaceId};
use farfield_shm::wire::{AirShape, Atmosphere, BlobId};
use glam::{DQuat, Vec3};
use serde::{Deserialize, Serialize};

use super::atmosphere::Air;
use super::terrain::{FlatArea, TerrainPalette};
use super::water::Water;
use crate::content::Invalid;
use crate::content::error::{UNIT_RANGE, all_within, at_most, is_default, validate_rotation, within};
use crate::limits::{MAX_FLATS, MAX_MAP_FILES, MAX_PLANET_BANDS, PLANET_RADIUS_RANGE, PLANET_SPACING_RANGE};

/// A `planet` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Planet {
    /// The distance from the centre to a height of zero at the equator, in metres.
    #[serde(rename = "radius")]
    pub radius: f64,
    /// The approximate distance between vertices at the finest level of detail, in metres.
    #[serde(rename = "spacing")]
    pub spacing: f64,
    /// The seed of the noise. The world's seed doesn't affect it.
    #[serde(rename = "seed")]
    pub seed: u64,
    /// The large-scale noise, which makes the coasts.
    #[serde(rename = "continents")]
    pub continents: NoiseLayer,
    /// The ridged noise on top of the continents, which rises in some regions and leaves others as plains.
    #[serde(rename = "mountains")]
    pub mountains: NoiseLayer,
    /// The sea level, in metres.
    #[serde(rename = "sea")]
    pub sea: Option<f64>,
    /// The latitude in degrees beyond which all is ice. Nearer the equator, only high ground has ice.
    #[serde(rename = "ice")]
    pub ice: Option<f64>,
    /// The colours of the land and the sea.
    #[serde(rename = "colors")]
    pub colors: PlanetColors,
    /// The atmosphere, which reaches down to the sea, or else to a height of zero.
    #[serde(rename = "atmosphere")]
    pub atmosphere: Option<Air>,
    /// The coefficient of friction.
    #[serde(rename = "friction")]
    pub friction: f64,
    /// What the sea is made of. Its colour is that in `colors`.
    pub water: Water,
    /// The fraction by which the polar radius is shorter, which is 0 for a sphere.
    #[serde(skip_serializing_if = "is_default")]
    pub flattening: f64,
    /// The height of the geoid above the ellipsoid, in metres. The land and the sea are measured from it.
    #[serde(skip_serializing_if = "is_default")]
    pub geoid: f64,
    /// The blobs of the elevation files that are draped on it.
    #[serde(rename = "elevation", skip_serializing_if = "is_default")]
    pub(crate) elevation: Vec<BlobId>,
    /// Those of the imagery.
    #[serde(rename = "imagery", skip_serializing_if = "is_default")]
    pub(crate) imagery: Vec<BlobId>,
    /// The areas that are made level, each about its own place. Where they overlap, later ones win.
    #[serde(rename = "flats", skip_serializing_if = "is_default")]
    pub(crate) flats: Vec<PlanetFlat>,
}

/// A rectangle of a planet that is at one height.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlanetFlat {
    /// Its axes: +Y is up at its centre.
    #[serde(rename = "axes")]
    pub axes: DQuat,
    #[serde(rename = "area")]
    pub area: FlatArea,
}

/// A sum of noise octaves, each half as wide as the one before.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NoiseLayer {
    /// The approximate height of the largest features, in metres.
    #[serde(rename = "height")]
    pub height: f64,
    /// The approximate width of the largest features, in metres.
    #[serde(rename = "wavelength")]
    pub wavelength: f64,
    /// The gain: each octave's height, as a fraction of the one before.
    #[serde(rename = "roughness")]
    pub roughness: f64,
}

/// A planet's colours, as linear RGB.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlanetColors {
    /// The land's colours, by height and slope.
    #[serde(rename = "land")]
    pub land: TerrainPalette,
    /// The colour of deserts and shores, which replaces the lower colours there.
    #[serde(rename = "dry")]
    pub dry: Vec3,
    /// The colour of deep water.
    #[serde(rename = "sea")]
    pub sea: Vec3,
    /// The colour of water near the shore.
    #[serde(rename = "shallows")]
    pub shallows: Vec3,
    /// The colour of snow and ice.
    #[serde(rename = "ice")]
    pub ice: Vec3,
    /// Bands of colour from the south pole to the north. If there are any, they replace `land` and `dry`.
    #[serde(rename = "bands")]
    pub bands: Vec<Vec3>,
}

impl Default for PlanetColors {
    fn default() -> Self {
        Self {
            land: TerrainPalette::default(),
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
    /// Returns a green planet without a sea, with terrain that suits its radius.
    pub fn new(radius: f64) -> Self {
        // A small body can support higher ground for its size.
        let height = (radius / 40.0).min(1.6 * radius.sqrt());
        Self {
            radius,
            spacing: (radius / 200.0).clamp(*PLANET_SPACING_RANGE.start(), 4.0),
            seed: 0,
            continents: NoiseLayer { height: height / 2.0, wavelength: radius, roughness: 0.55 },
            mountains: NoiseLayer { height, wavelength: 12.0 * height, roughness: 0.48 },
            sea: None,
            atmosphere: None,
            ice: None,
            colors: PlanetColors::default(),
            friction: 0.8,
            water: Water::default(),
            flattening: 0.0,
            geoid: 0.0,
            elevation: Vec::new(),
            imagery: Vec::new(),
            flats: Vec::new(),
        }
    }

    /// Returns a green planet with this figure, and with no relief.
    pub fn smooth(Ellipsoid { radius, flattening }: Ellipsoid) -> Self {
        let mut planet = Self { flattening, ..Self::new(radius) };
        (planet.continents.height, planet.mountains.height) = (0.0, 0.0);
        planet
    }

    /// Returns the figure that latitudes and heights are measured on.
    pub fn ellipsoid(&self) -> Ellipsoid {
        Ellipsoid { radius: self.radius, flattening: self.flattening }
    }

    /// Returns whether it has the figure of WGS 84.
    pub(crate) fn is_earth(&self) -> bool {
        self.ellipsoid() == Ellipsoid::WGS84
    }

    /// Returns the height of the sea above the ellipsoid.
    pub(crate) fn sea_level(&self) -> Option<f64> {
        Some(self.sea? + self.geoid)
    }

    /// Returns the blobs of its maps. A save must keep them.
    pub(crate) fn blobs(&self) -> impl Iterator<Item = BlobId> {
        self.elevation.iter().chain(&self.imagery).copied()
    }

    /// Checks the range of each field. [`Planet::validate`] also checks the terrain that they give.
    pub(in crate::content) fn validate_fields(&self) -> Result<(), Invalid> {
        within("radius", self.radius, PLANET_RADIUS_RANGE)?;
        within("spacing", self.spacing, PLANET_SPACING_RANGE)?;
        within("ellipsoid.flattening", self.flattening, 0.0..=Ellipsoid::MAX_FLATTENING)?;
        let highest = self.radius / 10.0;
        within("geoid", self.geoid, -highest..=highest)?;
        at_most("elevation", self.elevation.len(), MAX_MAP_FILES, "files")?;
        at_most("imagery", self.imagery.len(), MAX_MAP_FILES, "files")?;
        at_most("flatten", self.flats.len(), MAX_FLATS, "areas")?;
        for (index, PlanetFlat { axes, area }) in self.flats.iter().enumerate() {
            let checked =
                area.validate().and(validate_rotation(*axes)).and(within("height", area.height, -highest..=highest));
            checked.map_err(|error| error.under(format_args!("flatten[{index}]")))?;
        }
        for (key, layer) in [("continents", self.continents), ("mountains", self.mountains)] {
            layer.validate(highest).map_err(|error| error.under(key))?;
        }
        self.sea.map_or(Ok(()), |sea| within("sea", sea, -highest..=highest))?;
        self.water.validate().map_err(|error| error.under("water"))?;
        self.ice.map_or(Ok(()), |ice| within("ice", ice, 1.0..=90.0))?;
        self.colors.validate().map_err(|error| error.under("colors"))?;
        self.atmosphere.map_or(Ok(()), |air| air.validate().map_err(|error| error.under("atmosphere")))?;
        within("friction", self.friction, 0.0..=100.0)
    }
}

impl NoiseLayer {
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
        all.try_for_each(|(key, color)| all_within::<f32>(key, color, UNIT_RANGE))
    }
}

impl Planet {
    /// Returns the planet's atmosphere record. A planet without air has one too, so that its sphere shadows its night
    /// side.
    pub(crate) fn air(&self, space: SpaceId) -> Atmosphere {
        let Some(air) = self.atmosphere else {
            // The sphere must lie below all of the land.
            let radius = self.radius + self.geoid;
            let lowest = radius - 1.5 * self.continents.height.min(self.radius / 2.0);
            let vacuum = Air { density: 0.0, haze: 0.0, ground: self.colors.land.middle, ..Air::default() };
            return vacuum.record(space, AirShape::ROUND, self.sea.map_or(lowest, |sea| radius + sea));
        };
        air.record(space, AirShape::ROUND, self.radius + self.geoid + air.level.or(self.sea).unwrap_or_default())
    }
}
