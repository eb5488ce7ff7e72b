//! The volume of a shape that lies beneath a plane.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::DVec3;
use parry3d_f64::shape::{Cuboid, Shape, TypedShape};

use crate::content::Extent;
use crate::physics::parry_shapes::half_extents;
use crate::physics::{CollisionShape, Pose, mass_properties};

/// The sides of the polygon that stands for a circle. A quarter of them make the end of a capsule.
const SIDES: u32 = 24;

/// A shape's volume, in its own axes. As with its mass, parts that overlap each count in full.
#[derive(Clone, Debug, Default)]
pub(crate) struct Displacement {
    pieces: Vec<Piece>,
    pub volume: f64,
    pub centroid: DVec3,
}

#[derive(Clone, Debug)]
struct Piece {
    volume: f64,
    centroid: DVec3,
    /// Of a sphere about the centroid that holds it.
    radius: f64,
    /// From the centroid, unless it is that sphere.
    triangles: Vec<[DVec3; 3]>,
    /// Its volume over that of its triangles, which is negative if they face inward.
    correction: f64,
}

impl Displacement {
    pub fn of(solid: &CollisionShape) -> Self {
        let pieces = match solid.shape.as_compound() {
            Some(compound) => {
                compound.shapes().iter().map(|(pose, it)| Piece::of(&**it, Pose::from_parry(pose))).collect()
            }
            None => vec![Piece::of(&*solid.shape, Pose::default())],
        };
        let volume: f64 = pieces.iter().map(|piece| piece.volume).sum();
        Self { centroid: pieces.iter().map(|it| it.centroid * (it.volume / volume)).sum(), volume, pieces }
    }

    /// The volume in which `point · up` is less than `level`, and its first moment. The shape is first stretched by
    /// `scale`, and `up` is of unit length.
    pub fn beneath(&self, scale: DVec3, up: DVec3, level: f64) -> (f64, DVec3) {
        let (up, length) = (up * scale).normalize_and_length();
        let parts = self.pieces.iter().map(|piece| piece.beneath(up, level / length));
        let (volume, moment) = parts.fold((0.0, DVec3::ZERO), |sum, part| (sum.0 + part.0, sum.1 + part.1));
        (volume * scale.element_product(), moment * scale * scale.element_product())
    }
}

impl Piece {
    fn of(shape: &dyn Shape, pose: Pose) -> Self {
        let indexed = |(vertices, triangles): (Vec<DVec3>, Vec<[u32; 3]>)| {
            Vec::from_iter(triangles.into_iter().map(|triangle| triangle.map(|index| vertices[index as usize])))
        };
        let Some(mass) = mass_properties::of_shape(shape) else {
            // A surface that encloses nothing is weighed as its bounding box, so it floats as that.
            let aabb = shape.compute_local_aabb();
            let half = half_extents(Extent { min: aabb.mins, max: aabb.maxs });
            return Self::of(&Cuboid::new(half), pose.then(Pose::at(aabb.center())));
        };
        let triangles = match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => indexed(cuboid.to_trimesh()),
            TypedShape::ConvexPolyhedron(hull) => indexed(hull.to_trimesh()),
            TypedShape::TriMesh(mesh) => mesh.triangles().map(|it| [it.a, it.b, it.c]).collect(),
            TypedShape::Cylinder(it) => revolved(
                &[[0.0, -1.0], [1.0, -1.0], [1.0, 1.0], [0.0, 1.0]].map(|[x, y]| [x * it.radius, y * it.half_height]),
            ),
            TypedShape::Capsule(it) => {
                let arc = (0..=SIDES / 4).map(|step| libm::sincos(FRAC_PI_2 * f64::from(step) / f64::from(SIDES / 4)));
                let lower = arc.map(|(sin, cos)| [sin * it.radius, -cos * it.radius - it.half_height()]);
                revolved(&Vec::from_iter(lower.clone().chain(lower.rev().map(|[x, y]| [x, -y]))))
            }
            _ => Vec::new(),
        };
        let triangles =
            Vec::from_iter(triangles.into_iter().map(|it| it.map(|it| pose.rotation * (it - mass.centre_of_mass))));
        let enclosed: f64 = triangles.iter().map(|&[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        let corners = triangles.as_flattened().iter().map(|corner| corner.length());
        let radius = corners.fold(shape.as_ball().map_or(0.0, |ball| ball.radius), f64::max);
        let (volume, centroid) = (mass.mass, pose.to_space(mass.centre_of_mass));
        Self { volume, centroid, radius, triangles, correction: volume / enclosed }
    }

    fn beneath(&self, up: DVec3, level: f64) -> (f64, DVec3) {
        let level = level - self.centroid.dot(up);
        let (volume, centroid) = if level <= -self.radius {
            (0.0, DVec3::ZERO)
        } else if level >= self.radius {
            (self.volume, DVec3::ZERO)
        } else if self.triangles.is_empty() {
            let (radius, depth) = (self.radius, self.radius + level);
            let drop = 0.75 * (2.0 * radius - depth) * (2.0 * radius - depth) / (3.0 * radius - depth);
            (PI * depth * depth * (radius - depth / 3.0), up * -drop)
        } else {
            self.clipped(up, level)
        };
        (volume, (self.centroid + centroid) * volume)
    }

    /// Sums tetrahedra from a point in the plane, so the cut face adds nothing.
    fn clipped(&self, up: DVec3, level: f64) -> (f64, DVec3) {
        let (apex, mut volume, mut moment) = (up * level, 0.0, DVec3::ZERO);
        for triangle in &self.triangles {
            let (corners, mut polygon, mut count) = (triangle.map(|corner| corner - apex), [DVec3::ZERO; 4], 0);
            for (from, to) in [0, 1, 2].map(|edge| (corners[edge], corners[(edge + 1) % 3])) {
                let (low, high) = (from.dot(up), to.dot(up));
                let crossing = ((low < 0.0) != (high < 0.0)).then(|| from.lerp(to, low / (low - high)));
                for point in (low < 0.0).then_some(from).into_iter().chain(crossing) {
                    polygon[count] = point;
                    count += 1;
                }
            }
            for [a, b, c] in (2..count).map(|last| [polygon[0], polygon[last - 1], polygon[last]]) {
                let own = a.dot(b.cross(c)) / 6.0;
                (volume, moment) = (volume + own, moment + (a + b + c) * (own / 4.0));
            }
        }
        let corrected = volume * self.correction;
        if corrected > 0.0 { (corrected, apex + moment / volume) } else { (0.0, DVec3::ZERO) }
    }
}

/// The surface that a profile of radii and heights sweeps about Y.
fn revolved(profile: &[[f64; 2]]) -> Vec<[DVec3; 3]> {
    let point = |[radius, height]: [f64; 2], side: u32| {
        let (sin, cos) = libm::sincos(TAU * f64::from(side % SIDES) / f64::from(SIDES));
        DVec3::new(radius * sin, height, radius * cos)
    };
    let quad = |edge: &[[f64; 2]], side| {
        let [a, b, c, d] =
            [(0, side), (0, side + 1), (1, side + 1), (1, side)].map(|(end, side)| point(edge[end], side));
        [[a, b, c], [a, c, d]]
    };
    let all = profile.windows(2).flat_map(|edge| (0..SIDES).flat_map(move |side| quad(edge, side)));
    all.filter(|[a, b, c]| a != b && b != c && c != a).collect()
}
