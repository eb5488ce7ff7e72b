//! Boxes of cells, and a sparse map of them over the whole i64 grid.

use std::collections::BTreeMap;
use std::fmt;

use farfield_shm::coords::{Cell, CellSize, SpaceId, WorldPosition};
use serde::{Deserialize, Serialize};

use crate::content::Extent;

/// The cells of one space from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct CellRange {
    pub space: SpaceId,
    pub min: Cell,
    pub max: Cell,
}

impl CellRange {
    pub fn cell(space: SpaceId, cell: Cell) -> Self {
        Self { space, min: cell, max: cell }
    }

    /// Every cell of a space.
    pub fn whole(space: SpaceId) -> Self {
        Self { space, min: Cell([i64::MIN; 3]), max: Cell([i64::MAX; 3]) }
    }

    /// Its least cell.
    pub fn first(self) -> Self {
        Self::cell(self.space, self.min)
    }

    /// The cells that `extent` touches.
    pub fn of(space: SpaceId, extent: Extent, size: CellSize) -> Self {
        Self { space, min: size.cell_of(WorldPosition(extent.min)), max: size.cell_of(WorldPosition(extent.max)) }
    }

    pub fn extent(self, size: CellSize) -> Extent {
        Extent { min: size.corner(self.min).0, max: size.corner(self.max).0 + size.metres() }
    }

    /// Every cell, in order.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let along = move |axis: usize| self.min.0[axis]..=self.max.0[axis];
        along(0).flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| Cell([x, y, z]))))
    }

    /// Both must be in one space.
    pub fn union(self, other: Self) -> Self {
        let pick =
            |a: Cell, b: Cell, pick: fn(i64, i64) -> i64| Cell(std::array::from_fn(|axis| pick(a.0[axis], b.0[axis])));
        Self { min: pick(self.min, other.min, i64::min), max: pick(self.max, other.max, i64::max), ..self }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.space == other.space
            && (0..3).all(|axis| self.min.0[axis] <= other.max.0[axis] && other.min.0[axis] <= self.max.0[axis])
    }

    pub fn contains(self, other: Self) -> bool {
        self.space == other.space && self.union(other) == self
    }

    /// Whether it is at most two cells across, as nearly all are.
    fn is_narrow(self) -> bool {
        (0..3).all(|axis| self.max.0[axis].abs_diff(self.min.0[axis]) <= 1)
    }
}

impl fmt::Display for CellRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.min == self.max {
            write!(f, "cell {:?}", self.min.0)?;
        } else {
            write!(f, "cells {:?} to {:?}", self.min.0, self.max.0)?;
        }
        if self.space == SpaceId::ROOT { Ok(()) } else { write!(f, " of space #{}", self.space.0) }
    }
}

/// The grid on which regions claim cells. It is never finer than 64 m, or most bodies would change their claims in most
/// ticks.
pub(crate) fn claim_grid(cell_size: CellSize) -> CellSize {
    CellSize::from_log2(cell_size.log2().max(6)).unwrap_or(cell_size)
}

/// Values by range. A search costs what lies near it, plus the few ranges that are wide, and never
/// the number of cells that it covers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CellRangeMap<T> {
    narrow: BTreeMap<CellRange, T>,
    wide: BTreeMap<CellRange, T>,
}

impl<T> Default for CellRangeMap<T> {
    fn default() -> Self {
        Self { narrow: BTreeMap::new(), wide: BTreeMap::new() }
    }
}

impl<T> CellRangeMap<T> {
    fn half(&mut self, range: CellRange) -> &mut BTreeMap<CellRange, T> {
        if range.is_narrow() { &mut self.narrow } else { &mut self.wide }
    }

    pub fn entry(&mut self, range: CellRange) -> std::collections::btree_map::Entry<'_, CellRange, T> {
        self.half(range).entry(range)
    }

    pub fn get(&self, range: CellRange) -> Option<&T> {
        if range.is_narrow() { self.narrow.get(&range) } else { self.wide.get(&range) }
    }

    pub fn insert(&mut self, range: CellRange, value: T) {
        self.half(range).insert(range, value);
    }

    pub fn remove(&mut self, range: CellRange) -> Option<T> {
        self.half(range).remove(&range)
    }

    pub fn iter(&self) -> impl Iterator<Item = (CellRange, &T)> {
        self.narrow.iter().chain(&self.wide).map(|(&range, value)| (range, value))
    }

    /// The entries that share a cell with `area`, in a fixed order.
    pub fn overlapping(&self, area: CellRange) -> impl Iterator<Item = (CellRange, &T)> {
        let [least, most] = [area.min.0.map(|index| index.saturating_sub(1)), area.max.0];
        let from = move |min: [i64; 3]| CellRange { min: Cell(min), max: Cell([i64::MIN; 3]), ..area };
        let at_or_after = move |min| self.narrow.range(from(min)..);
        // Keys sort by space, x, then y, then z, so on leaving the area the search leaps to its next row.
        let mut rest = at_or_after(least);
        let narrow = std::iter::from_fn(move || {
            loop {
                let (range, value) = rest.next()?;
                let [x, y, z] = range.min.0;
                rest = at_or_after(if range.space != area.space || x > most[0] {
                    return None;
                } else if y < least[1] {
                    [x, least[1], least[2]]
                } else if y > most[1] || (y == most[1] && z > most[2]) {
                    [x.checked_add(1)?, least[1], least[2]]
                } else if z < least[2] {
                    [x, y, least[2]]
                } else if z > most[2] {
                    [x, y + 1, least[2]]
                } else {
                    return Some((range, value));
                });
            }
        });
        let wide = self.wide.range(from([i64::MIN; 3])..).take_while(move |(range, _)| range.space == area.space);
        narrow.chain(wide).map(|(&range, value)| (range, value)).filter(move |(range, _)| range.overlaps(area))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Random;

    #[test]
    fn a_search_finds_what_a_scan_does_out_to_the_edges_of_the_grid() {
        let mut random = Random::new(1);
        for base in [0, i64::MIN, i64::MAX - 8] {
            let mut range = |widest: usize| {
                let min = [(); 3].map(|()| base + random.index(9) as i64);
                CellRange {
                    space: SpaceId(random.index(3) as u32),
                    min: Cell(min),
                    max: Cell(min.map(|index| index.saturating_add(random.index(widest) as i64))),
                }
            };
            let mut map = CellRangeMap::default();
            (0..400).for_each(|count| map.insert(range(if count % 10 == 0 { 6 } else { 2 }), ()));
            for area in (0..200).map(|_| range(4)) {
                let scanned: Vec<_> = map.iter().filter(|(range, ())| range.overlaps(area)).collect();
                assert_eq!(map.overlapping(area).collect::<Vec<_>>(), scanned);
            }
        }
    }
}
