//! The tick thread's share of streaming.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::control::{CellCounts, Streaming, View, size_text};
use farfield_shm::wire::{CellStatus, EntityId};
use glam::DVec3;

use super::MemoryBudget;
use super::loader::{Loader, Report, Stage};
use super::outlook::Outlook;
use super::prediction::Path;
use super::residency::PINNED_TICKS;
use super::scratch::Scratch;
use super::survey::Survey;
use crate::world::{Area, Depot, Entity, Vault, World};

/// The loader hears from a running world this often, if anything has changed.
const OUTLOOK_TICKS: u64 = 8;
/// Ticks wait for the loader once they have frozen this share of the budget more than fits.
const OVERDRAFT: u64 = 8;

/// Keeps whichever world it is shown within a budget.
pub(crate) struct Streamer {
    budget: MemoryBudget,
    delay: Duration,
    loader: Loader,
    report: Report,
    /// The need at which the next warning is given.
    warn_above: u64,
    following: Following,
}

/// What is remembered of one world.
#[derive(Default)]
struct Following {
    depot: Weak<Depot>,
    /// The tick of the last call, and of the last prediction.
    seen: u64,
    predicted: u64,
    /// Where each observer then was in each space that it keeps live, and its velocity.
    observers: BTreeMap<(SpaceId, EntityId), (DVec3, DVec3)>,
    told: Option<Situation>,
    /// The loader's count when this world came.
    evictions_before: u64,
}

/// While this stays the same, the loader has nothing new to do.
#[derive(PartialEq)]
struct Situation {
    paths: Vec<Path>,
    surveyed: Vec<(SpaceId, DVec3)>,
    frozen_digest: u64,
    frozen_bytes: u64,
    /// Changes as time passes, if that may let something leave memory or change the survey.
    period: u64,
}

impl Streamer {
    /// Cells go to `vault`, or else to a temporary one. Each load is held up by a random time up to `delay`.
    pub fn start(budget: MemoryBudget, delay: Duration, vault: Option<Arc<dyn Vault>>) -> io::Result<Self> {
        let loader = Loader::start(vault.unwrap_or_else(|| Arc::new(Scratch::new())))?;
        let (report, following) = Default::default();
        Ok(Self { budget, delay, loader, report, warn_above: budget.for_cells(), following })
    }

    /// Call it between ticks, and now and then while there are none. It waits only if the world has
    /// frozen far more than the loader could put away. Returns whether [`cells`](Self::cells) has changed.
    pub fn follow(&mut self, world: &World, views: impl Iterator<Item = View>) -> bool {
        let (depot, tick) = (&world.frozen.depot, world.tick_count());
        let is_new = self.following.depot.as_ptr() != Arc::as_ptr(depot);
        if is_new {
            depot.begin_streaming(self.delay);
            let evictions_before = self.loader.report().evictions;
            self.following = Following { depot: Arc::downgrade(depot), evictions_before, ..Following::default() };
        }
        let frozen_bytes = depot.enter_tick(tick).bytes;
        let allowance = self.budget.for_cells().saturating_sub(world.live_bytes());
        let is_overdrawn = frozen_bytes > allowance.max(self.report.stuck) + self.budget.bytes() / OVERDRAFT;
        let is_idle = std::mem::replace(&mut self.following.seen, tick) == tick;
        if !(is_new || is_overdrawn || is_idle || tick >= self.following.predicted + OUTLOOK_TICKS) {
            return false;
        }

        self.tell_loader(world, views.collect(), frozen_bytes, allowance);
        if is_overdrawn {
            let started = Instant::now();
            self.loader.wait_for(Stage::Loading);
            depot.count_stall(started.elapsed());
        }
        let before = std::mem::replace(&mut self.report, self.loader.report());
        self.warn_if_over(world);
        !Arc::ptr_eq(&before.cells, &self.report.cells)
    }

