//! Computing convex hulls, and refusing degenerate ones.

use glam::DVec3;
use parry3d_f64::transformation::try_convex_hull;

use super::aabb::Extent;
use crate::content::Invalid;
use crate::limits::MIN_SIZE;

/// Returns the vertices and triangles of the hull of some finite points, or an error if it has no volume.
pub(in crate::content) fn convex_hull(points: &[DVec3]) -> Result<(Vec<DVec3>, Vec<[u32; 3]>), Invalid> {
    let width = Extent::of(points.iter().copied()).size().length();
    let hull = (thickness(points) >= MIN_SIZE.max(1e-6 * width)).then(|| try_convex_hull(points).ok()).flatten();
    // parry turns a very thin point cloud into a flat, two-sided polygon.
    let is_solid = |(vertices, triangles): &(Vec<DVec3>, Vec<[u32; 3]>)| {
        let corners = triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize] - vertices[0]));
        corners.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() > 1e-13 * width * width * width
    };
    let help = "give at least four points that are not in or very near one plane";
    hull.filter(is_solid).ok_or_else(|| Invalid::new("shape.hull", "has no volume", help))
}

/// Returns the points' greatest distance from a plane through three of them that are far apart.
fn thickness(points: &[DVec3]) -> f64 {
    let Some(&first) = points.first() else { return 0.0 };
    let farthest = |measure: &dyn Fn(DVec3) -> f64| {
        let offsets = points.iter().map(|&point| point - first);
        offsets.max_by(|a, b| measure(*a).total_cmp(&measure(*b))).unwrap_or_default()
    };
    let along = farthest(&|offset| offset.length_squared());
    let across = farthest(&|offset| offset.cross(along).length_squared());
    let normal = along.cross(across).normalize_or_zero();
    farthest(&|offset| offset.dot(normal).abs()).dot(normal).abs()
}
