//! Frustums and bounding boxes for culling.
//!
//! Boxes are relative to the eye, so that nearby ones are precise however far away their cell's corner is.

use glam::{Affine3A, DVec3, Mat4, Vec3, Vec4};

use crate::wire::Bounds;

/// The convex, eye-relative volume that one pass can see.
#[derive(Clone, Debug)]
pub struct Frustum {
    /// The bounding planes, with normals pointing inward.
    planes: Vec<Vec4>,
    /// The matrix that it was made from, unless it is unbounded.
    pub(crate) clip_from_eye: Option<Mat4>,
}

impl Frustum {
    /// A frustum that culls nothing.
    pub const UNBOUNDED: Self = Self { planes: Vec::new(), clip_from_eye: None };

    /// Extracts the frustum of a view-projection matrix.
    pub fn from_matrix(clip_from_eye: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_eye.row(row));
        Self { planes: vec![w + x, w - x, w + y, w - y, w - z, z], clip_from_eye: Some(clip_from_eye) }
    }

    /// Restricts a shadow frustum to the casters whose shadows, along `direction`, can come within `margin` metres
    /// of `receivers`.
    #[must_use]
    pub fn restricted_to_casters(mut self, receivers: &Self, direction: Vec3, margin: f32) -> Self {
        let never_crossed = receivers.planes.iter().filter(|plane| plane.truncate().dot(direction) <= 0.0);
        self.planes.extend(never_crossed.map(|&plane| plane + Vec4::W * margin * plane.truncate().length()));
        self
    }

    /// Tests a box conservatively: it returns false only if the box is entirely outside.
    #[inline]
    pub fn intersects(&self, bounds: &Bounds) -> bool {
        let (min, max) = (bounds.min.extend(1.0), bounds.max.extend(1.0));
        !self.planes.iter().any(|&plane| (plane * min).max(plane * max).element_sum() < 0.0)
    }
}

/// A bit for each of a frame's frustums that an object intersects. Frustum 0 is the camera's.
///
/// The camera has the top bit, so that sorting keeps everything that it sees together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VisibilityMask(u8);

impl VisibilityMask {
    pub const ALL: Self = Self(u8::MAX);
    pub const CAMERA: usize = 0;

    /// Returns whether the bit for the frustum at `index` is set.
    #[inline]
    pub fn has(self, index: usize) -> bool {
        self.0 & (0x80 >> index) != 0
    }

    /// Clears the camera's bit. Returns `None` if no bits are left.
    #[inline]
    pub(crate) fn without_camera(self) -> Option<Self> {
        Some(Self(self.0 & 0x7f)).filter(|rest| rest.0 != 0)
    }

    /// Clears the bits of the frustums that `bounds` is outside. Returns `None` if no bits are left.
    #[inline]
    pub fn culled(self, frustums: &[Frustum], bounds: &Bounds) -> Option<Self> {
        let mut bits = 0;
        for (index, frustum) in frustums.iter().enumerate() {
            if self.has(index) && frustum.intersects(bounds) {
                bits |= 0x80 >> index;
            }
        }
        (bits != 0).then_some(Self(bits))
    }
}

/// Translates a box by `corner`, in f64.
#[inline]
pub fn translated_bounds(bounds: &Bounds, corner: DVec3) -> Bounds {
    Bounds { min: (corner + bounds.min.as_dvec3()).as_vec3(), max: (corner + bounds.max.as_dvec3()).as_vec3() }
}

/// Returns the smallest axis-aligned box that encloses a transformed one.
#[inline]
pub fn transformed_bounds(bounds: &Bounds, transform: &Affine3A) -> Bounds {
    let centre = transform.transform_point3((bounds.min + bounds.max) / 2.0);
    let half_extents = transform.matrix3.abs() * ((bounds.max - bounds.min) / 2.0);
    Bounds { min: centre - half_extents, max: centre + half_extents }
}

/// Returns the distance from the eye to the nearest point of an eye-relative box.
#[inline]
pub fn distance_to_bounds(bounds: &Bounds) -> f32 {
    // The length is taken in f64, since the square of 2e19 overflows an f32.
    bounds.min.max(-bounds.max).max(Vec3::ZERO).as_dvec3().length() as f32
}
