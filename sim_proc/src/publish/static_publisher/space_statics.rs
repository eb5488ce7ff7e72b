//! Applies each packet's changes to the static content of one space.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use farfield_shm::coords::Cell;

use super::cell_nodes::RenderableEdit;
use super::content_index::ContentIndex;
use super::octree::StaticOctree;
use crate::limits::SMALL_WORLD_CELLS;
use crate::publish::lod_builder::{LodBuilder, LodDemand, LodPlan};
use crate::publish::pending_packet::StaticChange;
use crate::publish::static_tree::{InactiveChunk, OctreeCube, RefCountedBlobStore, SpaceContext};

/// The static publisher's state for one space.
pub(super) struct SpaceStatics {
    pub context: SpaceContext,
    pub store: RefCountedBlobStore,
    pub index: ContentIndex,
    pub tree: StaticOctree,
    demand: LodDemand,
    /// Whether the world's first packet has yet to be applied.
    is_first: bool,
    /// Whether the world is small enough for every chunk to be shown, wherever the views are.
    pub is_small: bool,
    /// The serial of the last packet that changed the demand.
    pub demand_serial: u64,
    /// The serial of the last packet that changed what a view may see.
    pub content_serial: u64,
}

/// What one packet changes in a cell.
#[derive(Default)]
struct CellDelta {
    edit: RenderableEdit,
    has_chunk_changes: bool,
    new_chunks: Vec<InactiveChunk>,
}

impl SpaceStatics {
    pub fn new(context: SpaceContext, store: &RefCountedBlobStore, is_first: bool) -> Self {
        let ((index, tree, demand), store) = (Default::default(), store.for_space(context.space));
        Self { context, store, index, tree, demand, is_first, is_small: true, demand_serial: 0, content_serial: 0 }
    }

    /// Applies one packet's changes, passes them on to the LOD builder, and adopts its new plan if there is one.
    pub fn update(
        &mut self,
        changes: Vec<StaticChange>,
        demand: &LodDemand,
        plan: Option<LodPlan>,
        serial: u64,
        builder: &LodBuilder,
    ) -> io::Result<()> {
        if changes.is_empty()
            && plan.is_none()
            && !self.is_first
            && self.demand == *demand
            && (self.is_small || !self.index.has_eager())
        {
            return Ok(());
        }
        let (had_views, has_views) = (self.demand.has_views(), demand.has_views());
        let (mut deltas, is_first) = (self.group_by_cell(changes), std::mem::take(&mut self.is_first));
        self.is_small = self.is_small && (!is_first || self.add_generated(&mut deltas));
        // Entities that have just frozen were visible in the last packet, and must be in this one.
        let writes_chunks = self.is_small || (has_views && !is_first);
        for (&cell, delta) in &mut deltas {
            self.apply_delta(cell, std::mem::take(delta), writes_chunks, serial)?;
        }

        let is_demand_changed = self.demand != *demand;
        if is_demand_changed {
            self.demand.clone_from(demand);
            self.demand_serial = serial;
        }
        let changed_cells: Vec<Cell> = match (had_views, has_views) {
            (_, false) => Vec::new(),
            (false, true) => self.index.cells.keys().chain(deltas.keys()).copied().collect(),
            (true, true) => deltas.into_keys().collect(),
        };
        if is_demand_changed || !changed_cells.is_empty() {
            self.content_serial = serial;
            builder.submit(
                self.context.space,
                serial,
                &self.demand,
                changed_cells.into_iter().map(|cell| (cell, self.index.cell_update(cell))),
            );
        }

        let superseded = if has_views { plan.as_ref().map(|plan| plan.serial) } else { Some(serial) };
        if let Some(superseded) = superseded.filter(|_| !self.is_small) {
            self.index.forget_eager(superseded, &mut self.tree);
        }
        if let Some(mut plan) = plan {
            // A small world has every chunk in the tree, so there is no hole below any proxy.
            plan.proxies.values_mut().for_each(|proxy| proxy.is_forced &= !self.is_small);
            self.index.apply_plan(plan, &mut self.tree);
        }
        Ok(())
    }

    /// Groups the changes by cell, and updates each cell's list of chunks.
    fn group_by_cell(&mut self, changes: Vec<StaticChange>) -> BTreeMap<Cell, CellDelta> {
        let mut deltas = BTreeMap::<Cell, CellDelta>::new();
        for change in changes {
            let cell = change.cell(self.context.cell_size);
            let (delta, nodes) = (deltas.entry(cell).or_default(), self.index.cells.entry(cell).or_default());
            match change {
                StaticChange::Added(renderable) => delta.edit.added.push(renderable),
                StaticChange::Removed { id, .. } => delta.edit.removed.push(id),
                StaticChange::Frozen { range, frozen_chunks, is_instantiated } => {
                    let replaced: Vec<_> = nodes
                        .content
                        .frozen_chunks
                        .extract_if(.., |frozen_chunk| frozen_chunk.summary.cells == range)
                        .collect();
                    let new = frozen_chunks
                        .iter()
                        .filter(|frozen_chunk| !replaced.iter().any(|other| Arc::ptr_eq(frozen_chunk, other)));
                    delta.new_chunks.extend(new.cloned().map(InactiveChunk::Frozen));
                    nodes.content.frozen_chunks.extend(frozen_chunks);
                    delta.new_chunks.extend(
                        (nodes.content.is_instantiated && !is_instantiated).then_some(InactiveChunk::Generated(cell)),
                    );
                    (nodes.content.is_instantiated, delta.has_chunk_changes) = (is_instantiated, true);
                }
            }
        }
        deltas
    }

    /// Adds every generated chunk to a new world's first changes if the world is small, and returns whether it is.
    fn add_generated(&self, deltas: &mut BTreeMap<Cell, CellDelta>) -> bool {
        let frozen = deltas.values().filter(|delta| !delta.new_chunks.is_empty()).count();
        let cells = SMALL_WORLD_CELLS.checked_sub(frozen).and_then(|limit| self.context.generated_cells_up_to(limit));
        let Some(cells) = cells else { return false };
        for cell in cells.into_iter().filter(|&cell| !self.index.content(cell).is_instantiated) {
            deltas.entry(cell).or_default().new_chunks.push(InactiveChunk::Generated(cell));
        }
        true
    }

    fn apply_delta(&mut self, cell: Cell, delta: CellDelta, writes_chunks: bool, serial: u64) -> io::Result<()> {
        let nodes = self.index.cells.entry(cell).or_default();
        let largest = nodes.apply(delta.edit, cell, &self.context, &self.store)?;
        if nodes.content.is_empty() {
            self.index.cells.remove(&cell);
        }
        // Freezing and thawing only move entities between lists, which doesn't change any proxy.
        if !delta.has_chunk_changes {
            self.index.invalidate_proxies(cell, largest, serial, &self.context, &mut self.tree);
        }
        let new_chunks = if writes_chunks { &delta.new_chunks[..] } else { &[] };
        self.index.write_eager(cell, new_chunks, serial, &self.context, &self.store)?;
        self.tree.mark_dirty(OctreeCube::from(cell));
        Ok(())
    }
}
