//! Finding the copies of a placement that lie in a cell, without visiting the others.

use std::ops::{Range, RangeInclusive};

use farfield_shm::coords::{Cell, CellSize, WorldPosition};
use glam::DVec3;

use super::repeated_entities::{EntityPlacement, Repeat};
use super::repeats_on_planet::RepeatOnPlanet;
use crate::content::math::cell_extent;
use crate::content::{Extent, Landscape};

/// Each method takes the `land` of its space. A copy
/// belongs to the cell that holds its position.
impl EntityPlacement {
    /// Returns the position of copy `index`.
    pub fn position(&self, index: u64, land: Option<&Landscape>) -> DVec3 {
        if let Some(round) = self.round(land) {
            return round.position(index);
        }
        let ground = land.and_then(Landscape::ground);
        let position = self.repeat.map_or(self.spawn.position, |repeat| repeat.position(self.spawn.position, index));
        let land = ground.filter(|_| self.on_terrain).and_then(|ground| ground.height_at(position.x, position.z));
        land.map_or(position, |land| position.with_y(position.y + land))
    }

    /// Returns bounds on the positions of all the copies.
    pub fn span(&self, land: Option<&Landscape>) -> Extent {
        let level = Extent::of([0, self.copies() - 1].map(|index| self.position(index, None)));
        self.on_planet.map_or_else(|| self.raised(level, land), |grid| grid.bounds)
    }

    fn round<'a>(&'a self, land: Option<&'a Landscape>) -> Option<RepeatOnPlanet<'a>> {
        Some(RepeatOnPlanet { grid: self.on_planet.as_ref()?, repeat: self.repeat?, planet: land?.planet()? })
    }

