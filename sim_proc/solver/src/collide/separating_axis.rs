//! Finds the axis along which two convex pieces are farthest apart or overlap least, by SAT or by GJK and EPA.

use glam::{DMat3, DVec3};
use parry3d_f64::math::Pose;
use parry3d_f64::query::details::contact_support_map_support_map;
use parry3d_f64::shape::SupportMap;

use super::convex_piece::{ConvexPiece, Core, radial};
use crate::SignedParts;

/// A plane between two pieces.
#[derive(Clone, Copy, Debug)]
pub(super) struct SeparatingAxis {
    /// From the first to the second.
    pub normal: DVec3,
    /// Negative where they overlap.
    pub distance: f64,
    /// The second's nearest point, where it is known.
    pub witness: Option<DVec3>,
}

impl SeparatingAxis {
    /// How far apart the two are along `normal`.
    pub fn along(a: &ConvexPiece<'_>, b: &ConvexPiece<'_>, normal: DVec3) -> Self {
        Self { normal, distance: -b.extent(-normal) - a.extent(normal), witness: None }
    }

    /// From the nearest points of two cores, which must differ.
    fn between(a: &ConvexPiece<'_>, b: &ConvexPiece<'_>, [on_a, on_b]: [DVec3; 2], tolerance: f64) -> Option<Self> {
        let length = Some(on_a.distance(on_b)).filter(|&length| length > 1e-6 * tolerance)?;
        let normal = (on_b - on_a) / length;
        Some(Self { normal, distance: length - a.radius - b.radius, witness: Some(on_b - normal * b.radius) })
    }

    fn reversed(self) -> Self {
        Self { normal: -self.normal, witness: self.witness.map(|point| point - self.normal * self.distance), ..self }
    }

    /// Takes `other` if that is better by more than `tolerance`.
    fn improve(&mut self, other: Self, tolerance: f64) {
        if other.distance > self.distance + tolerance {
            *self = other;
        }
    }
}

/// The best axis. A face of `a` wins unless another is better by about `tolerance`. The search may stop at any axis
/// along which they are more than `enough` apart.
pub(super) fn separation(a: &ConvexPiece<'_>, b: &ConvexPiece<'_>, tolerance: f64, enough: f64) -> SeparatingAxis {
    let exact = match (a.core, b.core) {
        (Core::Cuboid { axes, half }, Core::Cuboid { axes: other_axes, half: other_half }) => {
            Some(cuboids((axes, half), (other_axes, other_half), b.origin - a.origin, tolerance, enough))
        }
        (Core::Cuboid { .. } | Core::Triangle { .. }, Core::Cuboid { .. } | Core::Triangle { .. }) => {
            Some(polyhedra(a, b, tolerance, enough))
        }
        (_, Core::Point) => to_ball(a, b, tolerance),
        (Core::Point, _) => to_ball(b, a, tolerance).map(SeparatingAxis::reversed),
        (Core::Segment(own), Core::Segment(other)) => {
            let nearest = nearest_on_segments([a.origin - own, a.origin + own], [b.origin - other, b.origin + other]);
            SeparatingAxis::between(a, b, nearest, tolerance)
        }
        (Core::Triangle { .. }, Core::Segment(_)) => Some(triangle_to_capsule(a, b, tolerance)),
        (Core::Segment(_), Core::Triangle { .. }) => Some(triangle_to_capsule(b, a, tolerance).reversed()),
        _ => over_face(a, b, tolerance).or_else(|| over_face(b, a, tolerance).map(SeparatingAxis::reversed)),
    };
    exact.unwrap_or_else(|| general(a, b, tolerance))
}

