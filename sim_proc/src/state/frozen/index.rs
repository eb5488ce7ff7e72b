//! The index of frozen chunks and of cells whose generated content has been instantiated, in
//! pages that are copied when they change.
//!
//! A snapshot and the loader share the world's pages, and a page that is in a chunk store is never written
//! again. So a checkpoint costs the pages that have changed, whatever the size of the world.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use farfield_shm::coords::Cell;
use farfield_shm::wire::BlobId;

use super::FrozenChunk;
use crate::state::cell_range::{CellRange, CellRangeMap};
use crate::state::chunk_summary::{ChunkReference, GeneratedCellRecord};
use crate::state::game_data::describe_cbor_error;
use crate::state::residency::{ChunkStore, ResidencyTracker, StoredBlob};
use crate::state::save_format::{Save, SavedPage};

/// Cells along each side of a page, as a power of two.
const PAGE_LOG2: u32 = 3;

/// A chunk, and the tick in which it froze.
#[derive(Clone, Debug)]
pub(crate) struct ChunkEntry {
    pub chunk: Arc<FrozenChunk>,
    pub since: u64,
}

#[derive(Clone, Default)]
pub(crate) struct FrozenIndex {
    pages: CellRangeMap<Arc<IndexPage>>,
}

/// The chunks and the records of generated cells, for one block of cells.
#[derive(Default)]
pub(crate) struct IndexPage {
    /// In order of range, and then of freezing. A range has several chunks when things have strayed
    /// into it since it froze.
    entries: Vec<ChunkEntry>,
    /// By the range of each cell.
    records: BTreeMap<CellRange, GeneratedCellRecord>,
    stored: Mutex<Option<StoredPage>>,
}

/// A page that is in a chunk store, with all its chunks.
#[derive(Clone)]
struct StoredPage {
    stored_blob: StoredBlob,
    models: BTreeSet<BlobId>,
}

/// The block that holds `range`, on the grid of pages.
fn block_of(range: CellRange) -> CellRange {
    let block = |cell: Cell| Cell(cell.0.map(|index| index >> PAGE_LOG2));
    CellRange { min: block(range.min), max: block(range.max), ..range }
}

impl FrozenIndex {
    pub fn entries(&self) -> impl Iterator<Item = &ChunkEntry> {
        self.pages.iter().flat_map(|(_, page)| &page.entries)
    }

    /// The pages that may list something in `area`.
    pub fn pages_in(&self, area: CellRange) -> impl Iterator<Item = &Arc<IndexPage>> {
        self.pages.overlapping(block_of(area)).map(|(_, page)| page)
    }

    /// The entries that share a cell with `area`, in a fixed order. Those of one range are neighbours.
    pub fn overlapping(&self, area: CellRange) -> impl Iterator<Item = &ChunkEntry> {
        let near = self.pages_in(area).flat_map(|page| &page.entries);
        near.filter(move |entry| entry.chunk.summary.cells.overlaps(area))
    }

    /// The entries of exactly this range, oldest first.
    pub fn at(&self, range: CellRange) -> &[ChunkEntry] {
        self.pages.get(block_of(range)).map_or(&[], |page| &page.entries[page.span_of(range)])
    }

    /// Replaces the entries of a range, and returns those that it had.
    pub fn replace(&mut self, range: CellRange, entries: Vec<ChunkEntry>) -> Vec<ChunkEntry> {
        self.change(range, |page| page.entries.splice(page.span_of(range), entries).collect())
    }

    pub fn records(&self) -> impl Iterator<Item = (CellRange, GeneratedCellRecord)> {
        self.pages.iter().flat_map(|(_, page)| &page.records).map(|(&cell, &record)| (cell, record))
    }

    pub fn record(&self, cell: CellRange) -> Option<GeneratedCellRecord> {
        self.pages.get(block_of(cell))?.records.get(&cell).copied()
    }

    /// Returns the record that it had.
    pub fn set_record(&mut self, cell: CellRange, record: Option<GeneratedCellRecord>) -> Option<GeneratedCellRecord> {
        self.change(cell, |page| match record {
            Some(record) => page.records.insert(cell, record),
            None => page.records.remove(&cell),
        })
    }

    /// Changes the page of `range`, and keeps it only if that leaves something on it.
    fn change<T>(&mut self, range: CellRange, change: impl FnOnce(&mut IndexPage) -> T) -> T {
        let mut page = self.pages.remove(block_of(range)).unwrap_or_default();
        let result = change(edit(&mut page));
        if !(page.entries.is_empty() && page.records.is_empty()) {
            self.pages.insert(block_of(range), page);
        }
        result
    }

