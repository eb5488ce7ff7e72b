//! The calls that send input and commands.

use std::ffi::c_char;

use farfield_shm::glam::DVec2;
use farfield_shm::limits::{MAX_QUEUED_COMMANDS, MAX_REQUEST_BYTES};
use farfield_shm::wire::control::{MouseButton, Request, Source};

use crate::boundary::{CallError, bad_argument, text, with_viewer};
use crate::*;

/// Reports that a key was pressed or released. `code` is the physical key, as a W3C `KeyboardEvent.code` such as `KeyW`
/// or `Space`. The game's bindings decide what it means.
///
/// Input is sent at the next `farfield_wait` or `farfield_frame`. Held keys are sent again if the simulation restarts.
///
/// # Safety
/// `code` is NULL or a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_key(viewer: FarfieldViewer, code: *const c_char, down: bool) -> FarfieldStatus {
    with_viewer(viewer, |state| {
        // SAFETY: guaranteed by the caller.
        state.viewer.press(Source::key(unsafe { text(code) }?), down);
        Ok(FARFIELD_OK)
    })
}

/// Reports that a `FARFIELD_MOUSE_` button was pressed or released.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_mouse_button(viewer: FarfieldViewer, button: u32, down: bool) -> FarfieldStatus {
    with_viewer(viewer, |state| {
        let button = match button {
            FARFIELD_MOUSE_LEFT => MouseButton::Left,
            FARFIELD_MOUSE_MIDDLE => MouseButton::Middle,
            FARFIELD_MOUSE_RIGHT => MouseButton::Right,
            _ => return Err(bad_argument(format!("there is no mouse button {button}; use a FARFIELD_MOUSE_ value"))),
        };
        state.viewer.press(Source::Mouse(button), down);
        Ok(FARFIELD_OK)
    })
}

/// Reports relative mouse motion, in pixels.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_mouse_move(viewer: FarfieldViewer, right: f64, down: f64) -> FarfieldStatus {
    with_viewer(viewer, |state| {
        state.viewer.move_mouse(DVec2::new(right, down));
        Ok(FARFIELD_OK)
    })
}

/// Releases every key and button. Call it when the window loses focus.
#[unsafe(no_mangle)]
pub extern "C" fn farfield_release_all(viewer: FarfieldViewer) -> FarfieldStatus {
    with_viewer(viewer, |state| {
        state.viewer.release_all();
        Ok(FARFIELD_OK)
    })
}

/// Sends any request of docs/control.md, such as `{"op": "pause"}`, without waiting for its reply. If it is refused, a
/// later `farfield_link` gives the reason. Requests queued while there is no connection are dropped.
///
/// # Safety
/// `json` is NULL or a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_send(viewer: FarfieldViewer, json: *const c_char) -> FarfieldStatus {
    with_viewer(viewer, |state| {
        // SAFETY: guaranteed by the caller.
        let json = unsafe { text(json) }?;
        if json.len() > MAX_REQUEST_BYTES {
            return Err(bad_argument(format!("a request may have {MAX_REQUEST_BYTES} bytes, not {}", json.len())));
        }
        let request = Request::parse(json.as_bytes()).map_err(|(_, refusal)| bad_argument(refusal))?;
        let full = || CallError(FARFIELD_ERROR_LIMIT, format!("{MAX_QUEUED_COMMANDS} commands are queued; try again"));
        state.viewer.send(request.command).then_some(FARFIELD_OK).ok_or_else(full)
    })
}
