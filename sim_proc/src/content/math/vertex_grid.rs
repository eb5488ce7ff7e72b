//! Iterating over and triangulating rectangular grids of vertices.

use glam::{DVec2, I64Vec2};

/// Returns the vertices where the given columns and rows cross, in row-major order.
pub(in crate::content) fn grid_crossings([columns, rows]: [&[i64]; 2]) -> impl Iterator<Item = I64Vec2> {
    rows.iter().flat_map(move |&row| columns.iter().map(move |&column| I64Vec2::new(column, row)))
}

/// Returns the points of a grid that starts at (0, 0), in row-major order.
pub(in crate::content) fn grid_points(columns: i64, rows: i64) -> impl Iterator<Item = I64Vec2> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| I64Vec2::new(column, row)))
}

/// Interpolates the height at a fractional position in a quad whose diagonal runs from corner (1, 0) to corner (0, 1).
/// `heights` returns the heights of the three corners that are needed.
pub(in crate::content) fn height_on_quad(heights: impl FnOnce([I64Vec2; 3]) -> [f64; 3], along: DVec2) -> f64 {
    if along.x + along.y <= 1.0 {
        let [near, right, down] = heights([I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y]);
        near + (right - near) * along.x + (down - near) * along.y
    } else {
        let [right, far, down] = heights([I64Vec2::X, I64Vec2::ONE, I64Vec2::Y]);
        far + (down - far) * (1.0 - along.x) + (right - far) * (1.0 - along.y)
    }
}

/// Returns the upward-facing triangles of a row-major grid of vertices, with the same diagonals as [`height_on_quad`].
pub(in crate::content) fn grid_triangles(columns: usize, rows: usize) -> Vec<[u32; 3]> {
    let quads = grid_points(columns as i64 - 1, rows as i64 - 1).map(|quad| (quad.y * columns as i64 + quad.x) as u32);
    let down = columns as u32;
    quads.flat_map(|near| [[near, near + down, near + 1], [near + 1, near + down, near + down + 1]]).collect()
}
