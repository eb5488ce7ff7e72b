//! The voxels of a tile on which its agent can stand.
//!
//! Rerecast is given lengths in voxel widths, from the tile's origin. They are small, and the edges
//! of voxels are whole numbers, which f32 holds exactly.

use std::error::Error;

use glam::DVec3;
use rerecast::{Aabb3d, AreaType, CompactHeightfield, HeightfieldBuilder};

use super::TileGeometry;
use super::grid::{RADIUS_VOXELS, VOXEL_HEIGHT};
use crate::content::Extent;

/// How far the triangles of a round solid may be from it, in voxels.
const ROUNDNESS: f64 = 0.25;
/// Voxels from the origin beyond which a triangle is cut down before it is narrowed to f32.
const FAR: f64 = 8192.0;

pub(super) fn walkable_voxels(geometry: &TileGeometry) -> Result<CompactHeightfield, Box<dyn Error>> {
    let (grid, voxel) = (geometry.grid, geometry.grid.voxel());
    let metres = grid.surroundings();
    let bounds = Extent { min: (metres.min / voxel).round(), max: (metres.max / voxel).round() };
    let aabb = Aabb3d { min: bounds.min.as_vec3(), max: bounds.max.as_vec3() };
    let mut field = HeightfieldBuilder { aabb, cell_size: 1.0, cell_height: VOXEL_HEIGHT as f32 }.build()?;

    // Floors go first: one that is added to a taller wall's voxels would make their top walkable.
    let [floors, walls] = floors_and_walls(geometry, bounds);
    for (triangles, area) in [(floors, AreaType::DEFAULT_WALKABLE), (walls, AreaType::NOT_WALKABLE)] {
        for triangle in triangles {
            field.rasterize_triangle(triangle.map(|corner| corner.as_vec3().into()), area, 1)?;
        }
    }

    let layer = voxel * VOXEL_HEIGHT;
    let (headroom, climb) = ((grid.agent.height / layer).ceil() as u16, (grid.climb() / layer) as u16);
    // Rerecast's ledge filter is left out. It takes slopes that the agent can climb for ledges, and
    // erosion keeps the agent from real ones anyway.
    field.filter_low_hanging_walkable_obstacles(climb);
    field.filter_walkable_low_height_spans(headroom);
    let mut field = field.into_compact(headroom, climb)?;
    field.erode_walkable_area(RADIUS_VOXELS);
    Ok(field)
}

/// The triangles that are gentle enough to walk on, and the rest.
fn floors_and_walls(geometry: &TileGeometry, bounds: Extent) -> [Vec<[DVec3; 3]>; 2] {
    let (grid, voxel) = (geometry.grid, geometry.grid.voxel());
    let least_upness = libm::cos(grid.agent.max_slope.to_radians()) - 1e-9;
    let mut sorted = [Vec::new(), Vec::new()];
    for piece in &geometry.pieces {
        piece.solid().for_each_triangle(piece.pose, grid.surroundings(), ROUNDNESS * voxel, |triangle| {
            let triangle @ [a, b, c] = triangle.map(|corner| corner / voxel);
            let is_wall = (b - a).cross(c - a).normalize_or_zero().y < least_upness;
            let triangles = &mut sorted[usize::from(is_wall)];
            if triangle.iter().all(|corner| corner.abs().max_element() < FAR) {
                return triangles.push(triangle);
            }
            let corners = clip(triangle.to_vec(), bounds.grown(1.0));
            triangles.extend((2..corners.len()).map(|last| [corners[0], corners[last - 1], corners[last]]));
        });
    }
    sorted
}

/// The part of a convex polygon that is within `bounds`.
fn clip(mut corners: Vec<DVec3>, bounds: Extent) -> Vec<DVec3> {
    for (axis, limit, inward) in (0..3).flat_map(|axis| [(axis, bounds.min[axis], 1.0), (axis, bounds.max[axis], -1.0)])
    {
        let depth = |corner: DVec3| (corner[axis] - limit) * inward;
        let mut kept = Vec::new();
        for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            kept.extend((depth(a) >= 0.0).then_some(a));
            if (depth(a) >= 0.0) != (depth(b) >= 0.0) {
                kept.push(a + (b - a) * (depth(a) / (depth(a) - depth(b))));
            }
        }
        corners = kept;
    }
    corners
}
