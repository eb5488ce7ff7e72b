//! Builds journal entries on the tick thread, and decides when a checkpoint is due.

use std::time::Duration;

use super::batch::OutputBatch;
use super::checkpoint_writer::{CheckpointJob, CheckpointSlot};
use crate::history::{ClockState, JournalEntry, JournalInput, Run, RunSnapshot, StoredReply};
use crate::host::server::Responder;
use crate::limits::CHECKPOINT_COST_SECONDS;

/// The approximate cost of reading an entry back, which dominates the replay of a very small world.
const ENTRY_COST: Duration = Duration::from_micros(5);

/// A checkpoint's cost is proportional to the live entities. A world with several times this many waits that many
/// intervals between checkpoints, up to [`MAX_INTERVALS`], so that they take about the same share of its time.
const ENTITIES_PER_INTERVAL: f64 = 2000.0;
const MAX_INTERVALS: f64 = 10.0;

/// The inputs that aren't yet in an entry, and the cost of replaying those that are. The default is for a world with no
/// save, and records nothing.
#[derive(Default)]
pub struct JournalBuffer {
    has_save: bool,
    is_recording: bool,
    /// The number of the last entry.
    entry: u64,
    /// The inputs that have been applied since that entry.
    inputs: Vec<JournalInput>,
    /// How long a replay from the last checkpoint would take.
    replay_cost: Duration,
    /// The clock state that was last stored.
    clock_state: Option<ClockState>,
    /// The `save` requests that wait for the next checkpoint.
    save_requests: Vec<Responder>,
    slot: CheckpointSlot,
}

impl JournalBuffer {
    /// Creates the buffer for a save whose history ends at `entry`, which takes `cost` to replay to.
    pub fn for_save(entry: u64, cost: Duration, is_recording: bool) -> Self {
        Self { has_save: true, is_recording, entry, replay_cost: cost, ..Self::default() }
    }

    pub fn has_save(&self) -> bool {
        self.has_save
    }

    pub fn is_recording(&self) -> bool {
        self.is_recording
    }

    /// Starts or stops recording. The batch must be empty, and the caller must begin a new stretch when it starts.
    pub fn set_recording(&mut self, is_recording: bool) {
        self.is_recording = is_recording;
    }

    /// Records inputs that have been applied, which took `cost`.
    pub fn record_inputs(&mut self, inputs: impl IntoIterator<Item = JournalInput>, cost: Duration) {
        if self.is_recording {
            self.inputs.extend(inputs);
            self.replay_cost += cost;
        }
    }

    /// Records the reply to a request, after its inputs.
    pub(super) fn record_reply(&mut self, reply: &StoredReply, batch: &mut OutputBatch) {
        if self.is_recording {
            batch.update.replies.push((self.entry + u64::from(!self.inputs.is_empty()), reply.clone()));
        }
    }

    /// Records a tick that has run, in one entry with the inputs before it.
    pub(super) fn record_tick(&mut self, run: &Run, batch: &mut OutputBatch) {
        if self.is_recording {
            self.add_entry(run, Some(run.hash()), batch);
        }
    }

    /// Puts the inputs since the last entry in an entry with no tick.
    pub(super) fn end_entry(&mut self, run: &Run, batch: &mut OutputBatch) {
        if !self.inputs.is_empty() {
            self.add_entry(run, None, batch);
        }
    }

    /// Counts time that a replay would also have to spend.
    pub fn add_replay_cost(&mut self, cost: Duration) {
        self.replay_cost += cost;
    }

    /// Puts everything that has happened into `batch`, so that it may be published and acknowledged.
    pub(super) fn flush(&mut self, run: &Run, clock_state: ClockState, batch: &mut OutputBatch) {
        self.end_entry(run, batch);
        if self.has_save && self.clock_state.replace(clock_state) != Some(clock_state) {
            batch.update.clock_state = Some(clock_state);
        }
        batch.library = run.config().scene.library.clone();
    }

    /// Begins a new stretch of history, with a pinned checkpoint of `run`. The batch must be empty.
    pub(super) fn begin_stretch(&mut self, run: &Run, reason: &'static str, batch: &mut OutputBatch) {
        if self.has_save {
            self.entry += 1;
            (batch.checkpoint, self.replay_cost) = (Some(run.snapshot(self.entry, Some(reason))), Duration::ZERO);
        }
    }

    /// Makes a checkpoint due, and replies through `responder` once it is on disk.
    pub fn request_checkpoint(&mut self, responder: Responder) {
        self.save_requests.push(responder);
    }

    /// Takes a checkpoint, if one is due and the previous one has been written.
    pub(super) fn checkpoint_if_due(&mut self, run: &Run, batch: &mut OutputBatch) {
        let intervals = (run.world().counts().live as f64 / ENTITIES_PER_INTERVAL).clamp(1.0, MAX_INTERVALS);
        let due = !self.save_requests.is_empty()
            || (self.is_recording && self.replay_cost.as_secs_f64() >= intervals * CHECKPOINT_COST_SECONDS);
        if let Some(permit) = due.then(|| self.slot.try_acquire()).flatten() {
            let snapshot = Some(self.snapshot(run, batch));
            batch.checkpoint_job = Some(CheckpointJob {
                snapshot,
                tick_id: run.tick_id(),
                responders: std::mem::take(&mut self.save_requests),
                _permit: permit,
            });
        }
    }

    /// Returns the final checkpoint, if there is a save, and the requests that wait for one. `batch` must be stored
    /// before that checkpoint is.
    pub(super) fn close(&mut self, run: &Run, batch: &mut OutputBatch) -> (Option<RunSnapshot>, Vec<Responder>) {
        (self.has_save.then(|| self.snapshot(run, batch)), std::mem::take(&mut self.save_requests))
    }

    fn snapshot(&mut self, run: &Run, batch: &mut OutputBatch) -> RunSnapshot {
        self.end_entry(run, batch);
        self.replay_cost = Duration::ZERO;
        self.entry += u64::from(!self.is_recording);
        run.snapshot(self.entry, (!self.is_recording).then_some("saved with the journal off"))
    }

    fn add_entry(&mut self, run: &Run, hash: Option<u64>, batch: &mut OutputBatch) {
        (self.entry, self.replay_cost) = (self.entry + 1, self.replay_cost + ENTRY_COST);
        let inputs = std::mem::take(&mut self.inputs);
        batch.update.entries.push(JournalEntry { number: self.entry, tick_id: run.tick_id(), inputs, hash });
    }
}
