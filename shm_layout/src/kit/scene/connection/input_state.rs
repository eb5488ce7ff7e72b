//! Keyboard and mouse state, in the control protocol's terms.

use std::collections::HashSet;

use glam::DVec2;

use crate::wire::control::Source;

/// The keys and buttons that are held, and the events since the last [`end_update`](Self::end_update).
#[derive(Debug, Default)]
pub struct InputState {
    held: HashSet<Source>,
    /// Those pressed since the last update, even if released again: a tap may be shorter than a frame.
    tapped: HashSet<Source>,
    /// Mouse motion, in pixels to the right and down.
    pub motion: DVec2,
    /// Wheel motion, in notches away from the user.
    pub wheel: f64,
}

impl InputState {
    /// The longest time step for which a held key counts, so that a stall doesn't spin the camera or the player.
    pub const MAX_UPDATE_SECONDS: f64 = 0.5;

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

    /// Clears the events, and keeps the keys that are held.
    pub fn end_update(&mut self) {
        *self = Self { held: std::mem::take(&mut self.held), ..Self::default() };
    }
}
