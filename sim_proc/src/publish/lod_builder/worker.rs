//! The LOD builder's thread, and the mailbox through which the static publisher talks to it.
//!
//! It works from a copy of the cells' static content that may be some packets old, and returns whole [`LodPlan`]s.
//! Neither side holds the mailbox's lock for longer than it takes to move data in or out.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use farfield_shm::coords::{Cell, SpaceId};
use rustc_hash::FxHashMap;

use super::detail_demand::LodDemand;
use super::plan::LodPlan;
use super::space_cache::{CellUpdate, SpaceLodCache};
use crate::publish::static_tree::{RefCountedBlobStore, SpaceContext};

/// How often unused cache entries are evicted and unreferenced blobs are deleted.
const EVICTION_INTERVAL: Duration = Duration::from_secs(3);
/// The least time between traversals, however fast views and cells change.
const TRAVERSAL_INTERVAL: Duration = Duration::from_millis(30);

/// The changes to a space that the thread hasn't read yet. A cell's newer update replaces its older one, so the backlog
/// is bounded.
#[derive(Default)]
struct LodUpdate {
    serial: u64,
    /// Whether the space's cache is to be dropped.
    is_closed: bool,
    opened: Option<SpaceContext>,
    /// Present whenever there is anything to do.
    demand: Option<LodDemand>,
    cells: FxHashMap<Cell, CellUpdate>,
}

#[derive(Default)]
struct LodMailbox {
    updates: BTreeMap<SpaceId, LodUpdate>,
    /// The serial of the packet that opened each space. Older plans are for another world.
    opened_at: BTreeMap<SpaceId, u64>,
    plans: BTreeMap<SpaceId, LodPlan>,
    failure: Option<io::Error>,
    is_closed: bool,
}

#[derive(Default)]
struct LodShared {
    mailbox: Mutex<LodMailbox>,
    wake: Condvar,
}

/// The handle to the thread. Dropping it stops the thread.
pub(crate) struct LodBuilder {
    store: RefCountedBlobStore,
    budget: u64,
    shared: Arc<LodShared>,
    thread: Option<JoinHandle<()>>,
}

impl LodBuilder {
    pub fn new(store: RefCountedBlobStore, budget: u64) -> Self {
        Self { store, budget, shared: Arc::default(), thread: None }
    }

    /// Drops everything that is kept about a space.
    pub fn close(&self, space: SpaceId) {
        let mut mailbox = self.shared.mailbox();
        mailbox.updates.insert(space, LodUpdate { is_closed: true, ..LodUpdate::default() });
        mailbox.opened_at.remove(&space);
        mailbox.plans.remove(&space);
    }

    /// Adds a space, with no demand yet, and starts the thread if it isn't running.
    pub fn open(&mut self, context: SpaceContext, serial: u64) -> io::Result<()> {
        let mut mailbox = self.shared.mailbox();
        mailbox.opened_at.insert(context.space, serial);
        mailbox.updates.insert(context.space, LodUpdate { opened: Some(context), ..LodUpdate::default() });
        drop(mailbox);
        if self.thread.is_none() {
            let (shared, store, budget) = (self.shared.clone(), self.store.clone(), self.budget);
            let work = move || {
                let Err(error) = run(&shared, &store, budget) else { return };
                shared.mailbox().failure = Some(error);
            };
            self.thread = Some(thread::Builder::new().name("lod-builder".into()).spawn(work)?);
        }
        Ok(())
    }

    /// Sends a space's demand and changed cells, as of the packet with that serial.
    pub fn submit(
        &self,
        space: SpaceId,
        serial: u64,
        demand: &LodDemand,
        cells: impl Iterator<Item = (Cell, CellUpdate)>,
    ) {
        let (cells, demand) = (cells.collect::<Vec<_>>(), demand.clone());
        let mut mailbox = self.shared.mailbox();
        let update = mailbox.updates.entry(space).or_default();
        if !demand.has_views() {
            update.cells.clear();
        }
        update.cells.extend(cells);
        (update.serial, update.demand) = (serial, Some(demand));
        self.shared.wake.notify_one();
    }

