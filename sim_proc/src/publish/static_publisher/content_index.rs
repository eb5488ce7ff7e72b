//! The current static content of each cell of a space, and the nodes and proxies written for it so far.
//!
//! A chunk is shown only while its cell's content lists it, whichever thread wrote its node and however long ago. That
//! keeps an entity from showing twice when the LOD builder lags behind a thaw.

use std::collections::BTreeMap;
use std::io;

use farfield_shm::coords::Cell;
use rustc_hash::FxHashMap;

use super::cell_nodes::CellNodes;
use super::octree::{OctreeSource, StaticOctree};
use crate::publish::lod_builder::{CellUpdate, LodPlan};
use crate::publish::static_tree::{
    Branch, InactiveChunk, InactiveChunkId, OctreeCube, RefCountedBlobStore, SpaceContext, StaticCellContent,
};

/// A proxy is visibly wrong if it lacks, or still shows, an object whose radius is this many times its error.
const OBVIOUS_ERROR_RATIO: f64 = 4.0;

#[derive(Default)]
pub(super) struct ContentIndex {
    pub cells: FxHashMap<Cell, CellNodes>,
    /// The LOD builder's latest plan.
    pub plan: LodPlan,
    /// The chunks that were written without waiting for the LOD builder, each with the serial of its packet.
    eager: BTreeMap<Cell, Vec<(InactiveChunkId, Branch, u64)>>,
    /// The cubes whose proxies are visibly wrong, each with the serial of the packet that made it so.
    invalidated: FxHashMap<OctreeCube, u64>,
}

impl ContentIndex {
    pub fn content(&self, cell: Cell) -> StaticCellContent {
        self.cells.get(&cell).map(|nodes| nodes.content.clone()).unwrap_or_default()
    }

    /// Returns what the LOD builder needs to know about a cell.
    pub fn cell_update(&self, cell: Cell) -> CellUpdate {
        let eager = self.eager.get(&cell).into_iter().flatten();
        CellUpdate {
            content: self.content(cell),
            written: eager.map(|(id, branch, _)| (*id, branch.clone())).collect(),
        }
    }

    /// Writes a cell's `new` chunks now, for the packet with that serial, and forgets the chunks that the cell has
    /// lost.
    pub fn write_eager(
        &mut self,
        cell: Cell,
        new: &[InactiveChunk],
        serial: u64,
        context: &SpaceContext,
        store: &RefCountedBlobStore,
    ) -> io::Result<()> {
        let (mut eager, content) = (self.eager.remove(&cell).unwrap_or_default(), self.content(cell));
        eager.retain(|(id, ..)| content.inactive_chunks(cell).any(|chunk| chunk.id() == *id));
        for chunk in new {
            eager.extend(chunk.write(context, store)?.map(|branch| (chunk.id(), branch, serial)));
        }
        self.eager.extend((!eager.is_empty()).then_some((cell, eager)));
        Ok(())
    }

    /// Forgets the chunks written up to that packet, so that the plan decides whether they are shown.
    pub fn forget_eager(&mut self, serial: u64, tree: &mut StaticOctree) {
        self.eager.retain(|&cell, inactive_chunks| {
            if inactive_chunks.extract_if(.., |(.., written)| *written <= serial).count() > 0 {
                tree.mark_dirty(cell.into());
            }
            !inactive_chunks.is_empty()
        });
    }

    pub fn has_eager(&self) -> bool {
        !self.eager.is_empty()
    }

    /// Hides, until they are rebuilt, the proxies in which adding or removing an object of this radius would be
    /// obvious. A proxy can be hidden only if all the detail below it is in the tree.
    pub fn invalidate_proxies(
        &mut self,
        cell: Cell,
        radius: f32,
        serial: u64,
        context: &SpaceContext,
        tree: &mut StaticOctree,
    ) {
        let is_obvious = |cube: &OctreeCube| f64::from(radius) > OBVIOUS_ERROR_RATIO * cube.error(context.cell_size);
        for cube in OctreeCube::from(cell).self_and_ancestors().take_while(is_obvious) {
            if self.plan.proxies.get(&cube).is_some_and(|proxy| proxy.is_complete_below) {
                self.invalidated.insert(cube, serial);
                tree.mark_dirty(cube);
            }
        }
    }

    /// Switches to a newer plan, and marks the cubes that differ as dirty.
    pub fn apply_plan(&mut self, plan: LodPlan, tree: &mut StaticOctree) {
        let before = std::mem::replace(&mut self.plan, plan);
        let plan = &self.plan;
        for (one, other) in [(&before, plan), (plan, &before)] {
            let proxies = one.proxies.iter().filter(|&(cube, proxy)| other.proxies.get(cube) != Some(proxy));
            proxies.for_each(|(&cube, _)| tree.mark_dirty(cube));
            one.inactive_chunks
                .keys()
                .filter(|id| !other.inactive_chunks.contains_key(id))
                .for_each(|id| tree.mark_dirty(id.cell.into()));
        }
        if before.terrain != plan.terrain {
            tree.mark_terrain_dirty();
        }
        self.invalidated.retain(|&cube, &mut since| {
            let proxy = plan.proxies.get(&cube).filter(|proxy| proxy.is_complete_below);
            let stays = proxy.is_some_and(|proxy| plan.serial < since || !proxy.is_fresh);
            if !stays {
                tree.mark_dirty(cube);
            }
            stays
        });
    }
}

impl OctreeSource for ContentIndex {
    fn nodes(&self, cell: Cell) -> Vec<Branch> {
        let (empty, eager) = (CellNodes::default(), self.eager.get(&cell).map_or(&[][..], Vec::as_slice));
        let nodes = self.cells.get(&cell).unwrap_or(&empty);
        let inactive_chunks = nodes.content.inactive_chunks(cell).filter_map(|chunk| {
            let eager_branch = eager.iter().find(|(id, ..)| *id == chunk.id()).map(|(_, branch, _)| branch);
            eager_branch.or_else(|| self.plan.inactive_chunks.get(&chunk.id()))
        });
        nodes.written.iter().chain(inactive_chunks).cloned().collect()
    }

    fn proxy(&self, cube: OctreeCube) -> Option<&Branch> {
        self.plan.proxies.get(&cube).filter(|_| !self.invalidated.contains_key(&cube)).map(|proxy| &proxy.branch)
    }

    fn is_forced(&self, cube: OctreeCube) -> bool {
        self.plan.proxies.get(&cube).is_some_and(|proxy| proxy.is_forced)
    }

    fn terrain(&self) -> &[Branch] {
        &self.plan.terrain
    }
}
