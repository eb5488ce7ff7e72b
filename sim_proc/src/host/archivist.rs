//! The threads that wait for the disk: one writes checkpoints, and one flushes the journal.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crossbeam::channel::{self, RecvTimeoutError, Sender};
use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::Value;

use super::Failure;
use super::server::Caller;
use crate::history::{Capture, Journal, Moment, Save};
use crate::limits::JOURNAL_SYNC_SECONDS;

/// A checkpoint to write, and the clients that asked for it.
pub struct Errand {
    pub capture: Option<Capture>,
    pub moment: Moment,
    pub callers: Vec<Caller>,
    pub _busy: Busy,
}

impl Errand {
    pub fn answer(mut self, outcome: &Result<Value, Refusal>) {
        self.callers.drain(..).for_each(|caller| caller.answer(self.moment, outcome.clone()));
    }
}

/// Keeps to one errand at a time, so that a slow disk makes checkpoints rarer and holds nothing up.
#[derive(Default)]
pub struct Turn(Arc<AtomicBool>);

/// The turn is taken until this is dropped.
pub struct Busy(Arc<AtomicBool>);

impl Turn {
    pub fn take(&self) -> Option<Busy> {
        (!self.0.swap(true, Relaxed)).then(|| Busy(Arc::clone(&self.0)))
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.store(false, Relaxed);
    }
}

pub struct Archivist {
    errands: Sender<Errand>,
    /// Dropping it ends the flushing.
    flushing: Sender<()>,
    threads: [JoinHandle<()>; 2],
}

impl Archivist {
    pub fn start(save: &Arc<Save>) -> Result<Self, Failure> {
        let ((errands, to_do), (flushing, ended)) = (channel::bounded::<Errand>(1), channel::bounded(0));
        let (journal, flushed, save) = (Journal::open(save.path())?, Journal::open(save.path())?, Arc::clone(save));
        let write = move || {
            for mut errand in to_do {
                let written = errand.capture.take().map_or(Ok(()), |capture| save.write(capture));
                // The journal still has everything, so the world goes on.
                if let Err(error) = written
                    .as_ref()
                    .map_err(ToString::to_string)
                    .and_then(|()| save.prune(&journal).map_err(|error| error.to_string()))
                {
                    tracing::error!("a checkpoint failed: {error}");
                }
                errand.answer(
                    &written.map(|()| Value::Null).map_err(|error| Refusal::new(ErrorCode::Storage, error.to_string())),
                );
            }
        };
        let flush = move || {
            let mut failing = false;
            while ended.recv_timeout(Duration::from_secs_f64(JOURNAL_SYNC_SECONDS)) == Err(RecvTimeoutError::Timeout) {
                failing = flushed
                    .sync()
                    .inspect_err(|error| {
                        if !failing {
                            tracing::error!("{error}")
                        }
                    })
                    .is_err();
            }
        };
        let named = |name: &str| thread::Builder::new().name(name.into());
        let threads = named("checkpoints").spawn(write).and_then(|first| Ok([first, named("flush").spawn(flush)?]));
        Ok(Self { errands, flushing, threads: threads.map_err(Failure::system("start a thread"))? })
    }

    pub fn submit(&self, errand: Errand) {
        self.errands.send(errand).expect("the archivist runs until it is finished");
    }

    pub fn finish(self) {
        drop((self.errands, self.flushing));
        // A panic there has been printed already.
        self.threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}
