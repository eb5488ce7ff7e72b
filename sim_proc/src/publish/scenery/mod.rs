//! The half of publishing that keeps the tree of still content, off the tick thread.

mod leaf;
mod shelf;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use farfield_shm::BlobStore;
use farfield_shm::coords::{Cell, CellSize};

use super::outgoing::{Change, Outgoing};
use leaf::Leaf;
use shelf::Shelf;
use tree::Tree;

/// Writes the blobs of still content, and completes packets with their root.
pub struct Scenery {
    cell_size: CellSize,
    leaves: BTreeMap<Cell, Leaf>,
    changed: BTreeSet<Cell>,
    tree: Tree,
    shelf: Shelf,
}

impl Scenery {
    pub(super) fn new(blobs: BlobStore) -> Self {
        Self {
            cell_size: CellSize::default(),
            leaves: BTreeMap::new(),
            changed: BTreeSet::new(),
            tree: Tree::default(),
            shelf: Shelf::new(blobs),
        }
    }

    /// Writes every blob that the packet names, and returns the packet.
    pub fn finish<'a>(&mut self, outgoing: &'a mut Outgoing) -> io::Result<&'a [u8]> {
        // An entity that changes slots is listed as stirred and as settled, in either order.
        outgoing.changes.sort_by_key(|change| matches!(change, Change::Settled(_)));
        outgoing.changes.drain(..).for_each(|change| self.apply(change));
        while let Some(&cell) = self.changed.first() {
            let leaf = self.leaves.entry(cell).or_default();
            let branch = leaf.write(cell, self.cell_size, &mut self.shelf)?;
            if branch.is_none() {
                self.leaves.remove(&cell);
            }
            self.tree.set(cell, branch);
            self.changed.pop_first();
        }
        outgoing.info.root = self.tree.write(self.cell_size, &mut self.shelf)?;
        outgoing.models.iter().try_for_each(|&model| self.shelf.put_model(model))?;
        self.shelf.collect(outgoing.models.iter().copied().chain(outgoing.info.root.some()));
        Ok(outgoing.encoder.section(&[outgoing.info]).finish())
    }

    fn apply(&mut self, change: Change) {
        match change {
            Change::Restart { cell_size, library } => {
                (self.cell_size, self.leaves, self.changed, self.tree) =
                    (cell_size, BTreeMap::new(), BTreeSet::new(), Tree::default());
                self.shelf.library = library;
            }
            Change::Settled(figure) => {
                let cell = figure.cell(self.cell_size);
                self.leaves.entry(cell).or_default().insert(figure);
                self.changed.insert(cell);
            }
            Change::Stirred { id, cell } => {
                self.leaves.entry(cell).or_default().remove(id);
                self.changed.insert(cell);
            }
        }
    }
}
