//! Culling. Boxes are measured from the eye, so that what is near is exact however far its cell's
//! corner may be.

use glam::{Affine3A, DVec3, Mat4, Vec3, Vec4};

use crate::wire::Bounds;

/// What one pass can see: a convex region, measured from the eye.
#[derive(Clone, Debug)]
pub struct Volume {
    /// Each faces inward.
    planes: Vec<Vec4>,
    /// What it was made from, if it has a picture.
    pub(super) clip_from_eye: Option<Mat4>,
}

impl Volume {
    /// Leaves nothing out.
    pub const EVERYWHERE: Self = Self { planes: Vec::new(), clip_from_eye: None };

    /// The region that a matrix takes into clip space.
    pub fn of(clip_from_eye: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_eye.row(row));
        Self { planes: vec![w + x, w - x, w + y, w - y, w - z, z], clip_from_eye: Some(clip_from_eye) }
    }

    /// The part of this volume from which light that travels along `direction` may yet come within
    /// `margin` metres of `lit`.
    #[must_use]
    pub fn shading(mut self, lit: &Self, direction: Vec3, margin: f32) -> Self {
        let never_crossed = lit.planes.iter().filter(|plane| plane.truncate().dot(direction) <= 0.0);
        self.planes.extend(never_crossed.map(|&plane| plane + Vec4::W * margin * plane.truncate().length()));
        self
    }

    /// False only if none of the box is inside.
    #[inline]
    pub fn touches(&self, bounds: &Bounds) -> bool {
        let (min, max) = (bounds.min.extend(1.0), bounds.max.extend(1.0));
        !self.planes.iter().any(|&plane| (plane * min).max(plane * max).element_sum() < 0.0)
    }
}

/// Which of a frame's volumes something touches. The first is the camera's.
///
/// The camera has the top bit, so that sorting keeps all that it sees together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Visibility(u8);

impl Visibility {
    pub const ALL: Self = Self(u8::MAX);
    pub const CAMERA: usize = 0;

    /// Whether it touches the volume at `index`.
    #[inline]
    pub fn has(self, index: usize) -> bool {
        self.0 & (0x80 >> index) != 0
    }

    /// All but the camera's, unless there are none.
    #[inline]
    pub(super) fn off_camera(self) -> Option<Self> {
        Some(Self(self.0 & 0x7f)).filter(|rest| rest.0 != 0)
    }

    /// Those of these volumes that `bounds` touches too, unless there are none.
    #[inline]
    pub fn narrowed(self, volumes: &[Volume], bounds: &Bounds) -> Option<Self> {
        let mut bits = 0;
        for (index, volume) in volumes.iter().enumerate() {
            if self.has(index) && volume.touches(bounds) {
                bits |= 0x80 >> index;
            }
        }
        (bits != 0).then_some(Self(bits))
    }
}

/// A box that was measured from a cell's `corner`, measured from wherever the corner is.
#[inline]
pub fn shifted(bounds: &Bounds, corner: DVec3) -> Bounds {
    Bounds { min: (corner + bounds.min.as_dvec3()).as_vec3(), max: (corner + bounds.max.as_dvec3()).as_vec3() }
}

/// The least box that holds a transformed one.
#[inline]
pub fn transformed(bounds: &Bounds, transform: &Affine3A) -> Bounds {
    let centre = transform.transform_point3((bounds.min + bounds.max) / 2.0);
    let reach = transform.matrix3.abs() * ((bounds.max - bounds.min) / 2.0);
    Bounds { min: centre - reach, max: centre + reach }
}

/// The metres from the eye to the nearest point of a box.
#[inline]
pub fn distance(bounds: &Bounds) -> f32 {
    // The square of 2e19 is more than an f32 holds.
    bounds.min.max(-bounds.max).max(Vec3::ZERO).as_dvec3().length() as f32
}
