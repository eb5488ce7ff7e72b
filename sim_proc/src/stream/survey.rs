//! The state of the cells around the views that ask for it.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::{CellSize, SpaceId};
use farfield_shm::wire::{CellState, CellStatus};
use glam::DVec3;

use super::outlook::pristine_in;
use crate::content::Extent;
use crate::limits::MAX_SURVEYED_CELLS;
use crate::world::{Page, Sources, Span, World};

/// The least and the most cells that it reaches to either side of a view. Between them, it reaches
/// three live radii.
const REACH_CELLS: [f64; 2] = [8.0, 24.0];
/// It reaches this many times as far up and down, for a view from above.
const HEIGHT: f64 = 4.0;

/// What the loader needs to work the states out.
pub(super) struct Survey {
    cell_size: CellSize,
    windows: Vec<Window>,
    live: Vec<Span>,
}

/// What is around one view.
struct Window {
    space: SpaceId,
    extent: Extent,
    sources: Arc<Sources>,
    pages: Vec<Arc<Page>>,
}

impl Survey {
    /// It costs nothing if there are no `centres`.
    pub fn around(centres: &[(SpaceId, DVec3)], world: &World) -> Self {
        let (cell_size, radius) = (world.settings().cell_size, world.settings().live_radius.unwrap_or_default());
        let [least, most] = REACH_CELLS.map(|cells| cells * cell_size.metres());
        let reach = (3.0 * radius).clamp(least, most) * DVec3::new(1.0, HEIGHT, 1.0);
        let window = |&(space, centre): &(SpaceId, DVec3)| {
            let extent = Extent { min: centre - reach, max: centre + reach };
            let pages = world.frozen.pages_in(space, extent).cloned().collect();
            Window { space, extent, sources: world.frozen.sources(space).clone(), pages }
        };
        let windows: Vec<_> = centres.iter().map(window).collect();
        let homes = (!windows.is_empty()).then(|| world.live.homes()).into_iter().flatten();
        Self {
            cell_size,
            // What is larger than a cell, such as a floor, says little about the cells that it crosses.
            live: homes.filter(|home| home.min == home.max).collect(),

            windows,
        }
    }

    /// In order of cell. If there are too many, those nearest to a view.
    pub fn cells(&self) -> Vec<CellStatus> {
        let mut states = BTreeMap::new();
        for Window { space, extent, sources, pages } in &self.windows {
            let state = |cell| match sources.cells.resident(cell) {
                Some(entities) => (!entities.is_empty()).then_some((Span::cell(*space, cell), CellState::FROZEN)),
                None => Some((Span::cell(*space, cell), CellState::UNLOADED)),
            };
            states.extend(pristine_in(*extent, sources, pages).into_iter().filter_map(state));
        }
        for parcel in self.windows.iter().flat_map(|window| &window.pages).flat_map(|page| page.parcels()) {
            let state = states.entry(parcel.label.span.first()).or_insert(CellState::FROZEN);
            if !parcel.is_resident() {
                *state = CellState::UNLOADED;
            }
        }
        states.extend(self.live.iter().map(|&cell| (cell, CellState::LIVE)));

        let near = |(cell, state): (Span, _)| {
            Some((self.distance(cell)?, CellStatus { cell: cell.min, space: cell.space, state }))
        };
        let mut cells: Vec<_> = states.into_iter().filter_map(near).collect();
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        cells.truncate(MAX_SURVEYED_CELLS);
        cells.sort_by_key(|(_, status)| (status.space, status.cell));
        cells.into_iter().map(|(_, status)| status).collect()
    }

    /// Metres to the nearest view that has `cell` in its window.
    fn distance(&self, cell: Span) -> Option<f64> {
        let extent = cell.extent(self.cell_size);
        let windows = self.windows.iter().filter(|window| window.space == cell.space && window.extent.overlaps(extent));
        windows.map(|window| extent.distance(window.extent.centre())).reduce(f64::min)
    }
}
