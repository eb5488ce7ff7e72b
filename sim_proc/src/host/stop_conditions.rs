//! The conditions under which the main loop ends.

use super::clients::Clients;
use super::journalled_engine::JournalledEngine;
use super::server::Responder;

/// The reasons to stop that the host has been given.
#[derive(Default)]
pub struct StopConditions {
    /// The tick at which to stop.
    pub last_tick: Option<u64>,
    /// The `stop` requests, which are answered after the final checkpoint.
    pub requests: Vec<Responder>,
}

impl StopConditions {
    /// Returns whether to stop: for one of these reasons, for a signal, or because an unwatched replay has finished.
    pub fn are_met(&self, runner: &JournalledEngine, clients: &Clients) -> bool {
        let is_at_last_tick = self.last_tick.is_some_and(|last| runner.world().tick_count() >= last);
        let is_replay_over = runner.replay.as_ref().is_some_and(|replay| replay.is_finished() && clients.is_empty());
        is_at_last_tick || is_replay_over || !self.requests.is_empty() || runner.heartbeat.should_stop()
    }
}
