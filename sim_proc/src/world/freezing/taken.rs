//! Which cells' generated content has been taken into the world.

use std::collections::BTreeMap;

use farfield_shm::coords::Cell;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// What a cell's generated content was when it was taken.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Receipt {
    /// The sum of its entities' digests. If they freeze with this sum, nothing has touched them.
    pub digest: u64,
    /// Its share of [`Sources::counted`](crate::world::Sources::counted).
    pub counted: u64,
}

/// The cells whose entities are now live or in parcels. Every other cell is pristine: the sources
/// say what it holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Taken {
    cells: BTreeMap<Cell, Receipt>,
    digest: u64,
    counted: u64,
}

impl Taken {
    pub fn get(&self, cell: Cell) -> Option<Receipt> {
        self.cells.get(&cell).copied()
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.cells.keys().copied()
    }

    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn counted(&self) -> u64 {
        self.counted
    }

    /// Takes a pristine cell, or with no receipt gives a taken one back.
    pub fn set(&mut self, cell: Cell, receipt: Option<Receipt>) {
        let before = match receipt {
            Some(receipt) => self.cells.insert(cell, receipt),
            None => self.cells.remove(&cell),
        };
        if before.is_some() != receipt.is_some() {
            self.digest ^= xxh3_64(bytemuck::bytes_of(&cell));
        }
        let counted = |receipt: Option<Receipt>| receipt.map_or(0, |receipt| receipt.counted);
        self.counted = self.counted + counted(receipt) - counted(before);
    }
}
