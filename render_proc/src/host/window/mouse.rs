//! Tracks whether the mouse is captured, clicking or dragging.

use glam::Vec2;

/// A press that moves at least this many pixels is a drag, not a click.
pub const DRAG_PIXELS: f64 = 4.0;

#[derive(Default)]
pub struct MouseState {
    /// Whether the mouse is captured for the game.
    pub captured: bool,
    /// The cursor's position, in pixels from the window's top left.
    pub cursor: Vec2,
    /// Where a button was pressed outside the HUD, and the pixels travelled since.
    pub press: Option<(Vec2, f64)>,
}

impl MouseState {
    /// Returns whether mouse motion turns the camera or the player.
    pub fn is_looking(&self) -> bool {
        self.captured || self.press.is_some_and(|(_, travelled)| travelled >= DRAG_PIXELS)
    }
}
