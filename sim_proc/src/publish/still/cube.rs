//! The octree over cells.

use farfield_shm::coords::{Cell, CellSize, SpaceId};

use crate::content::Extent;
use crate::world::Span;

/// A proxy's error is its cube's width over this. A renderer then needs the cubes within a few
/// widths of it at each level, and each proxy has at most a few thousand things in it.
const WIDTH_IN_ERRORS: f64 = 128.0;

/// `2^level` cells along each axis. Cubes sort by level, so each comes before its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::publish) struct Cube {
    pub level: u32,
    index: [i64; 3],
}

impl Cube {
    /// At this level each of the grid's eight octants is one cube.
    const TOP: u32 = 63;

    /// The cube of that level which holds `cell`.
    pub fn around(cell: Cell, level: u32) -> Self {
        Self { level, index: cell.0.map(|index| index >> level) }
    }

    pub fn octants() -> impl Iterator<Item = Self> {
        Self::eight(Self::TOP, [-1; 3])
    }

    fn eight(level: u32, least: [i64; 3]) -> impl Iterator<Item = Self> {
        (0..8).map(move |bits| Self { level, index: std::array::from_fn(|axis| least[axis] + (bits >> axis & 1)) })
    }

    /// A single cell has none.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let level = self.level.checked_sub(1);
        level.into_iter().flat_map(move |level| Self::eight(level, self.index.map(|index| index << 1)))
    }

    pub fn parent(self) -> Option<Self> {
        (self.level < Self::TOP).then(|| Self { level: self.level + 1, index: self.index.map(|index| index >> 1) })
    }

    /// Itself, and then every cube that holds it.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |cube| cube.parent())
    }

    /// Its least cell.
    pub fn cell(self) -> Cell {
        Cell(self.index.map(|index| index << self.level))
    }

    pub fn span(self, space: SpaceId) -> Span {
        let (min, within) = (self.cell(), i64::MAX >> (Self::TOP - self.level));
        Span { space, min, max: Cell(min.0.map(|index| index | within)) }
    }

    pub fn extent(self, size: CellSize) -> Extent {
        self.span(SpaceId::ROOT).extent(size)
    }

    /// Metres by which its proxy may stray.
    pub fn error(self, size: CellSize) -> f64 {
        size.metres() * (1_u64 << self.level) as f64 / WIDTH_IN_ERRORS
    }
}

impl From<Cell> for Cube {
    fn from(cell: Cell) -> Self {
        Self::around(cell, 0)
    }
}
