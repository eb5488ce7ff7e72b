//! Geometry in the horizontal (XZ) plane. Heights are interpolated, and decide nothing.

use glam::{DVec3, Vec3Swizzles};

/// Metres within which two things touch.
pub(super) const TOUCH: f64 = 1e-5;

pub(super) fn distance(a: DVec3, b: DVec3) -> f64 {
    a.xz().distance(b.xz())
}

/// Twice the area of a triangle: positive if `point` is on the side of the line from `a` to `b` that
/// this folder calls left.
pub(super) fn turn(a: DVec3, b: DVec3, point: DVec3) -> f64 {
    (b - a).xz().perp_dot((point - a).xz())
}

/// The point of a segment that is nearest to `point`.
pub(super) fn nearest_on([a, b]: [DVec3; 2], point: DVec3) -> DVec3 {
    let along = (b - a).xz();
    let share = (point - a).xz().dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
    a.lerp(b, share.clamp(0.0, 1.0))
}

/// The point of a triangle that is nearest to `point`.
pub(super) fn nearest_in([a, b, c]: [DVec3; 3], point: DVec3) -> DVec3 {
    let weights = DVec3::new(turn(b, c, point), turn(c, a, point), turn(a, b, point)) / turn(a, b, c);
    if weights.is_finite() && weights.min_element() >= 0.0 {
        return point.with_y(weights.dot(DVec3::new(a.y, b.y, c.y)));
    }
    let nearer = |best: DVec3, edge| {
        let other = nearest_on(edge, point);
        if distance(other, point) < distance(best, point) { other } else { best }
    };
    [[a, b], [b, c], [c, a]].into_iter().fold(a, nearer)
}

/// The fraction of the way from `a` to `b` at which the line through `other` is met, unless they are parallel.
pub(super) fn crossing([a, b]: [DVec3; 2], other: [DVec3; 2]) -> Option<f64> {
    let [at_a, at_b] = [a, b].map(|end| turn(other[0], other[1], end));
    ((at_a - at_b).abs() > TOUCH * TOUCH).then(|| at_a / (at_a - at_b))
}

/// Whether two segments cross or touch.
pub(super) fn meet(one: [DVec3; 2], other: [DVec3; 2]) -> bool {
    let straddles = |a, b| crossing(a, b).is_some_and(|share| (0.0..=1.0).contains(&share));
    let touches = |ends: [DVec3; 2], segment| ends.into_iter().any(|end| lies_on(segment, end));
    (straddles(one, other) && straddles(other, one)) || touches(one, other) || touches(other, one)
}

pub(super) fn lies_on(segment: [DVec3; 2], point: DVec3) -> bool {
    distance(nearest_on(segment, point), point) <= TOUCH
}

/// The point of `gate` through which the way from `from` to `to` is shortest.
pub(super) fn best_way_through(gate: [DVec3; 2], from: DVec3, to: DVec3) -> DVec3 {
    // If both points are on one side of the gate's line, mirroring one of them gives the same answer.
    let [before, after] = [from, to].map(|end| turn(gate[0], gate[1], end).abs());
    nearest_on(gate, from.lerp(to, before / (before + after).max(f64::MIN_POSITIVE)))
}
