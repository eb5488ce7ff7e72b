//! The description of flat terrain, as scenes and saves hold it. [`Terrain::open`] prepares it for queries.

use farfield_shm::wire::BlobId;
use glam::{DVec2, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::water::Water;
use crate::content::Invalid;
use crate::content::error::{COORDINATE_RANGE, SIZE_RANGE, UNIT_RANGE, all_within, at_most, within};
use crate::limits::{MAX_FLATS, MAX_IMAGE_SIDE, MAX_SIZE, MAX_TERRAIN_REACH, TERRAIN_SPACING_RANGE};

/// A `terrain` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Terrain {
    /// The position of the grid's first vertex at a height of zero, in metres.
    #[serde(rename = "position")]
    pub position: DVec3,
    /// The distance between vertices along X and Z, in metres.
    #[serde(rename = "spacing")]
    pub spacing: DVec2,
    /// Where the heights come from.
    #[serde(rename = "heights")]
    pub heights: HeightSource,
    /// Areas that are made flat. Where they overlap, later ones win.
    #[serde(rename = "flats")]
    pub flats: Vec<FlatArea>,
    /// The terrain's colours.
    #[serde(rename = "palette")]
    pub palette: TerrainPalette,
    /// The coefficient of friction.
    #[serde(rename = "friction")]
    pub friction: f64,
    /// The height of the sea over `position`, in metres. It has no edge.
    #[serde(rename = "sea")]
    pub sea: Option<f64>,
    /// What the sea is made of.
    #[serde(rename = "water")]
    pub water: Water,
}

impl Default for Terrain {
    fn default() -> Self {
        Self {
            position: DVec3::ZERO,
            spacing: DVec2::splat(4.0),
            heights: HeightSource::Noise(TerrainNoise::default()),
            flats: Vec::new(),
            palette: TerrainPalette::default(),
            friction: 0.8,
            sea: None,
            water: Water::default(),
        }
    }
}

/// The source of a terrain's heights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum HeightSource {
    /// A height map, with one pixel for each vertex. The terrain ends where the map does.
    #[serde(rename = "map")]
    Map(HeightMap),
    /// Noise, which extends in every direction.
    #[serde(rename = "noise")]
    Noise(TerrainNoise),
}

/// A flat rectangle, measured from the terrain's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FlatArea {
    /// The centre, in metres along X and Z.
    #[serde(rename = "centre")]
    pub centre: DVec2,
    /// The full extents, in metres.
    #[serde(rename = "size")]
    pub size: DVec2,
    /// The height, in metres.
    #[serde(rename = "height")]
    pub height: f64,
    /// The width in metres of the border over which the terrain returns to its own shape.
    #[serde(rename = "blend")]
    pub blend: f64,
    /// A colour in linear RGB that replaces the terrain's.
    #[serde(rename = "color")]
    pub color: Option<Vec3>,
}

/// A terrain's colours, in linear RGB.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TerrainPalette {
    /// The colour of the lowest ground.
    #[serde(rename = "low")]
    pub low: Vec3,
    /// The colour of ground halfway up.
    #[serde(rename = "middle")]
    pub middle: Vec3,
    /// The colour of the highest ground.
    #[serde(rename = "high")]
    pub high: Vec3,
    /// The colour of cliffs, at any height.
    #[serde(rename = "steep")]
    pub steep: Vec3,
}

impl Default for TerrainPalette {
    fn default() -> Self {
        Self {
            low: Vec3::new(0.07, 0.17, 0.04),
            middle: Vec3::new(0.17, 0.22, 0.06),
            high: Vec3::new(0.38, 0.33, 0.22),
            steep: Vec3::new(0.21, 0.18, 0.15),
        }
    }
}

impl Terrain {
    /// Returns the blob of the height map, if there is one. A save must keep it.
    pub fn blob(&self) -> Option<BlobId> {
        match self.heights {
            HeightSource::Map(map) => Some(map.pixels),
            HeightSource::Noise(_) => None,
        }
    }

