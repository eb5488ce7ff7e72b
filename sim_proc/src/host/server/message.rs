//! The messages that a connection's thread sends to the tick thread.

use farfield_shm::wire::control::Refusal;
use farfield_shm::wire::control::operations::{Operation, OperationFlag};

use super::{Outbox, ResolvedCommand, Responder};

/// Numbers the connections, in the order in which they opened.
pub type ClientId = u64;

/// A message from one connection.
pub enum ClientMessage {
    Connected(Outbox),
    Request(Box<ClientRequest>),
    /// This comes after all of the client's requests.
    Disconnected,
}

/// A request that has been parsed and resolved.
pub struct ClientRequest {
    pub responder: Responder,
    /// The idempotency key.
    pub key: Option<String>,
    /// The command, with its row of the table. Even a refusal passes through the tick thread, to keep its place among
    /// the replies.
    pub command: Result<(ResolvedCommand, &'static Operation), Refusal>,
}

impl ClientRequest {
    /// Returns whether it may be served in the middle of another client's step or seek.
    pub fn may_interrupt(&self) -> bool {
        self.command.as_ref().ok().is_none_or(|(_, operation)| operation.has(OperationFlag::Interrupts))
    }

    pub(super) fn waits_for_disk(&self) -> bool {
        self.command.as_ref().is_ok_and(|(_, operation)| operation.has(OperationFlag::WaitsForDisk))
    }
}
