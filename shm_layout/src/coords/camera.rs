//! Look-at cameras, and view and projection matrices in any convention.

use glam::{DMat3, DMat4, DQuat, DVec3, DVec4};
use serde::{Deserialize, Serialize};

use super::{Convention, Conversion};

/// A camera given by an eye point, a target point and an up vector, in world space or in a body's model space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LookAt {
    /// The camera's position.
    pub eye: DVec3,
    /// The point in the middle of the picture.
    pub target: DVec3,
    /// A direction, not a point, toward the top of the picture. It need not be perpendicular to the view direction.
    pub up: DVec3,
}

impl LookAt {
    /// Returns the same camera in another convention.
    #[must_use]
    pub fn converted(self, conversion: Conversion) -> Self {
        let Self { eye, target, up } = self;
        Self { eye: conversion.point(eye), target: conversion.point(target), up: conversion.direction(up) }
    }

    /// Returns the rotation of a native camera, which looks along −Z with +Y up when it isn't rotated. Returns `None`
    /// if the target is at the eye, or if `up` is parallel to the view direction.
    pub fn rotation(self) -> Option<DQuat> {
        let back = (self.eye - self.target).try_normalize()?;
        let across = self.up.try_normalize()?.cross(back);
        let right = (across.length() > 1e-9).then(|| across.normalize())?;
        Some(DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize())
    }

    /// Attaches a native camera to a body: takes the camera in the model space of a body at `position` with `rotation`,
    /// and returns its eye and rotation in world space. The aim is computed before the translation, so it loses no
    /// precision however far out the body is.
    #[doc(alias("attached", "transformed"))]
    pub fn carried(self, position: DVec3, rotation: DQuat) -> Option<(DVec3, DQuat)> {
        Some((position + rotation * self.eye, rotation * self.rotation()?))
    }
}

impl Convention {
    /// Returns the view matrix, in this convention, of a camera whose `eye` and `rotation` are native. Give the eye in
    /// render space. View space has this convention's own axes and unit, so under `direct3d` the camera looks along +Z.
    #[doc(alias = "view matrix")]
    pub fn view_from_world(self, eye: DVec3, rotation: DQuat) -> DMat4 {
        let inverse = rotation.inverse();
        self.from_native().matrix(DMat4::from_rotation_translation(inverse, inverse * -eye))
    }

    /// Returns the perspective projection matrix that goes with [`view_from_world`](Self::view_from_world). In clip
    /// space X is right, Y is up, and W is the distance ahead in this convention's unit.
    ///
    /// `fov` is the vertical field of view in radians, and `aspect` is width over height. `planes` are the distances in
    /// metres at which depth is 0 and 1, and either may be infinite: `[near, far]` gives the usual depth, and
    /// `[f64::INFINITY, near]` gives reversed Z.
    #[doc(alias("projection matrix", "perspective"))]
    pub fn clip_from_view(self, fov: f64, aspect: f64, planes: [f64; 2]) -> DMat4 {
        let [zero, one] = planes.map(|metres| self.from_native().length(metres));
        let (focal_length, bias) = (libm::tan(fov / 2.0).recip(), (one.recip() - zero.recip()).recip());
        let [right, up, forward] = self.right_up_forward().map(|axis| axis.extend(0.0));
        let depth: DVec4 = forward * (-bias / zero) + DVec4::W * bias;
        DMat4::from_cols(right * focal_length / aspect, up * focal_length, depth, forward).transpose()
    }
}
