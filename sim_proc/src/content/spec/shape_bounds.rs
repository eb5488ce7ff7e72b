//! The bounding box of a shape.

use glam::{DAffine3, DQuat, DVec3};

use super::blueprint::Shape;
use crate::content::Extent;

/// Returns the smallest box around a shape that is rotated about its origin.
pub(in crate::content) fn shape_extent(shape: &Shape, rotation: DQuat) -> Extent {
    let axis = (rotation * DVec3::Y).abs();
    let reach = match *shape {
        Shape::Box(size) => {
            return Extent { min: size / -2.0, max: size / 2.0 }.transformed(DAffine3::from_quat(rotation));
        }
        Shape::Hull(ref points) | Shape::Mesh { vertices: ref points, .. } => {
            return Extent::of(points.iter().map(|&point| rotation * point));
        }
        Shape::Sphere(radius) => DVec3::splat(radius),
        Shape::Capsule { radius, height } => axis * (height / 2.0 - radius) + radius,
        Shape::Cylinder { radius, height } => {
            axis * height / 2.0 + radius * axis.map(|along| (1.0 - along * along).max(0.0).sqrt())
        }
    };
    Extent { min: -reach, max: reach }
}
