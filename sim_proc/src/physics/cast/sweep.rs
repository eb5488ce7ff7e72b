//! A shape cast against another: by parry if the two are alike in size and not small, and otherwise by conservative
//! advancement.

use glam::DVec3;
use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::query::{Ray, RayCast, ShapeCastOptions, cast_shapes};
use parry3d_f64::shape::{CompositeShape, HeightField, Shape};

use super::conservative_advancement::advance;
use super::{CastHit, SLACK};
use crate::content::Extent;
use crate::physics::Pose;
use crate::physics::SignedParts;
use crate::physics::motion::parry_box;

/// How many times wider than the other one shape may be, for parry's cast to be exact enough.
const ALIKE: f64 = 32.0;
/// Metres across the smaller shape, below which parry's absolute tolerances show.
const SMALL: f64 = 0.25;
/// How many widths of the smaller shape the two may be apart, likewise.
const NEAR: f64 = 1e3;
/// Metres past which a shape is cast only along the stretch that is near a height field. Parry walks a path
/// square by square, even where it is far outside the field.
const LONG_CAST: f64 = 1e4;

/// A shape that moves in a straight line.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    pub shape: &'a dyn Shape,
    pub from: Pose,
    /// Of unit length.
    pub direction: DVec3,
    pub options: ShapeCastOptions,
}

impl Sweep<'_> {
    pub fn cast(self, target: &dyn Shape, pose: Pose) -> Option<CastHit> {
        let [own, other] = [self.shape, target].map(|shape| shape.compute_local_aabb());
        let [width, other_width] = [own, other].map(|aabb| aabb.extents().length());
        if let Some(land) = target.as_heightfield() {
            let is_coarse = land.cell_width().max(land.cell_height()) > ALIKE * width || width < SMALL;
            return if is_coarse { self.on_triangles(land, pose) } else { self.on_field(land, pose) };
        }
        let (least, apart) = (width.min(other_width), self.from.to_space(own.center()) - pose.to_space(other.center()));
        if least >= SMALL && width.max(other_width) <= ALIKE * least && apart.length() <= NEAR * least {
            return self.by_parry(target, pose);
        }
        match target.as_composite_shape() {
            Some(parts) => self.on_parts(parts, pose),
            None if self.shape.as_composite_shape().is_some() || width > other_width => self.reversed(target, pose),
            None => advance(self, target, pose),
        }
    }

    fn by_parry(self, target: &dyn Shape, pose: Pose) -> Option<CastHit> {
        let Self { shape, from, direction, options } = self;
        let hit = cast_shapes(&pose.parry(), DVec3::ZERO, target, &from.parry(), direction, shape, options).ok()??;
        let normal = (pose.rotation * hit.normal1).try_normalize().unwrap_or(-direction);
        Some(CastHit { distance: hit.time_of_impact, point: pose.to_space(hit.witness1), normal })
    }

    /// Gets the same hit by casting the target against this shape, in the opposite direction.
    fn reversed(self, target: &dyn Shape, pose: Pose) -> Option<CastHit> {
        let back = Sweep { shape: target, from: pose, direction: -self.direction, options: self.options };
        let CastHit { distance, point, normal } = back.cast(self.shape, self.from)?;
        let point = point + self.direction * distance + normal * self.options.target_distance;
        Some(CastHit { distance, point, normal: -normal })
    }

    fn on_parts(self, parts: &dyn CompositeShape, pose: Pose) -> Option<CastHit> {
        let (path, half_extents) = self.path_in(pose);
        let entry = |aabb: Aabb, reach| aabb.add_half_extents(half_extents).cast_local_ray(&path, reach, true);
        let strike = |index, reach: f64| {
            let (sweep, mut impact) = (self.within(reach.min(self.options.max_time_of_impact)), None);
            parts.map_part_at(index, &mut |local, part, _| {
                impact = sweep.cast(part, local.map_or(pose, |local| pose.then(Pose::from_parry(local))));
            });
            impact.map(|impact| (impact.distance, impact))
        };
        let reach = self.options.max_time_of_impact.next_up();
        let first = parts.bvh().find_best(reach, |node, reach| entry(node.aabb(), reach).unwrap_or(f64::MAX), strike);
        first.map(|(_, (_, impact))| impact)
    }

    /// Casts against the triangles of a height field, one by one.
    fn on_triangles(self, land: &HeightField, pose: Pose) -> Option<CastHit> {
        let (path, half_extents) = self.path_in(pose);
        let (enters, leaves) = land.local_aabb().add_half_extents(half_extents).clip_ray_parameters(&path)?;
        let ends = [enters.positive_part(), leaves.min(self.options.max_time_of_impact)].map(|at| path.point_at(at));
        let mut first = None::<CastHit>;
        land.map_elements_in_local_aabb(
            &parry_box(Extent::of(ends)).add_half_extents(half_extents),
            &mut |_, triangle| {
                let reach = first.map_or(self.options.max_time_of_impact, |first| first.distance);
                if triangle.local_aabb().add_half_extents(half_extents).intersects_local_ray(&path, reach) {
                    first = self.within(reach).cast(triangle, pose).or(first);
                }
            },
        );
        first
    }

    fn on_field(self, land: &HeightField, pose: Pose) -> Option<CastHit> {
        let reach = self.options.max_time_of_impact;
        if reach <= LONG_CAST {
            return self.by_parry(land, pose);
        }
        let start = self.shape.compute_aabb(&self.from.parry());
        let near = land.aabb(&pose.parry()).add_half_extents(start.half_extents() + 1.0);
        let skipped = near.cast_local_ray(&Ray::new(start.center(), self.direction), reach, true)?;
        let from = Pose { position: self.from.position + self.direction * skipped, ..self.from };
        let impact = Self { from, ..self }.within(near.extents().length().min(reach - skipped)).by_parry(land, pose)?;
        Some(CastHit { distance: skipped + impact.distance, ..impact })
    }

    /// The path of the middle of its bounding box in the axes of `pose`, and what to grow a box by for that to meet.
    fn path_in(self, pose: Pose) -> (Ray, DVec3) {
        let start = self.shape.compute_aabb(&pose.relative(self.from).parry()).loosened(SLACK);
        let path = Ray::new(start.center(), pose.rotation.inverse() * self.direction);
        (path, start.half_extents() + self.options.target_distance)
    }

    fn within(self, reach: f64) -> Self {
        Self { options: ShapeCastOptions { max_time_of_impact: reach, ..self.options }, ..self }
    }
}