/// The separating axis test, in the axes of the first.
fn cuboids(
    (axes, half): (DMat3, DVec3),
    (other_axes, other_half): (DMat3, DVec3),
    offset: DVec3,
    tolerance: f64,
    enough: f64,
) -> SeparatingAxis {
    let (turn, offset) = (axes.transpose() * other_axes, axes.transpose() * offset);
    let (spread, back) = (turn.abs(), turn.transpose());
    let axis = |local: DVec3, distance| SeparatingAxis {
        normal: axes * local * local.dot(offset).signum(),
        distance,
        witness: None,
    };

    let own = offset.abs() - half - spread * other_half;
    let other = (back * offset).abs() - other_half - spread.transpose() * half;
    let (mut local, mut distance) = (DVec3::AXES[own.max_position()], own.max_element());
    if other.max_element() > distance + tolerance {
        (local, distance) = (turn.col(other.max_position()), other.max_element());
    }
    if distance > enough {
        return axis(local, distance);
    }
    let mut bar = distance + 2.0 * tolerance;
    let square = |vector: DVec3| vector * vector;
    for (edge, next, last) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        // The three products of the other's edge with each of this one's, side by side.
        let along = turn.col(edge);
        let (ahead, behind) = (DVec3::new(along.y, along.z, along.x), DVec3::new(along.z, along.x, along.y));
        let reach =
            DVec3::new(half.y, half.z, half.x) * behind.abs() + DVec3::new(half.z, half.x, half.y) * ahead.abs();
        let other_reach = spread.col(last) * other_half[next] + spread.col(next) * other_half[last];
        let (gaps, squares) = (along.cross(offset).abs() - reach - other_reach, square(ahead) + square(behind));
        for own_edge in 0..3 {
            let gap = gaps[own_edge];
            if squares[own_edge] > 1e-10 && gap * gap.abs() > bar * bar.abs() * squares[own_edge] {
                let length = squares[own_edge].sqrt();
                (local, distance) = (DVec3::AXES[own_edge].cross(along) / length, gap / length);
                bar = distance;
            }
        }
    }
    axis(local, distance)
}

/// The separating axis test for triangles and cuboids.
fn polyhedra(a: &ConvexPiece<'_>, b: &ConvexPiece<'_>, tolerance: f64, enough: f64) -> SeparatingAxis {
    let directions = |piece: &ConvexPiece<'_>| match piece.core {
        Core::Triangle { corners: [p, q, r], normal } => ([normal; 3], 1, [q - p, r - q, p - r]),
        Core::Cuboid { axes, .. } => {
            let axes = [axes.x_axis, axes.y_axis, axes.z_axis];
            (axes, 3, axes)
        }
        _ => unreachable!("the caller has matched both cores"),
    };
    let either_way = |normal: DVec3| {
        let mut axis = SeparatingAxis::along(a, b, normal);
        axis.improve(SeparatingAxis::along(a, b, -normal), 0.0);
        axis
    };
    let best_of = |normals: &[DVec3]| {
        let mut best = either_way(normals[0]);
        normals[1..].iter().for_each(|&normal| best.improve(either_way(normal), 0.0));
        best
    };
    let ((faces, count, edges), (other_faces, other_count, other_edges)) = (directions(a), directions(b));
    let mut best = best_of(&faces[..count]);
    if best.distance > enough {
        return best;
    }
    best.improve(best_of(&other_faces[..other_count]), tolerance);
    let mut handicap = 2.0 * tolerance;
    let mut consider = |first: DVec3, second: DVec3| {
        let across = first.cross(second);
        if across.length_squared() > 1e-10 * first.length_squared() * second.length_squared() {
            let axis = either_way(across.normalize());
            if axis.distance > best.distance + handicap {
                (best, handicap) = (axis, 0.0);
            }
        }
    };
    for edge in edges {
        other_edges.into_iter().for_each(|other| consider(edge, other));
    }
    if count + other_count == 2 {
        // Triangles in one plane are told apart only by directions in that plane.
        edges.into_iter().chain(other_edges).for_each(|edge| consider(edge, faces[0]));
    }
    best
}

