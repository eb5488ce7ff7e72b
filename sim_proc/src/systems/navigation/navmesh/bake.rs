//! Bakes a navmesh tile from its geometry, as Recast does: voxels, then regions, contours, polygons and heights.

use std::error::Error;

use glam::{DVec3, Vec3};
use rerecast::{BuildContoursFlags, CompactHeightfield, DetailNavmesh, PolygonNavmesh, RegionVertexId};

use super::grid::VOXEL_HEIGHT;
use super::partition::partition;
use super::tile::Polygon;
use super::voxels::walkable_voxels;
use super::{EdgeNeighbour, Side, Tile, TileGeometry};

/// Voxels by which an outline may cut corners.
const OUTLINE_ERROR: f32 = 1.0;
const MAX_CORNERS: u16 = 8;
/// Voxels between the places where a polygon's height is checked, and the error that is let pass.
const HEIGHT_SPACING: f32 = 12.0;
const HEIGHT_ERROR: f32 = 1.0;

/// A tile that can't be made is left empty, on every machine alike.
pub(super) fn bake(geometry: &TileGeometry) -> Tile {
    try_to_bake(geometry).unwrap_or_else(|error| {
        tracing::warn!("paths will go around a tile too intricate to navigate ({error}); simplify its fixed solids");
        Tile::default()
    })
}

fn try_to_bake(geometry: &TileGeometry) -> Result<Tile, Box<dyn Error>> {
    if geometry.pieces.is_empty() {
        return Ok(Tile::default());
    }
    let mut field = walkable_voxels(geometry)?;
    partition(&mut field)?;
    // Cutting corners can make a sliver's outline cross itself, which an exact one never does.
    let mesh = polygons(&field, OUTLINE_ERROR).or_else(|_| polygons(&field, 0.0))?;
    let heights = DetailNavmesh::new(&mesh, &field, HEIGHT_SPACING, HEIGHT_ERROR)?;
    let mut polygons: Vec<_> =
        (0..mesh.polygon_count()).map(|index| convert(geometry, &mesh, &heights, index)).collect();
    mark_buried(&mut polygons, geometry);
    Ok(Tile::new(polygons))
}

fn polygons(field: &CompactHeightfield, error: f32) -> Result<PolygonNavmesh, Box<dyn Error>> {
    let mut outlines = field.build_contours(error, 0, BuildContoursFlags::empty());
    // Corners on the tile's edge all stay, so that each polygon keeps the region that it takes heights from.
    for (_, flags) in outlines.contours.iter_mut().flat_map(|outline| &mut outline.vertices) {
        *flags &= !RegionVertexId::BORDER_VERTEX.bits();
    }
    Ok(outlines.into_polygon_mesh(MAX_CORNERS)?)
}

/// One of rerecast's polygons, in metres.
fn convert(geometry: &TileGeometry, mesh: &PolygonNavmesh, heights: &DetailNavmesh, index: usize) -> Polygon {
    let grid = geometry.grid;
    // Rerecast rounds heights up to a voxel's top, and then adds another.
    let metres = |voxels: Vec3| {
        ((voxels.as_dvec3() - DVec3::Y * 1.5 * VOXEL_HEIGHT) * grid.side / f64::from(grid.voxels)).as_vec3()
    };
    let part = &heights.meshes[index];
    let vertices = &heights.vertices[part.base_vertex_index as usize..][..part.vertex_count as usize];
    let triangles = &heights.triangles[part.base_triangle_index as usize..][..part.triangle_count as usize];

    let slots = index * usize::from(MAX_CORNERS)..(index + 1) * usize::from(MAX_CORNERS);
    let corners = slots.take_while(|&slot| mesh.polygons[slot] != PolygonNavmesh::NO_INDEX);
    let beyond = |slot: usize| match mesh.polygon_neighbors[slot] {
        PolygonNavmesh::NO_CONNECTION => EdgeNeighbour::Nothing,
        code @ 0x8000.. => EdgeNeighbour::Tile(Side::ALL[usize::from(code & 3)]),
        polygon => EdgeNeighbour::Polygon(polygon),
    };
    Polygon {
        vertices: vertices.iter().copied().map(metres).collect(),
        edges: corners.map(beyond).collect(),
        triangles: triangles.into(),
        is_buried: false,
    }
}

/// Voxels know only surfaces, so the ground under a solid block looks like the floor of a closed room.
fn mark_buried(polygons: &mut [Polygon], geometry: &TileGeometry) {
    let agent = geometry.grid.agent;
    let chests: Vec<_> = polygons.iter().map(|polygon| polygon.middle() + DVec3::Y * agent.height * 0.75).collect();
    for piece in geometry.pieces.iter().filter(|piece| piece.extent.size().min_element() > 2.0 * agent.radius) {
        let solid = piece.solid();
        for (polygon, &chest) in polygons.iter_mut().zip(&chests) {
            polygon.is_buried |= piece.extent.distance(chest) == 0.0 && solid.encloses(piece.pose, chest);
        }
    }
}
