//! One open window, from turn to turn.

use std::time::Duration;

use farfield_shm::WorldName;
use farfield_shm::kit::scene::{Input, Seat, view};
use farfield_shm::wire::control::View;
use glam::DVec2;
use winit::event::{KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, PhysicalKey};

use super::cell_map::CellMap;
use super::hud::{self, Messages, Readings};
use super::overlay::Overlay;
use super::pilot::{Pilot, Visit};
use super::screen::Screen;
use super::{RenderArgs, input, messages, shortcuts};
use crate::RenderError;
use crate::host::stage::{Need, Stage};

/// While the picture is at rest, the HUD's numbers are brought up to date this often.
const REFRESH_SECONDS: f64 = 0.25;
/// The time between turns while there is nothing to draw.
const IDLE_TURN: Duration = Duration::from_millis(10);
/// A key counts for no longer than this in one turn, so a stall doesn't fling the camera away.
const MAX_TURN_SECONDS: f64 = 0.5;
/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;

/// How much of the HUD shows. The game's text and notices always do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Chrome {
    Help,
    Status,
    Bare,
}

pub struct App {
    name: WorldName,
    stage: Stage,
    overlay: Overlay,
    screen: Screen,
    seat: Seat,
    pilot: Pilot,
    input: Input,
    /// Whether the mouse belongs to the game.
    captured: bool,
    chrome: Chrome,
    shows_cells: bool,
    /// What the HUD last showed.
    shown: (Option<Readings>, Messages),
    /// egui places a panel by its size in the frame before, so a change takes two frames to settle.
    unsettled: bool,
    updated_at: f64,
    presented_at: f64,
    /// When the last frame was drawn, if the picture has kept changing since.
    changed_at: Option<f64>,
    /// The mean time between frames, while the picture moves.
    frame_seconds: Option<f64>,
}

impl App {
    pub fn new(event_loop: &ActiveEventLoop, args: &RenderArgs) -> Result<Self, RenderError> {
        let screen = Screen::open(event_loop, messages::title(&args.name, "waiting"))?;
        let quality = args.quality.iter().copied().collect();
        Ok(Self {
            name: args.name.clone(),
            stage: Stage::new(
                &args.name,
                &screen.gpu,
                screen.format,
                screen.size(),
                quality,
                &crate::passes::Shaders::newest(),
            ),
            overlay: Overlay::new(&screen.gpu, &screen.window, screen.format),
            screen,
            seat: Seat::take(&args.name, (!args.spectate).then(|| args.player.clone())),
            pilot: Pilot::starting_at(args.visit.clone()),
            input: Input::default(),
            captured: false,
            chrome: Chrome::Help,
            shows_cells: false,
            shown: Default::default(),
            unsettled: true,
            updated_at: 0.0,
            presented_at: 0.0,
            changed_at: None,
            frame_seconds: None,
        })
    }

