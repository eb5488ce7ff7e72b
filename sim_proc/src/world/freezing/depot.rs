//! The account of what a world has in memory and could do without: parcels, and generated content.
//!
//! Nothing here decides what happens in the world, only how long a tick takes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use farfield_shm::coords::{CellSize, SpaceId};
use rustc_hash::FxHashMap;

use super::Vault;
use crate::content::Extent;
use crate::world::Random;
use crate::world::entities::Kinds;

/// Something that can leave memory and come back.
pub(crate) trait Cargo: Send + Sync {
    /// Lets go of its contents, after putting them in `vault` if they can't be had otherwise.
    fn unload(&self, vault: &Arc<dyn Vault>) -> Result<(), String>;
}

/// Who asks for something that may not be in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    /// A tick, which stalls until it is there.
    Tick,
    /// The loader, which expects a tick or a view to want it.
    Ahead,
    /// Someone who only reads it once. It isn't kept for them.
    Glance,
}

/// What all the parcels of one world share.
pub(crate) struct Depot {
    pub(in crate::world) kinds: Kinds,
    pub(super) cell_size: CellSize,
    books: Mutex<Books>,
}

#[derive(Default)]
struct Books {
    lots: FxHashMap<u64, Lot>,
    last_lot: u64,
    tally: Tally,
    tick: u64,
    /// The most that a load is held up by, to try a world as on a slow disk.
    delay: Option<(Duration, Random)>,
}

/// One thing that is in memory.
#[derive(Clone)]
pub(crate) struct Lot {
    pub cargo: Weak<dyn Cargo>,
    pub space: SpaceId,
    /// It is needed when an observer comes near to this.
    pub extent: Extent,
    pub bytes: u64,
    /// Whether it is made again from the scene, and so is never stored.
    pub is_generated: bool,
    /// The last tick that read it.
    pub read_in: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    /// Of all the lots.
    pub bytes: u64,
    /// The lots that aren't generated.
    pub parcels: u64,
    pub loads: u64,
    pub stalls: u64,
    pub stalled: Duration,
}

/// Keeps a [`Lot`] on the books.
pub(super) struct Berth {
    depot: Arc<Depot>,
    number: u64,
}

impl Depot {
    pub(in crate::world) fn new(kinds: Kinds, cell_size: CellSize) -> Arc<Self> {
        Self { kinds, cell_size, books: Mutex::default() }.into()
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts loads and stalls afresh, and from now on holds each load up by a random time up to `delay`.
    pub fn begin_streaming(&self, delay: Duration) {
        let mut books = self.books();
        books.tally = Tally { bytes: books.tally.bytes, parcels: books.tally.parcels, ..Tally::default() };
        books.delay = (!delay.is_zero()).then(|| (delay, Random::new(std::process::id().into())));
    }

    /// Notes the tick that is about to run, and returns the tally.
    pub fn enter_tick(&self, tick: u64) -> Tally {
        let mut books = self.books();
        books.tick = tick;
        books.tally
    }

    pub fn tally(&self) -> Tally {
        self.books().tally
    }

    pub fn lots(&self) -> Vec<Lot> {
        self.books().lots.values().cloned().collect()
    }

    /// Notes that a tick had to wait.
    pub fn count_stall(&self, wait: Duration) {
        let tally = &mut self.books().tally;
        (tally.stalls, tally.stalled) = (tally.stalls + 1, tally.stalled + wait);
    }

    /// Notes a load that is about to start, and holds it up if loads are delayed.
    pub(super) fn count_load(&self) {
        let mut books = self.books();
        books.tally.loads += 1;
        let delay = books.delay.as_mut().map(|(most, random)| most.mul_f64(random.index(1_001) as f64 / 1_000.0));
        drop(books);
        delay.into_iter().for_each(std::thread::sleep);
    }

    pub(super) fn admit(self: &Arc<Self>, lot: Lot) -> Berth {
        let mut books = self.books();
        books.tally.bytes += lot.bytes;
        books.tally.parcels += u64::from(!lot.is_generated);
        books.last_lot += 1;
        let number = books.last_lot;
        books.lots.insert(number, lot);
        Berth { depot: self.clone(), number }
    }
}

impl Berth {
    /// Notes that the current tick reads it.
    pub fn touch(&self) {
        let mut books = self.depot.books();
        let tick = books.tick;
        books.lots.entry(self.number).and_modify(|lot| lot.read_in = Some(tick));
    }
}

impl Drop for Berth {
    fn drop(&mut self) {
        let mut books = self.depot.books();
        if let Some(lot) = books.lots.remove(&self.number) {
            books.tally.bytes -= lot.bytes;
            books.tally.parcels -= u64::from(!lot.is_generated);
        }
    }
}

impl std::fmt::Debug for Depot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.tally().fmt(f)
    }
}
