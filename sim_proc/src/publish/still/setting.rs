//! What is fixed for a space's whole life, and so may be used from any thread.

use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId};

use super::Cube;
use crate::content::Library;
use crate::world::{Sources, Span, World};

#[derive(Clone)]
pub(in crate::publish) struct Setting {
    pub space: SpaceId,
    pub cell_size: CellSize,
    pub library: Library,
    pub sources: Arc<Sources>,
}

impl Setting {
    pub fn of(world: &World, space: SpaceId) -> Self {
        Self {
            space,
            cell_size: world.settings().cell_size,
            library: world.library().clone(),
            sources: world.frozen.sources(space).clone(),
        }
    }

    /// Whether it generates entities without bounds.
    pub fn is_endless(&self) -> bool {
        self.sources.bounded_count().is_none()
    }

    pub fn may_generate(&self, span: Span, endless_too: bool) -> bool {
        if endless_too { self.sources.may_hold(span) } else { self.sources.may_hold_bounded(span) }
    }

    /// The cells in which anything may be generated, if there are at `most` that many.
    pub fn few_generated_cells(&self, most: usize) -> Option<Vec<Cell>> {
        if self.is_endless() {
            return None;
        }
        let (mut cells, mut frontier) = (Vec::new(), Vec::from_iter(Cube::octants()));
        while let Some(cube) = frontier.pop() {
            if self.sources.may_hold(cube.span(self.space)) {
                cells.extend((cube.level == 0).then(|| cube.cell()));
                frontier.extend(cube.children());
            }
            if cells.len() > most {
                return None;
            }
        }
        Some(cells)
    }
}
