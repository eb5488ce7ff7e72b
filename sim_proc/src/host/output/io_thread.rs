//! The thread that does a tick's I/O, in the order that makes a crash harmless: it writes the journal, then publishes
//! the packet, then replies to the clients.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crossbeam::channel::{self, Receiver, Sender};
use farfield_shm::Writer;
use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::json;

use super::batch::{Outbound, OutputBatch};
use super::checkpoint_writer::CheckpointWriter;
use crate::history::{Journal, Save};
use crate::host::error::HostError;
use crate::publish::{PacketMutator, PendingPacket, StaticPublisher};

/// The number of batches that may wait for the disk before the tick thread blocks.
const QUEUE_DEPTH: usize = 4;

/// The tick thread's handle on the I/O thread.
pub struct IoThread {
    full: Sender<OutputBatch>,
    empty: Receiver<OutputBatch>,
    failures: Receiver<HostError>,
    thread: JoinHandle<Writer>,
}

impl IoThread {
    pub fn start(
        writer: Writer,
        static_publisher: StaticPublisher,
        save_writer: Option<SaveWriter>,
    ) -> std::io::Result<Self> {
        let ((full, queue), (done, empty)) =
            (channel::bounded::<OutputBatch>(QUEUE_DEPTH), channel::bounded(QUEUE_DEPTH + 1));
        let (failed, failures) = channel::bounded(1);
        (0..QUEUE_DEPTH).for_each(|_| done.send(OutputBatch::default()).expect("there is room"));
        let mut worker =
            IoWorker { writer, static_publisher, mutator: PacketMutator::default(), save_writer, refusal: None };
        let work = move || {
            for mut batch in queue {
                if let Err(failure) = worker.handle(&mut batch) {
                    failed.send(failure).expect("there is one failure at most");
                }
                done.send(batch).expect("there is room for every batch");
            }
            worker.save_writer.into_iter().for_each(|save| save.checkpoints.finish());
            worker.writer
        };
        Ok(Self { full, empty, failures, thread: thread::Builder::new().name("recorder".into()).spawn(work)? })
    }

    /// Hands `batch` over, and leaves an empty one in its place. It blocks only if the disk is several batches behind.
    pub fn submit(&self, batch: &mut OutputBatch) {
        let empty = self.empty.recv().expect("the I/O thread runs until it is finished");
        self.full.send(std::mem::replace(batch, empty)).expect("the I/O thread runs until it is finished");
    }

    /// Returns whether [`submit`](Self::submit) would block.
    pub fn is_behind(&self) -> bool {
        self.empty.is_empty()
    }

    /// Returns the error of a batch that has failed. After one has, nothing is stored, published or acknowledged.
    pub fn check(&self) -> Result<(), HostError> {
        self.failures.try_recv().map_or(Ok(()), Err)
    }

    /// Waits for every submitted batch, and closes the save. The world's name stays taken for as long as the returned
    /// writer lives.
    pub fn finish(self) -> (Option<Writer>, Result<(), HostError>) {
        drop(self.full);
        (self.thread.join().ok(), self.failures.try_recv().map_or(Ok(()), Err))
    }
}

/// A save that is being written.
pub struct SaveWriter {
    journal: Journal,
    checkpoints: CheckpointWriter,
    save: Arc<Save>,
}

impl SaveWriter {
    pub fn start(save: &Arc<Save>, journal: Journal) -> Result<Self, HostError> {
        Ok(Self { journal, checkpoints: CheckpointWriter::start(save)?, save: Arc::clone(save) })
    }

    pub fn save(&self) -> &Save {
        &self.save
    }
}

/// The state that the I/O thread owns.
struct IoWorker {
    writer: Writer,
    static_publisher: StaticPublisher,
    mutator: PacketMutator,
    save_writer: Option<SaveWriter>,
    /// The refusal that every request gets once a batch has failed.
    refusal: Option<Refusal>,
}

impl IoWorker {
    fn handle(&mut self, batch: &mut OutputBatch) -> Result<(), HostError> {
        let mut outcome = Ok(());
        if self.refusal.is_none() {
            outcome = self.store(batch);
            self.refusal =
                outcome.as_ref().err().map(|error| Refusal::new(ErrorCode::Storage, format!("not stored: {error}")));
        }
        if self.refusal.is_none() && batch.has_packet {
            outcome = self.publish(&mut batch.packet);
        }
        batch.messages.drain(..).for_each(|message| self.deliver(message));
        match (batch.checkpoint_job.take(), &self.save_writer, &self.refusal) {
            (Some(job), Some(save), None) => save.checkpoints.submit(job),
            (Some(job), _, Some(refusal)) => job.reply(&Err(refusal.clone())),
            _ => {}
        }
        if let (Err(error), None) = (&outcome, &self.refusal) {
            self.refusal = Some(Refusal::new(ErrorCode::Crashed, error.to_string()));
        }
        batch.update.entries.clear();
        batch.update.replies.clear();
        (batch.checkpoint, batch.update.clock_state, batch.has_packet) = (None, None, false);
        outcome
    }

    fn store(&mut self, batch: &mut OutputBatch) -> Result<(), HostError> {
        let Some(SaveWriter { journal, save, .. }) = &mut self.save_writer else { return Ok(()) };
        if let Some(snapshot) = batch.checkpoint.take() {
            save.write(snapshot)?;
            save.prune(journal)?;
        }
        Ok(save.append(journal, &batch.update, &batch.library)?)
    }

    fn publish(&mut self, packet: &mut PendingPacket) -> Result<(), HostError> {
        let mutation = packet.mutation;
        let packet =
            self.static_publisher.finish(packet).map_err(HostError::system("write a blob for the renderers"))?;
        Ok(self.mutator.publish(&mut self.writer, packet, mutation)?)
    }

    fn deliver(&self, message: Outbound) {
        match (message, &self.refusal) {
            (Outbound::Reply(responder, tick_id, _) | Outbound::Inspection(responder, tick_id, _), Some(refusal)) => {
                responder.send(tick_id, Err(refusal.clone()));
            }
            (Outbound::Events(..), Some(_)) => {}
            (Outbound::Reply(responder, tick_id, outcome), None) => responder.send(tick_id, outcome),
            (Outbound::Inspection(responder, tick_id, mut inspection), None) => {
                (inspection.epoch, inspection.segment) = (self.writer.epoch(), self.writer.segment_name().into());
                responder.send(tick_id, Ok(json!(inspection)));
            }
            (Outbound::Events(outbox, tick_id, events), None) => {
                let mut lines = Vec::new();
                for event in events {
                    serde_json::to_writer(&mut lines, &event.into_notification(tick_id.timeline, tick_id.tick))
                        .expect("an event is plain data");
                    lines.push(b'\n');
                }
                outbox.send(lines);
            }
        }
    }
}
