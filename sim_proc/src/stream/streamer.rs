//! The part of streaming that runs on the tick thread.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::control::{CellCounts, Streaming, View, size_text};
use farfield_shm::wire::{CellStatus, EntityId};
use glam::DVec3;

use super::budget::MemoryBudget;
use super::cell_status::CellStatusQuery;
use super::eviction::PINNED_TICKS;
use super::loader::{ChunkLoader, LoadPhase, LoaderReport};
use super::observer_prediction::PredictedPath;
use super::prefetch::PrefetchSnapshot;
use super::temp_store::TempChunkStore;
use crate::state::{ChunkStore, Entity, LiveArea, ResidencyTracker};
use crate::systems::activation::positions_in_spaces;
use crate::world::World;

/// While the world runs, the loader is updated at this interval if anything has changed.
const PREDICTION_TICKS: u64 = 8;
/// Ticks wait for the loader once frozen cells exceed their share by the budget divided by this.
const OVERSHOOT_DIVISOR: u64 = 8;

/// Keeps the world that is passed to it within a memory budget. That world may be replaced between calls.
pub(crate) struct Streamer {
    budget: MemoryBudget,
    delay: Duration,
    loader: ChunkLoader,
    report: LoaderReport,
    /// The bytes of live cells above which the next warning is logged.
    warn_above: u64,
    tracked: TrackedWorld,
}

/// The streamer's state for the current world.
#[derive(Default)]
struct TrackedWorld {
    residency: Weak<ResidencyTracker>,
    last_call_tick: u64,
    last_prediction_tick: u64,
    /// Each observer's position and velocity at the last prediction, in each space that it keeps live.
    observers: BTreeMap<(SpaceId, EntityId), (DVec3, DVec3)>,
    last_key: Option<PrefetchKey>,
    /// The loader's eviction count when this world was first seen.
    evictions_before: u64,
}

/// The inputs of a prefetch. While they stay the same, the loader has nothing new to do.
#[derive(PartialEq)]
struct PrefetchKey {
    paths: Vec<PredictedPath>,
    status_centres: Vec<(SpaceId, DVec3)>,
    frozen_digest: u64,
    frozen_bytes: u64,
    /// Advances with time while time alone may unpin a chunk or change a cell's status.
    period: u64,
}

impl Streamer {
    /// Starts the loader. Cells are evicted to `chunk_store`, or else to a temporary file. Each load is delayed by a
    /// random time of up to `delay`, which simulates a slow disk.
    pub fn start(budget: MemoryBudget, delay: Duration, chunk_store: Option<Arc<dyn ChunkStore>>) -> io::Result<Self> {
        let loader = ChunkLoader::start(chunk_store.unwrap_or_else(|| Arc::new(TempChunkStore::new())))?;
        let (report, tracked) = Default::default();
        Ok(Self { budget, delay, loader, report, warn_above: budget.for_cells(), tracked })
    }

    /// Updates the loader, and returns whether [`cells`](Self::cells) has changed. Call it between ticks, and
    /// periodically while paused. It blocks only if the world has frozen far more than the loader could evict.
    pub fn follow(&mut self, world: &World, views: impl Iterator<Item = View>) -> bool {
        let (residency, tick) = (&world.frozen.residency, world.tick_count());
        let is_new = self.tracked.residency.as_ptr() != Arc::as_ptr(residency);
        if is_new {
            residency.begin_streaming(self.delay);
            let evictions_before = self.loader.report().evictions;
            self.tracked =
                TrackedWorld { residency: Arc::downgrade(residency), evictions_before, ..TrackedWorld::default() };
        }
        let frozen_bytes = residency.enter_tick(tick).bytes;
        let frozen_budget = self.budget.for_cells().saturating_sub(world.live_bytes());
        let is_far_over_budget =
            frozen_bytes > frozen_budget.max(self.report.unevictable) + self.budget.bytes() / OVERSHOOT_DIVISOR;
        let is_idle = std::mem::replace(&mut self.tracked.last_call_tick, tick) == tick;
        if !(is_new || is_far_over_budget || is_idle || tick >= self.tracked.last_prediction_tick + PREDICTION_TICKS) {
            return false;
        }

        self.update_loader(world, views.collect(), frozen_bytes, frozen_budget);
        if is_far_over_budget {
            let started = Instant::now();
            self.loader.wait_for(LoadPhase::Loading);
            residency.count_stall(started.elapsed());
        }
        let before = std::mem::replace(&mut self.report, self.loader.report());
        self.warn_if_over(world);
        !Arc::ptr_eq(&before.cells, &self.report.cells)
    }