    /// Puts in `chunk_store` the pages and chunks that it lacks. Returns the names of the pages, and adds
    /// to `models` those that the chunks need.
    pub fn store(
        &self,
        chunk_store: &Arc<dyn ChunkStore>,
        models: &mut BTreeSet<BlobId>,
    ) -> Result<Vec<BlobId>, String> {
        let store = |(_, page): (_, &Arc<IndexPage>)| {
            let stored = page.store(chunk_store)?;
            models.extend(stored.models);
            Ok(stored.stored_blob.id)
        };
        self.pages.iter().map(store).collect()
    }

    /// Reads back the pages that [`store`](Self::store) named. The chunks themselves are not loaded.
    pub fn fetch(
        pages: &[BlobId],
        chunk_store: &Arc<dyn ChunkStore>,
        residency: &Arc<ResidencyTracker>,
    ) -> Result<Self, String> {
        let mut index = Self::default();
        for &id in pages {
            let stored_blob = StoredBlob::existing(id, chunk_store);
            let entry =
                |(chunk, since)| ChunkEntry { chunk: FrozenChunk::from_stored(chunk, chunk_store, residency), since };
            let SavedPage { chunks, records } = decode(&stored_blob.fetch()?)?;
            let chunks = Vec::<(ChunkReference, u64)>::load(chunks)?;
            // A page that lacked its chunks' ids is stored again with them.
            let is_current = chunks.iter().all(|(chunk, _)| !chunk.summary.ids.is_empty());
            let records = Vec::<(CellRange, GeneratedCellRecord)>::load(records)?;
            let entries: Vec<_> = chunks.into_iter().map(entry).collect();
            let first = entries.first().map(|entry| entry.chunk.summary.cells);
            let first = first.or(records.first().map(|&(cell, _)| cell));
            let block = block_of(first.ok_or_else(|| format!("the page {id} lists no cell"))?);
            let stored = is_current.then(|| StoredPage::of(stored_blob, &entries)).into();
            index.pages.insert(block, IndexPage { entries, records: records.into_iter().collect(), stored }.into());
        }
        Ok(index)
    }
}

/// `page`, to change without anyone who shares it noticing.
fn edit(page: &mut Arc<IndexPage>) -> &mut IndexPage {
    if Arc::get_mut(page).is_none() {
        *page =
            IndexPage { entries: page.entries.clone(), records: page.records.clone(), ..IndexPage::default() }.into();
    }
    let page = Arc::get_mut(page).expect("the page is not shared");
    page.stored = Mutex::default();
    page
}

impl IndexPage {
    fn span_of(&self, range: CellRange) -> std::ops::Range<usize> {
        let before = |is_before: fn(&CellRange, &CellRange) -> bool| {
            self.entries.partition_point(|it| is_before(&it.chunk.summary.cells, &range))
        };
        before(CellRange::lt)..before(CellRange::le)
    }

    pub fn chunks(&self) -> impl Iterator<Item = &Arc<FrozenChunk>> {
        self.entries.iter().map(|entry| &entry.chunk)
    }

    /// Its cells that aren't pristine.
    pub fn instantiated(&self) -> impl Iterator<Item = Cell> {
        self.records.keys().map(|cell| cell.min)
    }

    /// The names of the chunks on a stored page.
    pub fn listed_in(bytes: &[u8]) -> Result<Vec<BlobId>, String> {
        decode(bytes)?.chunks.into_iter().map(|(chunk, _)| Ok(ChunkReference::load(chunk)?.blob)).collect()
    }

    fn store(&self, chunk_store: &Arc<dyn ChunkStore>) -> Result<StoredPage, String> {
        let mut stored = self.stored.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(stored) = stored.as_ref().filter(|stored| stored.stored_blob.is_in(chunk_store)) {
            return Ok(stored.clone());
        }
        let store = |entry: &ChunkEntry| Ok((entry.chunk.store(chunk_store)?.save(), entry.since));
        let listing = SavedPage {
            chunks: self.entries.iter().map(store).collect::<Result<_, String>>()?,
            records: self.records.iter().map(|(cell, record)| (cell.save(), record.save())).collect(),
        };
        let mut bytes = Vec::new();
        ciborium::into_writer(&listing, &mut bytes).map_err(|error| error.to_string())?;
        Ok(stored.insert(StoredPage::of(StoredBlob::make(&bytes, chunk_store)?, &self.entries)).clone())
    }
}

impl StoredPage {
    fn of(stored_blob: StoredBlob, entries: &[ChunkEntry]) -> Self {
        Self { stored_blob, models: entries.iter().flat_map(|entry| &entry.chunk.summary.models).copied().collect() }
    }
}

fn decode(bytes: &[u8]) -> Result<SavedPage, String> {
    ciborium::from_reader(bytes).map_err(describe_cbor_error)
}
