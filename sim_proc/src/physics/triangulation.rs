//! Triangulates a collision shape, for baking the navmesh.

use std::f64::consts::{PI, TAU};

use glam::DVec3;
use parry3d_f64::shape::{Shape, TypedShape};

use super::motion::parry_box;
use super::{CollisionShape, Pose};
use crate::content::Extent;

/// The most sides that stand for the circle of a cylinder or a capsule.
const MAX_SIDES: f64 = 256.0;

impl CollisionShape {
    /// Visits triangles that are within `tolerance` metres of its surface, and cover all of it that
    /// is in `area`. They face outward, or upward for a mesh, which has no inside.
    pub fn for_each_triangle(&self, pose: Pose, area: Extent, tolerance: f64, mut visit: impl FnMut([DVec3; 3])) {
        Tessellator { area, tolerance, visit: &mut visit }.shape(&*self.shape, pose);
    }

    /// Whether `point` is inside it. Nothing is inside a mesh.
    pub fn encloses(&self, pose: Pose, point: DVec3) -> bool {
        let has_inside = self.shape.is_convex() || self.shape.as_compound().is_some();
        has_inside && self.shape.contains_local_point(pose.to_local(point))
    }
}

struct Tessellator<'a> {
    area: Extent,
    tolerance: f64,
    visit: &'a mut dyn FnMut([DVec3; 3]),
}

impl Tessellator<'_> {
    fn shape(&mut self, shape: &dyn Shape, pose: Pose) {
        let local_area = parry_box(pose.relative(Pose::at(DVec3::ZERO)).place(self.area));
        match shape.as_typed_shape() {
            TypedShape::Ball(ball) => self.ball(pose.position, ball.radius),
            TypedShape::Cuboid(cuboid) => self.closed(cuboid.to_trimesh(), pose),
            TypedShape::ConvexPolyhedron(hull) => self.closed(hull.to_trimesh(), pose),
            TypedShape::Cylinder(cylinder) => {
                self.prism(pose, cylinder.radius, [-1.0, 1.0].map(|end| DVec3::Y * end * cylinder.half_height));
            }
            TypedShape::Capsule(capsule) => {
                let ends = [capsule.segment.a, capsule.segment.b];
                self.prism(pose, capsule.radius, ends);
                ends.into_iter().for_each(|end| self.ball(pose.to_space(end), capsule.radius));
            }
            TypedShape::TriMesh(mesh) => {
                for triangle in mesh.bvh().intersect_aabb(&local_area).map(|index| mesh.triangle(index)) {
                    self.sheet([triangle.a, triangle.b, triangle.c], pose);
                }
            }
            TypedShape::HeightField(field) => field.map_elements_in_local_aabb(&local_area, &mut |_, triangle| {
                self.sheet([triangle.a, triangle.b, triangle.c], pose);
            }),
            TypedShape::Compound(compound) => {
                for (part_pose, part) in compound.shapes() {
                    self.shape(&**part, Pose::from_parry(&(pose.parry() * *part_pose)));
                }
            }
            other => unreachable!("no solid is made of {other:?}"),
        }
    }

    fn closed(&mut self, (vertices, triangles): (Vec<DVec3>, Vec<[u32; 3]>), pose: Pose) {
        for triangle in triangles {
            (self.visit)(triangle.map(|index| pose.to_space(vertices[index as usize])));
        }
    }

    fn sheet(&mut self, corners: [DVec3; 3], pose: Pose) {
        let [a, b, c] = corners.map(|corner| pose.to_space(corner));
        (self.visit)(if (b - a).cross(c - a).y < 0.0 { [a, c, b] } else { [a, b, c] });
    }

    /// A cylinder along the pose's Y.
    fn prism(&mut self, pose: Pose, radius: f64, [low, high]: [DVec3; 2]) {
        let sides = (PI * (radius / (2.0 * self.tolerance)).sqrt()).ceil().clamp(6.0, MAX_SIDES);
        let spoke = |side: u32| {
            let (sin, cos) = libm::sincos(TAU * f64::from(side) / sides);
            DVec3::new(sin, 0.0, cos) * radius
        };
        for (a, b) in (0..sides as u32).map(|side| (spoke(side), spoke(side + 1))) {
            let wall = [[low + a, low + b, high + b], [low + a, high + b, high + a]];
            for triangle in wall.into_iter().chain([[high, high + a, high + b], [low, low + b, low + a]]) {
                (self.visit)(triangle.map(|corner| pose.to_space(corner)));
            }
        }
    }

    /// Splits an octahedron's faces where they reach into the area, so a planet costs little more
    /// than a boulder.
    fn ball(&mut self, centre: DVec3, radius: f64) {
        let faces = Extent::around(DVec3::ZERO, 1.0).corners().map(|signs| {
            let [x, y, z] = DVec3::AXES.map(|axis| axis * signs);
            if signs.element_product() > 0.0 { [x, y, z] } else { [x, z, y] }
        });
        let mut faces = faces.to_vec();
        while let Some([a, b, c]) = faces.pop() {
            let corners = [a, b, c].map(|direction| centre + direction * radius);
            // No less than the height of the sphere above the triangle.
            let bulge = radius * a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)) / 4.0;
            if !Extent::of(corners).grown(bulge).overlaps(self.area) {
                continue;
            }
            if bulge <= self.tolerance {
                (self.visit)(corners);
                continue;
            }
            let [ab, bc, ca] = [a + b, b + c, c + a].map(DVec3::normalize);
            faces.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
        }
    }
}
