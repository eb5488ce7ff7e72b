//! The loader thread, which prefetches frozen cells and evicts them.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use farfield_shm::wire::CellStatus;

use super::eviction::EvictionQueue;
use super::prefetch::PrefetchSnapshot;
use crate::limits::MAX_COUNTED_CELLS;
use crate::state::{ChunkStore, ResidencyEntry, ResidencyTracker};

/// The loader loads for at least this long before it turns to a newer snapshot, so that it doesn't only plan.
const MIN_LOAD_TIME: Duration = Duration::from_millis(10);
/// A cell is evicted only for one that is needed this many seconds sooner, which prevents thrashing.
const HYSTERESIS_SECONDS: f64 = 0.25;

/// The tick thread's handle to the loader. Dropping it stops the thread.
pub(super) struct ChunkLoader {
    shared: Arc<LoaderShared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct LoaderShared {
    state: Mutex<LoaderState>,
    changed: Condvar,
}

#[derive(Default)]
struct LoaderState {
    /// The next snapshot to act on. A newer one replaces it.
    next: Option<PrefetchSnapshot>,
    phase: LoadPhase,
    is_closed: bool,
    report: LoaderReport,
}

/// How far the loader has got with the last snapshot that it took.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LoadPhase {
    Evicting,
    Loading,
    #[default]
    Idle,
}

/// What the loader has done.
#[derive(Clone, Default)]
pub(super) struct LoaderReport {
    pub evictions: u64,
    /// The bytes that recent ticks had pinned when the loader last ran short of room.
    pub pinned: u64,
    /// The bytes that it couldn't evict then, because they were pinned or the store was failing.
    pub unevictable: u64,
    /// The number of cells that the world's bounded generators fill.
    pub generated_cells: u64,
    /// Whether that count is complete.
    pub is_counted: bool,
    /// The cells around the views that ask. The `Arc` is replaced only when they change.
    pub cells: Arc<[CellStatus]>,
}

impl LoaderShared {
    fn state(&self) -> MutexGuard<'_, LoaderState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, change: impl FnOnce(&mut LoaderState)) {
        change(&mut self.state());
        self.changed.notify_all();
    }

    fn wait_until(&self, condition: impl Fn(&LoaderState) -> bool) -> MutexGuard<'_, LoaderState> {
        let waited = self.changed.wait_while(self.state(), |state| !(state.is_closed || condition(state)));
        waited.unwrap_or_else(PoisonError::into_inner)
    }
}

impl ChunkLoader {
    pub fn start(chunk_store: Arc<dyn ChunkStore>) -> io::Result<Self> {
        let shared = Arc::<LoaderShared>::default();
        let worker = ChunkLoaderThread {
            shared: shared.clone(),
            chunk_store,
            is_store_failing: false,
            warned_of: BTreeSet::new(),
            counted: Weak::new(),
        };
        let thread = thread::Builder::new().name("loader".into()).spawn(move || worker.run())?;
        Ok(Self { shared, thread: Some(thread) })
    }

    pub fn submit(&self, snapshot: PrefetchSnapshot) {
        self.shared.update(|state| state.next = Some(snapshot));
    }

    /// Waits until the loader has reached `phase` with the last snapshot submitted.
    pub fn wait_for(&self, phase: LoadPhase) {
        drop(self.shared.wait_until(|state| state.next.is_none() && state.phase >= phase));
    }

    pub fn report(&self) -> LoaderReport {
        self.shared.state().report.clone()
    }
}

impl Drop for ChunkLoader {
    fn drop(&mut self) {
        self.shared.update(|state| state.is_closed = true);
        // A panic on that thread has already been printed.
        drop(self.thread.take().map(JoinHandle::join));
    }
}

struct ChunkLoaderThread {
    shared: Arc<LoaderShared>,
    chunk_store: Arc<dyn ChunkStore>,
    is_store_failing: bool,
    /// The errors that have been logged for stored cells that can't be read.
    warned_of: BTreeSet<String>,
    /// Identifies the world whose cells have been counted.
    counted: Weak<ResidencyTracker>,
}

