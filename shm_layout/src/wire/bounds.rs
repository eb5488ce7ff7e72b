//! The axis-aligned bounding box that records use.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::layout::record;

record! {
    /// An axis-aligned bounding box (AABB), in metres.
    #[doc(alias = "Aabb", alias = "BoundingBox")]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Bounds {
        /// The minimum corner.
        pub min: Vec3,
        /// The maximum corner.
        pub max: Vec3,
    }
}

impl Bounds {
    /// The empty box, which is the identity of [`union`](Self::union).
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// Returns the box that extends `radius` from `centre` along every axis.
    #[inline]
    pub fn around(centre: Vec3, radius: f32) -> Self {
        Self { min: centre - radius, max: centre + radius }
    }

    /// Returns the smallest box that contains both boxes.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}