/// From any piece but a hull to a ball.
fn to_ball(a: &ConvexPiece<'_>, ball: &ConvexPiece<'_>, tolerance: f64) -> Option<SeparatingAxis> {
    let point = ball.origin - a.origin;
    // The nearest point of the core, and the way out if that is the point itself.
    let (nearest, outward) = match a.core {
        Core::Point => (DVec3::ZERO, DVec3::Y),
        Core::Segment(half) => (nearest_on_segment([-half, half], point), half.normalize().any_orthonormal_vector()),
        Core::Triangle { corners, normal } => (nearest_on_triangle(corners, normal, point), normal),
        Core::Cuboid { axes, half } => {
            let local = axes.transpose() * point;
            let (beyond, side) = (local - local.clamp(-half, half), (local.abs() - half).max_position());
            (point - axes * beyond, axes.col(side) * local[side].signum())
        }
        Core::Cylinder { axis, half_height, radius } => {
            let (height, across) = (point.dot(axis), radial(axis, point));
            let (above, beside, up) = (height.abs() - half_height, point.dot(across) - radius, axis * height.signum());
            (
                point - up * above.positive_part() - across * beside.positive_part(),
                if above > beside { up } else { across },
            )
        }
        Core::Hull { .. } => return None,
    };
    let inside = || SeparatingAxis {
        witness: Some(ball.origin - outward * ball.radius),
        ..SeparatingAxis::along(a, ball, outward)
    };
    Some(
        SeparatingAxis::between(a, ball, [ball.origin + (nearest - point), ball.origin], tolerance)
            .unwrap_or_else(inside),
    )
}

fn triangle_to_capsule(a: &ConvexPiece<'_>, b: &ConvexPiece<'_>, tolerance: f64) -> SeparatingAxis {
    let (Core::Triangle { corners, normal }, Core::Segment(half)) = (a.core, b.core) else {
        unreachable!("the caller has matched both cores")
    };
    let centre = b.origin - a.origin;
    let (ends, front) = ([centre - half, centre + half], normal * normal.dot(centre).signum());
    let [low, high] = if half.dot(front) > 0.0 { ends } else { [ends[1], ends[0]] };
    let (low_height, high_height) = (low.dot(front), high.dot(front));
    let lowest = if low_height < 0.0 { low.lerp(high, low_height / (low_height - high_height)) } else { low };
    let face = SeparatingAxis::along(a, b, front);
    if is_over_triangle(corners, normal, lowest) {
        return face;
    }
    let edges = (0..3).map(|edge| nearest_on_segments([corners[edge], corners[(edge + 1) % 3]], ends));
    let nearest = edges.min_by(|[p, q], [r, s]| p.distance_squared(*q).total_cmp(&r.distance_squared(*s)));
    let nearest = nearest.expect("a triangle has edges").map(|point| point + a.origin);
    SeparatingAxis::between(a, b, nearest, tolerance)
        .filter(|edge| edge.distance > face.distance + tolerance)
        .unwrap_or(face)
}

/// A face of `a`, if the point of `b` that is nearest to its plane lies over it and not far beneath.
fn over_face(a: &ConvexPiece<'_>, b: &ConvexPiece<'_>, tolerance: f64) -> Option<SeparatingAxis> {
    let normal = a.face_toward(b.origin)?;
    let deepest = b.support(-normal);
    let (axis, local) = (SeparatingAxis::along(a, b, normal), deepest - a.origin);
    let is_over = match a.core {
        Core::Triangle { corners, normal } => is_over_triangle(corners, normal, local),
        Core::Cylinder { axis, radius, .. } => axis.cross(local).length() <= radius,
        Core::Cuboid { axes, half } => {
            (axes.transpose() * local.reject_from_normalized(normal)).abs().cmple(half).all()
        }
        _ => false,
    };
    (is_over && axis.distance > -20.0 * tolerance)
        .then_some(SeparatingAxis { witness: Some(deepest - normal * b.radius), ..axis })
}

/// A core, moved and scaled so that parry's absolute tolerances suit it.
struct Scaled<'a>(&'a ConvexPiece<'a>, DVec3, f64);

impl SupportMap for Scaled<'_> {
    fn local_support_point(&self, direction: DVec3) -> DVec3 {
        (self.0.support(direction) - self.1) / self.2
    }
}