    fn update_loader(&mut self, world: &World, views: Vec<View>, frozen_bytes: u64, frozen_budget: u64) {
        let status_centres: Vec<_> =
            views.iter().filter(|view| view.cells).map(|view| (view.space, view.position)).collect();
        let depends_on_time = frozen_bytes > frozen_budget || !status_centres.is_empty();
        let key = PrefetchKey {
            paths: self.tracked.predict(world, &views),
            status_centres,
            frozen_digest: world.frozen.digest(),
            frozen_bytes,
            period: if depends_on_time { 1 + world.tick_count() / (PINNED_TICKS / 2) } else { 0 },
        };
        if self.tracked.last_key.as_ref() != Some(&key) {
            let cell_status = CellStatusQuery::around(&key.status_centres, world);
            self.loader.submit(PrefetchSnapshot::of(world, key.paths.clone(), cell_status, frozen_budget));
            self.tracked.last_key = Some(key);
        }
    }

    fn warn_if_over(&mut self, world: &World) {
        let need = world.live_bytes() + self.report.pinned;
        if need > self.warn_above {
            self.warn_above = need * 2;
            tracing::warn!(
                "the live cells take about {}, so the memory budget of {} is exceeded. The outcome is the same, but \
                 ticks will wait for loads. Use --memory-budget {} or more, or a smaller live_radius",
                size_text(need),
                size_text(self.budget.bytes()),
                MemoryBudget::fitting_cells(need),
            );
        }
    }

    /// Waits until the loader has finished with the last snapshot.
    #[cfg(test)]
    pub(super) fn wait_until_idle(&mut self) {
        self.loader.wait_for(LoadPhase::Idle);
        self.report = self.loader.report();
    }

    /// Returns the status of the cells around the views that ask for it.
    pub fn cells(&self) -> &[CellStatus] {
        &self.report.cells
    }

    /// Returns the streaming statistics that `inspect` shows.
    pub fn describe(&self, world: &World) -> Streaming {
        let (stats, report, live_bytes) = (world.frozen.residency.stats(), self.loader.report(), world.live_bytes());
        // A checkpoint that is being written may still hold chunks that have thawed.
        let resident = stats.chunks.min(world.frozen.chunks());
        let generated =
            world.frozen.all_procgen().map(|procgen| procgen.cells.count(|entities| !entities.is_empty())).sum::<u64>();
        let ungenerated = report.generated_cells.saturating_sub(world.frozen.instantiated_count() + generated);
        Streaming {
            cells: CellCounts {
                live: world.entities.homes().count() as u64,
                frozen: resident + generated,
                unloaded: world.frozen.chunks() - resident + ungenerated,
                at_least: !report.is_counted && world.frozen.all_procgen().any(|procgen| procgen.counted() > 0),
                ..CellCounts::default()
            },
            budget_bytes: self.budget.bytes(),
            live_bytes,
            frozen_bytes: stats.bytes,
            over_budget: live_bytes + report.pinned > self.budget.for_cells(),
            loads: stats.loads,
            evictions: report.evictions - self.tracked.evictions_before,
            stalls: stats.stalls,
            stall_ms: stats.stalled.as_secs_f64() * 1e3,
            ..Streaming::default()
        }
    }
}

impl TrackedWorld {
    fn predict(&mut self, world: &World, views: &[View]) -> Vec<PredictedPath> {
        let (tick, cell) = (world.tick_count(), world.settings().cell_size.metres());
        let radius = world.settings().live_radius.map_or(cell, |radius| radius + LiveArea::slack(radius));
        let seconds = tick.saturating_sub(self.last_prediction_tick) as f64 * world.tick_seconds();
        if tick >= self.last_prediction_tick + PREDICTION_TICKS || self.last_key.is_none() {
            // An observer that is moved by setting its position has no velocity, so one is estimated. A jump of the
            // live radius or more counts as a teleport, and gives none.
            let estimate_velocity = |id, position: DVec3| {
                let displacement = position - self.observers.get(&id)?.0;
                (displacement.length() < radius).then(|| displacement / seconds)
            };
            let spaces = &world.globals.spaces;
            let track = |entity: &Entity| {
                let with_velocity = |(key, position): ((SpaceId, EntityId), DVec3)| {
                    let actual =
                        spaces.relate(entity.space, key.0).velocity_at(entity.position(), entity.motion.velocity);
                    let velocity = Some(actual)
                        .filter(|&velocity| velocity != DVec3::ZERO)
                        .or_else(|| estimate_velocity(key, position));
                    (key, (position, velocity.unwrap_or_default()))
                };
                positions_in_spaces(spaces, entity, radius).into_iter().map(with_velocity).collect::<Vec<_>>()
            };
            (self.observers, self.last_prediction_tick) = (world.observers().flat_map(track).collect(), tick);
        }
        let observers = self
            .observers
            .iter()
            .map(|(&(space, _), &(position, velocity))| PredictedPath::new(space, position, velocity, radius, cell));
        let view = |view: &View| PredictedPath::new(view.space, view.position, view.velocity, radius, cell).for_view();
        observers.chain(views.iter().map(view)).collect()
    }
}
