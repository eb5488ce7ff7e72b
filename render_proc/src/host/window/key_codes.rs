//! Converts winit's keys and mouse buttons to the control protocol's.

use farfield_shm::wire::control::{MouseButton, Source};
use winit::keyboard::KeyCode;

/// winit uses the W3C's key names, except that it calls the Meta key Super.
pub fn key_source(code: KeyCode) -> Source {
    Source::Key(format!("{code:?}").replace("Super", "Meta"))
}

pub fn button_source(button: winit::event::MouseButton) -> Option<Source> {
    match button {
        winit::event::MouseButton::Left => Some(Source::Mouse(MouseButton::Left)),
        winit::event::MouseButton::Middle => Some(Source::Mouse(MouseButton::Middle)),
        winit::event::MouseButton::Right => Some(Source::Mouse(MouseButton::Right)),
        _ => None,
    }
}
