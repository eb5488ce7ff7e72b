//! Boxes of cells, and a sparse map of them over the whole i64 grid.

use std::collections::BTreeMap;
use std::fmt;

use farfield_shm::coords::{Cell, CellSize, SpaceId, WorldPosition};
use serde::{Deserialize, Serialize};

use crate::content::Extent;

/// The cells of one space from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Span {
    pub space: SpaceId,
    pub min: Cell,
    pub max: Cell,
}

impl Span {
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

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.min == self.max {
            write!(f, "cell {:?}", self.min.0)?;
        } else {
            write!(f, "cells {:?} to {:?}", self.min.0, self.max.0)?;
        }
        if self.space == SpaceId::ROOT { Ok(()) } else { write!(f, " of space #{}", self.space.0) }
    }
}

/// Values by span. A search costs what lies near it, plus the few spans that are wide, and never
/// the number of cells that it covers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SpanMap<T> {
    narrow: BTreeMap<Span, T>,
    wide: BTreeMap<Span, T>,
}

impl<T> Default for SpanMap<T> {
    fn default() -> Self {
        Self { narrow: BTreeMap::new(), wide: BTreeMap::new() }
    }
}

impl<T> SpanMap<T> {
    fn half(&mut self, span: Span) -> &mut BTreeMap<Span, T> {
        if span.is_narrow() { &mut self.narrow } else { &mut self.wide }
    }

    pub fn entry(&mut self, span: Span) -> std::collections::btree_map::Entry<'_, Span, T> {
        self.half(span).entry(span)
    }

    pub fn get(&self, span: Span) -> Option<&T> {
        if span.is_narrow() { self.narrow.get(&span) } else { self.wide.get(&span) }
    }

    pub fn insert(&mut self, span: Span, value: T) {
        self.half(span).insert(span, value);
    }

    pub fn remove(&mut self, span: Span) -> Option<T> {
        self.half(span).remove(&span)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Span, &T)> {
        self.narrow.iter().chain(&self.wide).map(|(&span, value)| (span, value))
    }

    /// The entries that share a cell with `area`, in a fixed order.
    pub fn overlapping(&self, area: Span) -> impl Iterator<Item = (Span, &T)> {
        let [least, most] = [area.min.0.map(|index| index.saturating_sub(1)), area.max.0];
        let from = move |min: [i64; 3]| Span { min: Cell(min), max: Cell([i64::MIN; 3]), ..area };
        let at_or_after = move |min| self.narrow.range(from(min)..);
        // Keys sort by space, x, then y, then z, so on leaving the area the search leaps to its next row.
        let mut rest = at_or_after(least);
        let narrow = std::iter::from_fn(move || {
            loop {
                let (span, value) = rest.next()?;
                let [x, y, z] = span.min.0;
                rest = at_or_after(if span.space != area.space || x > most[0] {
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
                    return Some((span, value));
                });
            }
        });
        let wide = self.wide.range(from([i64::MIN; 3])..).take_while(move |(span, _)| span.space == area.space);
        narrow.chain(wide).map(|(&span, value)| (span, value)).filter(move |(span, _)| span.overlaps(area))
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
            let mut span = |widest: usize| {
                let min = [(); 3].map(|()| base + random.index(9) as i64);
                Span {
                    space: SpaceId(random.index(3) as u32),
                    min: Cell(min),
                    max: Cell(min.map(|index| index.saturating_add(random.index(widest) as i64))),
                }
            };
            let mut map = SpanMap::default();
            (0..400).for_each(|count| map.insert(span(if count % 10 == 0 { 6 } else { 2 }), ()));
            for area in (0..200).map(|_| span(4)) {
                let scanned: Vec<_> = map.iter().filter(|(span, ())| span.overlaps(area)).collect();
                assert_eq!(map.overlapping(area).collect::<Vec<_>>(), scanned);
            }
        }
    }
}
