//! Land of either shape, for those who walk its quadtree without minding which.

use super::{Extent, Globe, Ground, Invalid, Library, Planet, Terrain, Tile, TileModel};

/// The land of one space.
#[derive(Clone, Debug)]
pub(crate) enum Landscape {
    Flat(Ground),
    Round(Globe),
}

impl Landscape {
    /// Whichever of the two a space has.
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

    pub fn ground(&self) -> Option<&Ground> {
        if let Self::Flat(ground) = self { Some(ground) } else { None }
    }

    pub fn globe(&self) -> Option<&Globe> {
        if let Self::Round(globe) = self { Some(globe) } else { None }
    }

    /// Holds a tile's land, if there is such a tile and it may reach into `area`.
    pub fn tile_extent_in(&self, tile: Tile, area: Extent) -> Option<Extent> {
        match self {
            Self::Flat(ground) => ground.tile_extent(tile).filter(|land| land.overlaps(area)),
            Self::Round(globe) => globe.tile_extent_in(tile, area),
        }
    }

    /// Holds a tile's land, if there is such a tile.
    pub fn tile_extent(&self, tile: Tile) -> Option<Extent> {
        self.tile_extent_in(tile, Extent::EVERYWHERE)
    }

    /// Metres along the longer side of a level's tiles.
    pub fn tile_width(&self, level: u32) -> f64 {
        match self {
            Self::Flat(ground) => (Tile::QUADS << level) as f64 * ground.terrain().spacing.max_element(),
            Self::Round(globe) => globe.tile_width(level),
        }
    }

    /// A tile's model, and a box that holds the land of all its descendants.
    pub fn tile_model(&self, tile: Tile, library: &Library) -> Option<(TileModel, Extent)> {
        match self {
            Self::Flat(ground) => ground.tile_model(tile, library).zip(ground.tile_extent(tile)),
            Self::Round(globe) => {
                let model = globe.tile_model(tile, library);
                Some((model, Extent::from(model.bounds).shifted(model.origin).grown(globe.stray(tile.level))))
            }
        }
    }
}
