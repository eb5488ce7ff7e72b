//! Finds the contact points of two convex pieces by polygon clipping, given the normal.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::convex_piece::{ConvexPiece, Core, Feature, MAX_CORNERS};
use super::separating_axis::{SeparatingAxis, nearest_on_segments};
use crate::SignedParts;

/// A point of the second piece's surface, and its distance from the first along the normal.
pub(super) type ContactCandidate = (DVec3, f64);

type Polygon = ArrayVec<DVec3, { 2 * MAX_CORNERS + 4 }>;

/// Adds the contact candidates that are within `margin`. `slop` is the error that is allowed in a distance.
pub(super) fn add_candidates(
    a: &ConvexPiece<'_>,
    b: &ConvexPiece<'_>,
    axis: &SeparatingAxis,
    margin: f64,
    slop: f64,
    candidates: &mut Vec<ContactCandidate>,
) {
    let (normal, start) = (axis.normal, candidates.len());
    let is_ball = matches!(a.core, Core::Point) || matches!(b.core, Core::Point);
    if !is_ball || axis.witness.is_none() {
        add_clipped(a, b, axis, margin, slop, candidates);
    }
    let least = candidates[start..].iter().map(|spot| spot.1).fold(f64::INFINITY, f64::min);
    if least > axis.distance + slop / 2.0
        && let Some(witness) = axis.witness
    {
        candidates.push((witness, axis.distance));
    } else if candidates.len() == start && axis.distance < -slop && is_edge_on(a, normal) && is_edge_on(b, normal) {
        candidates.push((b.support(-normal) - normal * b.radius, axis.distance));
    }
}

fn is_edge_on(piece: &ConvexPiece<'_>, direction: DVec3) -> bool {
    piece.face_normal(direction).is_none_or(|normal| normal.dot(direction) < 0.5)
}

/// Clips the feature of one piece to the face of the other that is more nearly square to the normal.
fn add_clipped(
    a: &ConvexPiece<'_>,
    b: &ConvexPiece<'_>,
    axis: &SeparatingAxis,
    margin: f64,
    slop: f64,
    candidates: &mut Vec<ContactCandidate>,
) {
    let normal = axis.normal;
    // A disc needs a corner where it dips lowest or, if it is square to the normal, where the other piece is.
    let rim = |piece: &ConvexPiece<'_>, outward: DVec3, other: &ConvexPiece<'_>| match piece.core {
        Core::Cylinder { axis, .. } if axis.cross(outward).length_squared() < 1e-16 => other.origin - piece.origin,
        _ => outward,
    };
    let (first, second) = (a.feature(normal, rim(a, normal, b)), b.feature(-normal, rim(b, -normal, a)));
    let (facing, other_facing) = (first.normal.dot(normal), -second.normal.dot(normal));
    let mut add = |on_core: DVec3, between_cores: f64| {
        let distance = (between_cores - a.radius - b.radius).max(axis.distance);
        if distance < margin {
            candidates.push((on_core - normal * b.radius, distance));
        }
    };

    if facing.max(other_facing) < 0.05 {
        if let (&[p, q], &[r, s]) = (&first.corners[..], &second.corners[..]) {
            // Lines that lie side by side touch at both ends of what they share.
            for end in [p, q, r, s, nearest_on_segments([p, q], [r, s])[1]] {
                let on_b = r + (s - r) * ((end - r).dot(s - r) / r.distance_squared(s)).clamp(0.0, 1.0);
                let on_a = p + (q - p) * ((on_b - p).dot(q - p) / p.distance_squared(q)).clamp(0.0, 1.0);
                if (on_b - on_a).cross(normal).length_squared() < 25.0 * slop * slop {
                    add(on_b, (on_b - on_a).dot(normal));
                }
            }
        }
    } else if facing >= other_facing - 1e-9 {
        let height = |point: DVec3| (point - first.corners[0]).dot(first.normal) / facing;
        clip(b, &second, &first, -normal, margin, slop, |point| add(point, height(point)));
    } else {
        let height = |point: DVec3| (point - second.corners[0]).dot(second.normal) / other_facing;
        clip(a, &first, &second, normal, margin, slop, |point| add(point + normal * height(point), height(point)));
    }
}

