//! Conservative advancement of a small convex shape toward a large one.
//!
//! GJK's error grows with the larger shape: on a floor 1e9 m wide it is metres. Here the probe advances to one
//! separating plane after another. The tangent plane under its middle is exact, and is all that a face needs. Near an
//! edge or a curve, GJK finds a better plane on a part of the target that is no larger than the probe.

use glam::DVec3;
use parry3d_f64::query::details::contact_support_map_support_map;
use parry3d_f64::shape::{Shape, SupportMap, TypedShape};

use super::CastHit;
use super::convex_distance::{Convex, Tangent};
use super::gjk::separation;
use super::sweep::Sweep;
use crate::physics::Pose;

/// The gap that counts as touching, as a fraction of the probe's radius.
const TOUCHING: f64 = 1e-10;
/// Each step at least halves what is left, and most casts take two or three.
const MAX_STEPS: usize = 100;

/// The first hit of a convex probe on a convex target.
pub(super) fn advance(sweep: Sweep<'_>, target: &dyn Shape, pose: Pose) -> Option<CastHit> {
    let (target, probe, skin) = (Convex::of(target)?, sweep.shape.as_support_map()?, sweep.options.target_distance);
    let (from, direction) = (pose.relative(sweep.from), pose.rotation.inverse() * sweep.direction);
    let (middle, aabb) = (middle_of(sweep.shape), sweep.shape.compute_local_aabb());
    let radius = (aabb.maxs - middle).max(middle - aabb.mins).length() + skin;
    // The probe, in the target's axes and about its own middle.
    let centred = Pose { position: -(from.rotation * middle), ..from }.parry();
    let lowest = |normal: DVec3| probe.support_point(&centred, -normal);

    let (start, mut travelled, mut last_normal) = (from.to_space(middle), 0.0, None);
    for step in 1..=MAX_STEPS {
        let centre = start + direction * travelled;
        let tolerance = TOUCHING * radius + 4.0 * f64::EPSILON * (centre.abs().max_element() + travelled);
        let Tangent { distance, mut normal } = target.tangent_near(centre);
        let foot = lowest(normal);
        let mut gap = distance + normal.dot(foot);
        let (mut point, mut touch_normal) = (foot - normal * gap, normal);

        let is_over_face = || target.tangent_near(centre + foot).distance <= gap + tolerance;
        if distance <= 0.0 {
            point = -normal * distance;
        } else if distance < 4.0 * radius && !is_over_face() {
            let near = target.cropped(centre, 1.5 * (distance + radius));
            let apart = separation(|across| [near.local_support_point(across), lowest(across)], normal, tolerance);
            point = apart.point;
            if apart.gap > gap + tolerance {
                (gap, normal) = (apart.gap, apart.normal);
            }
            // Only a probe that starts in the target overlaps it, and GJK says nothing of how.
            let overlap = || contact_support_map_support_map(&centred, &near, probe, 0.0);
            if let Some(overlap) = (step == 1 && gap < -tolerance).then(overlap).flatten() {
                (point, normal) = (overlap.point1, overlap.normal1);
            }
            // Surfaces that were apart had a more reliable normal than those that touch.
            touch_normal = last_normal.unwrap_or(normal);
        }

        if gap - skin <= tolerance || step == MAX_STEPS {
            let is_parting = step == 1 && touch_normal.dot(direction) >= 0.0;
            let point = sweep.from.to_space(middle) + sweep.direction * travelled + pose.rotation * point;
            let impact = CastHit { distance: travelled, point, normal: pose.rotation * touch_normal };
            return (sweep.options.stop_at_penetration || !is_parting).then_some(impact);
        }
        let closing = -normal.dot(direction);
        (travelled, last_normal) = (travelled + (gap - skin) / closing, Some(normal));
        if closing <= 0.0 || travelled > sweep.options.max_time_of_impact {
            break;
        }
    }
    None
}

/// A point inside a convex shape.
fn middle_of(shape: &dyn Shape) -> DVec3 {
    match shape.as_typed_shape() {
        TypedShape::ConvexPolyhedron(hull) => hull.points().iter().sum::<DVec3>() / hull.points().len() as f64,
        TypedShape::Triangle(triangle) => triangle.center(),
        _ => DVec3::ZERO,
    }
}
