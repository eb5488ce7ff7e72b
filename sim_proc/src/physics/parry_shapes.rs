//! Builds parry's shapes from Farfield's descriptions of them.

use glam::DVec3;
use parry3d_f64::shape::{SharedShape, TriMeshFlags};

use super::{Pose, mass_properties};
use crate::content::{Extent, Shape};

/// Half the thickness, in metres, that a flat model gets when it must have an inside.
const SHEET: f64 = 0.001;

pub(super) fn half_extents(bounds: Extent) -> DVec3 {
    (bounds.size() / 2.0).max(DVec3::splat(SHEET))
}

pub(super) fn shape_of(shape: &Shape) -> Result<SharedShape, String> {
    Ok(match *shape {
        Shape::Box(size) => SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
        Shape::Sphere(radius) => SharedShape::ball(radius),
        Shape::Capsule { radius, height } => SharedShape::capsule_y(height / 2.0 - radius, radius),
        Shape::Cylinder { radius, height } => SharedShape::cylinder(height / 2.0, radius),
        Shape::Hull(ref points) => hull(points),
        Shape::Mesh { ref vertices, ref triangles } => mesh(vertices.clone(), triangles.clone())?,
    })
}

pub(super) fn hull(points: &[DVec3]) -> SharedShape {
    let has_volume = |shape: &SharedShape| mass_properties::of_shape(&**shape).is_some();
    SharedShape::convex_hull(points).filter(has_volume).unwrap_or_else(|| bounding_box(points))
}

pub(super) fn bounding_box(points: &[DVec3]) -> SharedShape {
    let bounds = Extent::of(points.iter().copied());
    let half = half_extents(bounds);
    let centre = Pose::at(bounds.centre());
    SharedShape::compound(vec![(centre.parry(), SharedShape::cuboid(half.x, half.y, half.z))])
}

pub(super) fn mesh(vertices: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Result<SharedShape, String> {
    // Without this, bodies that slide over a flat mesh trip on the edges between its triangles.
    let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
    SharedShape::trimesh_with_flags(vertices, triangles, flags)
        .map_err(|error| format!("its triangles make no collider ({error}); use a hull or a box"))
}
