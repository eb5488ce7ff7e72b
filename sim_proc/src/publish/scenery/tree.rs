//! The octree over cells. Only a cube that holds more than one branch has a node.

use std::collections::BTreeSet;
use std::io;

use farfield_shm::coords::{Cell, CellSize};
use farfield_shm::wire::{BlobId, Bounds, Child, ContainerKind, Encoder};
use rustc_hash::FxHashMap;

use super::shelf::Shelf;

/// At this level each of the grid's eight octants is one cube.
const TOP: u32 = 63;

#[derive(Debug, Default)]
pub(super) struct Tree {
    /// By level, and by least cell shifted down by that level.
    cubes: FxHashMap<(u32, [i64; 3]), Child>,
    changed: BTreeSet<[i64; 3]>,
    root: BlobId,
}

impl Tree {
    pub fn set(&mut self, cell: Cell, branch: Option<Child>) {
        self.store(0, cell.0, branch);
        self.changed.insert(cell.0);
    }

    fn store(&mut self, level: u32, cube: [i64; 3], branch: Option<Child>) {
        match branch {
            Some(branch) => self.cubes.insert((level, cube), branch),
            None => self.cubes.remove(&(level, cube)),
        };
    }

    /// The branches of the eight cubes at `level` that begin with `least`.
    fn eight(&self, level: u32, least: [i64; 3]) -> Vec<Child> {
        let cube = |bits: i64| std::array::from_fn(|axis| least[axis] + (bits >> axis & 1));
        (0..8).filter_map(|bits| self.cubes.get(&(level, cube(bits))).copied()).collect()
    }

    /// Writes the nodes above the cells that have changed, and returns the root.
    pub fn write(&mut self, size: CellSize, shelf: &mut Shelf) -> io::Result<BlobId> {
        if self.changed.is_empty() {
            return Ok(self.root);
        }
        let mut changed = self.changed.clone();
        for level in 1..=TOP {
            changed = changed.iter().map(|cube| cube.map(|index| index >> 1)).collect();
            for &cube in &changed {
                let children = self.eight(level - 1, cube.map(|index| index << 1));
                let branch = write_branch(&children, Cell(cube.map(|index| index << level)), level, size, shelf)?;
                self.store(level, cube, branch);
            }
        }
        let octants = self.eight(TOP, [-1; 3]);
        self.root = if octants.is_empty() { BlobId::NONE } else { write_node(&octants, shelf)? };
        self.changed.clear();
        Ok(self.root)
    }
}

/// The one branch that stands for `children`, which lie in the cube at `cell` and `level`.
pub(super) fn write_branch(
    children: &[Child],
    cell: Cell,
    level: u32,
    size: CellSize,
    shelf: &mut Shelf,
) -> io::Result<Option<Child>> {
    if children.len() < 2 {
        return Ok(children.first().copied());
    }
    let bounds = children.iter().fold(Bounds::EMPTY, |bounds, child| {
        let corner = size.between(cell, child.cell);
        // Far from the corner, narrowing could round a bound inward.
        let min = (corner + child.bounds.min.as_dvec3()).as_vec3().map(f32::next_down);
        bounds.union(Bounds { min, max: (corner + child.bounds.max.as_dvec3()).as_vec3().map(f32::next_up) })
    });
    let instances = children.iter().map(|child| child.instances).sum();
    Ok(Some(Child { cell, level, bounds, instances, node: write_node(children, shelf)?, ..Child::default() }))
}

fn write_node(children: &[Child], shelf: &mut Shelf) -> io::Result<BlobId> {
    shelf.put(Encoder::new(ContainerKind::NODE, 1).section(children).finish())
}
