//! Convex pieces of shapes, placed in the axes of one contact.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};
use parry3d_f64::math::Pose;
use parry3d_f64::shape::{ConvexPolyhedron, Shape, TypedShape};

/// The most corners that a face is clipped with.
pub(super) const MAX_CORNERS: usize = 16;
/// The cosine and sine of the first four of a circle's sixteen corners.
const QUARTER: [(f64, f64); 4] = [
    (1.0, 0.0),
    (0.923_879_532_511_286_7, 0.382_683_432_365_089_8),
    (std::f64::consts::FRAC_1_SQRT_2, std::f64::consts::FRAC_1_SQRT_2),
    (0.382_683_432_365_089_8, 0.923_879_532_511_286_7),
];

/// A convex shape: all that is within `radius` of its core.
#[derive(Clone, Copy, Debug)]
pub(super) struct ConvexPiece<'a> {
    pub core: Core<'a>,
    /// The core's coordinates count from here.
    pub origin: DVec3,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Core<'a> {
    Point,
    /// From minus this to this.
    Segment(DVec3),
    Triangle {
        corners: [DVec3; 3],
        normal: DVec3,
    },
    Cuboid {
        axes: DMat3,
        half: DVec3,
    },
    Cylinder {
        axis: DVec3,
        half_height: f64,
        radius: f64,
    },
    Hull {
        axes: DMat3,
        hull: &'a ConvexPolyhedron,
    },
}

/// The corner, edge or face of a core that looks in some direction.
pub(super) struct Feature {
    pub corners: ArrayVec<DVec3, MAX_CORNERS>,
    /// A face's outward normal, or else zero.
    pub normal: DVec3,
}