    /// Checks every field.
    pub fn validate(&self) -> Result<(), Invalid> {
        all_within::<f64>("position", self.position, COORDINATE_RANGE)?;
        self.spacing.to_array().into_iter().try_for_each(|step| within("spacing", step, TERRAIN_SPACING_RANGE))?;
        match self.heights {
            HeightSource::Map(map) => map.validate()?,
            HeightSource::Noise(noise) => noise.validate().map_err(|error| error.under("noise"))?,
        }
        at_most("flatten", self.flats.len(), MAX_FLATS, "areas")?;
        for (index, flat) in self.flats.iter().enumerate() {
            flat.validate().map_err(|error| error.under(format_args!("flatten[{index}]")))?;
        }
        self.palette.validate().map_err(|error| error.under("colors"))?;
        within("sea", self.sea.unwrap_or_default(), -MAX_SIZE..=MAX_SIZE)?;
        self.water.validate().map_err(|error| error.under("water"))?;
        within("friction", self.friction, 0.0..=100.0)
    }
}

impl TerrainPalette {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        let colors = [("low", self.low), ("middle", self.middle), ("high", self.high), ("steep", self.steep)];
        colors.into_iter().try_for_each(|(key, color)| all_within::<f32>(key, color, UNIT_RANGE))
    }
}

impl FlatArea {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        for axis in 0..2 {
            within("centre", self.centre[axis], -MAX_TERRAIN_REACH..=MAX_TERRAIN_REACH)?;
            within("size", self.size[axis], SIZE_RANGE)?;
        }
        within("height", self.height, -MAX_SIZE..=MAX_SIZE)?;
        within("blend", self.blend, 0.0..=MAX_SIZE)?;
        all_within::<f32>("color", self.color.unwrap_or_default(), UNIT_RANGE)
    }
}

/// A grid of heights. Columns run along +X and rows along +Z, so a map's north is −Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeightMap {
    /// A blob of raw little-endian 16-bit values, in row-major order.
    #[serde(rename = "pixels")]
    pub pixels: BlobId,
    /// The number of pixels along X.
    #[serde(rename = "columns")]
    pub columns: u32,
    /// The number of pixels along Z.
    #[serde(rename = "rows")]
    pub rows: u32,
    /// The height of one unit of a pixel's value, in metres.
    #[serde(rename = "scale")]
    pub scale: f64,
    /// Whether the values are f32 instead.
    #[serde(rename = "is_float", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_float: bool,
}

/// The parameters of terrain noise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TerrainNoise {
    /// The seed of the noise. The world's seed doesn't affect it.
    #[serde(rename = "seed")]
    pub seed: u64,
    /// The amplitude: roughly how many metres the terrain rises above zero and falls below it.
    #[serde(rename = "height")]
    pub height: f64,
    /// The approximate width of the largest hills, in metres.
    #[serde(rename = "wavelength")]
    pub wavelength: f64,
    /// The number of octaves, each half as wide as the one before.
    #[serde(rename = "octaves")]
    pub octaves: u32,
}

impl Default for TerrainNoise {
    fn default() -> Self {
        Self { seed: 0, height: 100.0, wavelength: 1_000.0, octaves: 6 }
    }
}

impl HeightMap {
    fn validate(&self) -> Result<(), Invalid> {
        within("heightmap", self.columns, 2.0..=MAX_IMAGE_SIDE.into())?;
        within("heightmap", self.rows, 2.0..=MAX_IMAGE_SIDE.into())?;
        within("height_scale", self.scale, 1e-9..=1e4)
    }
}

impl TerrainNoise {
    fn validate(&self) -> Result<(), Invalid> {
        within("height", self.height, 0.0..=1e6)?;
        within("wavelength", self.wavelength, 1.0..=1e9)?;
        within("octaves", self.octaves, 1.0..=16.0)
    }
}
