//! Decides the order in which clients' messages are served.

use std::collections::VecDeque;
use std::time::Duration;

use super::clients::Clients;
use super::server::{ClientId, ClientMessage, ControlServer};
use super::step_request::TickRequest;

/// The messages that wait to be served. Those that would disturb a step or seek are deferred until it ends.
pub struct RequestQueue {
    pub server: ControlServer,
    deferred: VecDeque<(ClientId, ClientMessage)>,
}

impl RequestQueue {
    pub fn new(server: ControlServer) -> Self {
        Self { server, deferred: VecDeque::new() }
    }

    /// Returns the next message, waiting up to `wait` for one. Deferred messages come first, once nothing is `active`.
    pub fn receive(&mut self, wait: Duration, active: Option<&TickRequest>) -> Option<(ClientId, ClientMessage)> {
        let deferred = if active.is_none() { self.deferred.pop_front() } else { None };
        deferred.or_else(|| self.server.receive(wait))
    }

    /// Gives `message` back if it may be served now, and otherwise defers it. Nothing that changes or reads the world
    /// may come between the parts of a step, and no client's replies may be reordered.
    pub fn admit(
        &mut self,
        client: ClientId,
        message: ClientMessage,
        active: Option<&TickRequest>,
        clients: &Clients,
    ) -> Option<ClientMessage> {
        let Some(active) = active else { return Some(message) };
        let may_interrupt = match &message {
            ClientMessage::Connected(_) => true,
            ClientMessage::Request(request) => request.may_interrupt(),
            ClientMessage::Disconnected => clients.player_of(client).is_none(),
        };
        if may_interrupt && active.client != client && self.deferred.iter().all(|&(waiting, _)| waiting != client) {
            return Some(message);
        }
        self.deferred.push_back((client, message));
        None
    }
}
