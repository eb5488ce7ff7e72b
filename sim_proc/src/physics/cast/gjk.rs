//! The plane that parts two convex shapes most widely, by GJK. Parry's has absolute tolerances, which stop it early
//! on shapes of a few millimetres. This has none.

use crate::physics::SignedParts;
use glam::{DVec3, DVec4};

/// Flat shapes need a handful, and round ones a few dozen.
const MAX_STEPS: usize = 64;
/// The fraction of the distance by which the gap that is found may fall short of it.
const SHORTFALL: f64 = 1e-6;

/// The distance and the normal between two shapes.
#[derive(Clone, Copy)]
pub(super) struct Separation {
    /// Metres between them along the normal. It is not positive if they touch.
    pub gap: f64,
    /// From the first toward the second.
    pub normal: DVec3,
    /// The nearest point of the first.
    pub point: DVec3,
}

/// A point of the first shape, and the vector from it to one of the second. Or a blend of several such.
#[derive(Clone, Copy)]
struct Vertex {
    point: DVec3,
    across: DVec3,
}

/// `facing` gives the points of the first and the second that reach farthest toward each other along a direction. The
/// search starts along `normal`, and ends within `tolerance` metres.
pub(super) fn separation(facing: impl Fn(DVec3) -> [DVec3; 2], mut normal: DVec3, tolerance: f64) -> Separation {
    let mut best = Separation { gap: f64::MIN, normal, point: DVec3::ZERO };
    let (mut simplex, mut distance) = (Vec::with_capacity(3), f64::MAX);
    for _ in 0..MAX_STEPS {
        let [point, other] = facing(normal);
        let vertex = Vertex { point, across: other - point };
        if normal.dot(vertex.across) > best.gap {
            (best.gap, best.normal) = (normal.dot(vertex.across), normal);
        }
        if distance - best.gap.positive_part() <= tolerance.max(SHORTFALL * distance) {
            break;
        }
        if let Some(point) = shared_point(&simplex, vertex) {
            return Separation { point, ..best };
        }
        let nearest = reduce(&mut simplex, vertex);
        if nearest.across.length() >= distance {
            break;
        }
        (distance, best.point) = (nearest.across.length(), nearest.point);
        normal = nearest.across.normalize_or(normal);
    }
    best
}

/// A point of both shapes, if the vertices make a tetrahedron around the origin.
fn shared_point(simplex: &[Vertex], new: Vertex) -> Option<DVec3> {
    let &[a, b, c] = simplex else { return None };
    let (corners, [a, b, c, d]) = ([a, b, c, new], [a, b, c, new].map(|vertex| vertex.across));
    let volumes = DVec4::new(b.dot(c.cross(d)), a.dot(d.cross(c)), a.dot(b.cross(d)), a.dot(c.cross(b)));
    let point = || (0..4).map(|at| corners[at].point * volumes[at]).sum::<DVec3>() / volumes.element_sum();
    (volumes.min_element() > 0.0 || volumes.max_element() < 0.0).then(point)
}

/// Adds a vertex, keeps those that the point nearest to the origin lies among, and returns that point.
fn reduce(simplex: &mut Vec<Vertex>, new: Vertex) -> Vertex {
    let (mut nearest, mut kept) = (new, [None; 2]);
    let mut offer = |found: Option<Vertex>, among| {
        if let Some(found) = found.filter(|found| found.across.length_squared() < nearest.across.length_squared()) {
            (nearest, kept) = (found, among);
        }
    };
    for (index, &first) in simplex.iter().enumerate() {
        offer(within_segment(new, first), [Some(first), None]);
        for &second in &simplex[..index] {
            offer(within_triangle([new, first, second]), [Some(first), Some(second)]);
        }
    }
    simplex.clear();
    simplex.extend(kept.into_iter().flatten().chain([new]));
    nearest
}

/// The foot of the perpendicular from the origin, if it is between the ends.
fn within_segment(a: Vertex, b: Vertex) -> Option<Vertex> {
    let along = b.across - a.across;
    let share = -a.across.dot(along) / along.length_squared();
    let across = (a.across + along * share).reject_from(along);
    (share > 0.0 && share < 1.0).then(|| Vertex { point: a.point.lerp(b.point, share), across })
}

/// The same, if it is within the corners.
fn within_triangle(corners: [Vertex; 3]) -> Option<Vertex> {
    let [a, b, c] = corners.map(|corner| corner.across);
    let normal = (b - a).cross(c - a).try_normalize()?;
    let weights = DVec3::new(normal.dot(b.cross(c - b)), normal.dot(c.cross(a - c)), normal.dot(a.cross(b - a)));
    let point = (0..3).map(|at| corners[at].point * weights[at]).sum::<DVec3>() / weights.element_sum();
    (weights.min_element() > 0.0).then(|| Vertex { point, across: normal * normal.dot(a) })
}
