//! The control socket. Each client has a thread that reads from it and one that writes to it, so the tick thread sees
//! only queues, and all of those are bounded.

mod connection;
mod in_flight;
mod listener;
mod message;
mod outbox;
mod resolved_command;
mod responder;
mod state;

#[cfg(any(test, fuzzing))]
pub use connection::parse_request;
pub use listener::ControlServer;
pub use message::{ClientId, ClientMessage, ClientRequest};
pub use outbox::{Outbox, Outcome};
pub use resolved_command::{ResolvedCommand, ResolvedStep};
pub use responder::Responder;
