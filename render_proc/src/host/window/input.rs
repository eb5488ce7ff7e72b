//! The keys and the mouse, as the control protocol names them.

use std::collections::HashSet;

use farfield_shm::wire::control::{MouseButton, Source};
use glam::DVec2;
use winit::keyboard::KeyCode;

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

    pub fn is_dragging(&self) -> bool {
        self.held.iter().any(|source| matches!(source, Source::Mouse(_)))
    }

    /// Forgets what has happened, and keeps what is held.
    pub fn settle(&mut self) {
        *self = Self { held: std::mem::take(&mut self.held), ..Self::default() };
    }
}

/// winit names keys as the W3C does, but for the one with the logo.
pub fn key(code: KeyCode) -> Source {
    Source::Key(format!("{code:?}").replace("Super", "Meta"))
}

pub fn button(button: winit::event::MouseButton) -> Option<Source> {
    match button {
        winit::event::MouseButton::Left => Some(Source::Mouse(MouseButton::Left)),
        winit::event::MouseButton::Middle => Some(Source::Mouse(MouseButton::Middle)),
        winit::event::MouseButton::Right => Some(Source::Mouse(MouseButton::Right)),
        _ => None,
    }
}
