//! The thread that loads and unloads.

use std::collections::BTreeSet;
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use farfield_shm::wire::CellStatus;

use super::outlook::Outlook;
use super::residency::Residency;
use crate::limits::MAX_COUNTED_CELLS;
use crate::world::{Depot, Lot, Vault};

/// It loads for at least this long before it turns to a newer outlook, so that it does more than plan.
const SHIFT: Duration = Duration::from_millis(10);
/// A cell gives way only to one that is needed this many seconds sooner, so the two don't take turns.
const HYSTERESIS_SECONDS: f64 = 0.25;

/// The tick thread's end.
pub(super) struct Loader {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    desk: Mutex<Desk>,
    changed: Condvar,
}

#[derive(Default)]
struct Desk {
    /// Only the newest is worth acting on.
    next: Option<Outlook>,
    stage: Stage,
    is_closed: bool,
    report: Report,
}

/// How far the loader has got with the last outlook that it took.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Unloading,
    Loading,
    #[default]
    Idle,
}

/// What the loader has done.
#[derive(Clone, Default)]
pub(super) struct Report {
    pub evictions: u64,
    /// The bytes that ticks keep reading, when last there was too little room.
    pub pinned: u64,
    /// The bytes that it couldn't unload then, for that or any other reason.
    pub stuck: u64,
    /// The cells that the world's bounded sources fill.
    pub generated_cells: u64,
    /// Whether they have all been counted.
    pub is_counted: bool,
    /// Replaced only when it changes.
    pub cells: Arc<[CellStatus]>,
}

impl Shared {
    fn desk(&self) -> MutexGuard<'_, Desk> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, change: impl FnOnce(&mut Desk)) {
        change(&mut self.desk());
        self.changed.notify_all();
    }

    fn wait_until(&self, holds: impl Fn(&Desk) -> bool) -> MutexGuard<'_, Desk> {
        let waited = self.changed.wait_while(self.desk(), |desk| !(desk.is_closed || holds(desk)));
        waited.unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loader {
    pub fn start(vault: Arc<dyn Vault>) -> io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let worker = Worker {
            shared: shared.clone(),
            vault,
            is_vault_failing: false,
            warned_of: BTreeSet::new(),
            counted: Weak::new(),
        };
        let thread = thread::Builder::new().name("loader".into()).spawn(move || worker.run())?;
        Ok(Self { shared, thread: Some(thread) })
    }

    pub fn post(&self, outlook: Outlook) {
        self.shared.update(|desk| desk.next = Some(outlook));
    }

    /// Waits until it has got to `stage` with the last outlook posted.
    pub fn wait_for(&self, stage: Stage) {
        drop(self.shared.wait_until(|desk| desk.next.is_none() && desk.stage >= stage));
    }

    pub fn report(&self) -> Report {
        self.shared.desk().report.clone()
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.shared.update(|desk| desk.is_closed = true);
        // A panic there has been printed already.
        drop(self.thread.take().map(JoinHandle::join));
    }
}

struct Worker {
    shared: Arc<Shared>,
    vault: Arc<dyn Vault>,
    is_vault_failing: bool,
    /// The stored cells that can't be read.
    warned_of: BTreeSet<String>,
    /// The depot of the world whose cells have been counted.
    counted: Weak<Depot>,
}

impl Worker {
    fn run(mut self) {
        while let Some(outlook) = self.take_outlook() {
            let mut residency = None;
            self.make_room(&outlook, &mut residency, 0, f64::NEG_INFINITY);
            let (pinned, left) = (residency.as_ref().map_or(0, |ranked| ranked.pinned), outlook.depot.tally().bytes);
            let stuck = if self.is_vault_failing { left } else { pinned };
            self.shared
                .update(|desk| (desk.report.pinned, desk.report.stuck, desk.stage) = (pinned, stuck, Stage::Loading));

            self.load_ahead(&outlook, &mut residency);
            self.count_cells(&outlook);
            let cells = outlook.survey.cells();
            // Its pages keep the parcels that have since thawed in memory.
            drop(outlook);
            self.shared.update(|desk| {
                desk.stage = Stage::Idle;
                if *desk.report.cells != cells {
                    desk.report.cells = cells.into();
                }
            });
        }
    }

    fn count_cells(&mut self, Outlook { depot, sources, .. }: &Outlook) {
        if self.counted.as_ptr() != Arc::as_ptr(depot) {
            let counts = sources.values().map(|sources| sources.counted_cells(MAX_COUNTED_CELLS));
            let count = counts.fold((0, true), |(sum, are_all), (cells, is_all)| (sum + cells, are_all && is_all));
            self.counted = Arc::downgrade(depot);
            let report = &mut self.shared.desk().report;
            (report.generated_cells, report.is_counted) = count;
        }
    }

    fn take_outlook(&self) -> Option<Outlook> {
        let mut desk = self.shared.wait_until(|desk| desk.next.is_some());
        desk.stage = Stage::Unloading;
        desk.next.take().filter(|_| !desk.is_closed)
    }

    fn load_ahead(&mut self, outlook: &Outlook, residency: &mut Option<Residency>) {
        let wants = outlook.wants();
        let started = Instant::now();
        for (seconds, want) in wants {
            if !self.make_room(outlook, residency, outlook.bytes(&want), seconds + HYSTERESIS_SECONDS) {
                return;
            }
            if let Some(halt) = outlook.load(want).err().filter(|halt| self.warned_of.insert(halt.to_string())) {
                tracing::warn!("{halt}. The world will stop if it comes to need it");
            }
            let desk = self.shared.desk();
            if desk.is_closed || (desk.next.is_some() && started.elapsed() >= SHIFT) {
                return;
            }
        }
    }

    /// Unloads what is needed later than `seconds` until `bytes` more would fit, and says whether they
    /// now do. Ranking costs all that is in memory, so it is put off until something has to go.
    fn make_room(&mut self, outlook: &Outlook, residency: &mut Option<Residency>, bytes: u64, seconds: f64) -> bool {
        let mut has_failed = false;
        while outlook.depot.tally().bytes + bytes > outlook.allowance {
            let rank = || Residency::rank(outlook.depot.lots(), &outlook.paths, outlook.tick);
            let leaver = residency.get_or_insert_with(rank).take_later_than(seconds);
            let Some(lot) = leaver.filter(|_| !self.shared.desk().is_closed) else { return false };
            if lot.is_generated || !has_failed {
                has_failed |= !self.unload(&lot);
            }
        }
        true
    }

    fn unload(&mut self, lot: &Lot) -> bool {
        let Some(cargo) = lot.cargo.upgrade() else { return true };
        match cargo.unload(&self.vault) {
            Ok(()) => {
                self.is_vault_failing &= lot.is_generated;
                self.shared.desk().report.evictions += 1;
                true
            }
            Err(problem) => {
                if !std::mem::replace(&mut self.is_vault_failing, true) {
                    tracing::error!("frozen cells stay in memory, beyond the budget: {problem}");
                }
                false
            }
        }
    }
}

/// A game's generator may panic here. Ticks then load for themselves, and must not wait for this.
impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.update(|desk| desk.is_closed = true);
    }
}
