//! A common interface to the tile quadtrees of flat terrain and of planets.

use super::planet::PlanetSurface;
use super::terrain::{TerrainSurface, TerrainTile, TileModel};
use crate::content::{Extent, Invalid, Library, Planet, Terrain};

/// The terrain or the planet of one space.
#[derive(Clone, Debug)]
pub(crate) enum Landscape {
    Flat(TerrainSurface),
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
            (None, Some(planet)) => Ok(Some(Self::Round(planet.open()?))),
            (Some(_), Some(_)) => Err(Invalid::new("planet", "shares a space with a `terrain`", "give each its own")),
        }
    }

    pub fn ground(&self) -> Option<&TerrainSurface> {
        if let Self::Flat(ground) = self { Some(ground) } else { None }
    }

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
                Some((model, Extent::from(model.bounds).shifted(model.origin).grown(planet.max_error(tile.level))))
            }
        }
    }
}
