//! A common interface to the tile quadtrees of flat terrain and of planets.

use super::planet::PlanetSurface;
use super::terrain::{TerrainSurface, TerrainTile, TileModel};
use crate::content::{Extent, Invalid, Library, Planet, Terrain};
use farfield_shm::coords::Geodetic;
use glam::DVec3;

/// The terrain or the planet of one space.
#[derive(Clone, Debug)]
pub enum Landscape {
    /// A height field.
    Flat(TerrainSurface),
    /// A planet.
    Round(PlanetSurface),
}

impl Landscape {
    /// Opens whichever of the two a space has.
    pub fn open(
        terrain: Option<&Terrain>,
        planet: Option<&Planet>,
        library: &Library,
    ) -> Result<Option<Self>, Invalid> {
        match (terrain, planet) {
            (None, None) => Ok(None),
            (Some(terrain), None) => Ok(Some(Self::Flat(terrain.open(library)?))),
            (None, Some(planet)) => Ok(Some(Self::Round(planet.open(library)?))),
            (Some(_), Some(_)) => Err(Invalid::new("planet", "shares a space with a `terrain`", "give each its own")),
        }
    }

    /// Returns the terrain, if it is flat.
    pub fn ground(&self) -> Option<&TerrainSurface> {
        if let Self::Flat(ground) = self { Some(ground) } else { None }
    }

    /// Returns the point of the colliders that is directly above or below a position, if there is one.
    pub fn ground_under(&self, position: DVec3) -> Option<DVec3> {
        match self {
            Self::Flat(ground) => Some(position.with_y(ground.height_at(position.x, position.z)?)),
            Self::Round(planet) => {
                let (_, direction) = planet.locate(position);
                position
                    .is_finite()
                    .then(|| planet.planet().ellipsoid().point(direction, planet.ground_height(direction)))
            }
        }
    }

    /// Returns the Y of the colliders at an X and a Z. On a planet it is their height at a latitude and a longitude.
    pub fn height_at(&self, x: f64, z: f64) -> Option<f64> {
        match self {
            Self::Flat(ground) => ground.height_at(x, z),
            Self::Round(planet) => {
                (x.abs() <= 90.0 && z.is_finite()).then(|| planet.ground_height(Geodetic::new(x, z, 0.0).up()))
            }
        }
    }

    /// Returns the planet, if it is one.
    pub fn planet(&self) -> Option<&PlanetSurface> {
        if let Self::Round(planet) = self { Some(planet) } else { None }
    }

    /// Returns a tile's bounds, if the tile exists and may overlap `area`.
    pub fn tile_extent_in(&self, tile: TerrainTile, area: Extent) -> Option<Extent> {
        match self {
            Self::Flat(ground) => ground.tile_extent(tile).filter(|land| land.overlaps(area)),
            Self::Round(planet) => planet.tile_extent_in(tile, area),
        }
    }

    /// Returns a tile's bounds, if the tile exists.
    pub fn tile_extent(&self, tile: TerrainTile) -> Option<Extent> {
        self.tile_extent_in(tile, Extent::EVERYWHERE)
    }

    /// Returns the longer side of a tile at this LOD level, in metres.
    pub fn tile_width(&self, level: u32) -> f64 {
        match self {
            Self::Flat(ground) => (TerrainTile::QUADS << level) as f64 * ground.terrain().spacing.max_element(),
            Self::Round(planet) => planet.tile_width(level),
        }
    }

    /// Returns a tile's model, and bounds that contain all of its descendants too.
    pub fn tile_model(&self, tile: TerrainTile, library: &Library) -> Option<(TileModel, Extent)> {
        match self {
            Self::Flat(ground) => ground.tile_model(tile, library).zip(ground.tile_extent(tile)),
            Self::Round(planet) => {
                let model = planet.tile_model(tile, library);
                Some((model, planet.bounds_with_descendants(tile, model)))
            }
        }
    }
}
