//! The tick thread's account of history: what is yet to be recorded, and when a checkpoint is due.

use std::time::Duration;

use super::archivist::{Errand, Turn};
use super::recorder::Batch;
use super::server::Caller;
use crate::history::{Capture, Entry, Input, Pace, Receipt, Run};
use crate::limits::CHECKPOINT_COST_SECONDS;

/// About what it costs to read an entry back, which is most of replaying a very small world.
const ENTRY_COST: Duration = Duration::from_micros(5);

/// A checkpoint costs what is live. A world with several times this many entities waits that many times longer
/// for one, up to [`LONGEST_WAIT`] times, so that they take about the same share of its time.
const ENTITIES_PER_WAIT: f64 = 2000.0;
const LONGEST_WAIT: f64 = 10.0;

/// Without a save it records nothing, and costs nothing.
#[derive(Default)]
pub struct Ledger {
    has_save: bool,
    /// Whether ticks are recorded.
    journal: bool,
    /// The number of the last entry.
    entry: u64,
    /// Applied since that entry.
    inputs: Vec<Input>,
    /// What replaying from the last checkpoint would take.
    cost: Duration,
    /// The pace as it was last stored.
    pace: Option<Pace>,
    /// Clients that wait for the next checkpoint.
    savers: Vec<Caller>,
    turn: Turn,
}

impl Ledger {
    /// For a save whose history ends at `entry`, which takes `cost` to get to.
    pub fn keeping(entry: u64, cost: Duration, journal: bool) -> Self {
        Self { has_save: true, journal, entry, cost, ..Self::default() }
    }

    pub fn has_save(&self) -> bool {
        self.has_save
    }

    pub fn is_recording(&self) -> bool {
        self.journal
    }

    /// Starts or stops recording. The batch must be empty, and starting needs a new stretch.
    pub fn set_recording(&mut self, journal: bool) {
        self.journal = journal;
    }

    /// Notes inputs that have been applied, which took `cost`.
    pub fn applied(&mut self, inputs: impl IntoIterator<Item = Input>, cost: Duration) {
        if self.journal {
            self.inputs.extend(inputs);
            self.cost += cost;
        }
    }

    /// Notes the receipt of a request whose inputs have been noted.
    pub fn receipt(&mut self, receipt: &Receipt, batch: &mut Batch) {
        if self.journal {
            batch.update.receipts.push((self.entry + u64::from(!self.inputs.is_empty()), receipt.clone()));
        }
    }

    /// Notes a tick that has been run.
    pub fn ticked(&mut self, run: &Run, batch: &mut Batch) {
        if self.journal {
            self.add_entry(run, Some(run.hash()), batch);
        }
    }

    /// Gives the inputs since the last entry one of their own.
    pub fn end_entry(&mut self, run: &Run, batch: &mut Batch) {
        if !self.inputs.is_empty() {
            self.add_entry(run, None, batch);
        }
    }

    /// Counts time that replaying would have to spend too.
    pub fn spent(&mut self, cost: Duration) {
        self.cost += cost;
    }

    /// Puts into `batch` all that has happened, so that it may be shown and acknowledged.
    pub fn seal(&mut self, run: &Run, pace: Pace, batch: &mut Batch) {
        self.end_entry(run, batch);
        if self.has_save && self.pace.replace(pace) != Some(pace) {
            batch.update.pace = Some(pace);
        }
        batch.library = run.stage().scene.library.clone();
    }

    /// Has what follows start from a pinned checkpoint of `run`. The batch must be empty.
    pub fn begin_stretch(&mut self, run: &Run, reason: &'static str, batch: &mut Batch) {
        if self.has_save {
            self.entry += 1;
            (batch.checkpoint, self.cost) = (Some(run.capture(self.entry, Some(reason))), Duration::ZERO);
        }
    }

    /// Answers `caller` once the next checkpoint, which is now due, is on disk.
    pub fn save_for(&mut self, caller: Caller) {
        self.savers.push(caller);
    }

    /// Takes a checkpoint, if one is due and the last has been written.
    pub fn checkpoint_if_due(&mut self, run: &Run, batch: &mut Batch) {
        let waits = (run.world().counts().live as f64 / ENTITIES_PER_WAIT).clamp(1.0, LONGEST_WAIT);
        let due =
            !self.savers.is_empty() || (self.journal && self.cost.as_secs_f64() >= waits * CHECKPOINT_COST_SECONDS);
        if let Some(busy) = due.then(|| self.turn.take()).flatten() {
            let capture = Some(self.capture(run, batch));
            batch.errand =
                Some(Errand { capture, moment: run.moment(), callers: std::mem::take(&mut self.savers), _busy: busy });
        }
    }

    /// The last checkpoint, if there is a save, and those who wait for one. `batch` must be stored first.
    pub fn close(&mut self, run: &Run, batch: &mut Batch) -> (Option<Capture>, Vec<Caller>) {
        (self.has_save.then(|| self.capture(run, batch)), std::mem::take(&mut self.savers))
    }

    fn capture(&mut self, run: &Run, batch: &mut Batch) -> Capture {
        self.end_entry(run, batch);
        self.cost = Duration::ZERO;
        self.entry += u64::from(!self.journal);
        run.capture(self.entry, (!self.journal).then_some("saved with the journal off"))
    }

    fn add_entry(&mut self, run: &Run, hash: Option<u64>, batch: &mut Batch) {
        (self.entry, self.cost) = (self.entry + 1, self.cost + ENTRY_COST);
        let inputs = std::mem::take(&mut self.inputs);
        batch.update.entries.push(Entry { number: self.entry, moment: run.moment(), inputs, hash });
    }
}
