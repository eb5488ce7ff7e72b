//! The part of the picture through which a room is seen.

use glam::{DMat4, DVec2, DVec3, DVec4, Mat4, Vec4Swizzles};

use crate::kit::scene::Volume;

/// Metres in front of the eye at which a portal is cut off, so that all that is left has a place in the picture.
const AHEAD: f64 = 1e-6;

/// A rectangle in clip space, where the picture runs from −1 to 1 and Y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    min: DVec2,
    max: DVec2,
}

impl Window {
    pub const WHOLE: Self = Self { min: DVec2::NEG_ONE, max: DVec2::ONE };
    const EMPTY: Self = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };

    /// The part of it that a flat, convex polygon covers, unless there is none.
    pub(super) fn narrowed(self, corners: [DVec3; 4], clip_from_corners: DMat4) -> Option<Self> {
        let clip = corners.map(|corner| clip_from_corners * corner.extend(1.0));
        let mut covered = Self::EMPTY;
        let mut cover = |point: DVec4| {
            let point = point.xy() / point.w.max(AHEAD);
            covered = covered.union(Self { min: point, max: point });
        };
        for (&from, &to) in clip.iter().zip(clip.iter().cycle().skip(1)) {
            if from.w >= AHEAD {
                cover(from);
            }
            if (from.w >= AHEAD) != (to.w >= AHEAD) {
                cover(from.lerp(to, (AHEAD - from.w) / (to.w - from.w)));
            }
        }
        let narrowed = Self { min: self.min.max(covered.min), max: self.max.min(covered.max) };
        narrowed.min.cmplt(narrowed.max).all().then_some(narrowed)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// What a camera sees through it.
    pub(super) fn volume(self, clip_from_eye: Mat4) -> Volume {
        // Any smaller, and f32 would lose it.
        let (middle, half) = (self.min.midpoint(self.max), ((self.max - self.min) / 2.0).max(DVec2::splat(1e-4)));
        let zoom = DMat4::from_scale(half.recip().extend(1.0)) * DMat4::from_translation(-middle.extend(0.0));
        Volume::of((zoom * clip_from_eye.as_dmat4()).as_mat4())
    }

    /// The pixels that it touches in a picture of `size`: left, top, width and height.
    pub fn pixels(self, size: [u32; 2]) -> [u32; 4] {
        let size = DVec2::from(size.map(f64::from));
        let pixel = |x: f64, y: f64| DVec2::new(1.0 + x, 1.0 - y) / 2.0 * size;
        let (first, end) = (pixel(self.min.x, self.max.y).floor(), pixel(self.max.x, self.min.y).ceil().min(size));
        [first.x, first.y, end.x - first.x, end.y - first.y].map(|pixels| pixels as u32)
    }
}
