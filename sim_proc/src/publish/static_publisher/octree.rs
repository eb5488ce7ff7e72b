//! The sparse octree of nodes above the cells. A cube has a node only if it has a proxy or more than one branch.

use std::collections::BTreeSet;
use std::io;

use farfield_shm::coords::{Cell, CellSize};
use rustc_hash::FxHashMap;

use crate::publish::static_tree::{Branch, InnerNode, OctreeCube, RefCountedBlobStore};

/// Supplies the octree with its leaves, proxies and terrain.
pub(super) trait OctreeSource {
    /// Returns the nodes of a cell.
    fn nodes(&self, cell: Cell) -> Vec<Branch>;
    /// Returns a branch with the cube's proxy, if it should have one.
    fn proxy(&self, cube: OctreeCube) -> Option<&Branch>;
    /// Returns whether renderers must draw the cube's proxy, because the detail below it has holes.
    fn is_forced(&self, cube: OctreeCube) -> bool;
    fn terrain(&self) -> &[Branch];
}

#[derive(Debug, Default)]
pub(super) struct StaticOctree {
    branches: FxHashMap<OctreeCube, Branch>,
    dirty: BTreeSet<OctreeCube>,
    /// The branches that this space adds to the root node.
    pub top: Vec<Branch>,
    is_top_dirty: bool,
}

impl StaticOctree {
    pub fn mark_dirty(&mut self, cube: OctreeCube) {
        self.dirty.insert(cube);
    }

    pub fn mark_terrain_dirty(&mut self) {
        self.is_top_dirty = true;
    }

    /// Rewrites the dirty cubes and their ancestors, and returns whether [`top`](Self::top) has changed.
    pub fn write(
        &mut self,
        source: &impl OctreeSource,
        size: CellSize,
        store: &RefCountedBlobStore,
    ) -> io::Result<bool> {
        while let Some(cube) = self.dirty.pop_first() {
            let branch = self.branch(cube, source, size, store)?;
            if branch.as_ref() == self.branches.get(&cube) {
                continue;
            }
            match branch {
                Some(branch) => self.branches.insert(cube, branch),
                None => self.branches.remove(&cube),
            };
            self.dirty.extend(cube.parent());
            self.is_top_dirty = true;
        }
        if self.is_top_dirty {
            let octants = OctreeCube::octants().filter_map(|cube| self.branches.get(&cube));
            self.top = octants.chain(source.terrain()).cloned().collect();
        }
        Ok(std::mem::take(&mut self.is_top_dirty))
    }

    fn branch(
        &self,
        cube: OctreeCube,
        source: &impl OctreeSource,
        size: CellSize,
        store: &RefCountedBlobStore,
    ) -> io::Result<Option<Branch>> {
        let mut children: Vec<_> = match cube.level {
            0 => source.nodes(cube.cell()).into_iter().zip(1..).map(|(node, part)| Branch { part, ..node }).collect(),
            _ => cube.children().filter_map(|child| self.branches.get(&child).cloned()).collect(),
        };
        let coarse = source.proxy(cube);
        if coarse.is_none() && (children.is_empty() || (children.len() == 1 && cube.level > 0)) {
            return Ok(children.pop());
        }
        let (fine, coarse) = (InnerNode::default().join(&children, size, store)?, coarse.unwrap_or(&Branch::EMPTY));
        let is_forced = fine.node.is_some() && source.is_forced(cube);
        Ok(Some(Branch {
            cell: cube.cell(),
            level: cube.level,
            extent: fine.extent.union(coarse.extent),
            instances: fine.instances.max(coarse.instances),
            proxy: coarse.proxy.clone().map(|(proxy, error)| (proxy, if is_forced { 0.0 } else { error })),
            ..fine
        }))
    }
}