/// Visits the corners of what lies over `face` of the `incident` feature of `piece`, which looks along `toward`.
fn clip(
    piece: &ConvexPiece<'_>,
    incident: &Feature,
    face: &Feature,
    toward: DVec3,
    margin: f64,
    slop: f64,
    mut visit: impl FnMut(DVec3),
) {
    let corners = &face.corners[..];
    let winding = (corners[1] - corners[0]).cross(corners[corners.len() / 2 + 1] - corners[0]).dot(toward).signum();
    // The outward normal of each side, which is as long as the side, and how far out the side lies.
    let side = |index: usize| {
        let (from, to) = (corners[index], corners[if index + 1 == corners.len() { 0 } else { index + 1 }]);
        let outward = (to - from).cross(toward) * winding;
        (outward, outward.dot(from) + 1e-4 * slop * outward.abs().element_sum())
    };

    let (mut polygon, mut spare) = (&mut Polygon::new(), &mut Polygon::new());
    polygon.extend(incident.corners.iter().copied());
    for (outward, limit) in (0..corners.len()).map(side) {
        if polygon.iter().all(|point| point.dot(outward) <= limit) {
            continue;
        }
        spare.clear();
        let mut last = polygon[polygon.len() - 1];
        let mut last_beyond = last.dot(outward) - limit;
        for (index, &point) in polygon.iter().enumerate() {
            let beyond = point.dot(outward) - limit;
            let is_repeat = polygon.len() == 2 && index == 0;
            if (beyond > 0.0) != (last_beyond > 0.0) && !is_repeat {
                _ = spare.try_push(last + (point - last) * (last_beyond / (last_beyond - beyond)));
            }
            if beyond <= 0.0 {
                _ = spare.try_push(point);
            }
            (last, last_beyond) = (point, beyond);
        }
        std::mem::swap(&mut polygon, &mut spare);
    }
    polygon.iter().copied().for_each(&mut visit);

    // A hull's faces may be small and nearly level with each other, so its other low corners count too.
    if let Core::Hull { axes, hull } = piece.core {
        let (local, lowest) = (axes.transpose() * toward, piece.extent(toward) - piece.origin.dot(toward));
        let low = hull.points().iter().filter(|point| point.dot(local) > lowest - margin);
        let is_over = |point: &DVec3| (0..corners.len()).map(side).all(|(outward, limit)| point.dot(outward) <= limit);
        low.map(|&point| piece.origin + axes * point).filter(is_over).for_each(visit);
    }
}

/// At most four contact candidates that hold the deepest and span as much as they can. Those that touch come before the
/// others.
pub(super) fn choose(candidates: &[ContactCandidate], normal: DVec3, slop: f64) -> ArrayVec<ContactCandidate, 4> {
    let mut chosen = ArrayVec::new();
    let apart = |p: &ContactCandidate, q: &ContactCandidate| (p.0 - q.0).cross(normal).length_squared();
    if candidates.len() <= 4 {
        for spot in candidates {
            match chosen.iter_mut().find(|other| apart(spot, other) < slop * slop) {
                Some(other) if spot.1 < other.1 => *other = *spot,
                Some(_) => {}
                None => chosen.push(*spot),
            }
        }
        return chosen;
    }
    let least = candidates.iter().map(|spot| spot.1).fold(f64::INFINITY, f64::min);
    let best = |score: &dyn Fn(&ContactCandidate) -> f64| {
        let weighed =
            |spot: &ContactCandidate| score(spot) * if spot.1 <= least.positive_part() + slop { 1.0 } else { 1e-3 };
        let scores = candidates.iter().map(|spot| (weighed(spot), *spot));
        scores.fold((0.0, candidates[0]), |best, next| if next.0 > best.0 { next } else { best })
    };
    // Of those that are as deep as any, the first is an outermost one.
    let lean = normal.any_orthonormal_vector();
    let deep = candidates.iter().filter(|spot| spot.1 <= least + slop / 8.0);
    let first = *deep.max_by(|p, q| p.0.dot(lean).total_cmp(&q.0.dot(lean))).unwrap_or(&candidates[0]);
    chosen.push(first);
    let (_, second) = best(&|spot| apart(spot, &first));
    if apart(&first, &second) < slop * slop {
        return chosen;
    }
    chosen.push(second);
    let area =
        |p: &ContactCandidate, q: &ContactCandidate, r: &ContactCandidate| (q.0 - p.0).cross(r.0 - p.0).dot(normal);
    let least_area = slop * apart(&first, &second).sqrt();
    let (_, third) = best(&|spot| area(&first, &second, spot).abs());
    let turn = area(&first, &second, &third);
    if turn.abs() < least_area {
        return chosen;
    }
    chosen.push(third);
    let sides = [(first, second), (second, third), (third, first)];
    let gain =
        |spot: &ContactCandidate| sides.iter().map(|(p, q)| -area(p, q, spot) * turn.signum()).fold(0.0, f64::max);
    let (_, fourth) = best(&gain);
    if gain(&fourth) > least_area {
        chosen.push(fourth);
    }
    chosen
}
