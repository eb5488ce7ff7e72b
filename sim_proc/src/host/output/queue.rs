//! The tick thread's side of output: the batch that it is filling, and what it must remember about the save.

use std::path::PathBuf;

use farfield_shm::Writer;
use farfield_shm::process::Heartbeat;
use serde_json::Value;

use super::batch::{Outbound, OutputBatch};
use super::idempotency_cache::IdempotencyCache;
use super::io_thread::IoThread;
use super::journal_buffer::JournalBuffer;
use crate::history::{ClockState, Run, RunSnapshot, StoredReply, TickId};
use crate::host::error::HostError;
use crate::host::server::{Outcome, Responder};
use crate::publish::PendingPacket;

/// Collects output into a batch, and hands each batch to the I/O thread.
pub struct OutputQueue {
    /// The save that is being written or replayed.
    pub save_path: Option<PathBuf>,
    pub journal: JournalBuffer,
    pub idempotency: IdempotencyCache,
    requests_refused: u64,
    batch: OutputBatch,
    io: IoThread,
}

impl OutputQueue {
    pub fn new(io: IoThread, save_path: Option<PathBuf>) -> Self {
        let (journal, idempotency, batch) = Default::default();
        Self { save_path, journal, idempotency, requests_refused: 0, batch, io }
    }

    pub fn requests_refused(&self) -> u64 {
        self.requests_refused
    }

    /// Queues a reply, which is sent once everything that has happened so far is stored.
    pub fn reply(&mut self, responder: Responder, tick_id: TickId, outcome: Outcome) {
        self.requests_refused += u64::from(outcome.is_err());
        if !(responder.quiet && outcome.is_ok()) {
            self.send(Outbound::Reply(responder, tick_id, outcome));
        }
    }

    pub fn send(&mut self, message: Outbound) {
        self.batch.messages.push(message);
    }

    /// Marks the batch as having a packet, and returns the buffer to encode it into.
    pub fn packet_buffer(&mut self) -> &mut PendingPacket {
        self.batch.has_packet = true;
        &mut self.batch.packet
    }

    /// Keeps the result of a request that had an idempotency key, in memory and in the journal.
    pub fn remember_result(&mut self, key: Option<String>, tick_id: TickId, result: &Value) {
        if let Some(key) = key {
            let reply = StoredReply { key, tick_id, result: result.clone() };
            self.journal.record_reply(&reply, &mut self.batch);
            self.idempotency.add(reply);
        }
    }

    /// See [`JournalBuffer::record_tick`].
    pub fn record_tick(&mut self, run: &Run) {
        self.journal.record_tick(run, &mut self.batch);
    }

    /// See [`JournalBuffer::end_entry`].
    pub fn end_entry(&mut self, run: &Run) {
        self.journal.end_entry(run, &mut self.batch);
    }

    /// See [`JournalBuffer::begin_stretch`].
    pub fn begin_stretch(&mut self, run: &Run, reason: &'static str) {
        self.journal.begin_stretch(run, reason, &mut self.batch);
    }

    /// See [`JournalBuffer::checkpoint_if_due`].
    pub fn checkpoint_if_due(&mut self, run: &Run) {
        self.journal.checkpoint_if_due(run, &mut self.batch);
    }

    /// See [`JournalBuffer::close`].
    pub fn close_journal(&mut self, run: &Run) -> (Option<RunSnapshot>, Vec<Responder>) {
        self.journal.close(run, &mut self.batch)
    }

    /// Has the batch write `snapshot` before it sends any reply.
    pub fn set_final_checkpoint(&mut self, snapshot: Option<RunSnapshot>) {
        self.batch.checkpoint = snapshot;
    }

    pub fn has_reply(&self) -> bool {
        self.batch.messages.iter().any(|message| matches!(message, Outbound::Reply(..)))
    }

    /// Returns whether the batch holds anything besides journal entries, which can wait for the next packet.
    pub fn needs_flush(&self) -> bool {
        let OutputBatch { has_packet, messages, checkpoint_job, checkpoint, .. } = &self.batch;
        *has_packet || !messages.is_empty() || checkpoint_job.is_some() || checkpoint.is_some()
    }

    /// Hands the batch to the I/O thread, with a record of everything that has happened so far.
    pub fn flush(&mut self, run: &Run, clock: ClockState, heartbeat: &Heartbeat) {
        self.journal.flush(run, clock, &mut self.batch);
        // The launcher must not take a slow disk for a hang, since a restart wouldn't make it faster.
        let _waiting = self.io.is_behind().then(|| heartbeat.loading());
        self.io.submit(&mut self.batch);
    }

    /// See [`IoThread::check`].
    pub fn check(&self) -> Result<(), HostError> {
        self.io.check()
    }

    /// See [`IoThread::finish`].
    pub fn finish(self) -> (Option<Writer>, Result<(), HostError>) {
        self.io.finish()
    }
}
