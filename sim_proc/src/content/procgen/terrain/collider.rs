//! The height-field colliders of terrain tiles.

use glam::{DVec2, DVec3};

use super::surface::{EDGE_MARGIN, TerrainSurface};
use super::tile::TerrainTile;
use crate::content::math::{grid_points, grid_triangles};

/// The height field of one tile at level 0. Each quad's diagonal runs from its corner at +X to its corner at +Z.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileCollider {
    /// The position of the first vertex, at a height of zero.
    pub origin: DVec3,
    /// The distance between vertices along X and Z, in metres.
    pub spacing: DVec2,
    /// The number of vertices along X: one more than [`TerrainTile::QUADS`], or fewer at the edge of a height map.
    pub columns: usize,
    /// The number of vertices along Z.
    pub rows: usize,
    /// The heights above the origin in metres, in row-major order. They don't depend on where the terrain is, and
    /// neighbouring tiles agree along the edge that they share.
    pub heights: Vec<f64>,
}

impl TileCollider {
    /// Returns the surface as vertices relative to the origin, and upward-facing triangles.
    pub fn triangles(&self) -> (Vec<DVec3>, Vec<[u32; 3]>) {
        let offsets = grid_points(self.columns as i64, self.rows as i64).map(|vertex| vertex.as_dvec2() * self.spacing);
        let vertices = offsets.zip(&self.heights).map(|(offset, &height)| DVec3::new(offset.x, height, offset.y));
        (vertices.collect(), grid_triangles(self.columns, self.rows))
    }
}

impl TerrainSurface {
    /// Returns the collider of the tile at level 0 with this `x` and `z`, if the terrain has it.
    pub fn tile_collider(&self, x: i64, z: i64) -> Option<TileCollider> {
        let [first, last] = self.vertices_of(TerrainTile { level: 0, x, z })?;
        let outermost = [first.cmpeq(self.grid[0]), last.cmpeq(self.grid[1])];
        let [before, after] = outermost.map(|is_outermost| DVec2::from(is_outermost) * EDGE_MARGIN);
        let quads = last - first;
        Some(TileCollider {
            origin: self.base_of(first) - DVec3::new(before.x, 0.0, before.y),
            spacing: self.terrain().spacing + (before + after) / quads.as_dvec2(),
            columns: quads.x as usize + 1,
            rows: quads.y as usize + 1,
            heights: self.heights_over([&Vec::from_iter(first.x..=last.x), &Vec::from_iter(first.y..=last.y)]),
        })
    }
}
