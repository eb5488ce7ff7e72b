//! The pose and velocity of a space within its parent, and their extrapolation in time.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{Cell, CellSize, Orbit};

impl Cell {
    /// Returns the sum, or `None` if it is beyond the grid.
    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.zip_axes(other, i64::checked_add)
    }

    /// Returns the difference, or `None` if it is beyond the grid.
    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.zip_axes(other, i64::checked_sub)
    }

    fn zip_axes(self, other: Self, combine: fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let along = |axis: usize| combine(self.0[axis], other.0[axis]);
        Some(Self([along(0)?, along(1)?, along(2)?]))
    }
}

/// A cell and an f64 offset. Its precision is the same all over the grid, which reaches 2.4e21 m with cells of 256 m.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GridPosition {
    /// The cell that the offset is measured from.
    pub cell: Cell,
    /// Metres from the cell's minimum corner.
    pub offset: DVec3,
}

impl GridPosition {
    /// Translates the position by `metres`, and rebases it on the cell that then contains it. Returns `None` if that is
    /// beyond the grid.
    #[doc(alias = "translated")]
    #[must_use]
    pub fn moved(self, metres: DVec3, cell_size: CellSize) -> Option<Self> {
        // Whole cells are split off first, so that a long move doesn't round the offset away.
        let split = |metres: DVec3| {
            let cells = (metres / cell_size.metres()).floor();
            let fits = cells.abs().cmplt(DVec3::splat(i64::MAX as f64)).all();
            fits.then(|| (Cell(cells.to_array().map(|cells| cells as i64)), metres - cells * cell_size.metres()))
        };
        let (whole, rest) = split(metres)?;
        let (carried, offset) = split(self.offset + rest)?;
        Some(Self { cell: self.cell.checked_add(whole.checked_add(carried)?)?, offset })
    }

    /// Returns the displacement in metres from this position to `other`. Cells are subtracted as integers.
    #[inline]
    pub fn to(self, other: Self, cell_size: CellSize) -> DVec3 {
        cell_size.between(self.cell, other.cell) + (other.offset - self.offset)
    }

    /// Returns the position in metres from the origin, rounded to f64.
    #[inline]
    pub fn metres(self, cell_size: CellSize) -> DVec3 {
        cell_size.corner(self.cell).0 + self.offset
    }

    /// Translates the position as [`moved`](Self::moved) does, but leaves the translation in the offset if the result
    /// would be beyond the grid.
    pub(crate) fn shifted(self, metres: DVec3, cell_size: CellSize) -> Self {
        self.moved(metres, cell_size).unwrap_or(Self { cell: self.cell, offset: self.offset + metres })
    }
}

/// Converts a rotation vector (a scaled axis) to the rotation about `axis` by its length in radians. Every platform
/// gives the same bits.
#[doc(alias("from_scaled_axis", "rotation vector"))]
pub fn turn(axis: DVec3) -> DQuat {
    let angle = axis.length();
    if angle == 0.0 {
        return DQuat::IDENTITY;
    }
    let (sin, cos) = libm::sincos(angle / 2.0);
    DQuat::from_vec4((axis * (sin / angle)).extend(cos))
}

/// The pose and velocity of a space, all in its parent's coordinates.
#[doc(alias("pose", "transform"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// The position of the space's origin.
    pub origin: GridPosition,
    /// The rotation from the space's axes to the parent's.
    pub rotation: DQuat,
    /// The linear velocity of the origin, in metres a second.
    pub velocity: DVec3,
    /// The angular velocity, in radians a second.
    #[doc(alias = "angular_velocity")]
    pub spin: DVec3,
}

impl Placement {
    /// Composes two placements: converts `inner` from this space's coordinates to its parent's.
    #[must_use]
    #[doc(hidden)]
    pub fn carrying(&self, inner: &Self, cell_size: CellSize) -> Self {
        let arm = self.rotation * inner.origin.metres(cell_size);
        // Cells stay whole numbers for as long as the grids are aligned.
        let aligned = self.origin.cell.checked_add(inner.origin.cell).filter(|_| self.rotation == DQuat::IDENTITY);
        Self {
            origin: match aligned {
                Some(cell) => GridPosition { cell, offset: self.origin.offset + inner.origin.offset },
                None => self.origin.shifted(arm, cell_size),
            },
            rotation: self.rotation * inner.rotation,
            velocity: self.velocity + (self.rotation * inner.velocity + self.spin.cross(arm)),
            spin: self.spin + self.rotation * inner.spin,
        }
    }

    /// Extrapolates by `seconds` at constant linear and angular velocity. Returns `None` if the result is beyond the
    /// grid.
    #[must_use]
    #[doc(hidden)]
    pub fn drifted(&self, seconds: f64, cell_size: CellSize) -> Option<Self> {
        let origin = self.origin.moved(self.velocity * seconds, cell_size)?;
        Some(Self { origin, rotation: turn(self.spin * seconds) * self.rotation, ..*self })
    }

    /// Propagates by `seconds` along a Kepler orbit about a mass of `gm` at the parent's origin. `parent_spin` is the
    /// parent's [absolute angular velocity](super::SpaceTree::absolute_spin). Returns `None` if the result is beyond
    /// the grid.
    #[must_use]
    #[doc(hidden)]
    pub fn coasted(&self, gm: f64, parent_spin: DVec3, seconds: f64, cell_size: CellSize) -> Option<Self> {
        if gm == 0.0 && parent_spin == DVec3::ZERO {
            return self.drifted(seconds, cell_size);
        }
        let start = self.origin.metres(cell_size);
        let orbit = Orbit { gm, position: start, velocity: self.velocity + parent_spin.cross(start) }.after(seconds);
        let (inverse_parent_turn, spin) = (turn(parent_spin * -seconds), self.spin + parent_spin);
        let position = inverse_parent_turn * orbit.position;
        Some(Self {
            origin: self.origin.moved(position - start, cell_size)?,
            rotation: inverse_parent_turn * turn(spin * seconds) * self.rotation,
            velocity: inverse_parent_turn * orbit.velocity - parent_spin.cross(position),
            spin: inverse_parent_turn * spin - parent_spin,
        })
    }
}