    /// Returns the index and position of each copy in a cell, in ascending order of index.
    pub fn copies_in<'a>(
        &'a self,
        cell: Cell,
        cell_size: CellSize,
        land: Option<&'a Landscape>,
    ) -> impl Iterator<Item = (u64, DVec3)> + 'a {
        let round = self.round(land).map(|round| round.copies_in(cell, cell_size));
        let flat = round.is_none().then(|| self.flat_copies_in(cell, cell_size, land));
        flat.into_iter().flatten().chain(round.into_iter().flatten())
    }

    fn flat_copies_in<'a>(
        &'a self,
        cell: Cell,
        cell_size: CellSize,
        ground: Option<&'a Landscape>,
    ) -> impl Iterator<Item = (u64, DVec3)> + 'a {
        let axes = self.axes(cell_size);
        let [xs, mut ys, zs] = [0, 1, 2].map(|axis| axes[axis].in_cells(cell.0[axis]..=cell.0[axis]));
        if let Some(land) = self.land_under(cell_extent(cell, cell_size), ground) {
            // This widens the range to every layer that the terrain's height could bring into the cell.
            let [low, high] = [land.min.y, land.max.y].map(|land| (land / cell_size.metres()).floor() as i64);
            ys = axes[1].in_cells(cell.0[1].saturating_sub(high + 2)..=cell.0[1].saturating_sub(low - 1));
        }
        let [across, up] = [axes[0].count, axes[1].count];
        let layers = zs.flat_map(move |z| ys.clone().map(move |y| (z * up + y) * across));
        let indices = layers.flat_map(move |start| xs.clone().map(move |x| start + x));
        let copies = indices.map(move |index| (index, self.position(index, ground)));
        copies.filter(move |&(_, position)| cell_size.cell_of(WorldPosition(position)) == cell)
    }

    /// Returns the number of copies in a cell. Unless they stand on terrain, they are not visited.
    pub fn count_in(&self, cell: Cell, cell_size: CellSize, land: Option<&Landscape>) -> u64 {
        if self.on_terrain || self.on_planet.is_some() {
            return self.copies_in(cell, cell_size, land).count() as u64;
        }
        let in_cell =
            self.axes(cell_size).into_iter().zip(cell.0).map(|(repeat_axis, cell)| repeat_axis.in_cells(cell..=cell));
        in_cell.map(|copies| copies.end - copies.start).product()
    }

    /// Returns each cell that overlaps `area` and holds copies, once. On terrain, some may hold none.
    pub fn cells<'a>(
        &'a self,
        area: Extent,
        cell_size: CellSize,
        land: Option<&'a Landscape>,
    ) -> impl Iterator<Item = Cell> + 'a {
        let round = self.round(land).map(|round| round.cells(area, cell_size));
        let flat = round.is_none().then(|| self.flat_cells(area, cell_size, land));
        flat.into_iter().flatten().chain(round.into_iter().flatten())
    }

    fn flat_cells<'a>(
        &'a self,
        area: Extent,
        cell_size: CellSize,
        ground: Option<&'a Landscape>,
    ) -> impl Iterator<Item = Cell> + 'a {
        let cell_of = move |position| cell_size.cell_of(WorldPosition(position)).0;
        let (axes, low, high) = (self.axes(cell_size), cell_of(area.min), cell_of(area.max));
        let along = move |axis: usize| axes[axis].cells(low[axis]..=high[axis]);
        let layers = Extent::of([0, self.copies() - 1].map(|index| self.position(index, None)));
        along(2).flat_map(move |z| along(0).map(move |x| (x, z))).flat_map(move |(x, z)| {
            let land = self.land_under(cell_extent(Cell([x, 0, z]), cell_size), ground);
            let raised = land.map(|land| {
                cell_of(land.min + layers.min)[1].max(low[1])..=cell_of(land.max + layers.max)[1].min(high[1])
            });
            let level = land.is_none().then(|| along(1));
            raised.into_iter().flatten().chain(level.into_iter().flatten()).map(move |y| Cell([x, y, z]))
        })
    }

    fn raised(&self, level: Extent, ground: Option<&Landscape>) -> Extent {
        let land = self.land_under(level, ground);
        land.map_or(level, |land| Extent {
            min: level.min + DVec3::Y * land.min.y,
            max: level.max + DVec3::Y * land.max.y,
        })
    }

    /// Returns the bounds of the terrain under `area`, slightly enlarged to allow for rounding.
    fn land_under(&self, area: Extent, ground: Option<&Landscape>) -> Option<Extent> {
        let Extent { min, max } = ground.filter(|_| self.on_terrain)?.ground()?.extent_under(area)?;
        let slack = 1e-9 * (1.0 + min.y.abs().max(max.y.abs()));
        Some(Extent { min: min - slack, max: max + slack })
    }

    fn axes(&self, cell_size: CellSize) -> [RepeatAxis; 3] {
        let Repeat { count, step } = self.repeat.unwrap_or(Repeat { count: [1; 3], step: DVec3::ZERO });
        [0, 1, 2].map(|axis| RepeatAxis {
            first: self.spawn.position[axis],
            step: step[axis],
            count: count[axis].into(),
            cell_size,
        })
    }
}

/// The copies along one axis. Their cells are monotonic, so they can be found by binary search.
#[derive(Clone, Copy)]
struct RepeatAxis {
    first: f64,
    step: f64,
    count: u64,
    cell_size: CellSize,
}

impl RepeatAxis {
    fn cell(self, copy: u64) -> i64 {
        self.cell_size.cell_of(WorldPosition(DVec3::splat(self.first + self.step * copy as f64))).0[0]
    }

    fn in_cells(self, cells: RangeInclusive<i64>) -> Range<u64> {
        let (low, high) = cells.into_inner();
        if self.step >= 0.0 {
            self.first_where(|cell| cell >= low)..self.first_where(|cell| cell > high)
        } else {
            self.first_where(|cell| cell <= high)..self.first_where(|cell| cell < low)
        }
    }

    /// Returns those of the `cells` that hold a copy.
    fn cells(self, cells: RangeInclusive<i64>) -> impl Iterator<Item = i64> {
        let mut left = self.in_cells(cells);
        std::iter::from_fn(move || {
            let cell = (!left.is_empty()).then(|| self.cell(left.start))?;
            left.start = self.in_cells(cell..=cell).end;
            Some(cell)
        })
    }

    fn first_where(self, holds: impl Fn(i64) -> bool) -> u64 {
        let (mut from, mut to) = (0, self.count);
        while from < to {
            let middle = from.midpoint(to);
            if holds(self.cell(middle)) { to = middle } else { from = middle + 1 }
        }
        from
    }
}
