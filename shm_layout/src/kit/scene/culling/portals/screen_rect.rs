//! The screen rectangle through which a room is seen.

use glam::{DMat4, DVec2, DVec3, DVec4, Mat4, Vec4Swizzles};

use crate::kit::scene::view::Frustum;

/// Portals are clipped this many metres in front of the eye, so that every remaining point can be projected.
const NEAR_CLIP: f64 = 1e-6;

/// A rectangle in normalised device coordinates, which run from −1 to 1 with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenRect {
    min: DVec2,
    max: DVec2,
}

impl ScreenRect {
    pub const FULL: Self = Self { min: DVec2::NEG_ONE, max: DVec2::ONE };
    const EMPTY: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    /// Intersects the rectangle with the screen bounds of a flat, convex polygon. Returns `None` if nothing is
    /// left.
    pub(super) fn clipped_to_polygon(self, corners: [DVec3; 4], clip_from_corners: DMat4) -> Option<Self> {
        let clip = corners.map(|corner| clip_from_corners * corner.extend(1.0));
        let mut covered = Self::EMPTY;
        let mut cover = |point: DVec4| {
            let point = point.xy() / point.w.max(NEAR_CLIP);
            covered = covered.union(Self { min: point, max: point });
        };
        for (&from, &to) in clip.iter().zip(clip.iter().cycle().skip(1)) {
            if from.w >= NEAR_CLIP {
                cover(from);
            }
            if (from.w >= NEAR_CLIP) != (to.w >= NEAR_CLIP) {
                cover(from.lerp(to, (NEAR_CLIP - from.w) / (to.w - from.w)));
            }
        }
        let clipped = Self { min: self.min.max(covered.min), max: self.max.min(covered.max) };
        clipped.min.cmplt(clipped.max).all().then_some(clipped)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns the part of a camera's frustum that passes through the rectangle.
    pub(super) fn frustum(self, clip_from_eye: Mat4) -> Frustum {
        // A smaller rectangle would be lost to f32 rounding.
        let (middle, half) = (self.min.midpoint(self.max), ((self.max - self.min) / 2.0).max(DVec2::splat(1e-4)));
        let zoom = DMat4::from_scale(half.recip().extend(1.0)) * DMat4::from_translation(-middle.extend(0.0));
        Frustum::from_matrix((zoom * clip_from_eye.as_dmat4()).as_mat4())
    }

    /// Returns the pixels that the rectangle touches in a picture of `size`: left, top, width and height.
    pub fn pixels(self, size: [u32; 2]) -> [u32; 4] {
        let size = DVec2::from(size.map(f64::from));
        let pixel = |x: f64, y: f64| DVec2::new(1.0 + x, 1.0 - y) / 2.0 * size;
        let (first, end) = (pixel(self.min.x, self.max.y).floor(), pixel(self.max.x, self.min.y).ceil().min(size));
        [first.x, first.y, end.x - first.x, end.y - first.y].map(|pixels| pixels as u32)
    }
}
