//! Sending input and commands.

use std::ffi::c_char;

use farfield_shm::glam::DVec2;
use farfield_shm::limits::{MAX_QUEUED_COMMANDS, MAX_REQUEST_BYTES};
use farfield_shm::wire::control::{MouseButton, Request, Source};

use crate::guard::{Failure, bad_argument, text, with};
use crate::*;

/// Says that a key is down, or up again. `code` is its place on the keyboard, as a W3C `KeyboardEvent.code` such as
/// `KeyW` or `Space`, and the game's bindings decide what it means.
///
/// Input goes out at the next `farfield_wait` or `farfield_frame`. A simulation that has restarted is told what is held.
///
/// # Safety
/// `code` is NULL or a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_key(viewer: FarfieldViewer, code: *const c_char, down: bool) -> FarfieldStatus {
    with(viewer, |held| {
        // SAFETY: as the caller promises.
        held.viewer.press(Source::key(unsafe { text(code) }?), down);
        Ok(FARFIELD_OK)
    })
}

/// Says that a `FARFIELD_MOUSE_` button is down, or up again.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_mouse_button(viewer: FarfieldViewer, button: u32, down: bool) -> FarfieldStatus {
    with(viewer, |held| {
        let button = match button {
            FARFIELD_MOUSE_LEFT => MouseButton::Left,
            FARFIELD_MOUSE_MIDDLE => MouseButton::Middle,
            FARFIELD_MOUSE_RIGHT => MouseButton::Right,
            _ => return Err(bad_argument(format!("there is no mouse button {button}; use a FARFIELD_MOUSE_ value"))),
        };
        held.viewer.press(Source::Mouse(button), down);
        Ok(FARFIELD_OK)
    })
}

/// Says that the mouse has moved so many pixels.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_mouse_move(viewer: FarfieldViewer, right: f64, down: f64) -> FarfieldStatus {
    with(viewer, |held| {
        held.viewer.move_mouse(DVec2::new(right, down));
        Ok(FARFIELD_OK)
    })
}

/// Lets go of every key and button, as when a window loses focus.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_release_all(viewer: FarfieldViewer) -> FarfieldStatus {
    with(viewer, |held| {
        held.viewer.release_all();
        Ok(FARFIELD_OK)
    })
}

/// Sends any request of docs/control.md, such as `{"op": "pause"}`, without waiting for its reply. If it is refused,
/// `farfield_link` soon says why. What is queued while there is no connection is dropped.
///
/// # Safety
/// `json` is NULL or a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_send(viewer: FarfieldViewer, json: *const c_char) -> FarfieldStatus {
    with(viewer, |held| {
        // SAFETY: as the caller promises.
        let json = unsafe { text(json) }?;
        if json.len() > MAX_REQUEST_BYTES {
            return Err(bad_argument(format!("a request may have {MAX_REQUEST_BYTES} bytes, not {}", json.len())));
        }
        let request = Request::parse(json.as_bytes()).map_err(|(_, refusal)| bad_argument(refusal))?;
        let full = || Failure(FARFIELD_ERROR_LIMIT, format!("{MAX_QUEUED_COMMANDS} commands are queued; try again"));
        held.viewer.send(request.command).then_some(FARFIELD_OK).ok_or_else(full)
    })
}