    fn tell_loader(&mut self, world: &World, views: Vec<View>, frozen_bytes: u64, allowance: u64) {
        let surveyed: Vec<_> = views.iter().filter(|view| view.cells).map(|view| (view.space, view.position)).collect();
        let is_restless = frozen_bytes > allowance || !surveyed.is_empty();
        let situation = Situation {
            paths: self.following.predict(world, &views),
            surveyed,
            frozen_digest: world.frozen.digest(),
            frozen_bytes,
            period: if is_restless { 1 + world.tick_count() / (PINNED_TICKS / 2) } else { 0 },
        };
        if self.following.told.as_ref() != Some(&situation) {
            let survey = Survey::around(&situation.surveyed, world);
            self.loader.post(Outlook::of(world, situation.paths.clone(), survey, allowance));
            self.following.told = Some(situation);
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
                MemoryBudget::with_room_for(need),
            );
        }
    }

    /// Waits until the loader has done all that it was last told of.
    #[cfg(test)]
    pub(super) fn settle(&mut self) {
        self.loader.wait_for(Stage::Idle);
        self.report = self.loader.report();
    }

    /// The cells around the views that ask.
    pub fn cells(&self) -> &[CellStatus] {
        &self.report.cells
    }

    pub fn describe(&self, world: &World) -> Streaming {
        let (tally, report, live_bytes) = (world.frozen.depot.tally(), self.loader.report(), world.live_bytes());
        // A checkpoint that is being written may still hold parcels that have thawed.
        let resident = tally.parcels.min(world.frozen.parcels());
        let generated =
            world.frozen.all_sources().map(|sources| sources.cells.count(|entities| !entities.is_empty())).sum::<u64>();
        let ungenerated = report.generated_cells.saturating_sub(world.frozen.taken_count() + generated);
        Streaming {
            cells: CellCounts {
                live: world.live.homes().count() as u64,
                frozen: resident + generated,
                unloaded: world.frozen.parcels() - resident + ungenerated,
                at_least: !report.is_counted && world.frozen.all_sources().any(|sources| sources.counted() > 0),
                ..CellCounts::default()
            },
            budget_bytes: self.budget.bytes(),
            live_bytes,
            frozen_bytes: tally.bytes,
            over_budget: live_bytes + report.pinned > self.budget.for_cells(),
            loads: tally.loads,
            evictions: report.evictions - self.following.evictions_before,
            stalls: tally.stalls,
            stall_ms: tally.stalled.as_secs_f64() * 1e3,
            ..Streaming::default()
        }
    }
}

impl Following {
    fn predict(&mut self, world: &World, views: &[View]) -> Vec<Path> {
        let (tick, cell) = (world.tick_count(), world.settings().cell_size.metres());
        let radius = world.settings().live_radius.map_or(cell, |radius| radius + Area::slack(radius));
        let seconds = tick.saturating_sub(self.predicted) as f64 * world.tick_seconds();
        if tick >= self.predicted + OUTLOOK_TICKS || self.told.is_none() {
            // One that is put from place to place has no velocity of its own. A leap isn't a heading.
            let heading = |id, position: DVec3| {
                let travel = position - self.observers.get(&id)?.0;
                (travel.length() < radius).then(|| travel / seconds)
            };
            let track = |entity: &Entity| {
                let follow = |(key, position): ((SpaceId, EntityId), DVec3)| {
                    let own = world
                        .state
                        .spaces
                        .relate(entity.space, key.0)
                        .velocity_at(entity.position(), entity.motion.velocity);
                    let velocity =
                        Some(own).filter(|&velocity| velocity != DVec3::ZERO).or_else(|| heading(key, position));
                    (key, (position, velocity.unwrap_or_default()))
                };
                world.sightings(entity, radius).into_iter().map(follow).collect::<Vec<_>>()
            };
            (self.observers, self.predicted) = (world.observers().flat_map(track).collect(), tick);
        }
        let observers = self
            .observers
            .iter()
            .map(|(&(space, _), &(position, velocity))| Path::new(space, position, velocity, radius, cell));
        let view = |view: &View| Path::new(view.space, view.position, view.velocity, radius, cell).for_view();
        observers.chain(views.iter().map(view)).collect()
    }
}
