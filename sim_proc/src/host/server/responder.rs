//! The handle by which one request is answered.

use std::thread;

use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::Value;

use super::in_flight::InFlightPermit;
use super::outbox::{Outbox, Outcome, reply_line};
use crate::history::TickId;

/// Sends the reply to one request, from any thread. The request is in flight until this is dropped.
pub struct Responder {
    id: Value,
    /// Whether the client wants a reply only if the request is refused.
    pub quiet: bool,
    /// This is `None` once the reply has been sent.
    outbox: Option<Outbox>,
    _permit: InFlightPermit,
}

impl Responder {
    pub(super) fn new(id: Value, quiet: bool, outbox: Outbox, permit: InFlightPermit) -> Self {
        Self { id, quiet, outbox: Some(outbox), _permit: permit }
    }

    pub fn send(mut self, tick_id: TickId, outcome: Outcome) {
        if let Some(outbox) = self.outbox.take().filter(|_| !self.quiet || outcome.is_err()) {
            outbox.send(reply_line(self.id.take(), tick_id, outcome));
        }
    }
}

impl Drop for Responder {
    /// Refuses a request that made the game panic, so that the client doesn't retry it after the restart.
    fn drop(&mut self) {
        if let Some(outbox) = self.outbox.take().filter(|_| thread::panicking()) {
            let refusal = Refusal::new(ErrorCode::Crashed, "the simulation panicked at this request; its log says why");
            outbox.send(reply_line(self.id.take(), TickId::default(), Err(refusal)));
        }
    }
}
