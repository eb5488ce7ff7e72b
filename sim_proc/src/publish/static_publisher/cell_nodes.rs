//! The nodes that hold the live, static entities of one cell.

use std::io;
use std::sync::Arc;

use farfield_shm::coords::Cell;
use farfield_shm::wire::EntityId;

use crate::publish::renderable::Renderable;
use crate::publish::static_tree::{Branch, LeafNodeBuilder, RefCountedBlobStore, SpaceContext, StaticCellContent};

/// The most live entities that share a node. It bounds what one change rewrites in a crowded cell.
const MAX_RUN_LENGTH: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct CellNodes {
    pub content: StaticCellContent,
    /// The node of each run in `content`. Runs hold ascending ranges of ids.
    pub written: Vec<Branch>,
}

/// The live, static entities that one packet removes from a cell and adds to it.
#[derive(Debug, Default)]
pub(super) struct RenderableEdit {
    pub removed: Vec<EntityId>,
    pub added: Vec<Renderable>,
}

impl CellNodes {
    /// Rewrites the runs that `edit` affects, and returns the radius of the largest entity added or removed. An entity
    /// that changes slots is listed as both removed and added, and stays.
    pub fn apply(
        &mut self,
        mut edit: RenderableEdit,
        cell: Cell,
        context: &SpaceContext,
        store: &RefCountedBlobStore,
    ) -> io::Result<f32> {
        edit.removed.sort_unstable();
        edit.added.sort_unstable_by_key(|renderable| renderable.id);
        let mut largest = edit.added.iter().map(Renderable::radius).fold(0.0, f32::max);
        // Runs are visited in reverse, so that splitting one doesn't shift those still to come.
        for index in (0..self.written.len().max(1)).rev() {
            let run = self.content.runs.get(index).map_or(&[][..], |(run, _)| run);
            let first = if index == 0 { EntityId::NONE } else { run[0].id };
            let removed = edit.removed.split_off(edit.removed.partition_point(|&id| id < first));
            let mut renderables = edit.added.split_off(edit.added.partition_point(|renderable| renderable.id < first));
            if removed.is_empty() && renderables.is_empty() {
                continue;
            }
            for renderable in run {
                match removed.binary_search(&renderable.id) {
                    Ok(_) => largest = largest.max(renderable.radius()),
                    Err(_) => renderables.push(renderable.clone()),
                }
            }
            renderables.sort_by_key(|renderable| renderable.id);

            let runs = renderables
                .chunks(renderables.len().div_ceil(renderables.len().div_ceil(MAX_RUN_LENGTH).max(1)).max(1));
            let written = runs
                .clone()
                .map(|run| LeafNodeBuilder::write_branch(run, cell, context.cell_size, &context.library, store));
            let written: Vec<_> = written.collect::<Result<_, _>>()?;
            let replaced = index..self.written.len().min(index + 1);
            let new_runs = runs.zip(&written).map(|(run, branch)| (Arc::from(run), branch.extent));
            self.content.runs.splice(replaced.clone(), new_runs);
            self.written.splice(replaced, written);
        }
        Ok(largest)
    }
}
