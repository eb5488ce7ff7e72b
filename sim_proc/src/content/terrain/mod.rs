//! Land, from a height map or from noise.
//!
//! A [`Terrain`] is the description that scenes and saves hold. [`Terrain::open`] gives the
//! [`Ground`], which answers for heights, colliders and what is drawn. All three come from one grid
//! of heights, whose vertex (0, 0) is at the terrain's position, so the land has the same shape
//! wherever it is put, and what collides never depends on what is drawn.

mod collider;
mod drawing;
mod ground;
mod height_map;
mod keys;
mod noise;
mod perlin;
mod tile;

use farfield_shm::wire::BlobId;
use glam::{DVec2, DVec3, Vec3};
use serde::{Deserialize, Serialize};

pub use self::collider::TileCollider;
pub use self::drawing::TileModel;
pub use self::ground::Ground;
pub(super) use self::ground::{grid_triangles, lattice};
pub use self::height_map::HeightMap;
pub(super) use self::keys::read_terrain;
pub use self::noise::Noise;
pub(super) use self::perlin::floor;
pub use self::tile::Tile;
use super::Invalid;
use super::invalid::{all_within, at_most, within};
use super::rules::{COORDINATES, SHARES, SIZES};
use crate::limits::{MAX_FLATS, MAX_SIZE, MAX_TERRAIN_REACH, TERRAIN_SPACING_RANGE};

/// The `[terrain]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Terrain {
    /// Where a height of zero at the grid's first vertex lies, in metres.
    pub position: DVec3,
    /// Metres from one vertex of the grid to the next, along X and Z.
    pub spacing: DVec2,
    /// Where the heights come from.
    pub heights: Heights,
    /// Areas that are made level. Later ones win.
    pub flats: Vec<Flat>,
    /// How it is coloured.
    pub palette: Palette,
    /// The coefficient of friction.
    pub friction: f64,
}

impl Default for Terrain {
    fn default() -> Self {
        Self {
            position: DVec3::ZERO,
            spacing: DVec2::splat(4.0),
            heights: Heights::Noise(Noise::default()),
            flats: Vec::new(),
            palette: Palette::default(),
            friction: 0.8,
        }
    }
}

/// The source of a terrain's heights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Heights {
    /// One pixel for each vertex. The terrain ends where the map does.
    Map(HeightMap),
    /// Hills in every direction.
    Noise(Noise),
}

/// A level rectangle, measured from the terrain's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Flat {
    /// Metres along X and Z to its middle.
    pub centre: DVec2,
    /// Its full extents.
    pub size: DVec2,
    /// Its height.
    pub height: f64,
    /// Metres around it over which the land returns to its own shape.
    pub blend: f64,
    /// Linear RGB that it is paved with, in place of the land's colour.
    pub color: Option<Vec3>,
}

/// The land's colours, as linear RGB.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Palette {
    /// In the lowest valleys.
    pub low: Vec3,
    /// Half way up.
    pub middle: Vec3,
    /// On the highest tops.
    pub high: Vec3,
    /// On cliffs, at any height.
    pub steep: Vec3,
}

impl Default for Palette {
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
    /// The blob that it needs in the library, if any. A save must keep it.
    pub fn blob(&self) -> Option<BlobId> {
        match self.heights {
            Heights::Map(map) => Some(map.pixels),
            Heights::Noise(_) => None,
        }
    }

    /// Checks every field.
    pub fn validate(&self) -> Result<(), Invalid> {
        all_within::<f64>("position", self.position, COORDINATES)?;
        self.spacing.to_array().into_iter().try_for_each(|step| within("spacing", step, TERRAIN_SPACING_RANGE))?;
        match self.heights {
            Heights::Map(map) => map.validate()?,
            Heights::Noise(noise) => noise.validate().map_err(|error| error.under("noise"))?,
        }
        at_most("flatten", self.flats.len(), MAX_FLATS, "areas")?;
        for (index, flat) in self.flats.iter().enumerate() {
            flat.validate().map_err(|error| error.under(format_args!("flatten[{index}]")))?;
        }
        self.palette.validate().map_err(|error| error.under("colors"))?;
        within("friction", self.friction, 0.0..=100.0)
    }
}

impl Palette {
    pub(super) fn validate(&self) -> Result<(), Invalid> {
        let colors = [("low", self.low), ("middle", self.middle), ("high", self.high), ("steep", self.steep)];
        colors.into_iter().try_for_each(|(key, color)| all_within::<f32>(key, color, SHARES))
    }
}

impl Flat {
    fn validate(&self) -> Result<(), Invalid> {
        for axis in 0..2 {
            within("centre", self.centre[axis], -MAX_TERRAIN_REACH..=MAX_TERRAIN_REACH)?;
            within("size", self.size[axis], SIZES)?;
        }
        within("height", self.height, -MAX_SIZE..=MAX_SIZE)?;
        within("blend", self.blend, 0.0..=MAX_SIZE)?;
        all_within::<f32>("color", self.color.unwrap_or_default(), SHARES)
    }

    /// How level it makes the vertex at `point`, from 0 to 1. Vertices one `spacing` beyond it are
    /// still fully level, so that every triangle under it is.
    fn weight(&self, point: DVec2, spacing: DVec2) -> f64 {
        let outside = ((point - self.centre).abs() - self.size / 2.0 - spacing).max(DVec2::ZERO);
        // Most land is far from it, and is spared a root and a division.
        if outside.max_element() > self.blend {
            return 0.0;
        }
        let outside = outside.length();
        if outside == 0.0 { 1.0 } else { 1.0 - smoothstep(0.0, self.blend, outside) }
    }
}

pub(super) fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}
