//! Compounds of convex shapes, from an entity's parts.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DQuat, DVec3};
use parry3d_f64::shape::{Compound, SharedShape, TypedShape};

use super::Pose;
use super::parry_shapes::{hull, shape_of};
use crate::content::{Extent, Part, Shape};

/// The sides of the polygon that approximates a circle, when a non-uniform scale has made it an ellipse.
const SIDES: u32 = 24;
/// The relative tolerance within which a scale counts as uniform, and a shape's scaled axes as perpendicular.
const UNIFORM_TOLERANCE: f64 = 1e-9;

/// The parts, scaled along the entity's axes. A compound can't hold triangles, so a mesh becomes its hull.
pub(super) fn of_parts(parts: &[Part], scale: DVec3) -> Result<SharedShape, String> {
    let mut shapes = Vec::with_capacity(parts.len());
    for &Part { ref shape, position, rotation } in parts {
        let shape = if let Shape::Mesh { vertices, .. } = shape { hull(vertices) } else { shape_of(shape)? };
        add_scaled(&mut shapes, &shape, Pose { position, rotation: rotation.normalize() }, scale);
    }
    Ok(SharedShape::compound(shapes))
}

/// A compound, scaled along its own axes.
pub(super) fn scaled(compound: &Compound, scale: DVec3) -> SharedShape {
    let mut shapes = Vec::with_capacity(compound.shapes().len());
    compound.shapes().iter().for_each(|(pose, shape)| add_scaled(&mut shapes, shape, Pose::from_parry(pose), scale));
    SharedShape::compound(shapes)
}

type Shapes = Vec<(parry3d_f64::math::Pose, SharedShape)>;

/// Adds a shape, scaled about the compound's origin. If its type can't represent the result, it becomes a convex hull.
fn add_scaled(shapes: &mut Shapes, shape: &SharedShape, pose: Pose, scale: DVec3) {
    if let Some(compound) = shape.as_compound() {
        for (inner, shape) in compound.shapes() {
            add_scaled(shapes, shape, pose.then(Pose::from_parry(inner)), scale);
        }
        return;
    }
    if scale == DVec3::ONE {
        return shapes.push((pose.parry(), shape.clone()));
    }
    let (position, map) = (pose.position * scale, DMat3::from_diagonal(scale) * DMat3::from_quat(pose.rotation));
    let factors = DVec3::from_array([0, 1, 2].map(|axis| map.col(axis).length()));
    let [x, y, z] = [0, 1, 2].map(|axis| map.col(axis) / factors[axis]);
    let is_square = [x.dot(y), y.dot(z), z.dot(x)].iter().all(|skew| skew.abs() < UNIFORM_TOLERANCE);
    if let Some(shape) = is_square.then(|| scaled_primitive(shape, factors)).flatten() {
        // Each primitive is its own mirror image.
        let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize();
        return shapes.push((Pose { position, rotation }.parry(), shape));
    }
    let points = Vec::from_iter(corners(shape).into_iter().map(|point| map * point));
    add_scaled(shapes, &hull(&points), Pose::at(position), DVec3::ONE);
}

fn scaled_primitive(shape: &SharedShape, factors: DVec3) -> Option<SharedShape> {
    let is_as_x = |factor: f64| (factor / factors.x - 1.0).abs() < UNIFORM_TOLERANCE;
    let (is_round, is_even) = (is_as_x(factors.z), is_as_x(factors.z) && is_as_x(factors.y));
    Some(match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => {
            let half = cuboid.half_extents * factors;
            SharedShape::cuboid(half.x, half.y, half.z)
        }
        TypedShape::Ball(ball) if is_even => SharedShape::ball(ball.radius * factors.x),
        TypedShape::Capsule(capsule) if is_even => {
            SharedShape::capsule_y(capsule.half_height() * factors.x, capsule.radius * factors.x)
        }
        TypedShape::Cylinder(cylinder) if is_round => {
            SharedShape::cylinder(cylinder.half_height * factors.y, cylinder.radius * factors.x)
        }
        _ => return None,
    })
}

/// Points whose hull is a convex shape, or stands for a round one.
fn corners(shape: &SharedShape) -> Vec<DVec3> {
    let ring = |radius: f64, height: f64| {
        (0..SIDES).map(move |side| {
            let (sin, cos) = libm::sincos(TAU * f64::from(side) / f64::from(SIDES));
            DVec3::new(sin * radius, height, cos * radius)
        })
    };
    let capsule = |radius: f64, half_height: f64| {
        let dome = (0..SIDES / 4).flat_map(|step| {
            let (sin, cos) = libm::sincos(PI * f64::from(step) / f64::from(SIDES / 2));
            ring(cos * radius, half_height + sin * radius)
        });
        let dome = dome.chain([DVec3::Y * (half_height + radius)]);
        dome.flat_map(|point| [point, point.with_y(-point.y)]).collect()
    };
    match shape.as_typed_shape() {
        TypedShape::ConvexPolyhedron(hull) => hull.points().to_vec(),
        TypedShape::Cuboid(cuboid) => Extent { min: -cuboid.half_extents, max: cuboid.half_extents }.corners().to_vec(),
        TypedShape::Ball(ball) => capsule(ball.radius, 0.0),
        TypedShape::Capsule(shape) => capsule(shape.radius, shape.half_height()),
        TypedShape::Cylinder(cylinder) => {
            ring(cylinder.radius, cylinder.half_height).chain(ring(cylinder.radius, -cylinder.half_height)).collect()
        }
        other => unreachable!("no part is a {other:?}"),
    }
}
