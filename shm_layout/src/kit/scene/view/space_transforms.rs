//! Transforms from any cell of any space to eye-relative coordinates.
//!
//! The eye is transformed into each space in f64, through the nearest common ancestor. The contents of that space
//! are then measured from the eye along the space's own axes, and only that small difference is rotated and
//! narrowed to f32.

use std::cell::RefCell;
use std::collections::HashMap;

use glam::{Affine3A, DQuat, DVec3};

use super::frustum::{distance_to_bounds, transformed_bounds, translated_bounds};
use super::viewpoint::{Location, Viewpoint};
use crate::coords::{Cell, SpaceId, SpaceTree};
use crate::wire::{Bounds, Light};

/// The corner of a cell, relative to the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellCorner {
    /// Metres from the eye to the corner, along the axes of the cell's space.
    pub from_eye: DVec3,
    /// The rotation from those axes to the axes of the eye's space.
    pub rotation: DQuat,
    /// The eye's location in the cell's space.
    pub eye: Location,
}

impl CellCorner {
    /// Converts an offset from the corner to metres from the eye, along the axes of the eye's space.
    #[inline]
    pub fn point(&self, offset: DVec3) -> DVec3 {
        self.rotation * (self.from_eye + offset)
    }

    /// Returns an eye-relative box that encloses a cell-relative one.
    #[inline]
    pub fn bounds(&self, bounds: &Bounds) -> Bounds {
        let bounds = translated_bounds(bounds, self.from_eye);
        if self.rotation == DQuat::IDENTITY {
            return bounds;
        }
        transformed_bounds(&bounds, &Affine3A::from_quat(self.rotation.as_quat()))
    }

    /// Returns the distance from the eye to the nearest point of a cell-relative box.
    #[inline]
    pub fn distance(&self, bounds: &Bounds) -> f32 {
        distance_to_bounds(&translated_bounds(bounds, self.from_eye))
    }

    /// Rotates a light's direction into the axes of the eye's space.
    pub fn rotate_light(&self, light: Light) -> Light {
        Light { direction: self.rotation.as_quat() * light.direction, ..light }
    }
}

/// Locates cells of any space relative to one eye. It caches the transform of each space.
pub struct SpaceTransforms<'a> {
    spaces: &'a SpaceTree,
    viewpoint: Viewpoint,
    cache: RefCell<HashMap<SpaceId, Option<(Location, DQuat)>>>,
}

impl<'a> SpaceTransforms<'a> {
    pub fn new(spaces: &'a SpaceTree, viewpoint: Viewpoint) -> Self {
        Self { spaces, viewpoint, cache: RefCell::default() }
    }

    /// Returns a cell's corner, or `None` if its space has no ancestor in common with the eye's.
    #[inline]
    pub fn corner(&self, space: SpaceId, cell: Cell) -> Option<CellCorner> {
        let location = self.viewpoint.location;
        let locate_eye = || location.in_space(self.spaces, space).map(|(eye, rotation)| (eye, rotation.inverse()));
        let (eye, rotation) = if space == location.space {
            (location, DQuat::IDENTITY)
        } else {
            (*self.cache.borrow_mut().entry(space).or_insert_with(locate_eye))?
        };
        let from_eye = eye.offset_to(&Location { space, cell, offset: DVec3::ZERO }, self.viewpoint.cell_size)?;
        Some(CellCorner { from_eye, rotation, eye })
    }

    /// Returns the origin of render space, which is the corner of the eye's cell.
    pub fn origin(&self) -> CellCorner {
        let eye = self.viewpoint.location;
        CellCorner { from_eye: -eye.offset, rotation: DQuat::IDENTITY, eye }
    }

    /// Returns whether `space` is the eye's space or one of its ancestors.
    pub fn contains_eye(&self, space: SpaceId) -> bool {
        std::iter::successors(Some(self.viewpoint.location.space), |&inner| self.spaces.parent(inner))
            .any(|outer| outer == space)
    }
}
