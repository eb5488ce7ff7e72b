//! The thread that does a tick's I/O, in the order that makes a crash harmless: it stores the record,
//! then publishes the packet, then answers the clients.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crossbeam::channel::{self, Receiver, Sender};
use farfield_shm::Writer;
use farfield_shm::wire::control::{ErrorCode, Inspection, Refusal};
use serde_json::{Value, json};

use super::Failure;
use super::archivist::{Archivist, Errand};
use super::events::{Told, notification};
use super::server::{Caller, Outbox};
use crate::content::Library;
use crate::history::{Capture, Journal, Moment, Save, Update};
use crate::publish::{Drills, Outgoing, Scenery};

/// Batches that may wait for the disk before the ticks do.
const DEPTH: usize = 4;

/// What the tick thread hands over at a time. Batches go round, so their buffers are allocated once.
#[derive(Default)]
pub struct Batch {
    /// A checkpoint that must be on disk before `update` is: the first of a stretch, or the last of a run.
    pub checkpoint: Option<Capture>,
    pub update: Update,
    /// Holds the models that `update` spawns.
    pub library: Library,
    pub outgoing: Outgoing,
    /// Whether `outgoing` is to be published.
    pub has_packet: bool,
    pub mail: Vec<Mail>,
    /// A checkpoint of where `update` ends, which nothing need wait for.
    pub errand: Option<Errand>,
}

/// Something for a client.
pub enum Mail {
    Reply(Caller, Moment, Result<Value, Refusal>),
    /// The ring's part is yet to be filled in.
    Inspection(Caller, Moment, Box<Inspection>),
    Events(Outbox, Moment, Vec<Told>),
}

/// The tick thread's end.
pub struct Recorder {
    full: Sender<Batch>,
    empty: Receiver<Batch>,
    failures: Receiver<Failure>,
    thread: JoinHandle<Writer>,
}

impl Recorder {
    pub fn start(writer: Writer, scenery: Scenery, history: Option<Keeping>) -> std::io::Result<Self> {
        let ((full, to_do), (done, empty)) = (channel::bounded::<Batch>(DEPTH), channel::bounded(DEPTH + 1));
        let (failed, failures) = channel::bounded(1);
        (0..DEPTH).for_each(|_| done.send(Batch::default()).expect("there is room"));
        let mut desk = Desk { writer, scenery, drills: Drills::default(), history, refusal: None };
        let work = move || {
            for mut batch in to_do {
                if let Err(failure) = desk.handle(&mut batch) {
                    failed.send(failure).expect("there is one failure at most");
                }
                done.send(batch).expect("there is room for every batch");
            }
            desk.history.into_iter().for_each(|history| history.archivist.finish());
            desk.writer
        };
        Ok(Self { full, empty, failures, thread: thread::Builder::new().name("recorder".into()).spawn(work)? })
    }

    /// Hands `batch` over, and leaves an empty one in its place. It waits only for a disk that is
    /// several batches behind.
    pub fn submit(&self, batch: &mut Batch) {
        let empty = self.empty.recv().expect("the recorder runs until it is finished");
        self.full.send(std::mem::replace(batch, empty)).expect("the recorder runs until it is finished");
    }

    /// Whether submitting would wait.
    pub fn is_behind(&self) -> bool {
        self.empty.is_empty()
    }

    /// Fails once a batch has. After that nothing is stored, published or acknowledged.
    pub fn check(&self) -> Result<(), Failure> {
        self.failures.try_recv().map_or(Ok(()), Err)
    }

    /// Waits for all that was submitted and closes the save. The world keeps its name for as long as
    /// the writer lives.
    pub fn finish(self) -> (Option<Writer>, Result<(), Failure>) {
        drop(self.full);
        (self.thread.join().ok(), self.failures.try_recv().map_or(Ok(()), Err))
    }
}

/// A save that is being written.
pub struct Keeping {
    pub journal: Journal,
    pub archivist: Archivist,
    pub save: Arc<Save>,
}

struct Desk {
    writer: Writer,
    scenery: Scenery,
    drills: Drills,
    history: Option<Keeping>,
    /// What every request is answered with once a batch has failed.
    refusal: Option<Refusal>,
}

impl Desk {
    fn handle(&mut self, batch: &mut Batch) -> Result<(), Failure> {
        let mut outcome = Ok(());
        if self.refusal.is_none() {
            outcome = self.store(batch);
            self.refusal =
                outcome.as_ref().err().map(|error| Refusal::new(ErrorCode::Storage, format!("not stored: {error}")));
        }
        if self.refusal.is_none() && batch.has_packet {
            outcome = self.publish(&mut batch.outgoing);
        }
        batch.mail.drain(..).for_each(|mail| self.deliver(mail));
        match (batch.errand.take(), &self.history, &self.refusal) {
            (Some(errand), Some(history), None) => history.archivist.submit(errand),
            (Some(errand), _, Some(refusal)) => errand.answer(&Err(refusal.clone())),
            _ => {}
        }
        if let (Err(error), None) = (&outcome, &self.refusal) {
            self.refusal = Some(Refusal::new(ErrorCode::Crashed, error.to_string()));
        }
        batch.update.entries.clear();
        batch.update.receipts.clear();
        (batch.checkpoint, batch.update.pace, batch.has_packet) = (None, None, false);
        outcome
    }

    fn store(&mut self, batch: &mut Batch) -> Result<(), Failure> {
        let Some(Keeping { journal, save, .. }) = &mut self.history else { return Ok(()) };
        if let Some(capture) = batch.checkpoint.take() {
            save.write(capture)?;
            save.prune(journal)?;
        }
        Ok(save.append(journal, &batch.update, &batch.library)?)
    }

    fn publish(&mut self, outgoing: &mut Outgoing) -> Result<(), Failure> {
        let drill = outgoing.drill;
        let packet = self.scenery.finish(outgoing).map_err(Failure::system("write a blob for the renderers"))?;
        Ok(self.drills.publish(&mut self.writer, packet, drill)?)
    }

    fn deliver(&self, mail: Mail) {
        match (mail, &self.refusal) {
            (Mail::Reply(caller, moment, _) | Mail::Inspection(caller, moment, _), Some(refusal)) => {
                caller.answer(moment, Err(refusal.clone()));
            }
            (Mail::Events(..), Some(_)) => {}
            (Mail::Reply(caller, moment, outcome), None) => caller.answer(moment, outcome),
            (Mail::Inspection(caller, moment, mut inspection), None) => {
                (inspection.epoch, inspection.segment) = (self.writer.epoch(), self.writer.segment_name().into());
                caller.answer(moment, Ok(json!(inspection)));
            }
            (Mail::Events(outbox, moment, events), None) => {
                let mut lines = Vec::new();
                for event in events {
                    serde_json::to_writer(&mut lines, &notification(moment, event)).expect("an event is plain data");
                    lines.push(b'\n');
                }
                outbox.send(lines);
            }
        }
    }
}
