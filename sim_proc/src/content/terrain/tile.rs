//! The quadtree of tiles.

use glam::{DVec3, I64Vec2};
use serde::{Deserialize, Serialize};

use super::Ground;
use crate::content::Extent;

/// A square of the terrain's grid. At level 0 it is [`QUADS`](Self::QUADS) quads wide, and is also
/// the unit of collision. Each level up is twice as wide, with as many vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tile {
    /// From 0, the finest, to [`MAX_LEVEL`](Self::MAX_LEVEL).
    pub level: u32,
    /// Tiles of this level along +X from the terrain's position.
    pub x: i64,
    /// Likewise along +Z.
    pub z: i64,
}

impl Tile {
    /// Quads along a tile's side.
    pub const QUADS: i64 = 32;
    /// The coarsest level. At a spacing of 4 m, its tiles are two million kilometres wide.
    pub const MAX_LEVEL: u32 = 24;

    /// The four tiles that it stands for, unless it is at level 0. Some may be off a height map.
    pub fn children(self) -> Option<[Self; 4]> {
        let level = self.level.checked_sub(1)?;
        Some([[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, z]| Self { level, x: 2 * self.x + x, z: 2 * self.z + z }))
    }

    /// The tile that stands for it and its three siblings.
    pub fn parent(self) -> Self {
        Self { level: self.level + 1, x: self.x >> 1, z: self.z >> 1 }
    }

    /// Quads of the grid from one of its vertices to the next.
    pub(super) fn step(self) -> i64 {
        1 << self.level
    }
}

impl Ground {
    /// The coarsest level worth drawing: for a height map, the first at which one tile holds it all.
    pub fn top_level(&self) -> u32 {
        let tiles = (self.grid[1].max_element() - 1) / Tile::QUADS;
        tiles.checked_ilog2().map_or(0, |log| log + 1).min(Tile::MAX_LEVEL)
    }

    /// The tiles of a level that are over or under `area`, row after row. Its height is not
    /// considered: compare that with each [`tile_extent`](Self::tile_extent).
    pub fn tiles(&self, level: u32, area: Extent) -> impl Iterator<Item = Tile> + use<> {
        let vertices = self.vertices_under(area).filter(|_| level <= Tile::MAX_LEVEL);
        vertices.into_iter().flat_map(move |[first, last]| {
            let [first, last] = [first, last - 1].map(|quad| quad.div_euclid(I64Vec2::splat(Tile::QUADS << level)));
            (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| Tile { level, x, z }))
        })
    }

    /// Whether any of a tile is within the terrain's edges.
    pub fn has_tile(&self, tile: Tile) -> bool {
        self.vertices_of(tile).is_some()
    }

    /// Holds a tile's land at every level of detail, if the terrain has that tile. It takes a
    /// fraction of the time that building the tile does.
    pub fn tile_extent(&self, tile: Tile) -> Option<Extent> {
        self.vertices_of(tile).map(|vertices| self.extent_of(vertices))
    }

    /// A tile's first and last vertices, which an edge of the terrain may cut short.
    pub(super) fn vertices_of(&self, tile: Tile) -> Option<[I64Vec2; 2]> {
        let width = (tile.level <= Tile::MAX_LEVEL).then(|| Tile::QUADS << tile.level)?;
        let start = I64Vec2::new(tile.x.checked_mul(width)?, tile.z.checked_mul(width)?);
        let (first, last) = (start.max(self.grid[0]), start.saturating_add(I64Vec2::splat(width)).min(self.grid[1]));
        first.cmplt(last).all().then_some([first, last])
    }

    /// Where a vertex would be at a height of zero.
    pub(super) fn base_of(&self, vertex: I64Vec2) -> DVec3 {
        let offset = self.offset_of(vertex);
        self.terrain().position + DVec3::new(offset.x, 0.0, offset.y)
    }
}
