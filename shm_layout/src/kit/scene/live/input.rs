//! The keys and the mouse, as the control protocol names them.

use std::collections::HashSet;

use glam::DVec2;

use crate::wire::control::Source;

/// What is held, and what has happened since it was last [settled](Self::settle).
#[derive(Debug, Default)]
pub struct Input {
    held: HashSet<Source>,
    /// Pressed, even if released again: a tap may be shorter than a frame.
    tapped: HashSet<Source>,
    /// Pixels to the right and down.
    pub motion: DVec2,
    /// Notches away from the user.
    pub wheel: f64,
}

impl Input {
    /// A held key counts for no longer than this in one turn, so a stall doesn't fling the camera or the player round.
    pub const MAX_TURN_SECONDS: f64 = 0.5;

    pub fn set(&mut self, source: Source, down: bool) {
        if down {
            self.tapped.insert(source.clone());
            self.held.insert(source);
        } else {
            self.held.remove(&source);
        }
    }

    pub fn is_down(&self, source: &Source) -> bool {
        self.held.contains(source) || self.tapped.contains(source)
    }

    /// Forgets what has happened, and keeps what is held.
    pub fn settle(&mut self) {
        *self = Self { held: std::mem::take(&mut self.held), ..Self::default() };
    }
}
