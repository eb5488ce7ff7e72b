//! The quadtree of terrain tiles.

use glam::{DVec3, I64Vec2};
use serde::{Deserialize, Serialize};

use super::surface::TerrainSurface;
use crate::content::Extent;

/// A square of the terrain's grid. At level 0 it is [`QUADS`](Self::QUADS) quads wide, and is also
/// the unit of collision. Each level up is twice as wide, with as many vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TerrainTile {
    /// The level of detail, from 0 (the finest) to [`MAX_LEVEL`](Self::MAX_LEVEL).
    #[serde(rename = "level")]
    pub level: u32,
    /// The tile's index along +X from the terrain's position, among the tiles of its level.
    #[serde(rename = "x")]
    pub x: i64,
    /// The tile's index along +Z.
    #[serde(rename = "z")]
    pub z: i64,
}

impl TerrainTile {
    /// The number of quads along a tile's side.
    pub const QUADS: i64 = 32;
    /// The coarsest level. At a spacing of 4 m, its tiles are two million kilometres wide.
    pub const MAX_LEVEL: u32 = 24;

    /// Returns the tile's four children, unless it is at level 0. Some may be beyond the edge of a height map.
    pub fn children(self) -> Option<[Self; 4]> {
        let level = self.level.checked_sub(1)?;
        Some([[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, z]| Self { level, x: 2 * self.x + x, z: 2 * self.z + z }))
    }

    /// Returns the tile one level up that contains this one.
    pub fn parent(self) -> Self {
        Self { level: self.level + 1, x: self.x >> 1, z: self.z >> 1 }
    }

    /// Returns the number of level-0 quads between the tile's vertices.
    pub(super) fn step(self) -> i64 {
        1 << self.level
    }
}

impl TerrainSurface {
    /// Returns the coarsest level worth drawing. For a height map, it is the first at which one tile covers the whole
    /// map.
    pub fn top_level(&self) -> u32 {
        let tiles = (self.grid[1].max_element() - 1) / TerrainTile::QUADS;
        tiles.checked_ilog2().map_or(0, |log| log + 1).min(TerrainTile::MAX_LEVEL)
    }

    /// Returns the tiles of a level that are above or below `area`, in row-major order. The area's height is ignored,
    /// so compare it with each [`tile_extent`](Self::tile_extent).
    pub fn tiles(&self, level: u32, area: Extent) -> impl Iterator<Item = TerrainTile> + use<> {
        let vertices = self.vertices_under(area).filter(|_| level <= TerrainTile::MAX_LEVEL);
        vertices.into_iter().flat_map(move |[first, last]| {
            let [first, last] =
                [first, last - 1].map(|quad| quad.div_euclid(I64Vec2::splat(TerrainTile::QUADS << level)));
            (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| TerrainTile { level, x, z }))
        })
    }

    /// Returns whether any of a tile is within the terrain's edges.
    pub fn has_tile(&self, tile: TerrainTile) -> bool {
        self.vertices_of(tile).is_some()
    }

    /// Returns bounds that contain a tile at every level of detail, if the terrain has that tile. It is much faster
    /// than building the tile.
    pub fn tile_extent(&self, tile: TerrainTile) -> Option<Extent> {
        self.vertices_of(tile).map(|vertices| self.extent_of(vertices))
    }

    /// Returns a tile's first and last vertices, clipped to the terrain's edges.
    pub(super) fn vertices_of(&self, tile: TerrainTile) -> Option<[I64Vec2; 2]> {
        let width = (tile.level <= TerrainTile::MAX_LEVEL).then(|| TerrainTile::QUADS << tile.level)?;
        let start = I64Vec2::new(tile.x.checked_mul(width)?, tile.z.checked_mul(width)?);
        let (first, last) = (start.max(self.grid[0]), start.saturating_add(I64Vec2::splat(width)).min(self.grid[1]));
        first.cmplt(last).all().then_some([first, last])
    }

    /// Returns a vertex's position at a height of zero.
    pub(super) fn base_of(&self, vertex: I64Vec2) -> DVec3 {
        let offset = self.offset_of(vertex);
        self.terrain().position + DVec3::new(offset.x, 0.0, offset.y)
    }
}
