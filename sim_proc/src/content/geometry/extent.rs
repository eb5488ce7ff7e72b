//! Boxes in f64.

use farfield_shm::coords::{Cell, CellSize};
use farfield_shm::wire::Bounds;
use glam::{BVec3, DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::content::Shape;

/// An axis-aligned box in f64 metres, fit for absolute positions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    /// The least coordinates.
    pub min: DVec3,
    /// The greatest coordinates.
    pub max: DVec3,
}

impl Extent {
    /// Holds nothing, and changes nothing in a [`union`](Self::union).
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// Holds everything.
    pub const EVERYWHERE: Self = Self { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };

    /// The least box that holds all the points.
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |extent, point| extent.union(Self { min: point, max: point }))
    }

    /// Whether it holds no point at all.
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// Its middle.
    pub fn centre(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// Its full extents.
    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    /// The least box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box that reaches `radius` from `centre` along every axis.
    pub fn around(centre: DVec3, radius: f64) -> Self {
        Self { min: centre - radius, max: centre + radius }
    }

    pub(crate) fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn shifted(self, by: DVec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// All that the box passes through when moved by `travel`.
    pub(crate) fn swept(self, travel: DVec3) -> Self {
        self.union(Self { min: self.min + travel, max: self.max + travel })
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Metres from `point` to the nearest part of the box.
    pub(crate) fn distance(self, point: DVec3) -> f64 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO).length()
    }

    /// Its corners. Bits 0, 1 and 2 of a corner's index choose the greater x, y and z.
    pub fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|bits| {
            DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }

    /// The least box that holds this one after a transform.
    #[must_use]
    pub fn transformed(self, transform: DAffine3) -> Self {
        if self.is_empty() { self } else { Self::of(self.corners().map(|corner| transform.transform_point3(corner))) }
    }

    /// The same box in f32, for one that is near its origin.
    pub(in crate::content) fn narrowed(self) -> Bounds {
        Bounds { min: self.min.as_vec3(), max: self.max.as_vec3() }
    }
}

impl From<Bounds> for Extent {
    fn from(bounds: Bounds) -> Self {
        Self { min: bounds.min.as_dvec3(), max: bounds.max.as_dvec3() }
    }
}

/// The least box around a shape that is turned about its origin.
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

/// The box of a cell.
pub(in crate::content) fn cell_extent(cell: Cell, cell_size: CellSize) -> Extent {
    let min = cell_size.corner(cell).0;
    Extent { min, max: min + cell_size.metres() }
}
