//! The unit of work that the tick thread hands to the I/O thread.

use farfield_shm::wire::control::Inspection;

use super::checkpoint_writer::CheckpointJob;
use crate::commands::ClientEvent;
use crate::content::Library;
use crate::history::{JournalUpdate, RunSnapshot, TickId};
use crate::host::server::{Outbox, Outcome, Responder};
use crate::publish::PendingPacket;

/// Output that is stored, published and sent together. Batches are recycled, so their buffers are allocated once.
#[derive(Default)]
pub struct OutputBatch {
    /// A checkpoint that must be on disk before `update` is: the first of a stretch, or the last of a run.
    pub checkpoint: Option<RunSnapshot>,
    pub update: JournalUpdate,
    /// Holds the models that `update` spawns.
    pub library: Library,
    pub packet: PendingPacket,
    /// Whether `packet` is to be published.
    pub has_packet: bool,
    pub messages: Vec<Outbound>,
    /// A checkpoint of the world at the end of `update`, which is written in the background.
    pub checkpoint_job: Option<CheckpointJob>,
}

/// A message for a client.
pub enum Outbound {
    Reply(Responder, TickId, Outcome),
    /// A reply to `inspect`. The I/O thread fills in the ring's epoch and segment.
    Inspection(Responder, TickId, Box<Inspection>),
    Events(Outbox, TickId, Vec<ClientEvent>),
}