impl<'a> ConvexPiece<'a> {
    /// `shape` at `pose`, if it is convex.
    pub fn of(shape: &'a dyn Shape, pose: Pose) -> Option<Self> {
        let (origin, rotation) = (pose.translation, pose.rotation);
        let (core, radius) = match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => {
                (Core::Cuboid { axes: DMat3::from_quat(rotation), half: cuboid.half_extents }, 0.0)
            }
            TypedShape::Ball(ball) => (Core::Point, ball.radius),
            TypedShape::Capsule(capsule) => {
                let half = rotation * (capsule.segment.b - capsule.segment.a) / 2.0;
                let core = if half == DVec3::ZERO { Core::Point } else { Core::Segment(half) };
                return Some(Self { core, origin: pose * capsule.center(), radius: capsule.radius });
            }
            TypedShape::Cylinder(cylinder) => {
                let (half_height, radius) = (cylinder.half_height, cylinder.radius);
                (Core::Cylinder { axis: rotation * DVec3::Y, half_height, radius }, 0.0)
            }
            TypedShape::ConvexPolyhedron(hull) => (Core::Hull { axes: DMat3::from_quat(rotation), hull }, 0.0),
            _ => return None,
        };
        Some(Self { core, origin, radius })
    }

    /// A triangle, unless it has no area.
    pub fn triangle([a, b, c]: [DVec3; 3]) -> Option<Self> {
        let (normal, origin) = ((b - a).cross(c - a).try_normalize()?, (a + b + c) / 3.0);
        let core = Core::Triangle { corners: [a - origin, b - origin, c - origin], normal };
        Some(Self { core, origin, radius: 0.0 })
    }

    pub fn moved(&self, by: DVec3) -> Self {
        Self { origin: self.origin + by, ..*self }
    }

    /// The point of the core that is farthest along `direction`.
    pub fn support(&self, direction: DVec3) -> DVec3 {
        self.origin
            + match self.core {
                Core::Point => DVec3::ZERO,
                Core::Segment(half) => half * half.dot(direction).signum(),
                Core::Triangle { corners, .. } => farthest(&corners, direction),
                Core::Cuboid { axes, half } => axes * half.copysign(axes.transpose() * direction),
                Core::Cylinder { axis, half_height, radius } => {
                    axis * half_height.copysign(axis.dot(direction)) + radial(axis, direction) * radius
                }
                Core::Hull { axes, hull } => axes * farthest(hull.points(), axes.transpose() * direction),
            }
    }

    /// How far the piece reaches along the unit `direction`.
    #[inline]
    pub fn extent(&self, direction: DVec3) -> f64 {
        let from_origin = match self.core {
            Core::Point => 0.0,
            Core::Segment(half) => half.dot(direction).abs(),
            Core::Triangle { corners: [a, b, c], .. } => a.dot(direction).max(b.dot(direction)).max(c.dot(direction)),
            Core::Cuboid { axes, half } => (axes.transpose() * direction).abs().dot(half),
            _ => return self.support(direction).dot(direction) + self.radius,
        };
        self.origin.dot(direction) + from_origin + self.radius
    }

    /// A point inside it, and the radius of a ball about that point that holds it.
    pub fn ball(&self) -> (DVec3, f64) {
        let farthest = |points: &[DVec3], from: DVec3| {
            points.iter().map(|point| point.distance_squared(from)).fold(0.0, f64::max).sqrt()
        };
        let radius = match self.core {
            Core::Point => 0.0,
            Core::Segment(half) | Core::Cuboid { half, .. } => half.length(),
            Core::Triangle { corners, .. } => farthest(&corners, DVec3::ZERO),
            Core::Cylinder { half_height, radius, .. } => (half_height * half_height + radius * radius).sqrt(),
            Core::Hull { axes, hull } => {
                let middle = hull.points().iter().sum::<DVec3>() / hull.points().len() as f64;
                return (self.origin + axes * middle, farthest(hull.points(), middle));
            }
        };
        (self.origin, radius + self.radius)
    }

    /// The outward normal of the flat face that looks most nearly along `direction`.
    pub fn face_normal(&self, direction: DVec3) -> Option<DVec3> {
        let toward = |normal: DVec3| Some(normal * normal.dot(direction).signum());
        match self.core {
            Core::Point | Core::Segment(_) => None,
            Core::Triangle { normal, .. } | Core::Cylinder { axis: normal, .. } => toward(normal),
            Core::Cuboid { axes, .. } => toward(axes.col((axes.transpose() * direction).abs().max_position())),
            Core::Hull { axes, hull } => {
                Some(axes * hull.faces()[best_face(hull, axes.transpose() * direction)].normal)
            }
        }
    }

    /// The outward normal of the flat face whose plane `point` is farthest in front of. A hull isn't searched.
    pub fn face_toward(&self, point: DVec3) -> Option<DVec3> {
        match self.core {
            Core::Triangle { .. } | Core::Cylinder { .. } => self.face_normal(point - self.origin),
            Core::Cuboid { axes, half } => {
                let local = axes.transpose() * (point - self.origin);
                let side = (local.abs() - half).max_position();
                Some(axes.col(side) * local[side].signum())
            }
            _ => None,
        }
    }

    /// The feature that looks along `direction`. A round face has a corner toward `rim`.
    pub fn feature(&self, direction: DVec3, rim: DVec3) -> Feature {
        let (mut corners, mut normal) = (ArrayVec::new(), DVec3::ZERO);
        match self.core {
            Core::Point => corners.push(DVec3::ZERO),
            Core::Segment(half) => corners.extend([-half, half]),
            Core::Triangle { corners: own, normal: front } => {
                corners.extend(own);
                normal = front * front.dot(direction).signum();
            }
            Core::Cuboid { axes, half } => {
                let local = axes.transpose() * direction;
                let axis = local.abs().max_position();
                let [across, along] = [(axis + 1) % 3, (axis + 2) % 3].map(|side| axes.col(side) * half[side]);
                normal = axes.col(axis) * local[axis].signum();
                let (middle, first, second) = (normal * half[axis], across + along, across - along);
                corners.extend([middle + first, middle + second, middle - first, middle - second]);
            }
            Core::Cylinder { axis, half_height, radius } if axis.dot(direction).abs() < 0.707 => {
                let side = radial(axis, direction) * radius;
                corners.extend([side - axis * half_height, side + axis * half_height]);
            }
            Core::Cylinder { axis, half_height, radius } => {
                normal = axis * axis.dot(direction).signum();
                let first = radial(axis, rim) * radius;
                let second = axis.cross(first);
                for (x, y) in [(first, second), (second, -first), (-first, -second), (-second, first)] {
                    corners.extend(QUARTER.map(|(cosine, sine)| normal * half_height + x * cosine + y * sine));
                }
            }
            Core::Hull { axes, hull } => {
                let local = axes.transpose() * direction;
                let face = hull.faces()[best_face(hull, local)];
                let (first, count) = (face.first_vertex_or_edge as usize, face.num_vertices_or_edges as usize);
                let corner = |index: usize| hull.points()[hull.vertices_adj_to_face()[first + index % count] as usize];
                let by_height = |a: &usize, b: &usize| corner(*a).dot(local).total_cmp(&corner(*b).dot(local));
                let (start, kept) = ((0..count).max_by(by_height).unwrap_or(0), count.min(MAX_CORNERS));
                corners.extend((0..kept).map(|index| axes * corner(start + index * count / kept)));
                normal = axes * face.normal;
            }
        }
        corners.iter_mut().for_each(|corner| *corner += self.origin);
        Feature { corners, normal }
    }

    /// A cuboid cut down to what is within `reach` of `point`, so that a huge one costs no precision.
    pub fn cropped(&self, point: DVec3, reach: f64) -> Self {
        let Core::Cuboid { axes, half } = self.core else { return *self };
        if half.max_element() <= 4.0 * reach {
            return *self;
        }
        let nearest = (axes.transpose() * (point - self.origin)).clamp(-half, half);
        let (least, most) = ((nearest - 2.0 * reach).max(-half), (nearest + 2.0 * reach).min(half));
        let core = Core::Cuboid { axes, half: (most - least) / 2.0 };
        Self { core, origin: self.origin + axes * (least + most) / 2.0, ..*self }
    }
}

/// The unit direction at right angles to `axis` that is nearest to `direction`.
pub(super) fn radial(axis: DVec3, direction: DVec3) -> DVec3 {
    let across = axis.cross(direction).cross(axis);
    let length = across.length();
    if length > 1e-12 * direction.length() { across / length } else { axis.any_orthonormal_vector() }
}

fn farthest(points: &[DVec3], direction: DVec3) -> DVec3 {
    let mut best = (f64::MIN, DVec3::ZERO);
    for &point in points {
        let height = point.dot(direction);
        if height > best.0 {
            best = (height, point);
        }
    }
    best.1
}

fn best_face(hull: &ConvexPolyhedron, direction: DVec3) -> usize {
    let mut best = (f64::MIN, 0);
    for (index, face) in hull.faces().iter().enumerate() {
        let alignment = face.normal.dot(direction);
        if alignment > best.0 {
            best = (alignment, index);
        }
    }
    best.1
}