/// GJK and EPA. Their normal is rough where pieces just touch, so the faces and sides that are near it are tried too.
fn general(a: &ConvexPiece<'_>, b: &ConvexPiece<'_>, tolerance: f64) -> SeparatingAxis {
    let (ball, other_ball) = (a.ball(), b.ball());
    let (origin, unit) = if ball.1 < other_ball.1 { ball } else { other_ball };
    let mut apart = (other_ball.0 - ball.0).normalize_or(DVec3::Y);
    let mut found = None;
    // Held a little apart, pieces that rest on each other have a sure normal.
    for lift in [0.0, 40.0 * tolerance] {
        let lifted = b.moved(apart * lift);
        let (first, second) = (Scaled(a, origin, unit), Scaled(&lifted, origin, unit));
        let Some(contact) = contact_support_map_support_map(&Pose::IDENTITY, &first, &second, f64::MAX) else {
            continue;
        };
        let Some(normal) = contact.normal1.try_normalize() else { continue };
        let witness = Some(contact.point2 * unit + origin - apart * lift - normal * b.radius);
        let axis = SeparatingAxis { witness, ..SeparatingAxis::along(a, b, normal) };
        found.get_or_insert(axis).improve(axis, 0.0);
        if (contact.dist * unit - a.radius - b.radius - axis.distance).abs() < 0.01 * tolerance {
            break;
        }
        apart = normal;
    }
    let found = found.unwrap_or_else(|| SeparatingAxis::along(a, b, apart));
    let side = |piece: &ConvexPiece<'_>| match piece.core {
        Core::Cylinder { axis, .. } => Some(radial(axis, found.normal)),
        _ => None,
    };
    let mut best = found;
    let tries = [side(b), side(a), b.face_normal(-found.normal).map(|normal| -normal), a.face_normal(found.normal)];
    for axis in tries.into_iter().flatten().map(|normal| SeparatingAxis::along(a, b, normal)) {
        if axis.distance > found.distance.max(best.distance) - tolerance {
            // Along another normal, a point of a wheel's tread would seem to rise or fall as the wheel turns.
            let is_same = axis.normal.distance_squared(found.normal) < 1e-10;
            best = SeparatingAxis {
                witness: found.witness.filter(|_| is_same || axis.distance < -20.0 * tolerance),
                ..axis
            };
        }
    }
    best
}

fn nearest_on_segment([from, to]: [DVec3; 2], point: DVec3) -> DVec3 {
    let along = to - from;
    from + along * ((point - from).dot(along) / along.length_squared()).clamp(0.0, 1.0)
}

pub(super) fn nearest_on_segments([from, to]: [DVec3; 2], other: [DVec3; 2]) -> [DVec3; 2] {
    let (along, other_along) = (to - from, other[1] - other[0]);
    let across = along.cross(other_along);
    let is_skew = across.length_squared() > 1e-20 * along.length_squared() * other_along.length_squared();
    let share = if is_skew { (other[0] - from).cross(other_along).dot(across) / across.length_squared() } else { 0.5 };
    let on_other = nearest_on_segment(other, from + along * share.clamp(0.0, 1.0));
    [nearest_on_segment([from, to], on_other), on_other]
}

/// Whether the line through `point` along `direction` passes through the triangle, which must face that way.
pub(super) fn is_over_triangle([a, b, c]: [DVec3; 3], direction: DVec3, point: DVec3) -> bool {
    [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).cross(point - from).dot(direction) >= 0.0)
}

fn nearest_on_triangle(corners: [DVec3; 3], normal: DVec3, point: DVec3) -> DVec3 {
    if is_over_triangle(corners, normal, point) {
        return point.reject_from_normalized(normal);
    }
    let edges = (0..3).map(|edge| nearest_on_segment([corners[edge], corners[(edge + 1) % 3]], point));
    edges.min_by(|p, q| p.distance_squared(point).total_cmp(&q.distance_squared(point))).expect("a triangle has edges")
}
