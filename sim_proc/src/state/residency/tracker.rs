//! Tracks what a world has in memory and could evict: frozen chunks, and generated content.
//!
//! Nothing here decides what happens in the world, only how long a tick takes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use farfield_shm::coords::{CellSize, SpaceId};
use rustc_hash::FxHashMap;

use super::ChunkStore;
use crate::content::Extent;
use crate::content::random::Random;
use crate::state::entities::EntityKinds;

/// Something that can leave memory and come back.
pub(crate) trait Evictable: Send + Sync {
    /// Evicts its contents, after writing them to `chunk_store` unless they can be generated or read again.
    fn unload(&self, chunk_store: &Arc<dyn ChunkStore>) -> Result<(), String>;
}

/// Who asks for something that may not be in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoadMode {
    /// A tick, which stalls until it is there.
    Tick,
    /// The loader, which expects a tick or a view to want it.
    Prefetch,
    /// Someone who only reads it once. It isn't kept for them.
    Uncached,
}

/// What all the chunks of one world share.
pub(crate) struct ResidencyTracker {
    pub kinds: EntityKinds,
    pub(crate) cell_size: CellSize,
    table: Mutex<ResidencyTable>,
}

#[derive(Default)]
struct ResidencyTable {
    entries: FxHashMap<u64, ResidencyEntry>,
    last_id: u64,
    stats: ResidencyStats,
    tick: u64,
    /// The most that a load is held up by, to try a world as on a slow disk.
    delay: Option<(Duration, Random)>,
}

/// One thing that is in memory.
#[derive(Clone)]
pub(crate) struct ResidencyEntry {
    pub value: Weak<dyn Evictable>,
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
pub(crate) struct ResidencyStats {
    /// Of all the entries.
    pub bytes: u64,
    /// The entries that aren't generated.
    pub chunks: u64,
    pub loads: u64,
    pub stalls: u64,
    pub stalled: Duration,
}

/// A guard that keeps a [`ResidencyEntry`] registered.
pub(crate) struct ResidencyGuard {
    residency: Arc<ResidencyTracker>,
    id: u64,
}

impl ResidencyTracker {
    pub fn new(kinds: EntityKinds, cell_size: CellSize) -> Arc<Self> {
        Self { kinds, cell_size, table: Mutex::default() }.into()
    }

    fn table(&self) -> MutexGuard<'_, ResidencyTable> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts loads and stalls afresh, and from now on holds each load up by a random time up to `delay`.
    pub fn begin_streaming(&self, delay: Duration) {
        let mut table = self.table();
        table.stats =
            ResidencyStats { bytes: table.stats.bytes, chunks: table.stats.chunks, ..ResidencyStats::default() };
        table.delay = (!delay.is_zero()).then(|| (delay, Random::new(std::process::id().into())));
    }

    /// Notes the tick that is about to run, and returns the stats.
    pub fn enter_tick(&self, tick: u64) -> ResidencyStats {
        let mut table = self.table();
        table.tick = tick;
        table.stats
    }

    pub fn stats(&self) -> ResidencyStats {
        self.table().stats
    }

    pub fn entries(&self) -> Vec<ResidencyEntry> {
        self.table().entries.values().cloned().collect()
    }

    /// Notes that a tick had to wait.
    pub fn count_stall(&self, wait: Duration) {
        let stats = &mut self.table().stats;
        (stats.stalls, stats.stalled) = (stats.stalls + 1, stats.stalled + wait);
    }

    /// Notes a load that is about to start, and holds it up if loads are delayed.
    pub(crate) fn count_load(&self) {
        let mut table = self.table();
        table.stats.loads += 1;
        let delay = table.delay.as_mut().map(|(most, random)| most.mul_f64(random.index(1_001) as f64 / 1_000.0));
        drop(table);
        delay.into_iter().for_each(std::thread::sleep);
    }

    pub(crate) fn admit(self: &Arc<Self>, entry: ResidencyEntry) -> ResidencyGuard {
        let mut table = self.table();
        table.stats.bytes += entry.bytes;
        table.stats.chunks += u64::from(!entry.is_generated);
        table.last_id += 1;
        let id = table.last_id;
        table.entries.insert(id, entry);
        ResidencyGuard { residency: self.clone(), id }
    }
}

impl ResidencyGuard {
    /// Notes that the current tick reads it.
    pub fn touch(&self) {
        let mut table = self.residency.table();
        let tick = table.tick;
        table.entries.entry(self.id).and_modify(|entry| entry.read_in = Some(tick));
    }
}

impl Drop for ResidencyGuard {
    fn drop(&mut self) {
        let mut table = self.residency.table();
        if let Some(entry) = table.entries.remove(&self.id) {
            table.stats.bytes -= entry.bytes;
            table.stats.chunks -= u64::from(!entry.is_generated);
        }
    }
}

impl std::fmt::Debug for ResidencyTracker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.stats().fmt(f)
    }
}