    pub fn is_software(&self) -> bool {
        self.screen.gpu.is_software()
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            // A synthetic press is of a key that was down as the window gained focus, such as Alt-Tab's Tab.
            WindowEvent::KeyboardInput { event, is_synthetic, .. } if !(*is_synthetic && event.state.is_pressed()) => {
                self.key(event)
            }
            WindowEvent::MouseInput { state, .. } if state.is_pressed() && self.is_playing() && !self.captured => {
                self.captured = true
            }
            WindowEvent::MouseInput { state, button, .. } => {
                input::button(*button).into_iter().for_each(|button| self.input.set(button, state.is_pressed()));
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                self.input.wheel += f64::from(*notches)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.input.wheel += pixels.y / PIXELS_PER_NOTCH
            }
            WindowEvent::Focused(false) => (self.input, self.captured) = (Input::default(), false),
            WindowEvent::Occluded(occluded) => (self.screen.occluded, self.unsettled) = (*occluded, true),
            WindowEvent::Resized(_) | WindowEvent::Focused(true) => self.unsettled = true,
            _ => {}
        }
    }

    pub fn move_mouse(&mut self, pixels: DVec2) {
        if self.captured || self.input.is_dragging() {
            self.input.motion += pixels;
        }
    }

    fn is_playing(&self) -> bool {
        self.seat.bindings.is_some() && self.pilot.flying.is_none()
    }

    fn key(&mut self, event: &KeyEvent) {
        let PhysicalKey::Code(code) = event.physical_key else { return };
        let source = input::key(code);
        let games = !self.pilot.free && self.seat.bindings.as_ref().is_some_and(|bindings| bindings.uses(&source));
        self.input.set(source, event.state.is_pressed());
        self.captured &= code != KeyCode::Escape;
        if games || !event.state.is_pressed() || (event.repeat && ![KeyCode::Period, KeyCode::Comma].contains(&code)) {
            return;
        }
        match (code, self.chrome) {
            (KeyCode::Tab, _) => self.pilot.toggle_free(),
            (KeyCode::Home, _) => self.pilot.go_home(),
            (KeyCode::KeyN, _) => self.pilot.visit(Visit::NextSpace(1)),
            (KeyCode::KeyB, _) => self.pilot.visit(Visit::NextSpace(-1)),
            (KeyCode::KeyG, _) => self.pilot.toggle_follow(),
            (KeyCode::F2, _) => self.shows_cells ^= true,
            (KeyCode::F1, Chrome::Help) => self.chrome = Chrome::Status,
            (KeyCode::F1, Chrome::Status) => self.chrome = Chrome::Bare,
            (KeyCode::F1, Chrome::Bare) => self.chrome = Chrome::Help,
            _ => {
                let info = self.stage.newest().map(|newest| newest.tick.info);
                if let Some(command) = info.and_then(|info| shortcuts::command(code, &info, self.seat.standing.replay))
                {
                    self.seat.session.post(command);
                }
            }
        }
    }

    /// Keeps up with the world and the user, asks for a frame if one is worth drawing, and says when
    /// to call again. It goes on while the window is hidden.
    pub fn turn(&mut self) -> Duration {
        let now = self.update();
        let (readings, messages) = self.hud();
        self.screen.set_title(messages::title(&self.name, &messages.state));
        let moving = self.stage.need(self.pilot.viewpoint, self.screen.size(), now).is_some();
        self.changed_at = self.changed_at.filter(|_| moving);
        let refresh = now - self.presented_at >= REFRESH_SECONDS;
        if !moving && refresh {
            self.frame_seconds = None;
        }
        let wanted = moving || self.unsettled || messages != self.shown.1 || (refresh && readings != self.shown.0);
        if !(wanted && self.screen.is_visible()) {
            // The loader's uploads are held in staging buffers until something is submitted.
            if refresh {
                self.screen.gpu.queue.submit([]);
            }
            return IDLE_TURN;
        }
        self.screen.window.request_redraw();
        self.screen.interval
    }

    pub fn redraw(&mut self) -> Result<(), RenderError> {
        let Some(frame) = self.screen.acquire() else {
            self.unsettled = true;
            return self.screen.gpu.check();
        };
        // Acquiring waits for the display, so the frame's time is taken after it.
        let (now, size) = (self.update(), [frame.texture.width(), frame.texture.height()]);
        let changed = self.stage.draw(self.pilot.viewpoint, size, now) == Some(Need::Change);
        if let Some(before) = std::mem::replace(&mut self.changed_at, changed.then_some(now)).filter(|_| changed) {
            let seconds = now - before;
            self.frame_seconds =
                Some(self.frame_seconds.map_or(seconds, |mean| mean + (seconds - mean) * (seconds * 2.0).min(1.0)));
            self.stage.governor.iter_mut().for_each(|governor| governor.observe(seconds));
        }
        let before = std::mem::take(&mut self.shown);
        (self.shown, self.presented_at) = (self.hud(), now);
        self.unsettled = self.shown.1 != before.1;

        let Screen { gpu, window, format, .. } = &self.screen;
        let target =
            frame.texture.create_view(&wgpu::TextureViewDescriptor { format: Some(*format), ..Default::default() });
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let (readings, messages) = &self.shown;
        self.stage.renderer.show(&mut encoder, &target);
        self.overlay
            .record(gpu, &mut encoder, window, &target, |context| hud::lay_out(context, readings.as_ref(), messages));
        gpu.queue.submit([encoder.finish()]);
        window.pre_present_notify();
        gpu.queue.present(frame);
        gpu.check()
    }

    /// Moves the camera, and tells the simulation and the loader. Returns the time.
    fn update(&mut self) -> f64 {
        let now = self.stage.catch_up();
        let seconds = (now - std::mem::replace(&mut self.updated_at, now)).min(MAX_TURN_SECONDS);
        self.seat.catch_up();
        self.seat.report(self.stage.feed.standing().progress, now);
        let player = self.seat.player();
        if let Some(moment) = self.stage.moment(now) {
            self.pilot.consult(&moment, &self.seat);
            self.pilot.steer(&moment, player, &self.input, seconds);
            let focus = self.stage.renderer.focus(self.pilot.viewpoint, self.screen.size());
            self.seat.declare(View { cells: self.shows_cells, ..view(&focus, self.pilot.velocity) }, now);
        }
        let released = Input::default();
        self.seat.play(if self.pilot.free { &released } else { &self.input }, seconds);
        self.input.settle();
        self.captured &= self.is_playing();
        self.screen.hold_cursor(self.captured || self.input.is_dragging());

        let mut demand = self.stage.feed.demand();
        (demand.viewpoint, demand.player) = (self.pilot.flying.map(|camera| camera.viewpoint), player);
        now
    }

    fn hud(&self) -> (Option<Readings>, Messages) {
        let mut messages = messages::messages(&self.name, &self.stage, &self.seat);
        let mapped = self.stage.newest().filter(|_| self.shows_cells);
        messages.cells = mapped.map(|newest| CellMap::around(&self.pilot.viewpoint, &newest.tick.cells));
        let Some(newest) = self.stage.newest().filter(|_| self.chrome != Chrome::Bare) else { return (None, messages) };
        if self.chrome == Chrome::Help {
            messages.help = messages::help(&self.seat, &self.pilot);
        }
        let viewpoint = &self.pilot.viewpoint;
        let readings = Readings {
            tick: newest.tick.info.tick,
            triangles: self.stage.stats.triangles,
            position: viewpoint.place.position(viewpoint.cell_size),
            speed: self.pilot.flying.map(|camera| camera.speed),
            frames_per_second: self.frame_seconds.map(f64::recip),
        };
        (Some(readings), messages)
    }
}