impl ChunkLoaderThread {
    fn run(mut self) {
        while let Some(snapshot) = self.take_snapshot() {
            let mut queue = None;
            self.make_room(&snapshot, &mut queue, 0, f64::NEG_INFINITY);
            let (pinned, resident) =
                (queue.as_ref().map_or(0, |ranked| ranked.pinned), snapshot.residency.stats().bytes);
            let unevictable = if self.is_store_failing { resident } else { pinned };
            self.shared.update(|state| {
                (state.report.pinned, state.report.unevictable, state.phase) = (pinned, unevictable, LoadPhase::Loading)
            });

            self.prefetch(&snapshot, &mut queue);
            self.count_cells(&snapshot);
            let cells = snapshot.cell_status.cells();
            // The snapshot's pages would keep chunks in memory that have since thawed.
            drop(snapshot);
            self.shared.update(|state| {
                state.phase = LoadPhase::Idle;
                if *state.report.cells != cells {
                    state.report.cells = cells.into();
                }
            });
        }
    }

    fn count_cells(&mut self, PrefetchSnapshot { residency, procgen, .. }: &PrefetchSnapshot) {
        if self.counted.as_ptr() != Arc::as_ptr(residency) {
            let counts = procgen.values().map(|procgen| procgen.counted_cells(MAX_COUNTED_CELLS));
            let count = counts.fold((0, true), |(sum, are_all), (cells, is_all)| (sum + cells, are_all && is_all));
            self.counted = Arc::downgrade(residency);
            let report = &mut self.shared.state().report;
            (report.generated_cells, report.is_counted) = count;
        }
    }

    fn take_snapshot(&self) -> Option<PrefetchSnapshot> {
        let mut state = self.shared.wait_until(|state| state.next.is_some());
        state.phase = LoadPhase::Evicting;
        state.next.take().filter(|_| !state.is_closed)
    }

    fn prefetch(&mut self, snapshot: &PrefetchSnapshot, queue: &mut Option<EvictionQueue>) {
        let requests = snapshot.requests();
        let started = Instant::now();
        for (seconds, request) in requests {
            if !self.make_room(snapshot, queue, snapshot.bytes(&request), seconds + HYSTERESIS_SECONDS) {
                return;
            }
            if let Some(halt) = snapshot.load(request).err().filter(|halt| self.warned_of.insert(halt.to_string())) {
                tracing::warn!("{halt}. The world will stop if it comes to need it");
            }
            let state = self.shared.state();
            if state.is_closed || (state.next.is_some() && started.elapsed() >= MIN_LOAD_TIME) {
                return;
            }
        }
    }

    /// Evicts what is needed later than `seconds` from now until `bytes` more would fit, and returns whether they do.
    /// Ranking takes time in proportion to all that is in memory, so it is put off until something must be evicted.
    fn make_room(
        &mut self,
        snapshot: &PrefetchSnapshot,
        queue: &mut Option<EvictionQueue>,
        bytes: u64,
        seconds: f64,
    ) -> bool {
        let mut has_failed = false;
        while snapshot.residency.stats().bytes + bytes > snapshot.frozen_budget {
            let rank = || EvictionQueue::rank(snapshot.residency.entries(), &snapshot.paths, snapshot.tick);
            let victim = queue.get_or_insert_with(rank).pop_if_later_than(seconds);
            let Some(entry) = victim.filter(|_| !self.shared.state().is_closed) else { return false };
            if entry.is_generated || !has_failed {
                has_failed |= !self.evict(&entry);
            }
        }
        true
    }

    fn evict(&mut self, entry: &ResidencyEntry) -> bool {
        let Some(value) = entry.value.upgrade() else { return true };
        match value.unload(&self.chunk_store) {
            Ok(()) => {
                self.is_store_failing &= entry.is_generated;
                self.shared.state().report.evictions += 1;
                true
            }
            Err(problem) => {
                if !std::mem::replace(&mut self.is_store_failing, true) {
                    tracing::error!("frozen cells stay in memory, beyond the budget: {problem}");
                }
                false
            }
        }
    }
}

/// A game's generator may panic on this thread. Ticks then load cells themselves, and must not wait for the loader.
impl Drop for ChunkLoaderThread {
    fn drop(&mut self) {
        self.shared.update(|state| state.is_closed = true);
    }
}
