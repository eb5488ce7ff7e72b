//! Sends a renderer's input, view and read progress to the simulation.

use std::time::Duration;

use super::control_session::{ControlSession, SessionStatus};
use super::input_bindings::InputBindings;
use super::input_state::InputState;
use crate::WorldName;
use crate::wire::PlayerId;
use crate::wire::control::{Action, Command, Progress, View};

/// The least time between two declarations of the view.
const VIEW_INTERVAL_SECONDS: f64 = 0.1;
/// The time between two reports of progress.
const REPORT_INTERVAL_SECONDS: f64 = 0.5;

/// A renderer's client of the control socket, as a player or a spectator.
pub struct PlayerClient {
    pub session: ControlSession,
    pub status: SessionStatus,
    /// `None` for a spectator.
    pub bindings: Option<InputBindings>,
    declared: Option<(View, f64)>,
    reported_at: f64,
}

impl PlayerClient {
    /// Connects, and joins as `player`. With `None` it only watches.
    pub fn connect(name: &WorldName, player: Option<String>) -> Self {
        let session = ControlSession::start(name, player);
        Self { session, status: SessionStatus::default(), bindings: None, declared: None, reported_at: 0.0 }
    }

    pub fn player(&self) -> PlayerId {
        self.status.joined.as_ref().map_or(PlayerId::EVERYONE, |joined| joined.player)
    }

    /// Updates the session's status. After a reconnection all state is sent again, including held keys.
    pub fn poll(&mut self) {
        let before = std::mem::replace(&mut self.status, self.session.status());
        if before.generation != self.status.generation {
            self.bindings = self.status.joined.as_ref().map(|joined| InputBindings::new(joined.controls.clone()));
            self.declared = None;
        }
    }

    /// Sends the changes that result from `seconds` of input.
    pub fn send_input(&mut self, input: &InputState, seconds: f64) {
        let Some(bindings) = &mut self.bindings else { return };
        // If the queue is full, the change isn't recorded as sent, so a release is never lost.
        let mut updated = bindings.clone();
        if updated.take_change(input, seconds).is_none_or(|change| self.session.post(Action::Input(change))) {
            *bindings = updated;
        }
    }

    /// Reports read progress to the simulation at intervals, for `inspect` to show.
    pub fn report_progress(&mut self, progress: Progress, now: f64) {
        if now - self.reported_at >= REPORT_INTERVAL_SECONDS && self.session.post(Command::Progress(progress)) {
            self.reported_at = now;
        }
    }

    /// Sends the view if it has changed, so that the simulation loads content for it.
    pub fn declare_view(&mut self, view: View, now: f64) {
        let due = self.declared.is_none_or(|(declared, at)| declared != view && now - at >= VIEW_INTERVAL_SECONDS);
        if due && self.session.post(Command::View(view)) {
            self.declared = Some((view, now));
        }
    }

    /// Sends a view at once, and returns whether the simulation acknowledged it within `timeout`. If so, the
    /// `LOADING` flag of its newest packet accounts for that view.
    pub fn declare_view_and_wait(&mut self, view: View, now: f64, timeout: Duration) -> bool {
        let is_acknowledged = self.session.call(Command::View(view), timeout);
        self.declared = is_acknowledged.then_some((view, now));
        is_acknowledged
    }
}
