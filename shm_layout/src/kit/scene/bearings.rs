//! How every space lies from one eye.
//!
//! The eye is taken into each space, in f64 and through the ancestor that the two share. What is in
//! that space is then measured from the eye along the space's own axes, just as if the camera were
//! there, and only that small remainder is turned and narrowed.

use std::cell::RefCell;
use std::collections::HashMap;

use glam::{Affine3A, DQuat, DVec3};

use super::volume::{distance, shifted, transformed};
use super::{Place, Viewpoint};
use crate::coords::{Cell, SpaceId, SpaceTree};
use crate::wire::Bounds;

/// The corner of a cell, as seen from the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corner {
    /// From the eye, along the axes of the cell's space.
    pub metres: DVec3,
    /// Takes those axes to the axes of the eye's space.
    pub rotation: DQuat,
    /// Where the eye is in the cell's space.
    pub eye: Place,
}

impl Corner {
    /// The metres from the eye to an offset from the corner, along the axes of the eye's space.
    #[inline]
    pub fn point(&self, offset: DVec3) -> DVec3 {
        self.rotation * (self.metres + offset)
    }

    /// Holds a box that is measured from the corner, in the terms of [`point`](Self::point).
    #[inline]
    pub fn bounds(&self, bounds: &Bounds) -> Bounds {
        let bounds = shifted(bounds, self.metres);
        if self.rotation == DQuat::IDENTITY {
            return bounds;
        }
        transformed(&bounds, &Affine3A::from_quat(self.rotation.as_quat()))
    }

    /// The metres from the eye to the nearest point of a box that is measured from the corner.
    #[inline]
    pub fn distance(&self, bounds: &Bounds) -> f32 {
        distance(&shifted(bounds, self.metres))
    }
}

/// Finds cells of any space from one eye. It relates each space once.
pub struct Bearings<'a> {
    spaces: &'a SpaceTree,
    viewpoint: Viewpoint,
    known: RefCell<HashMap<SpaceId, Option<(Place, DQuat)>>>,
}

impl<'a> Bearings<'a> {
    pub fn new(spaces: &'a SpaceTree, viewpoint: Viewpoint) -> Self {
        Self { spaces, viewpoint, known: RefCell::default() }
    }

    /// A cell's corner, unless its space isn't related to the eye's.
    #[inline]
    pub fn corner(&self, space: SpaceId, cell: Cell) -> Option<Corner> {
        let place = self.viewpoint.place;
        let carry = || place.carried(self.spaces, space).map(|(eye, rotation)| (eye, rotation.inverse()));
        let (eye, rotation) = if space == place.space {
            (place, DQuat::IDENTITY)
        } else {
            (*self.known.borrow_mut().entry(space).or_insert_with(carry))?
        };
        let metres = eye.to(&Place { space, cell, offset: DVec3::ZERO }, self.viewpoint.cell_size)?;
        Some(Corner { metres, rotation, eye })
    }

    /// The origin of render space.
    pub fn origin(&self) -> Corner {
        let eye = self.viewpoint.place;
        Corner { metres: -eye.offset, rotation: DQuat::IDENTITY, eye }
    }

    /// Whether `space` is the eye's, or holds it.
    pub fn is_within(&self, space: SpaceId) -> bool {
        std::iter::successors(Some(self.viewpoint.place.space), |&inner| self.spaces.parent(inner))
            .any(|outer| outer == space)
    }
}
