//! Where a space lies in its parent, and how it moves from there.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{Cell, CellSize, Orbit};

impl Cell {
    /// The sum, unless it is beyond the grid.
    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.each_axis(other, i64::checked_add)
    }

    /// The difference, unless it is beyond the grid.
    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.each_axis(other, i64::checked_sub)
    }

    fn each_axis(self, other: Self, combine: fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let along = |axis: usize| combine(self.0[axis], other.0[axis]);
        Some(Self([along(0)?, along(1)?, along(2)?]))
    }
}

/// A position that is equally exact all over the grid, which reaches 2.4e21 m with cells of 256 m.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GridPosition {
    /// The cell that the offset is measured from.
    pub cell: Cell,
    /// Metres from the cell's minimum corner.
    pub offset: DVec3,
}

impl GridPosition {
    /// The position `metres` further on, in the cell that holds it, unless that is beyond the grid.
    #[must_use]
    pub fn moved(self, metres: DVec3, cell_size: CellSize) -> Option<Self> {
        // Whole cells come off first, so that a long move doesn't round the offset away.
        let split = |metres: DVec3| {
            let cells = (metres / cell_size.metres()).floor();
            let fits = cells.abs().cmplt(DVec3::splat(i64::MAX as f64)).all();
            fits.then(|| (Cell(cells.to_array().map(|cells| cells as i64)), metres - cells * cell_size.metres()))
        };
        let (whole, rest) = split(metres)?;
        let (carried, offset) = split(self.offset + rest)?;
        Some(Self { cell: self.cell.checked_add(whole.checked_add(carried)?)?, offset })
    }

    /// The metres from here to `other`. Cells are subtracted as integers.
    #[inline]
    pub fn to(self, other: Self, cell_size: CellSize) -> DVec3 {
        cell_size.between(self.cell, other.cell) + (other.offset - self.offset)
    }

    /// The metres from the origin, as nearly as f64 holds them.
    #[inline]
    pub fn metres(self, cell_size: CellSize) -> DVec3 {
        cell_size.corner(self.cell).0 + self.offset
    }

    /// As [`moved`](Self::moved), but what the grid can't hold stays in the offset.
    pub(crate) fn shifted(self, metres: DVec3, cell_size: CellSize) -> Self {
        self.moved(metres, cell_size).unwrap_or(Self { cell: self.cell, offset: self.offset + metres })
    }
}

/// The rotation about `axis` by its length in radians. Every platform gives the same bits.
pub fn turn(axis: DVec3) -> DQuat {
    let angle = axis.length();
    if angle == 0.0 {
        return DQuat::IDENTITY;
    }
    let (sin, cos) = libm::sincos(angle / 2.0);
    DQuat::from_vec4((axis * (sin / angle)).extend(cos))
}

/// Where a space lies and how it moves, all in its parent's coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Its origin.
    pub origin: GridPosition,
    /// Takes its axes to the parent's.
    pub rotation: DQuat,
    /// Of its origin, in metres a second.
    pub velocity: DVec3,
    /// In radians a second.
    pub spin: DVec3,
}

impl Placement {
    /// Where something that is placed at `inner` in this space lies in this space's parent.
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

    /// Where it is after `seconds` of steady velocity and spin, unless that is beyond the grid.
    #[must_use]
    #[doc(hidden)]
    pub fn drifted(&self, seconds: f64, cell_size: CellSize) -> Option<Self> {
        let origin = self.origin.moved(self.velocity * seconds, cell_size)?;
        Some(Self { origin, rotation: turn(self.spin * seconds) * self.rotation, ..*self })
    }

    /// Where it is after `seconds` of free fall about a mass of `gm` at the parent's origin, unless that
    /// is beyond the grid. The parent turns under it by `parent_spin`, its
    /// [absolute spin](super::SpaceTree::absolute_spin).
    #[must_use]
    #[doc(hidden)]
    pub fn coasted(&self, gm: f64, parent_spin: DVec3, seconds: f64, cell_size: CellSize) -> Option<Self> {
        if gm == 0.0 && parent_spin == DVec3::ZERO {
            return self.drifted(seconds, cell_size);
        }
        let start = self.origin.metres(cell_size);
        let orbit = Orbit { gm, position: start, velocity: self.velocity + parent_spin.cross(start) }.after(seconds);
        let (back, spin) = (turn(parent_spin * -seconds), self.spin + parent_spin);
        let position = back * orbit.position;
        Some(Self {
            origin: self.origin.moved(position - start, cell_size)?,
            rotation: back * turn(spin * seconds) * self.rotation,
            velocity: back * orbit.velocity - parent_spin.cross(position),
            spin: back * spin - parent_spin,
        })
    }
}
