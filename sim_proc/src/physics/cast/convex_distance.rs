//! A convex shape of any size, as it is near one point. All is in closed form, in the shape's own axes.

use glam::{DVec3, Vec3Swizzles};
use parry3d_f64::shape::{ConvexPolyhedron, Shape, SupportMap, TypedShape};
use parry3d_f64::transformation::try_convex_hull;

/// A convex target of a cast.
pub(super) enum Convex {
    Cuboid {
        half_extents: DVec3,
    },
    /// Along Y. A ball is one with no height.
    Capsule {
        half_height: f64,
        radius: f64,
    },
    Cylinder {
        half_height: f64,
        radius: f64,
    },
    Triangle([DVec3; 3]),
    /// Its triangles, counter-clockwise from outside.
    Hull(Vec<[DVec3; 3]>),
}

/// The plane that touches a shape where it is nearest to a point.
#[derive(Clone, Copy)]
pub(super) struct Tangent {
    /// Metres from the plane up to the point. It is negative inside.
    pub distance: f64,
    /// Out of the shape.
    pub normal: DVec3,
}

/// A small part of a shape, by its support function.
pub(super) struct Cropped(Box<dyn Fn(DVec3) -> DVec3>);

impl SupportMap for Cropped {
    fn local_support_point(&self, direction: DVec3) -> DVec3 {
        self.0(direction)
    }
}

impl Convex {
    pub fn of(shape: &dyn Shape) -> Option<Self> {
        Some(match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => Self::Cuboid { half_extents: cuboid.half_extents },
            TypedShape::Ball(ball) => Self::Capsule { half_height: 0.0, radius: ball.radius },
            TypedShape::Capsule(it) => Self::Capsule { half_height: it.half_height(), radius: it.radius },
            TypedShape::Cylinder(it) => Self::Cylinder { half_height: it.half_height, radius: it.radius },
            TypedShape::Triangle(triangle) => Self::Triangle(*triangle.vertices()),
            TypedShape::ConvexPolyhedron(hull) => Self::Hull(triangles_of(hull)),
            _ => return None,
        })
    }

    pub fn tangent_near(&self, point: DVec3) -> Tangent {
        match *self {
            Self::Cuboid { half_extents } => on_corner(point.abs() - half_extents, |normal| normal.copysign(point)),
            Self::Capsule { half_height, radius } => {
                let offset = point.with_y(point.y - point.y.clamp(-half_height, half_height));
                Tangent { distance: offset.length() - radius, normal: offset.normalize_or(DVec3::X) }
            }
            Self::Cylinder { half_height, radius } => {
                let beyond = DVec3::new(point.xz().length() - radius, point.y.abs() - half_height, f64::MIN);
                on_corner(beyond, |normal| outward(point) * normal.x + DVec3::Y * normal.y.copysign(point.y))
            }
            Self::Triangle(corners) => on_triangle(corners, point),
            Self::Hull(ref triangles) => on_hull(triangles, point),
        }
    }

    /// A part of it that has all of its surface within `reach` of a point outside it, and isn't much larger. It is
    /// measured from that point.
    pub fn cropped(&self, point: DVec3, reach: f64) -> Cropped {
        let window =
            |half: DVec3| [-half - point, half - point].map(|end| end.clamp(DVec3::splat(-reach), DVec3::splat(reach)));
        let corner = |[low, high]: [DVec3; 2], direction: DVec3| DVec3::select(direction.cmplt(DVec3::ZERO), low, high);
        Cropped(match *self {
            Self::Cuboid { half_extents } => {
                let window = window(half_extents);
                Box::new(move |direction| corner(window, direction))
            }
            Self::Capsule { half_height, radius } => {
                let (Tangent { distance, normal }, level) =
                    (self.tangent_near(point), point.y.clamp(-half_height, half_height));
                let [below, above] = [-half_height, half_height].map(|end| (end - level).clamp(-reach, reach));
                Box::new(move |direction| {
                    let along = DVec3::Y * if direction.y < 0.0 { below } else { above };
                    along + on_cap(normal, radius, reach, direction) - normal * distance
                })
            }
            Self::Cylinder { half_height, radius } => {
                let (window, depth) =
                    (window(DVec3::new(f64::MAX, half_height, f64::MAX)), radius - point.xz().length());
                if depth >= 1.5 * reach {
                    return Cropped(Box::new(move |direction| corner(window, direction)));
                }
                Box::new(move |direction| {
                    let (out, level) = (outward(point), direction.with_y(0.0));
                    let from_rim = on_disc(out, radius, reach, level);
                    (from_rim + out * depth).with_y(corner(window, direction).y)
                })
            }
            Self::Triangle(corners) => return of_points(clipped(corners, point, reach)),
            Self::Hull(ref triangles) => {
                return of_points(triangles.iter().flat_map(|&corners| clipped(corners, point, reach)).collect());
            }
        })
    }
}

/// Parry merges faces that are nearly in one plane. Where that has lost a corner, the hull is made again.
fn triangles_of(hull: &ConvexPolyhedron) -> Vec<[DVec3; 3]> {
    let merged = hull.to_trimesh();
    let is_whole = merged.1.len() + 4 == 2 * merged.0.len();
    let (points, triangles) = if is_whole { merged } else { try_convex_hull(hull.points()).unwrap_or(merged) };
    triangles.iter().map(|triangle| triangle.map(|index| points[index as usize])).collect()
}

