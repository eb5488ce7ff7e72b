//! The cell grid, and the one place where a position narrows to f32.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_CELL_SIZE_LOG2, MIN_CELL_SIZE_LOG2};

/// The id of a reference frame, which Farfield calls a space. Every position belongs to one.
#[doc(alias = "reference frame")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct SpaceId(pub u32);

impl SpaceId {
    /// The root space, which is the absolute world.
    pub const ROOT: Self = Self(0);
}

/// An absolute position in a space, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorldPosition(pub DVec3);

/// The integer coordinates of one cube of the grid. Cell `[0, 0, 0]` has its minimum corner at the space's origin.
#[doc(alias = "chunk")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Cell(pub [i64; 3]);

/// A position as packets carry it: a cell, and an f32 offset from that cell's minimum corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CellPosition {
    /// The cell that the offset is measured from.
    pub cell: Cell,
    /// Metres from the cell's minimum corner. Rounding may bring it up to the cell's full width.
    pub offset: Vec3,
}

/// The width of a cell: a power of two, so that dividing by it and multiplying back are exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct CellSize {
    log2: u32,
}

impl Default for CellSize {
    /// Returns 256 m, at which an offset's rounding error is at most 0.008 mm on each axis.
    fn default() -> Self {
        Self { log2: 8 }
    }
}

impl CellSize {
    /// Returns the size of `2^log2` metres, if that is within the [limits](crate::limits).
    pub fn from_log2(log2: u32) -> Option<Self> {
        (MIN_CELL_SIZE_LOG2..=MAX_CELL_SIZE_LOG2).contains(&log2).then_some(Self { log2 })
    }

    /// Returns the base-two logarithm of the width in metres.
    pub fn log2(self) -> u32 {
        self.log2
    }

    /// Returns the width in metres.
    #[inline]
    pub fn metres(self) -> f64 {
        f64::from(1_u32 << self.log2)
    }

    /// Returns the cell that contains `position`. Positions beyond the grid are clamped to its outermost cells.
    #[inline]
    pub fn cell_of(self, position: WorldPosition) -> Cell {
        Cell(position.0.to_array().map(|metres| {
            // Truncating and correcting avoids `floor`, a library call on baseline x86-64.
            let cells = metres * self.metres().recip();
            let truncated = cells as i64;
            truncated.saturating_sub(i64::from(truncated as f64 > cells))
        }))
    }

    /// Returns the minimum corner of `cell`.
    #[inline]
    pub fn corner(self, cell: Cell) -> WorldPosition {
        WorldPosition(DVec3::from_array(cell.0.map(|index| index as f64)) * self.metres())
    }

    /// Returns the displacement in metres from `from`'s corner to `to`'s. Cells are subtracted as integers, so
    /// neighbours are exactly one width apart however far out they lie.
    #[inline]
    pub fn between(self, from: Cell, to: Cell) -> DVec3 {
        let cells = std::array::from_fn(|axis| {
            let (from, to) = (from.0[axis], to.0[axis]);
            to.checked_sub(from).map_or_else(|| to as f64 - from as f64, |cells| cells as f64)
        });
        DVec3::from_array(cells) * self.metres()
    }

    /// Splits a position into its cell and offset.
    #[inline]
    pub fn split(self, position: WorldPosition) -> CellPosition {
        let cell = self.cell_of(position);
        CellPosition { cell, offset: position.offset_from(self.corner(cell)) }
    }

    /// Reverses [`split`](Self::split), to within the offset's rounding.
    #[inline]
    pub fn join(self, position: CellPosition) -> WorldPosition {
        WorldPosition(self.corner(position.cell).0 + position.offset.as_dvec3())
    }
}

impl WorldPosition {
    /// Returns the offset in metres from a cell's `corner`. It subtracts in f64, and only then narrows to f32.
    #[inline]
    pub fn offset_from(self, corner: WorldPosition) -> Vec3 {
        (self.0 - corner.0).as_vec3()
    }
}

impl TryFrom<u32> for CellSize {
    type Error = String;

    fn try_from(metres: u32) -> Result<Self, String> {
        metres.is_power_of_two().then(|| Self::from_log2(metres.ilog2())).flatten().ok_or_else(|| {
            let (narrowest, widest) = (1 << MIN_CELL_SIZE_LOG2, 1 << MAX_CELL_SIZE_LOG2);
            format!("a cell's size must be a power of two from {narrowest} to {widest} m, not {metres}")
        })
    }
}

impl From<CellSize> for u32 {
    fn from(size: CellSize) -> u32 {
        1 << size.log2
    }
}
