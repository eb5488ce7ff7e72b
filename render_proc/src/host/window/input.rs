//! winit's keys and buttons, as the control protocol names them.

use farfield_shm::wire::control::{MouseButton, Source};
use winit::keyboard::KeyCode;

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