/// The level direction from the Y axis to a point.
fn outward(point: DVec3) -> DVec3 {
    point.with_y(0.0).normalize_or(DVec3::X)
}

/// The tangent where faces meet at right angles, from how far a point is beyond each.
fn on_corner(beyond: DVec3, to_own_axes: impl Fn(DVec3) -> DVec3) -> Tangent {
    let outside = beyond.max(DVec3::ZERO);
    match outside.try_normalize() {
        Some(normal) => Tangent { distance: outside.length(), normal: to_own_axes(normal) },
        None => Tangent { distance: beyond.max_element(), normal: to_own_axes(DVec3::AXES[beyond.max_position()]) },
    }
}

fn plane_of([a, b, c]: [DVec3; 3], point: DVec3) -> Option<Tangent> {
    let normal = (b - a).cross(c - a).try_normalize()?;
    Some(Tangent { distance: normal.dot(point - a), normal })
}

/// A triangle has two sides, and no inside.
fn on_triangle(corners @ [a, b, c]: [DVec3; 3], point: DVec3) -> Tangent {
    let facing =
        |Tangent { distance, normal }| Tangent { distance: distance.abs(), normal: normal * distance.signum() };
    let (edges, plane) = ([(a, b), (b, c), (c, a)], plane_of(corners, point));
    let is_over =
        |plane: &Tangent| edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(plane.normal) >= 0.0);
    if let Some(plane) = plane.filter(is_over) {
        return facing(plane);
    }
    let from_edge = |(from, to): (DVec3, DVec3)| {
        let along = (to - from).normalize_or_zero();
        match [point - from, point - to] {
            [offset, _] if offset.dot(along) <= 0.0 => offset,
            [_, offset] if offset.dot(along) >= 0.0 => offset,
            // The second pass takes out the rounding of the first, which is as large as the edge is long.
            [offset, _] => offset.reject_from_normalized(along).reject_from_normalized(along),
        }
    };
    let offset = edges.map(from_edge).into_iter().min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let offset = offset.unwrap_or_default();
    let side = plane.map_or(DVec3::Y, |plane| facing(plane).normal);
    Tangent { distance: offset.length(), normal: offset.normalize_or(side) }
}

fn on_hull(triangles: &[[DVec3; 3]], point: DVec3) -> Tangent {
    let by_distance = |a: &Tangent, b: &Tangent| a.distance.total_cmp(&b.distance);
    let planes = || triangles.iter().filter_map(|&corners| Some((corners, plane_of(corners, point)?)));
    let face = planes().map(|(_, plane)| plane).max_by(by_distance);
    let face = face.unwrap_or(Tangent { distance: f64::MAX, normal: DVec3::Y });
    let seen = planes().filter(|(_, plane)| plane.distance > 0.0).map(|(corners, _)| on_triangle(corners, point));
    // Over a seam between two triangles of one face, the face has the more reliable normal.
    let rounding = 8.0 * f64::EPSILON * triangles.first().map_or(0.0, |corners| corners[0].distance(point));
    seen.min_by(by_distance).filter(|nearest| nearest.distance > face.distance + rounding).unwrap_or(face)
}

/// The support point, from its apex, of the cap of a sphere that lies within `reach` of the line along `axis`.
fn on_cap(axis: DVec3, radius: f64, reach: f64, direction: DVec3) -> DVec3 {
    let direction = direction.normalize_or(axis);
    let (aside, widest) = (direction.reject_from_normalized(axis), (reach / radius).min(1.0));
    let sine = if direction.dot(axis) > 0.0 { aside.length().min(widest) } else { widest };
    let drop = sine * sine / (1.0 + (1.0 - sine * sine).sqrt());
    (aside.reject_from_normalized(axis).normalize_or_zero() * sine - axis * drop) * radius
}

/// The support point of what is near the rim of a level disc in the direction `out`, from the rim there.
fn on_disc(out: DVec3, radius: f64, reach: f64, direction: DVec3) -> DVec3 {
    if radius <= 4.0 * reach {
        return (direction.normalize_or(out) - out) * radius;
    }
    let aside = DVec3::Y.cross(out);
    let inner = aside * (2.0 * reach).copysign(direction.dot(aside)) - out * 3.0 * reach;
    let on_rim = on_cap(out, radius, 2.0 * reach, direction);
    if inner.dot(direction) > on_rim.dot(direction) { inner } else { on_rim }
}

/// The corners of the part of a triangle that is within `reach` of a point along each axis, from that point.
fn clipped(corners: [DVec3; 3], point: DVec3, reach: f64) -> Vec<DVec3> {
    let mut polygon = corners.map(|corner| corner - point).to_vec();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        let (room, mut kept) = (|corner: DVec3| reach - corner[axis] * side, Vec::new());
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            kept.extend((room(from) >= 0.0).then_some(from));
            if (room(from) >= 0.0) != (room(to) >= 0.0) {
                let (near, far) = if room(from).abs() < room(to).abs() { (from, to) } else { (to, from) };
                let mut crossing = near + (far - near) * (room(near) / (room(near) - room(far)));
                crossing[axis] = reach * side;
                kept.push(crossing);
            }
        }
        polygon = kept;
    }
    polygon
}

fn of_points(points: Vec<DVec3>) -> Cropped {
    Cropped(Box::new(move |direction| {
        let farthest = points.iter().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)));
        farthest.copied().unwrap_or_default()
    }))
}
