//! Finds the pristine cells: those whose generated entities haven't yet been instantiated into the world.

use std::collections::BTreeSet;
use std::sync::Arc;

use farfield_shm::coords::Cell;

use crate::content::Extent;
use crate::limits::MAX_FORESEEN_CELLS;
use crate::state::{IndexPage, ProcGen};

/// Returns the pristine cells in `area` that may hold anything. `pages` are those that overlap the area.
pub(super) fn pristine_cells_in(area: Extent, procgen: &ProcGen, pages: &[Arc<IndexPage>]) -> BTreeSet<Cell> {
    let mut cells = procgen.cells_in(area, MAX_FORESEEN_CELLS);
    pages.iter().flat_map(|page| page.instantiated()).for_each(|cell| _ = cells.remove(&cell));
    cells
}
