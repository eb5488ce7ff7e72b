//! The user's place in the world: what the simulation is told of their input and their view.

use std::time::Duration;

use super::bindings::Bindings;
use super::input::Input;
use super::session::{Session, Standing};
use crate::WorldName;
use crate::wire::PlayerId;
use crate::wire::control::{Action, Command, Progress, View};

/// The least time between two declarations of the view.
const VIEW_SECONDS: f64 = 0.1;
/// The time between two reports of progress.
const REPORT_SECONDS: f64 = 0.5;

pub struct Seat {
    pub session: Session,
    pub standing: Standing,
    /// Absent for a spectator.
    pub bindings: Option<Bindings>,
    declared: Option<(View, f64)>,
    reported_at: f64,
}

impl Seat {
    /// Joins as `player`, or only watches.
    pub fn take(name: &WorldName, player: Option<String>) -> Self {
        let session = Session::start(name, player);
        Self { session, standing: Standing::default(), bindings: None, declared: None, reported_at: 0.0 }
    }

    pub fn player(&self) -> PlayerId {
        self.standing.joined.as_ref().map_or(PlayerId::EVERYONE, |joined| joined.player)
    }

    /// Hears from the session. A new connection is told everything again, held keys included.
    pub fn catch_up(&mut self) {
        let before = std::mem::replace(&mut self.standing, self.session.standing());
        if before.generation != self.standing.generation {
            self.bindings = self.standing.joined.as_ref().map(|joined| Bindings::new(joined.controls.clone()));
            self.declared = None;
        }
    }

    /// Tells the game of `seconds` of input.
    pub fn play(&mut self, input: &Input, seconds: f64) {
        let Some(bindings) = &mut self.bindings else { return };
        // A change that finds no room isn't counted as told, so a release is never lost.
        let mut told = bindings.clone();
        if told.change(input, seconds).is_none_or(|change| self.session.post(Action::Input(change))) {
            *bindings = told;
        }
    }

    /// Tells the simulation now and then how far the reading has come, so that `inspect` can show it.
    pub fn report(&mut self, progress: Progress, now: f64) {
        if now - self.reported_at >= REPORT_SECONDS && self.session.post(Command::Progress(progress)) {
            self.reported_at = now;
        }
    }

    /// Tells the simulation where to load ahead, if that has changed.
    pub fn declare(&mut self, view: View, now: f64) {
        let due = self.declared.is_none_or(|(declared, at)| declared != view && now - at >= VIEW_SECONDS);
        if due && self.session.post(Command::View(view)) {
            self.declared = Some((view, now));
        }
    }

    /// Declares a view at once, and says whether the simulation heard of it within `timeout`. If it did, the
    /// `LOADING` flag of its newest packet answers for that view.
    pub fn insist(&mut self, view: View, now: f64, timeout: Duration) -> bool {
        let is_heard = self.session.call(Command::View(view), timeout);
        self.declared = is_heard.then_some((view, now));
        is_heard
    }
}
