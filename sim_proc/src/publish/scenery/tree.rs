//! The nodes above the cells. Only a cube that has a proxy, or more than one branch, is in the tree.

use std::collections::BTreeSet;
use std::io;

use farfield_shm::coords::{Cell, CellSize};
use rustc_hash::FxHashMap;

use crate::publish::still::{Branch, Cube, Fork, Shelf};

/// Where the tree gets what hangs in it.
pub(super) trait Foliage {
    /// The nodes of a cell.
    fn nodes(&self, cell: Cell) -> Vec<Branch>;
    /// A branch with the proxy of a cube, if it is to have one.
    fn proxy(&self, cube: Cube) -> Option<&Branch>;
    /// Whether what hangs beneath that proxy has holes, which renderers are not to be led into.
    fn is_binding(&self, cube: Cube) -> bool;
    fn terrain(&self) -> Option<&Branch>;
}

#[derive(Debug, Default)]
pub(super) struct Tree {
    branches: FxHashMap<Cube, Branch>,
    changed: BTreeSet<Cube>,
    /// The branches that hang in the root of all spaces.
    pub top: Vec<Branch>,
    is_root_changed: bool,
}

impl Tree {
    pub fn touch(&mut self, cube: Cube) {
        self.changed.insert(cube);
    }

    pub fn touch_terrain(&mut self) {
        self.is_root_changed = true;
    }

    /// Writes the nodes above what has changed, and says whether the [`top`](Self::top) has.
    pub fn write(&mut self, foliage: &impl Foliage, size: CellSize, shelf: &Shelf) -> io::Result<bool> {
        while let Some(cube) = self.changed.pop_first() {
            let branch = self.branch(cube, foliage, size, shelf)?;
            if branch.as_ref() == self.branches.get(&cube) {
                continue;
            }
            match branch {
                Some(branch) => self.branches.insert(cube, branch),
                None => self.branches.remove(&cube),
            };
            self.changed.extend(cube.parent());
            self.is_root_changed = true;
        }
        if self.is_root_changed {
            let octants = Cube::octants().filter_map(|cube| self.branches.get(&cube));
            self.top = octants.chain(foliage.terrain()).cloned().collect();
        }
        Ok(std::mem::take(&mut self.is_root_changed))
    }

    fn branch(&self, cube: Cube, foliage: &impl Foliage, size: CellSize, shelf: &Shelf) -> io::Result<Option<Branch>> {
        let mut children: Vec<_> = match cube.level {
            0 => foliage.nodes(cube.cell()).into_iter().zip(1..).map(|(node, part)| Branch { part, ..node }).collect(),
            _ => cube.children().filter_map(|child| self.branches.get(&child).cloned()).collect(),
        };
        let coarse = foliage.proxy(cube);
        if coarse.is_none() && (children.is_empty() || (children.len() == 1 && cube.level > 0)) {
            return Ok(children.pop());
        }
        let (fine, coarse) = (Fork::default().join(&children, size, shelf)?, coarse.unwrap_or(&Branch::EMPTY));
        let is_binding = fine.node.is_some() && foliage.is_binding(cube);
        Ok(Some(Branch {
            cell: cube.cell(),
            level: cube.level,
            extent: fine.extent.union(coarse.extent),
            instances: fine.instances.max(coarse.instances),
            proxy: coarse.proxy.clone().map(|(proxy, error)| (proxy, if is_binding { 0.0 } else { error })),
            ..fine
        }))
    }
}
