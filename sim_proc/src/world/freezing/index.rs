//! The index of frozen parcels and of cells whose generated content has been taken into the world, in
//! pages that are copied when they change.
//!
//! A snapshot and the loader share the world's pages, and a page that is in a vault is never written
//! again. So a checkpoint costs the pages that have changed, whatever the size of the world.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use farfield_shm::coords::Cell;
use farfield_shm::wire::BlobId;
use serde::{Deserialize, Serialize};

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

/// What a cell's generated content was when it was taken. Its entities are now live or in parcels.
/// A cell without a receipt is pristine: the sources say what it holds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Receipt {
    /// The sum of its entities' digests. If they freeze with this sum, nothing has touched them.
    pub digest: u64,
    /// Its share of [`Sources::counted`](crate::world::Sources::counted).
    pub counted: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Index {
    pages: SpanMap<Arc<Page>>,
}

/// The sleepers and receipts of one block of cells.
#[derive(Default)]
pub(crate) struct Page {
    /// In order of span, and then of freezing. A span has several parcels when things have strayed
    /// into it since it froze.
    sleepers: Vec<Sleeper>,
    /// By the span of each cell.
    receipts: BTreeMap<Span, Receipt>,
    filed: Mutex<Option<Filed>>,
}

/// A page that is in a vault, with all its parcels.
#[derive(Clone)]
struct Filed {
    deposit: Deposit,
    models: BTreeSet<BlobId>,
}

/// A page as a vault holds it.
#[derive(Serialize, Deserialize)]
struct Listing {
    /// Each with the tick in which it froze.
    parcels: Vec<(StoredParcel, u64)>,
    receipts: Vec<(Span, Receipt)>,
}

/// The block that holds `span`, on the grid of pages.
fn block_of(span: Span) -> Span {
    let block = |cell: Cell| Cell(cell.0.map(|index| index >> PAGE_LOG2));
    Span { min: block(span.min), max: block(span.max), ..span }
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
        self.change(span, |Page { sleepers, .. }| {
            sleepers.insert(sleepers.partition_point(|other| other.parcel.label.span <= span), sleeper);
        });
    }

    pub fn remove(&mut self, span: Span) -> Vec<Sleeper> {
        self.change(span, |Page { sleepers, .. }| {
            sleepers.extract_if(.., |sleeper| sleeper.parcel.label.span == span).collect()
        })
    }

    pub fn receipts(&self) -> impl Iterator<Item = (Span, Receipt)> {
        self.pages.iter().flat_map(|(_, page)| &page.receipts).map(|(&cell, &receipt)| (cell, receipt))
    }

    pub fn receipt(&self, cell: Span) -> Option<Receipt> {
        self.pages.get(block_of(cell))?.receipts.get(&cell).copied()
    }

    /// Returns the receipt that it had.
    pub fn set_receipt(&mut self, cell: Span, receipt: Option<Receipt>) -> Option<Receipt> {
        self.change(cell, |page| match receipt {
            Some(receipt) => page.receipts.insert(cell, receipt),
            None => page.receipts.remove(&cell),
        })
    }

    /// Changes the page of `span`, and keeps it only if that leaves something on it.
    fn change<T>(&mut self, span: Span, change: impl FnOnce(&mut Page) -> T) -> T {
        let mut page = self.pages.remove(block_of(span)).unwrap_or_default();
        let result = change(edit(&mut page));
        if !(page.sleepers.is_empty() && page.receipts.is_empty()) {
            self.pages.insert(block_of(span), page);
        }
        result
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
            let Listing { parcels, receipts } = decode(&deposit.fetch()?)?;
            let sleepers: Vec<_> = parcels.into_iter().map(sleeper).collect();
            let first = sleepers.first().map(|sleeper| sleeper.parcel.label.span);
            let first = first.or(receipts.first().map(|&(cell, _)| cell));
            let block = block_of(first.ok_or_else(|| format!("the page {id} lists no cell"))?);
            let filed = Some(Filed::of(deposit, &sleepers)).into();
            index.pages.insert(block, Page { sleepers, receipts: receipts.into_iter().collect(), filed }.into());
        }
        Ok(index)
    }
}

/// `page`, to change without anyone who shares it noticing.
fn edit(page: &mut Arc<Page>) -> &mut Page {
    if Arc::get_mut(page).is_none() {
        *page = Page { sleepers: page.sleepers.clone(), receipts: page.receipts.clone(), ..Page::default() }.into();
    }
    let page = Arc::get_mut(page).expect("the page is not shared");
    page.filed = Mutex::default();
    page
}

impl Page {
    pub fn parcels(&self) -> impl Iterator<Item = &Arc<Parcel>> {
        self.sleepers.iter().map(|sleeper| &sleeper.parcel)
    }

    /// Its cells that aren't pristine.
    pub fn taken(&self) -> impl Iterator<Item = Cell> {
        self.receipts.keys().map(|cell| cell.min)
    }

    /// The names of the parcels on a stored page.
    pub fn listed_in(bytes: &[u8]) -> Result<Vec<BlobId>, String> {
        Ok(decode(bytes)?.parcels.into_iter().map(|(parcel, _)| parcel.blob).collect())
    }

    fn store(&self, vault: &Arc<dyn Vault>) -> Result<Filed, String> {
        let mut filed = self.filed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(filed) = filed.as_ref().filter(|filed| filed.deposit.is_in(vault)) {
            return Ok(filed.clone());
        }
        let store = |sleeper: &Sleeper| Ok((sleeper.parcel.store(vault)?, sleeper.since));
        let listing = Listing {
            parcels: self.sleepers.iter().map(store).collect::<Result<_, String>>()?,
            receipts: self.receipts.clone().into_iter().collect(),
        };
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
