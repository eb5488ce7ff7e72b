//! The data of a space that never changes, and so may be used from any thread.

use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId};

use super::OctreeCube;
use crate::content::Library;
use crate::state::{CellRange, ProcGen};
use crate::world::World;

/// What is needed to generate a space's cells and to write its nodes.
#[derive(Clone)]
pub(crate) struct SpaceContext {
    pub space: SpaceId,
    pub cell_size: CellSize,
    pub library: Library,
    pub procgen: Arc<ProcGen>,
}

impl SpaceContext {
    pub fn of(world: &World, space: SpaceId) -> Self {
        Self {
            space,
            cell_size: world.settings().cell_size,
            library: world.library().clone(),
            procgen: world.frozen.procgen(space).clone(),
        }
    }

    /// Returns whether the space generates entities over an unbounded area.
    pub fn is_unbounded(&self) -> bool {
        self.procgen.bounded_count().is_none()
    }

    /// Returns whether a generator may put anything in `range`. Unbounded generators count only if asked for.
    pub fn may_generate(&self, range: CellRange, include_unbounded: bool) -> bool {
        if include_unbounded { self.procgen.may_hold(range) } else { self.procgen.may_hold_bounded(range) }
    }

    /// Returns the cells in which anything may be generated, or `None` if there are more than `limit`.
    pub fn generated_cells_up_to(&self, limit: usize) -> Option<Vec<Cell>> {
        if self.is_unbounded() {
            return None;
        }
        let (mut cells, mut frontier) = (Vec::new(), Vec::from_iter(OctreeCube::octants()));
        while let Some(cube) = frontier.pop() {
            if self.procgen.may_hold(cube.cell_range(self.space)) {
                cells.extend((cube.level == 0).then(|| cube.cell()));
                frontier.extend(cube.children());
            }
            if cells.len() > limit {
                return None;
            }
        }
        Some(cells)
    }
}
