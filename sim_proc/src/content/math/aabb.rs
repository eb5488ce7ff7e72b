//! Axis-aligned bounding boxes in f64.

use farfield_shm::coords::{Cell, CellSize};
use farfield_shm::wire::Bounds;
use glam::{BVec3, DAffine3, DVec3};
use serde::{Deserialize, Serialize};

/// An axis-aligned bounding box (AABB). It is in f64 metres, so it can hold absolute positions.
#[doc(alias("Aabb", "BoundingBox"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    /// The least coordinates.
    pub min: DVec3,
    /// The greatest coordinates.
    pub max: DVec3,
}

impl Extent {
    /// The empty box, which changes nothing in a [`union`](Self::union).
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The box that contains every point.
    pub const EVERYWHERE: Self = Self { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };

    /// Returns the smallest box that contains all the points.
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |extent, point| extent.union(Self { min: point, max: point }))
    }

    /// Returns whether the box contains no points.
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// Returns the box's centre.
    #[doc(alias = "center")]
    pub fn centre(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// Returns the box's full extents.
    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    /// Returns the smallest box that contains both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns the box that reaches `radius` from `centre` along every axis.
    pub fn around(centre: DVec3, radius: f64) -> Self {
        Self { min: centre - radius, max: centre + radius }
    }

    pub(crate) fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn shifted(self, by: DVec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// Returns the box that this one sweeps out when it is moved by `travel`.
    pub(crate) fn swept(self, travel: DVec3) -> Self {
        self.union(Self { min: self.min + travel, max: self.max + travel })
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Returns the distance from `point` to the box, or 0 if it is inside.
    pub(crate) fn distance(self, point: DVec3) -> f64 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO).length()
    }

    /// Returns the distance from the origin to the farthest corner.
    pub(crate) fn farthest(self) -> f64 {
        self.min.abs().max(self.max.abs()).length()
    }

    /// Returns the part that lies in `other` too, which may be [empty](Self::is_empty).
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Returns the box's corners. Bits 0, 1 and 2 of a corner's index choose the greater x, y and z.
    pub fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|bits| {
            DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }

    /// Returns the smallest box that contains this one after a transform.
    #[must_use]
    pub fn transformed(self, transform: DAffine3) -> Self {
        if self.is_empty() { self } else { Self::of(self.corners().map(|corner| transform.transform_point3(corner))) }
    }

    /// Converts the box to f32, which is precise only near the origin.
    pub(in crate::content) fn to_bounds(self) -> Bounds {
        Bounds { min: self.min.as_vec3(), max: self.max.as_vec3() }
    }
}

impl From<Bounds> for Extent {
    fn from(bounds: Bounds) -> Self {
        Self { min: bounds.min.as_dvec3(), max: bounds.max.as_dvec3() }
    }
}

/// Returns the bounds of a cell.
pub(in crate::content) fn cell_extent(cell: Cell, cell_size: CellSize) -> Extent {
    let min = cell_size.corner(cell).0;
    Extent { min, max: min + cell_size.metres() }
}
