//! Works out whether each cell around a view is live, frozen or unloaded, for the views that ask.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::{CellSize, SpaceId};
use farfield_shm::wire::{CellState, CellStatus};
use glam::DVec3;

use super::ungenerated_cells::pristine_cells_in;
use crate::content::Extent;
use crate::limits::MAX_SURVEYED_CELLS;
use crate::state::{CellRange, IndexPage, ProcGen};
use crate::world::World;

/// The limits, in cells, of the range to either side of a view. Between them, the range is three live radii.
const RANGE_CELLS: [f64; 2] = [8.0, 24.0];
/// The range is this many times as large up and down, for views from above.
const VERTICAL_FACTOR: f64 = 4.0;

/// The data that the loader thread needs to work out the states.
pub(super) struct CellStatusQuery {
    cell_size: CellSize,
    areas: Vec<ViewArea>,
    live: Vec<CellRange>,
}

/// The box around one view, and the pages that overlap it.
struct ViewArea {
    space: SpaceId,
    extent: Extent,
    procgen: Arc<ProcGen>,
    pages: Vec<Arc<IndexPage>>,
}

impl CellStatusQuery {
    /// Captures the world around `centres`. It costs nothing if there are none.
    pub fn around(centres: &[(SpaceId, DVec3)], world: &World) -> Self {
        let (cell_size, radius) = (world.settings().cell_size, world.settings().live_radius.unwrap_or_default());
        let [min, max] = RANGE_CELLS.map(|cells| cells * cell_size.metres());
        let range = (3.0 * radius).clamp(min, max) * DVec3::new(1.0, VERTICAL_FACTOR, 1.0);
        let area = |&(space, centre): &(SpaceId, DVec3)| {
            let extent = Extent { min: centre - range, max: centre + range };
            let pages = world.frozen.pages_in(space, extent).cloned().collect();
            ViewArea { space, extent, procgen: world.frozen.procgen(space).clone(), pages }
        };
        let areas: Vec<_> = centres.iter().map(area).collect();
        let homes = (!areas.is_empty()).then(|| world.entities.homes()).into_iter().flatten();
        Self {
            cell_size,
            // An entity larger than a cell, such as a floor, says little about the cells that it crosses.
            live: homes.filter(|home| home.min == home.max).collect(),
            areas,
        }
    }

    /// Returns the states in order of cell. If there are too many, those nearest to a view are kept.
    pub fn cells(&self) -> Vec<CellStatus> {
        let mut states = BTreeMap::new();
        for ViewArea { space, extent, procgen, pages } in &self.areas {
            let state = |cell| match procgen.cells.resident(cell) {
                Some(entities) => (!entities.is_empty()).then_some((CellRange::cell(*space, cell), CellState::FROZEN)),
                None => Some((CellRange::cell(*space, cell), CellState::UNLOADED)),
            };
            states.extend(pristine_cells_in(*extent, procgen, pages).into_iter().filter_map(state));
        }
        for frozen_chunk in self.areas.iter().flat_map(|area| &area.pages).flat_map(|page| page.chunks()) {
            let state = states.entry(frozen_chunk.summary.cells.first()).or_insert(CellState::FROZEN);
            if !frozen_chunk.is_resident() {
                *state = CellState::UNLOADED;
            }
        }
        states.extend(self.live.iter().map(|&cell| (cell, CellState::LIVE)));

        let near = |(cell, state): (CellRange, _)| {
            Some((self.distance(cell)?, CellStatus { cell: cell.min, space: cell.space, state }))
        };
        let mut cells: Vec<_> = states.into_iter().filter_map(near).collect();
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        cells.truncate(MAX_SURVEYED_CELLS);
        cells.sort_by_key(|(_, status)| (status.space, status.cell));
        cells.into_iter().map(|(_, status)| status).collect()
    }

    /// Returns the metres to the nearest view whose area overlaps `cell`.
    fn distance(&self, cell: CellRange) -> Option<f64> {
        let extent = cell.extent(self.cell_size);
        let areas = self.areas.iter().filter(|area| area.space == cell.space && area.extent.overlaps(extent));
        areas.map(|area| extent.distance(area.extent.centre())).reduce(f64::min)
    }
}
