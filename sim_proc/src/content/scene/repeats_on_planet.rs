//! Repeats that follow the curve of a planet. Their steps along X and Z are over the ground, and those along Y are up.

use std::f64::consts::PI;

use farfield_shm::coords::{Cell, CellSize, WorldPosition};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::repeated_entities::Repeat;
use crate::content::math::cell_extent;
use crate::content::procgen::{Chart, cells_where};
use crate::content::{Extent, PlanetSurface};

/// What a repeat on a planet has beside its counts and steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::content) struct PlanetGrid {
    /// Its centre is under the first copy.
    #[serde(rename = "chart")]
    pub chart: Chart,
    /// The height of the first copy above the ground if the repeat is `on_ground`, and else above the ellipsoid.
    #[serde(rename = "height")]
    height: f64,
    #[serde(rename = "on_ground")]
    on_ground: bool,
    /// Bounds on the positions of the copies.
    #[serde(rename = "bounds")]
    pub bounds: Extent,
}

/// A repeat with its grid and its planet.
#[derive(Clone, Copy)]
pub(super) struct RepeatOnPlanet<'a> {
    pub repeat: Repeat,
    pub grid: &'a PlanetGrid,
    pub planet: &'a PlanetSurface,
}

impl PlanetGrid {
    /// Returns the grid whose first copy is at `first`, where the steps are along `axes`.
    pub fn new(repeat: Repeat, planet: &PlanetSurface, first: DVec3, axes: DQuat, on_ground: bool) -> Self {
        let (ellipsoid, up) = (planet.planet().ellipsoid(), axes * DVec3::Y);
        let (height, _) = ellipsoid.height_and_up(first);
        let ground = if on_ground { planet.standing_height(up) } else { 0.0 };
        let chart = Chart::equidistant(ellipsoid, axes, height);
        let grid = Self { chart, height: height - ground, on_ground, bounds: Extent::EMPTY };
        let cap = (up, chart.angle_of(repeat.last_offset().xz().length()).min(PI));
        Self {
            bounds: planet.extent_of_cap(cap, RepeatOnPlanet { repeat, grid: &grid, planet }.heights_in(cap)),
            ..grid
        }
    }
}

impl Repeat {
    fn last_offset(&self) -> DVec3 {
        self.position(DVec3::ZERO, self.copies() - 1)
    }
}

impl<'a> RepeatOnPlanet<'a> {
    pub fn position(self, index: u64) -> DVec3 {
        let offset = self.repeat.position(DVec3::ZERO, index);
        let direction = self.grid.chart.direction(offset.xz());
        let ground = if self.grid.on_ground { self.planet.standing_height(direction) } else { 0.0 };
        self.planet.planet().ellipsoid().point(direction, ground + self.grid.height + offset.y)
    }

    fn heights_in(self, cap: (DVec3, f64)) -> [f64; 2] {
        let [low, high] = if self.grid.on_ground { self.planet.standing_range(cap) } else { [0.0; 2] };
        let rise = self.repeat.last_offset().y;
        [low + rise.min(0.0), high + rise.max(0.0)].map(|height| height + self.grid.height)
    }

    /// Returns the first and the last index along X and along Z of the copies that may be in `area`, if any may.
    fn indices_in(self, area: Extent) -> Option<[[u64; 2]; 2]> {
        let area = Some(area.intersection(self.grid.bounds)).filter(|area| !area.is_empty())?;
        let (cap, chart) = (self.planet.cap_of(area), self.grid.chart);
        // Copies that pass the antipode come round again.
        let wraps = chart.angle_of(self.repeat.last_offset().xz().length()) > PI;
        let ends = if wraps { [DVec2::NEG_INFINITY, DVec2::INFINITY] } else { chart.bounds(cap.0, cap.1) };
        let along = |axis: usize| {
            let (step, last) = (self.repeat.step[2 * axis], f64::from(self.repeat.count[2 * axis] - 1));
            let [from, to] = [(ends[0][axis] - 1e-6) / step, (ends[1][axis] + 1e-6) / step];
            let [first, last] = [from.min(to).ceil().max(0.0), from.max(to).floor().min(last)];
            (first <= last).then_some([first as u64, last as u64])
        };
        Some([along(0)?, along(1)?]).filter(|_| self.planet.reaches_heights(area, self.heights_in(cap)))
    }

    pub fn copies_in(self, cell: Cell, size: CellSize) -> impl Iterator<Item = (u64, DVec3)> + 'a {
        let [across, up, _] = self.repeat.count.map(u64::from);
        let indices =
            self.indices_in(cell_extent(cell, size)).into_iter().flat_map(move |[[left, right], [near, far]]| {
                (near * up..(far + 1) * up).flat_map(move |layer| layer * across + left..=layer * across + right)
            });
        let copies = indices.map(move |index| (index, self.position(index)));
        copies.filter(move |&(_, position)| size.cell_of(WorldPosition(position)) == cell)
    }

    pub fn cells(self, area: Extent, size: CellSize) -> impl Iterator<Item = Cell> + 'a {
        let reach = self.grid.bounds.grown(size.metres());
        cells_where(area.intersection(reach), size, move |cells| self.indices_in(cells).is_some())
    }
}
