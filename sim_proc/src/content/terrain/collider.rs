//! What collides.

use glam::{DVec3, I64Vec2};

use super::ground::{RIM, grid_triangles};
use super::{Ground, Tile};

/// The triangles of one tile of level 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TileCollider {
    /// The tile's least corner, at the height of the terrain's position.
    pub origin: DVec3,
    /// Metres from the origin, row after row. They don't depend on where the terrain is, and
    /// neighbouring tiles have equal heights along the edge that they share.
    pub vertices: Vec<DVec3>,
    /// Counter-clockwise from above.
    pub triangles: Vec<[u32; 3]>,
}

impl Ground {
    /// The collider of the tile at level 0 with this `x` and `z`, if the terrain has it.
    pub fn tile_collider(&self, x: i64, z: i64) -> Option<TileCollider> {
        let [first, last] = self.vertices_of(Tile { level: 0, x, z })?;
        // Each line of vertices, and its metres from the first.
        let [columns, rows] = [0, 1].map(|axis| {
            let offset = |line: i64| (line - first[axis]) as f64 * self.terrain().spacing[axis];
            let before = (first[axis] == self.grid[0][axis]).then_some((first[axis], -RIM));
            let after = (last[axis] == self.grid[1][axis]).then(|| (last[axis], offset(last[axis]) + RIM));
            let lines = (first[axis]..=last[axis]).map(|line| (line, offset(line)));
            before.into_iter().chain(lines).chain(after).collect::<Vec<_>>()
        });
        let vertices = rows.iter().flat_map(|&(row, z)| {
            columns.iter().map(move |&(column, x)| DVec3::new(x, self.height(I64Vec2::new(column, row)), z))
        });
        let triangles = grid_triangles(columns.len(), rows.len());
        Some(TileCollider { origin: self.base_of(first), vertices: vertices.collect(), triangles })
    }
}
