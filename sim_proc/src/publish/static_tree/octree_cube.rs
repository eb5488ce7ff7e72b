//! Addresses of the nodes of the octree over cells.

use farfield_shm::coords::{Cell, CellSize, SpaceId};

use crate::content::Extent;
use crate::state::CellRange;

/// The ratio of a cube's width to its proxy's geometric error. With this value a renderer needs the cubes within a few
/// widths of it at each level, and each proxy holds at most a few thousand objects.
const WIDTH_PER_ERROR: f64 = 128.0;

/// An octree node that covers `2^level` cells along each axis. Cubes sort by level, so each comes before its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct OctreeCube {
    pub level: u32,
    index: [i64; 3],
}

impl OctreeCube {
    /// At this level each of the grid's eight octants is one cube.
    const TOP_LEVEL: u32 = 63;

    /// Returns the cube of that level which contains `cell`.
    pub fn containing(cell: Cell, level: u32) -> Self {
        Self { level, index: cell.0.map(|index| index >> level) }
    }

    pub fn octants() -> impl Iterator<Item = Self> {
        Self::block_of_eight(Self::TOP_LEVEL, [-1; 3])
    }

    fn block_of_eight(level: u32, min: [i64; 3]) -> impl Iterator<Item = Self> {
        (0..8).map(move |bits| Self { level, index: std::array::from_fn(|axis| min[axis] + (bits >> axis & 1)) })
    }

    /// Returns the eight children, or none at level 0.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let level = self.level.checked_sub(1);
        level.into_iter().flat_map(move |level| Self::block_of_eight(level, self.index.map(|index| index << 1)))
    }

    pub fn parent(self) -> Option<Self> {
        (self.level < Self::TOP_LEVEL)
            .then(|| Self { level: self.level + 1, index: self.index.map(|index| index >> 1) })
    }

    pub fn self_and_ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |cube| cube.parent())
    }

    /// Returns the cell at the minimum corner.
    pub fn cell(self) -> Cell {
        Cell(self.index.map(|index| index << self.level))
    }

    pub fn cell_range(self, space: SpaceId) -> CellRange {
        let (min, mask) = (self.cell(), i64::MAX >> (Self::TOP_LEVEL - self.level));
        CellRange { space, min, max: Cell(min.0.map(|index| index | mask)) }
    }

    pub fn extent(self, size: CellSize) -> Extent {
        self.cell_range(SpaceId::ROOT).extent(size)
    }

    /// Returns the geometric error, in metres, that the cube's proxy is allowed.
    pub fn error(self, size: CellSize) -> f64 {
        size.metres() * (1_u64 << self.level) as f64 / WIDTH_PER_ERROR
    }
}

impl From<Cell> for OctreeCube {
    fn from(cell: Cell) -> Self {
        Self::containing(cell, 0)
    }
}
