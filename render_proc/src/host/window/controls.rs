//! What the keys and the mouse do.

use farfield_shm::kit::scene::Input;
use glam::{DVec2, Vec2};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::app::{App, Chrome};
use super::hud::Wish;
use super::pilot::Visit;
use super::{input, shortcuts};

/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;
/// A button that moves this many pixels while it is down has dragged, and not clicked.
const DRAG_PIXELS: f64 = 4.0;

#[derive(Default)]
pub struct Mouse {
    /// Whether it belongs to the game.
    pub captured: bool,
    /// Pixels from the window's top left.
    cursor: Vec2,
    /// Where a button went down on the picture, and the pixels that it has travelled since.
    press: Option<(Vec2, f64)>,
}

impl Mouse {
    /// Whether it turns the camera, or the player.
    pub fn is_looking(&self) -> bool {
        self.captured || self.press.is_some_and(|(_, travelled)| travelled >= DRAG_PIXELS)
    }
}

impl App {
    pub fn handle(&mut self, event: &WindowEvent) {
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.mouse.cursor = Vec2::new(position.x as f32, position.y as f32);
        }
        if !self.mouse.captured
            && self.mouse.press.is_none()
            && self.overlay.take(&self.screen.window, event, self.mouse.cursor)
        {
            return;
        }
        match event {
            // A synthetic press is of a key that was down as the window gained focus, such as Alt-Tab's Tab.
            WindowEvent::KeyboardInput { event, is_synthetic, .. } if !(*is_synthetic && event.state.is_pressed()) => {
                self.key(event)
            }
            WindowEvent::MouseInput { state, button, .. } => self.button(*button, state.is_pressed()),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                self.input.wheel += f64::from(*notches)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.input.wheel += pixels.y / PIXELS_PER_NOTCH
            }
            WindowEvent::DroppedFile(path) => self.add_model(path),
            WindowEvent::Focused(false) => (self.input, self.mouse) = (Input::default(), Mouse::default()),
            WindowEvent::Occluded(occluded) => (self.screen.occluded, self.unsettled) = (*occluded, true),
            WindowEvent::Resized(_) | WindowEvent::Focused(true) => self.unsettled = true,
            _ => {}
        }
    }

    pub fn move_mouse(&mut self, pixels: DVec2) {
        self.mouse.press.iter_mut().for_each(|(_, travelled)| *travelled += pixels.length());
        if self.mouse.is_looking() {
            self.input.motion += pixels;
        }
    }

    fn button(&mut self, button: MouseButton, is_down: bool) {
        if self.mouse.captured {
            input::button(button).into_iter().for_each(|button| self.input.set(button, is_down));
        } else if is_down && button == MouseButton::Left && self.is_playing() {
            self.mouse.captured = true;
        } else if is_down {
            self.mouse.press = Some((self.mouse.cursor, 0.0));
        } else {
            // The game may have been holding it when the mouse was taken back.
            input::button(button).into_iter().for_each(|button| self.input.set(button, false));
            if let Some((at, ..DRAG_PIXELS)) = self.mouse.press.take() {
                self.select(at);
            }
        }
    }

    fn key(&mut self, event: &KeyEvent) {
        let PhysicalKey::Code(code) = event.physical_key else { return };
        let source = input::key(code);
        let games = !self.pilot.free && self.seat.bindings.as_ref().is_some_and(|bindings| bindings.uses(&source));
        self.input.set(source, event.state.is_pressed());
        self.mouse.captured &= code != KeyCode::Escape;
        if games || !event.state.is_pressed() || (event.repeat && ![KeyCode::Period, KeyCode::Comma].contains(&code)) {
            return;
        }
        match (code, self.chrome) {
            (KeyCode::Tab, _) => self.pilot.toggle_free(),
            (KeyCode::Home, _) => self.pilot.go_home(),
            (KeyCode::KeyN, _) => self.pilot.visit(Visit::NextSpace(1)),
            (KeyCode::KeyB, _) => self.pilot.visit(Visit::NextSpace(-1)),
            (KeyCode::KeyG, _) => match self.selected.filter(|_| self.pilot.target().is_none()) {
                Some(id) => self.grant(Wish::Follow(id)),
                None => self.pilot.toggle_follow(),
            },
            (KeyCode::F1, Chrome::Welcome | Chrome::Help) => self.chrome = Chrome::Status,
            (KeyCode::F1, Chrome::Status | Chrome::Bare) => self.chrome = Chrome::Help,
            (KeyCode::F11, Chrome::Bare) => self.chrome = Chrome::Status,
            (KeyCode::F11, _) => self.chrome = Chrome::Bare,
            (KeyCode::F2, _) => self.options.shows_cells ^= true,
            (KeyCode::F3, _) => self.options.overlays.portals ^= true,
            (KeyCode::F4, _) => self.options.overlays.plain_f32 ^= true,
            (KeyCode::F5, _) => self.options.overlays.cell_edges ^= true,
            (KeyCode::F12, _) => self.grant(Wish::Screenshot),
            _ => {
                let info = self.stage.newest().map(|newest| newest.tick.info);
                if let Some(command) = info.and_then(|info| shortcuts::command(code, &info, self.seat.standing.replay))
                {
                    self.seat.session.post(command);
                }
            }
        }
    }
}
