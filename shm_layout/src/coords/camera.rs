//! Cameras: aiming one, carrying it on a body, and its matrices in any convention.

use glam::{DMat3, DMat4, DQuat, DVec3, DVec4};
use serde::{Deserialize, Serialize};

use super::{Convention, Conversion};

/// A camera as an eye, a target and an up, in the world or in a body's model space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LookAt {
    /// The point that it looks from.
    pub eye: DVec3,
    /// The point in the middle of the picture.
    pub target: DVec3,
    /// A direction, not a point, toward the top of the picture. It need not be square to the gaze.
    pub up: DVec3,
}

impl LookAt {
    /// The same camera in another convention.
    #[must_use]
    pub fn converted(self, conversion: Conversion) -> Self {
        let Self { eye, target, up } = self;
        Self { eye: conversion.point(eye), target: conversion.point(target), up: conversion.direction(up) }
    }

    /// The rotation of a native camera, which looks along −Z with +Y up until it is turned. There is
    /// none if the target is at the eye, or `up` lies along the gaze.
    pub fn rotation(self) -> Option<DQuat> {
        let back = (self.eye - self.target).try_normalize()?;
        let across = self.up.try_normalize()?.cross(back);
        let right = (across.length() > 1e-9).then(|| across.normalize())?;
        Some(DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize())
    }

    /// The eye and rotation of a native camera that is given in the model space of a body at
    /// `position`, turned by `rotation`. It is aimed before it is moved, so however far out the body
    /// is, its aim loses nothing.
    pub fn carried(self, position: DVec3, rotation: DQuat) -> Option<(DVec3, DQuat)> {
        Some((position + rotation * self.eye, rotation * self.rotation()?))
    }
}

impl Convention {
    /// The view matrix, in this convention, of a camera whose `eye` and `rotation` are native. Give
    /// the eye in render space. View space has this convention's own axes and unit, so under
    /// `direct3d` the camera looks along +Z.
    pub fn view_from_world(self, eye: DVec3, rotation: DQuat) -> DMat4 {
        let back = rotation.inverse();
        self.from_native().matrix(DMat4::from_rotation_translation(back, back * -eye))
    }

    /// The projection that goes with [`view_from_world`](Self::view_from_world). In clip space X is
    /// right, Y is up, and W is the distance ahead in this convention's unit.
    ///
    /// `fov` is vertical, in radians, and `aspect` is width over height. `planes` are the metres at
    /// which depth is 0 and 1, and either may be infinite: `[near, far]` is the usual depth, and
    /// `[f64::INFINITY, near]` is reversed.
    pub fn clip_from_view(self, fov: f64, aspect: f64, planes: [f64; 2]) -> DMat4 {
        let [zero, one] = planes.map(|metres| self.from_native().length(metres));
        let (zoom, bias) = (libm::tan(fov / 2.0).recip(), (one.recip() - zero.recip()).recip());
        let [right, up, forward] = self.right_up_forward().map(|axis| axis.extend(0.0));
        let depth: DVec4 = forward * (-bias / zero) + DVec4::W * bias;
        DMat4::from_cols(right * zoom / aspect, up * zoom, depth, forward).transpose()
    }
}
