//! Rays and shapes cast against one solid.

mod conservative_advancement;
mod convex_distance;
mod gjk;
mod sweep;

use farfield_shm::coords::Relation;
use glam::DVec3;
use parry3d_f64::bounding_volume::BoundingVolume;
use parry3d_f64::query::{Ray, RayCast, RayIntersection, ShapeCastOptions};
use parry3d_f64::shape::{Ball, HeightField, Shape, ShapeType, Triangle};

use self::sweep::Sweep;
use super::motion::parry_box;
use super::{CollisionShape, Pose};
use crate::content::Extent;
use crate::physics::SignedParts;

/// Metres added to a box, so that rounding never hides what is in it from a cast that grazes it.
const SLACK: f64 = 0.001;
/// The fraction by which terrain's triangles are enlarged for a ray, so that neighbours overlap.
const OVERLAP: f64 = 1e-6;
/// Metres across a shape, and its widths away from it, past which parry's ray is no longer exact on it.
const LARGE: f64 = 100.0;

/// A point or a solid that moves in a straight line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Probe<'a> {
    /// The shape that is cast. Without one, this is a ray.
    pub solid: Option<&'a CollisionShape>,
    pub from: Pose,
    /// Of unit length.
    pub direction: DVec3,
    /// In metres.
    pub reach: f64,
}

/// Where a cast first touches a solid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CastHit {
    /// Metres travelled.
    pub distance: f64,
    pub point: DVec3,
    /// Out of the solid that was hit.
    pub normal: DVec3,
}

impl Probe<'_> {
    /// Its bounding box at the start.
    fn start(&self) -> Extent {
        self.solid.map_or(Extent::around(self.from.position, 0.0), |solid| self.from.place(solid.bounds))
    }

    /// The bounding box of its whole path.
    pub fn extent(&self) -> Extent {
        self.start().swept(self.direction * self.reach)
    }

    /// The part of it from `start` to `end` metres along.
    pub fn between(&self, start: f64, end: f64) -> Self {
        let from = Pose { position: self.from.position + self.direction * start, ..self.from };
        Self { from, reach: end - start, ..*self }
    }

    /// The same probe in another space's coordinates, as things stand.
    pub fn converted(&self, relation: &Relation) -> Self {
        Self { from: Pose::of_space(relation).then(self.from), direction: relation.direction(self.direction), ..*self }
    }

    /// The metres after which its bounding box reaches `target`, if it does.
    pub fn enters(&self, target: Extent) -> Option<f64> {
        let start = self.start();
        let half = start.size() / 2.0 + SLACK;
        let target = parry_box(Extent { min: target.min - half, max: target.max + half });
        target.cast_local_ray(&Ray::new(start.centre(), self.direction), self.reach, true).map(f64::abs)
    }

    /// The first touch of `target`. A probe that starts inside it touches at once.
    pub fn cast(&self, target: &CollisionShape, pose: Pose) -> Option<CastHit> {
        let Some(solid) = self.solid else {
            return cast_ray(self.from.position, self.direction, self.reach, &*target.shape, pose);
        };
        let options = ShapeCastOptions::with_max_time_of_impact(self.reach);
        cast_shape(&*solid.shape, self.from, self.direction, options, &*target.shape, pose)
    }
}

pub(super) fn cast_ray(from: DVec3, direction: DVec3, reach: f64, target: &dyn Shape, pose: Pose) -> Option<CastHit> {
    let ray = Ray::new(from, direction).inverse_transform_by(&pose.parry());
    if !is_exact_in_parry(&ray, target) {
        let options = ShapeCastOptions::with_max_time_of_impact(reach);
        let impact = cast_shape(&Ball::new(0.0), Pose::at(from), direction, options, target, pose)?;
        let normal = if impact.distance > 0.0 { impact.normal } else { -direction };
        return Some(CastHit { point: from + direction * impact.distance, normal, ..impact });
    }
    let hit = match target.as_heightfield() {
        Some(land) => cast_ray_on_height_field(&ray, reach, land),
        None => target.cast_local_ray_and_get_normal(&ray, reach, true),
    }?;
    let normal = (pose.rotation * hit.normal).try_normalize().unwrap_or(-direction);
    Some(CastHit { distance: hit.time_of_impact, point: from + direction * hit.time_of_impact, normal })
}

/// Parry finds a ray on flat faces in closed form. On the rest it loses digits to size and distance, and a capsule or a
/// cylinder may be long for its radius at any size.
fn is_exact_in_parry(ray: &Ray, target: &dyn Shape) -> bool {
    match target.shape_type() {
        ShapeType::Cuboid | ShapeType::TriMesh | ShapeType::HeightField => true,
        ShapeType::Capsule | ShapeType::Cylinder => false,
        _ => {
            let aabb = target.compute_local_aabb();
            let width = aabb.extents().length();
            width <= LARGE && ray.origin.distance(aabb.center()) <= LARGE * width
        }
    }
}

/// Parry's own walk over a height field loses rays that rounding starts just outside it, and rays
/// that run between two triangles.
fn cast_ray_on_height_field(ray: &Ray, reach: f64, land: &HeightField) -> Option<RayIntersection> {
    let (enters, leaves) = land.local_aabb().loosened(SLACK).clip_ray_parameters(ray)?;
    let path = Extent::of([enters.positive_part(), leaves.min(reach)].map(|distance| ray.point_at(distance)));
    let mut first = None::<RayIntersection>;
    land.map_elements_in_local_aabb(&parry_box(path.grown(SLACK)), &mut |_, triangle| {
        let [a, b, c] = triangle.vertices().map(|corner| corner + (corner - triangle.center()) * OVERLAP);
        let reach = first.map_or(reach, |first| first.time_of_impact);
        first = Triangle::new(a, b, c).cast_local_ray_and_get_normal(ray, reach, true).or(first);
    });
    first
}

pub(super) fn cast_shape(
    shape: &dyn Shape,
    from: Pose,
    direction: DVec3,
    options: ShapeCastOptions,
    target: &dyn Shape,
    pose: Pose,
) -> Option<CastHit> {
    Sweep { shape, from, direction, options }.cast(target, pose)
}
