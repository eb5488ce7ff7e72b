//! Handles the window's keyboard and mouse events.

use farfield_shm::kit::scene::InputState;
use glam::{DVec2, Vec2};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::app::{App, HudMode};
use super::key_codes::{button_source, key_source};
use super::mouse::{DRAG_PIXELS, MouseState};
use crate::camera::CameraRequest;
use crate::ui::{UiAction, shortcut_command};

/// The pixels of touchpad scrolling that count as one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;

impl App {
    pub fn handle_event(&mut self, event: &WindowEvent) {
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.mouse.cursor = Vec2::new(position.x as f32, position.y as f32);
        }
        if !self.mouse.captured
            && self.mouse.press.is_none()
            && self.overlay.consume_event(&self.surface.window, event, self.mouse.cursor)
        {
            return;
        }
        match event {
            // A synthetic press is for a key that was already down when the window gained focus, such as Alt-Tab's
            // Tab.
            WindowEvent::KeyboardInput { event, is_synthetic, .. } if !(*is_synthetic && event.state.is_pressed()) => {
                self.handle_key(event)
            }
            WindowEvent::MouseInput { state, button, .. } => self.handle_button(*button, state.is_pressed()),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                self.input.wheel += f64::from(*notches)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.input.wheel += pixels.y / PIXELS_PER_NOTCH
            }
            WindowEvent::DroppedFile(path) => self.add_model(path),
            WindowEvent::Focused(false) => (self.input, self.mouse) = (InputState::default(), MouseState::default()),
            WindowEvent::Occluded(occluded) => (self.surface.occluded, self.needs_layout) = (*occluded, true),
            WindowEvent::Resized(_) | WindowEvent::Focused(true) => self.needs_layout = true,
            _ => {}
        }
    }

    pub fn move_mouse(&mut self, pixels: DVec2) {
        self.mouse.press.iter_mut().for_each(|(_, travelled)| *travelled += pixels.length());
        if self.mouse.is_looking() {
            self.input.motion += pixels;
        }
    }

    fn handle_button(&mut self, button: MouseButton, is_down: bool) {
        if self.mouse.captured {
            button_source(button).into_iter().for_each(|button| self.input.set(button, is_down));
        } else if is_down && button == MouseButton::Left && self.is_playing() {
            self.mouse.captured = true;
        } else if is_down {
            self.mouse.press = Some((self.mouse.cursor, 0.0));
        } else {
            // The game may still have the button down from before the mouse was released.
            button_source(button).into_iter().for_each(|button| self.input.set(button, false));
            if let Some((at, ..DRAG_PIXELS)) = self.mouse.press.take() {
                self.select(at);
            }
        }
    }

    fn handle_key(&mut self, event: &KeyEvent) {
        let PhysicalKey::Code(code) = event.physical_key else { return };
        let source = key_source(code);
        let is_game_key =
            !self.camera.is_free && self.client.bindings.as_ref().is_some_and(|bindings| bindings.uses(&source));
        self.input.set(source, event.state.is_pressed());
        self.mouse.captured &= code != KeyCode::Escape;
        if is_game_key
            || !event.state.is_pressed()
            || (event.repeat && ![KeyCode::Period, KeyCode::Comma].contains(&code))
        {
            return;
        }
        match (code, self.hud_mode) {
            (KeyCode::Tab, _) => self.camera.toggle_free(),
            (KeyCode::Home, _) => self.camera.reset(),
            (KeyCode::KeyN, _) => self.camera.request(CameraRequest::NextSpace(1)),
            (KeyCode::KeyB, _) => self.camera.request(CameraRequest::NextSpace(-1)),
            (KeyCode::KeyG, _) => match self.selected.filter(|_| self.camera.target().is_none()) {
                Some(id) => self.apply_action(UiAction::Follow(id)),
                None => self.camera.toggle_follow(),
            },
            (KeyCode::F1, HudMode::Welcome | HudMode::Help) => self.hud_mode = HudMode::Status,
            (KeyCode::F1, HudMode::Status | HudMode::Hidden) => self.hud_mode = HudMode::Help,
            (KeyCode::F11, HudMode::Hidden) => self.hud_mode = HudMode::Status,
            (KeyCode::F11, _) => self.hud_mode = HudMode::Hidden,
            (KeyCode::F2, _) => self.options.shows_cells ^= true,
            (KeyCode::F3, _) => self.options.overlays.portals ^= true,
            (KeyCode::F4, _) => self.options.overlays.plain_f32 ^= true,
            (KeyCode::F5, _) => self.options.overlays.cell_edges ^= true,
            (KeyCode::F12, _) => self.apply_action(UiAction::Screenshot),
            _ => {
                let info = self.live_view.newest().map(|newest| newest.tick.info);
                if let Some(command) = info.and_then(|info| shortcut_command(code, &info, self.client.status.replay)) {
                    self.client.session.post(command);
                }
            }
        }
    }
}
