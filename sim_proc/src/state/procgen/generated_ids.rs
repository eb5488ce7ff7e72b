//! The ids of scattered and generated entities, from which their cells can be found again.
//!
//! The grid is cut into blocks. A block's ids run on from its hash, and each of its cells has a run of them. Two
//! entities of different blocks have one id with a chance of about 1 in 10^18.

use farfield_shm::coords::{Cell, SpaceId};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::limits::MAX_SEARCHED_BLOCKS;
use crate::state::cell_range::CellRange;
use crate::state::global_state::GENERATED_ID;

/// The size of a new world's blocks. In a world from a save of 0.1.0, each cell is a block.
pub(crate) const ID_BLOCK_LOG2: [u32; 3] = [11, 8, 11];
/// The ids that each cell has, as a power of two.
const RUN_LOG2: u32 = 28;

#[derive(Clone, Copy)]
pub(super) struct GeneratedIds {
    pub space: SpaceId,
    pub block_log2: [u32; 3],
}

impl GeneratedIds {
    /// The id of a cell's first entity, without [`GENERATED_ID`].
    pub fn first_in(self, cell: Cell) -> u64 {
        let within = |axis: usize| cell.0[axis] as u64 & ((1 << self.block_log2[axis]) - 1);
        let number = (0..3).fold(0, |number, axis| number << self.block_log2[axis] | within(axis));
        self.first_in_block(self.block_of(cell)).wrapping_add(number << RUN_LOG2)
    }

    fn block_of(self, cell: Cell) -> Cell {
        Cell(std::array::from_fn(|axis| cell.0[axis] >> self.block_log2[axis]))
    }

    fn first_in_block(self, block: Cell) -> u64 {
        xxh3_64_with_seed(bytemuck::bytes_of(&block), self.space.0.into())
    }

    /// The cell of `block` that would have this id among its first `count`, if there is one.
    fn cell_in(self, block: Cell, id: u64, count: u64) -> Option<Cell> {
        let offset = id.wrapping_sub(self.first_in_block(block)) & !GENERATED_ID;
        let (mut number, mut cell) = (offset >> RUN_LOG2, block);
        for axis in (0..3).rev() {
            let log2 = self.block_log2[axis];
            (cell.0[axis], number) = (block.0[axis] << log2 | (number & ((1 << log2) - 1)) as i64, number >> log2);
        }
        (number == 0 && offset & ((1 << RUN_LOG2) - 1) < count).then_some(cell)
    }

    /// Finds the cell that `has_it`. Each source is a range of cells, which is searched outward from one of them.
    pub fn search(
        self,
        id: u64,
        sources: &[(CellRange, Cell)],
        count: u64,
        has_it: impl Fn(Cell) -> bool,
    ) -> Option<Cell> {
        let blocks = |radius: i64, &(range, centre): &(CellRange, Cell)| {
            let [min, max, centre] = [range.min, range.max, centre].map(|cell| self.block_of(cell).0);
            let min = Cell(std::array::from_fn(|axis| min[axis].max(centre[axis] - radius)));
            CellRange { min, max: Cell(std::array::from_fn(|axis| max[axis].min(centre[axis] + radius))), ..range }
        };
        let size =
            |range: &CellRange| (0..3).map(|axis| range.max.0[axis].abs_diff(range.min.0[axis]) + 1).product::<u64>();
        let mut searched = Vec::<CellRange>::new();
        for radius in (0..20).map(|step| 1 << step) {
            for range in
                sources.iter().map(|source| blocks(radius, source)).filter(|it| size(it) <= MAX_SEARCHED_BLOCKS)
            {
                if searched.iter().any(|done| done.contains(range)) {
                    continue;
                }
                let found = range.cells().filter_map(|block| self.cell_in(block, id, count)).find(|&cell| has_it(cell));
                if found.is_some() {
                    return found;
                }
                searched.push(range);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_found_in_the_blocks_around_its_source_and_not_past_the_limit() {
        let ids = GeneratedIds { space: SpaceId::ROOT, block_log2: ID_BLOCK_LOG2 };
        let plain = CellRange {
            space: SpaceId::ROOT,
            min: Cell([-(1 << 40), 0, -(1 << 40)]),
            max: Cell([1 << 40, 0, 1 << 40]),
        };
        let found = |blocks: i64| {
            let cell = Cell([(blocks << ID_BLOCK_LOG2[0]) + 5, 0, -77]);
            let id = GENERATED_ID | ids.first_in(cell).wrapping_add(3);
            ids.search(id, &[(plain, Cell::default())], 10, |_| true) == Some(cell)
        };
        let side = MAX_SEARCHED_BLOCKS.isqrt() as i64;
        assert_eq!([0, -3, side / 4, side / 2 + 1].map(found), [true, true, true, false]);
    }
}
