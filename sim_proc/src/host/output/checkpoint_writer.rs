//! The two threads that wait for the disk: one writes checkpoints, and one flushes the journal.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossbeam::channel::{self, RecvTimeoutError, Sender};
use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::Value;

use crate::history::{Journal, RunSnapshot, Save, TickId};
use crate::host::error::HostError;
use crate::host::server::{Outcome, Responder};
use crate::limits::JOURNAL_SYNC_SECONDS;

/// A checkpoint to write, and the `save` requests that wait for it.
pub struct CheckpointJob {
    pub snapshot: Option<RunSnapshot>,
    pub tick_id: TickId,
    pub responders: Vec<Responder>,
    pub _permit: CheckpointPermit,
}

impl CheckpointJob {
    pub fn reply(mut self, outcome: &Outcome) {
        self.responders.drain(..).for_each(|responder| responder.send(self.tick_id, outcome.clone()));
    }
}

/// Allows one checkpoint job at a time, so that a slow disk makes checkpoints rarer and never blocks a tick.
#[derive(Default)]
pub struct CheckpointSlot(Arc<AtomicBool>);

/// Occupies the [`CheckpointSlot`] until it is dropped.
pub struct CheckpointPermit(Arc<AtomicBool>);

impl CheckpointSlot {
    pub fn try_acquire(&self) -> Option<CheckpointPermit> {
        (!self.0.swap(true, Relaxed)).then(|| CheckpointPermit(Arc::clone(&self.0)))
    }
}

impl Drop for CheckpointPermit {
    fn drop(&mut self) {
        self.0.store(false, Relaxed);
    }
}

/// The handle on both threads.
pub struct CheckpointWriter {
    jobs: Sender<CheckpointJob>,
    /// Dropping this ends the thread that flushes the journal.
    stop_flushing: Sender<()>,
    threads: [JoinHandle<()>; 2],
}

impl CheckpointWriter {
    pub fn start(save: &Arc<Save>) -> Result<Self, HostError> {
        let ((jobs, queue), (stop_flushing, ended)) = (channel::bounded::<CheckpointJob>(1), channel::bounded(0));
        let (journal, flushed, save) = (Journal::open(save.path())?, Journal::open(save.path())?, Arc::clone(save));
        let write = move || {
            for mut job in queue {
                let written = job.snapshot.take().map_or(Ok(()), |snapshot| save.write(snapshot));
                let pruned = if written.is_ok() { save.prune(&journal) } else { Ok(()) };
                // The journal still has everything, so the simulation continues.
                if let Err(error) = written.as_ref().and(pruned.as_ref()) {
                    tracing::error!("a checkpoint failed: {error}");
                }
                let outcome = written.map_err(|error| Refusal::new(ErrorCode::Storage, error.to_string()));
                job.reply(&outcome.map(|()| Value::Null));
            }
        };
        let flush = move || {
            let mut failing = false;
            while ended.recv_timeout(Duration::from_secs_f64(JOURNAL_SYNC_SECONDS)) == Err(RecvTimeoutError::Timeout) {
                let synced = flushed.sync();
                // A run of failures is logged once.
                if let (Err(error), false) = (&synced, failing) {
                    tracing::error!("{error}");
                }
                failing = synced.is_err();
            }
        };
        let named = |name: &str| thread::Builder::new().name(name.into());
        let threads = named("checkpoints").spawn(write).and_then(|first| Ok([first, named("flush").spawn(flush)?]));
        Ok(Self { jobs, stop_flushing, threads: threads.map_err(HostError::system("start a thread"))? })
    }

    pub fn submit(&self, job: CheckpointJob) {
        self.jobs.send(job).expect("the checkpoint thread runs until it is finished");
    }

    pub fn finish(self) {
        drop((self.jobs, self.stop_flushing));
        // A panic in either thread has been printed already.
        self.threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}
