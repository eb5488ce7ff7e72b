//! The index of frozen parcels, in pages that are copied when they change.
//!
//! A snapshot and the loader share the world's pages, and a page that is in a vault is never written
//! again. So a checkpoint costs the pages that have changed, whatever the size of the world.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use farfield_shm::coords::Cell;
use farfield_shm::wire::BlobId;

use super::parcel::StoredParcel;
use super::vault::Deposit;
use super::{Depot, Parcel, Vault};
use crate::world::data;
use crate::world::span::{Span, SpanMap};

/// Cells along each side of a page, as a power of two.
const PAGE_LOG2: u32 = 3;

/// A parcel, and the tick in which it froze.
#[derive(Clone, Debug)]
pub(crate) struct Sleeper {
    pub parcel: Arc<Parcel>,
    pub since: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pages: SpanMap<Arc<Page>>,
}

/// The sleepers of one block of cells.
#[derive(Default)]
pub(crate) struct Page {
    /// In order of span, and then of freezing. A span has several parcels when things have strayed
    /// into it since it froze.
    sleepers: Vec<Sleeper>,
    filed: Mutex<Option<Filed>>,
}

/// A page that is in a vault, with all its parcels.
#[derive(Clone)]
struct Filed {
    deposit: Deposit,
    models: BTreeSet<BlobId>,
}

/// A page as a vault holds it: each parcel with the tick in which it froze.
type Listing = Vec<(StoredParcel, u64)>;

/// The block that holds `span`, on the grid of pages.
fn block_of(span: Span) -> Span {
    let block = |cell: Cell| Cell(cell.0.map(|index| index >> PAGE_LOG2));
    Span { min: block(span.min), max: block(span.max) }
}

impl Index {
    pub fn sleepers(&self) -> impl Iterator<Item = &Sleeper> {
        self.pages.iter().flat_map(|(_, page)| &page.sleepers)
    }

    /// The pages that may list something in `area`.
    pub fn pages_in(&self, area: Span) -> impl Iterator<Item = &Arc<Page>> {
        self.pages.overlapping(block_of(area)).map(|(_, page)| page)
    }

    /// The sleepers that share a cell with `area`, in a fixed order. Those of one span are neighbours.
    pub fn overlapping(&self, area: Span) -> impl Iterator<Item = &Sleeper> {
        let near = self.pages_in(area).flat_map(|page| &page.sleepers);
        near.filter(move |sleeper| sleeper.parcel.label.span.overlaps(area))
    }

    pub fn insert(&mut self, sleeper: Sleeper) {
        let span = sleeper.parcel.label.span;
        let sleepers = edit(self.pages.entry(block_of(span)).or_default());
        sleepers.insert(sleepers.partition_point(|other| other.parcel.label.span <= span), sleeper);
    }

    pub fn remove(&mut self, span: Span) -> Vec<Sleeper> {
        let Some(mut page) = self.pages.remove(block_of(span)) else { return Vec::new() };
        let start = page.sleepers.partition_point(|other| other.parcel.label.span < span);
        let end = page.sleepers.partition_point(|other| other.parcel.label.span <= span);
        let removed = if start < end { edit(&mut page).drain(start..end).collect() } else { Vec::new() };
        if !page.sleepers.is_empty() {
            self.pages.insert(block_of(span), page);
        }
        removed
    }

    /// Puts in `vault` the pages and parcels that it lacks. Returns the names of the pages, and adds
    /// to `models` those that the parcels need.
    pub fn store(&self, vault: &Arc<dyn Vault>, models: &mut BTreeSet<BlobId>) -> Result<Vec<BlobId>, String> {
        let store = |(_, page): (_, &Arc<Page>)| {
            let filed = page.store(vault)?;
            models.extend(filed.models);
            Ok(filed.deposit.id)
        };
        self.pages.iter().map(store).collect()
    }

    /// Reads back the pages that [`store`](Self::store) named. The parcels stay in the vault.
    pub fn fetch(pages: &[BlobId], vault: &Arc<dyn Vault>, depot: &Arc<Depot>) -> Result<Self, String> {
        let mut index = Self::default();
        for &id in pages {
            let deposit = Deposit::existing(id, vault);
            let sleeper = |(parcel, since)| Sleeper { parcel: Parcel::from_stored(parcel, vault, depot), since };
            let sleepers: Vec<_> = decode(&deposit.fetch()?)?.into_iter().map(sleeper).collect();
            let first = sleepers.first().ok_or_else(|| format!("the page {id} lists no cell"))?;
            let (block, filed) = (block_of(first.parcel.label.span), Filed::of(deposit, &sleepers));
            index.pages.insert(block, Page { sleepers, filed: Some(filed).into() }.into());
        }
        Ok(index)
    }
}

/// The sleepers of `page`, to change without anyone who shares it noticing.
fn edit(page: &mut Arc<Page>) -> &mut Vec<Sleeper> {
    if Arc::get_mut(page).is_none() {
        *page = Page { sleepers: page.sleepers.clone(), ..Page::default() }.into();
    }
    let page = Arc::get_mut(page).expect("the page is not shared");
    page.filed = Mutex::default();
    &mut page.sleepers
}

impl Page {
    pub fn parcels(&self) -> impl Iterator<Item = &Arc<Parcel>> {
        self.sleepers.iter().map(|sleeper| &sleeper.parcel)
    }

    /// The names of the parcels on a stored page.
    pub fn listed_in(bytes: &[u8]) -> Result<Vec<BlobId>, String> {
        Ok(decode(bytes)?.into_iter().map(|(parcel, _)| parcel.blob).collect())
    }

    fn store(&self, vault: &Arc<dyn Vault>) -> Result<Filed, String> {
        let mut filed = self.filed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(filed) = filed.as_ref().filter(|filed| filed.deposit.is_in(vault)) {
            return Ok(filed.clone());
        }
        let store = |sleeper: &Sleeper| Ok((sleeper.parcel.store(vault)?, sleeper.since));
        let listing: Listing = self.sleepers.iter().map(store).collect::<Result<_, String>>()?;
        let mut bytes = Vec::new();
        ciborium::into_writer(&listing, &mut bytes).map_err(|error| error.to_string())?;
        Ok(filed.insert(Filed::of(Deposit::make(&bytes, vault)?, &self.sleepers)).clone())
    }
}

impl Filed {
    fn of(deposit: Deposit, sleepers: &[Sleeper]) -> Self {
        Self { deposit, models: sleepers.iter().flat_map(|sleeper| &sleeper.parcel.label.models).copied().collect() }
    }
}

fn decode(bytes: &[u8]) -> Result<Listing, String> {
    ciborium::from_reader(bytes).map_err(data::describe)
}

impl std::fmt::Debug for Page {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.sleepers.fmt(f)
    }
}