    /// Returns the newest plan of each space that has had one since the last call.
    pub fn take_plans(&self) -> io::Result<BTreeMap<SpaceId, LodPlan>> {
        let has_ended = self.thread.as_ref().is_some_and(JoinHandle::is_finished);
        let mut mailbox = self.shared.mailbox();
        match mailbox.failure.take() {
            Some(error) => Err(error),
            None if has_ended => Err(io::Error::other("the thread that prepares far content has panicked")),
            None => Ok(std::mem::take(&mut mailbox.plans)),
        }
    }
}

impl Drop for LodBuilder {
    fn drop(&mut self) {
        self.shared.mailbox().is_closed = true;
        self.shared.wake.notify_one();
        // A panic has already been printed, and reported by `take_plans`.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl LodShared {
    fn mailbox(&self) -> MutexGuard<'_, LodMailbox> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the updates as soon as there is work or `timeout` passes, and `None` once the mailbox is closed.
    fn wait(&self, timeout: Duration) -> Option<BTreeMap<SpaceId, LodUpdate>> {
        let is_idle = |mailbox: &mut LodMailbox| {
            mailbox.updates.values().all(|update| update.demand.is_none()) && !mailbox.is_closed
        };
        let waited = self.wake.wait_timeout_while(self.mailbox(), timeout, is_idle);
        let (mut mailbox, _) = waited.unwrap_or_else(PoisonError::into_inner);
        (!mailbox.is_closed).then(|| std::mem::take(&mut mailbox.updates))
    }

    fn deliver_plan(&self, space: SpaceId, plan: LodPlan) {
        let mut mailbox = self.mailbox();
        let is_wanted = mailbox.opened_at.get(&space).is_some_and(|&opened_at| plan.serial >= opened_at);
        let unread = is_wanted.then(|| mailbox.plans.insert(space, plan));
        // A replaced plan is freed outside the lock.
        drop((mailbox, unread));
    }
}

fn run(shared: &LodShared, store: &RefCountedBlobStore, budget: u64) -> io::Result<()> {
    let (mut caches, mut last_eviction) = (BTreeMap::<SpaceId, SpaceLodCache>::new(), Instant::now());
    // The spaces that have work left, each with the serial of its latest update.
    let mut busy = BTreeMap::<SpaceId, u64>::new();
    while let Some(updates) = shared.wait(if busy.is_empty() { EVICTION_INTERVAL } else { Duration::ZERO }) {
        let started = Instant::now();
        for (space, update) in updates {
            if update.is_closed || update.opened.is_some() {
                caches.remove(&space);
                busy.remove(&space);
            }
            caches.extend(update.opened.map(|context| (space, SpaceLodCache::new(context, store.for_space(space)))));
            if let (Some(cache), Some(demand)) = (caches.get_mut(&space), update.demand) {
                cache.update(demand, update.cells);
                busy.insert(space, update.serial);
            }
        }
        let traversed = std::mem::take(&mut busy);
        for (&space, &serial) in &traversed {
            let Some(cache) = caches.get_mut(&space) else { continue };
            let plan = cache.plan(serial)?;
            busy.extend(plan.is_partial.then_some((space, serial)));
            shared.deliver_plan(space, plan);
        }
        // However long the traversals take, most of the time goes to building.
        let share = TRAVERSAL_INTERVAL.max(4 * started.elapsed()) / busy.len().max(1) as u32;
        for (_, cache) in caches.iter_mut().filter(|(space, _)| busy.contains_key(space)) {
            cache.build(share)?;
        }
        if busy.is_empty() && !traversed.is_empty() {
            thread::sleep(TRAVERSAL_INTERVAL.saturating_sub(started.elapsed()));
        }
        if last_eviction.elapsed() >= EVICTION_INTERVAL {
            let share = budget / caches.len().max(1) as u64;
            caches.values_mut().for_each(|cache| cache.evict_unused(share));
            store.collect_garbage();
            last_eviction = Instant::now();
        }
    }
    Ok(())
}
