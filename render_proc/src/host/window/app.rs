//! One open window, from turn to turn.

use std::time::{Duration, Instant};

use farfield_shm::WorldName;
use farfield_shm::kit::scene::{Input, Seat, view};
use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::{Command, Query, View};
use winit::event_loop::ActiveEventLoop;

use super::controls::Mouse;
use super::hud::{Hud, Messages, Options, Readings};
use super::notes::Notes;
use super::overlay::Overlay;
use super::pilot::Pilot;
use super::screen::Screen;
use super::timing::Timing;
use super::workshop::Workshop;
use super::{RenderArgs, messages};
use crate::RenderError;
use crate::host::stage::{Need, Stage};

/// The HUD's numbers are brought up to date, and chores are done, at least this often.
const REFRESH_SECONDS: f64 = 0.25;
/// The time between turns while there is nothing to draw.
const IDLE_TURN: Duration = Duration::from_millis(10);
/// How long a remark stays on the screen.
const REMARK_SECONDS: f64 = 5.0;
/// How long the key help stays by itself.
const WELCOME_SECONDS: f64 = 25.0;
/// The window gives up once it has lost so many devices, each within so many seconds of the one before.
const MAX_LOSSES: (u32, f64) = (4, 2.0);

/// How much of the HUD shows. The game's text and notices always do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Chrome {
    /// The help, until it has had time to be read.
    Welcome,
    Help,
    Status,
    Bare,
}

pub struct App {
    pub(super) name: WorldName,
    pub(super) is_supervised: bool,
    // These three belong to the device.
    pub(super) stage: Stage,
    pub(super) overlay: Overlay,
    pub(super) screen: Screen,
    /// How many devices have been lost in quick succession, and when the last was replaced.
    losses: (u32, f64),
    pub(super) workshop: Workshop,

    pub(super) seat: Seat,
    pub(super) pilot: Pilot,
    pub(super) notes: Notes,
    pub(super) input: Input,
    pub(super) mouse: Mouse,
    pub(super) selected: Option<EntityId>,
    /// The timeline that the simulation was last asked about.
    timeline: u64,

    pub(super) chrome: Chrome,
    pub(super) options: Options,
    /// The options that the stage has.
    applied: Options,
    /// Something to tell the user, and since when.
    pub(super) remark: Option<(String, f64)>,
    /// What the HUD last showed.
    shown: (Option<Readings>, Messages),
    /// Whether the HUD must be laid out again, though it says the same.
    pub(super) unsettled: bool,

    pub(super) timing: Timing,
    started: Instant,
    updated_at: f64,
    presented_at: f64,
    tidied_at: f64,
}

impl App {
    pub fn new(event_loop: &ActiveEventLoop, args: &RenderArgs, is_supervised: bool) -> Result<Self, RenderError> {
        let (screen, workshop) = (Screen::open(event_loop, messages::title(&args.name, "waiting"))?, Workshop::open());
        let mut options = Options { quality: args.quality.iter().cloned().collect(), ..Options::default() };
        let mut pilot = Pilot::starting_at(args.visit.clone());
        let notes = Notes::open(&mut pilot, &mut options);
        Ok(Self {
            name: args.name.clone(),
            is_supervised,
            stage: Stage::new(
                &args.name,
                &screen.gpu,
                screen.format,
                screen.size(),
                options.quality,
                &workshop.shaders,
            ),
            overlay: Overlay::new(&screen.gpu, &screen.window, screen.format),
            screen,
            losses: (0, 0.0),
            workshop,
            seat: Seat::take(&args.name, (!args.spectate).then(|| args.player.clone())),
            notes,
            pilot,
            input: Input::default(),
            mouse: Mouse::default(),
            selected: None,
            timeline: 0,
            chrome: Chrome::Welcome,
            options,
            applied: options,
            remark: None,
            shown: Default::default(),
            unsettled: true,
            timing: Timing::default(),
            started: Instant::now(),
            updated_at: 0.0,
            presented_at: 0.0,
            tidied_at: 0.0,
        })
    }

    pub(super) fn is_playing(&self) -> bool {
        self.seat.bindings.is_some() && self.pilot.flying.is_none()
    }

    pub(super) fn say(&mut self, remark: String) {
        self.remark = Some((remark, self.updated_at));
    }

    /// If the device has failed, goes on with a new one. Everything is uploaded again from the world's blobs.
    pub fn recover(&mut self) -> Result<(), RenderError> {
        let Err(error) = self.screen.gpu.check() else { return Ok(()) };
        let is_soon = self.started.elapsed().as_secs_f64() - self.losses.1 < MAX_LOSSES.1;
        let losses = if is_soon { self.losses.0 + 1 } else { 1 };
        if losses >= MAX_LOSSES.0 {
            return Err(error);
        }
        tracing::warn!("{error}; going on with a new device");
        self.workshop.suspect(&error);
        self.screen.renew()?;
        let Screen { gpu, window, format, .. } = &self.screen;
        self.stage =
            Stage::new(&self.name, gpu, *format, self.screen.size(), self.options.quality, &self.workshop.shaders);
        self.stage.change(self.options.quality, self.options.overlays, &self.workshop.shaders);
        (self.overlay, self.unsettled) = (Overlay::new(gpu, window, *format), true);
        self.losses = (losses, self.started.elapsed().as_secs_f64());
        self.say("The GPU was lost, and is back.".into());
        Ok(())
    }

    /// Keeps up with the world and the user, asks for a frame if one is worth drawing, and says when
    /// to call again. It goes on while the window is hidden.
    pub fn turn(&mut self) -> Duration {
        let now = self.update();
        let (readings, messages) = self.describe(now);
        self.screen.set_title(messages::title(&self.name, &messages.state));
        let moving = self.stage.need(self.pilot.viewpoint, self.screen.size(), now).is_some();
        let refresh = self.updated_at - self.presented_at >= REFRESH_SECONDS;
        if !moving {
            self.timing.rest(refresh);
        }
        let is_stale = messages != self.shown.1 || (refresh && readings != self.shown.0);
        if !((moving || is_stale || self.unsettled || self.overlay.wants_frame()) && self.screen.is_visible()) {
            // The loader's uploads are held in staging buffers until something is submitted.
            if refresh {
                self.screen.gpu.queue.submit([]);
            }
            return IDLE_TURN;
        }
        self.screen.window.request_redraw();
        self.screen.interval
    }

    pub fn redraw(&mut self) {
        let Some(frame) = self.screen.acquire() else {
            self.unsettled = true;
            return;
        };
        // Acquiring waits for the display, so the frame's time is taken after it.
        let (now, size) = (self.update(), [frame.texture.width(), frame.texture.height()]);
        let changed = self.stage.draw(self.pilot.viewpoint, size, now) == Some(Need::Change);
        if let (Some(seconds), Some(governor)) = (self.timing.frame(self.updated_at, changed), &mut self.stage.governor)
        {
            governor.observe(seconds);
        }
        let before = std::mem::take(&mut self.shown);
        (self.shown, self.presented_at) = (self.describe(now), self.updated_at);
        let rows = |shown: &Option<Readings>| Some(shown.as_ref()?.selection.as_ref().map(|one| one.state.is_some()));
        if std::mem::take(&mut self.unsettled) || self.shown.1 != before.1 || rows(&self.shown.0) != rows(&before.0) {
            self.overlay.unsettle();
        }

        let Screen { gpu, window, format, .. } = &self.screen;
        let target =
            frame.texture.create_view(&wgpu::TextureViewDescriptor { format: Some(*format), ..Default::default() });
        let (mut encoder, mut wishes) = (gpu.device.create_command_encoder(&Default::default()), Vec::new());
        let (readings, messages) = (self.shown.0.as_ref(), &self.shown.1);
        let mut hud = Hud { readings, messages, options: &mut self.options, wishes: &mut wishes };
        self.stage.renderer.show(&mut encoder, &target);
        self.overlay.record(gpu, &mut encoder, window, &target, |context| hud.lay_out(context));
        gpu.queue.submit([encoder.finish()]);
        window.pre_present_notify();
        gpu.queue.present(frame);
        wishes.into_iter().for_each(|wish| self.grant(wish));
    }

    /// Moves the camera, and tells the simulation and the loader. Returns the stage's time.
    fn update(&mut self) -> f64 {
        let (now, own_now) = (self.stage.catch_up(), self.started.elapsed().as_secs_f64());
        let seconds = (own_now - std::mem::replace(&mut self.updated_at, own_now)).min(Input::MAX_TURN_SECONDS);
        self.hear();
        self.seat.report(self.stage.feed.standing().progress, own_now);
        let player = self.seat.player();
        if let Some(moment) = self.stage.moment(now) {
            self.pilot.consult(&moment, &self.seat);
            self.pilot.steer(&moment, player, &self.input, seconds);
            let focus = self.stage.renderer.focus(self.pilot.viewpoint, self.screen.size());
            self.seat.declare(View { cells: self.options.shows_cells, ..view(&focus, self.pilot.velocity) }, own_now);
        }
        let released = Input::default();
        self.seat.play(if self.pilot.free { &released } else { &self.input }, seconds);
        self.input.settle();
        self.mouse.captured &= self.is_playing();
        self.screen.hold_cursor(self.mouse.is_looking());

        let is_due = own_now - self.tidied_at >= REFRESH_SECONDS;
        if is_due {
            self.tidy();
        }
        let (was, is) = (std::mem::replace(&mut self.applied, self.options), self.options);
        self.unsettled |= was != is;
        if (is_due && self.workshop.poll()) || (was.quality, was.overlays) != (is.quality, is.overlays) {
            self.stage.change(is.quality, is.overlays, &self.workshop.shaders);
        }
        let mut demand = self.stage.feed.demand();
        (demand.viewpoint, demand.player) = (self.pilot.flying.map(|camera| camera.viewpoint), player);
        now
    }

    /// Hears from the simulation. A new timeline may be of another scene, which has its own camera.
    fn hear(&mut self) {
        let before = self.seat.standing.inspection.clone();
        self.seat.catch_up();
        let after = &self.seat.standing.inspection;
        if before.sim_pid == after.sim_pid && before.scene != after.scene {
            self.pilot.go_home();
        }
        let timeline = self.stage.newest().map_or(self.timeline, |newest| newest.tick.info.timeline);
        if std::mem::replace(&mut self.timeline, timeline) != timeline && self.seat.standing.replay.is_none() {
            self.selected = None;
            self.seat.session.post(Command::Inspect);
        }
    }

    fn tidy(&mut self) {
        self.tidied_at = self.updated_at;
        self.remark.take_if(|(_, since)| self.updated_at - *since > REMARK_SECONDS);
        self.notes.keep(&self.pilot, &self.options);
        if self.chrome == Chrome::Welcome && self.updated_at > WELCOME_SECONDS && self.stage.newest().is_some() {
            self.chrome = Chrome::Status;
        }
        // One that is refused has gone or is frozen, and asking on would keep the refusal on the screen.
        let standing = &self.seat.standing;
        let is_known = |id: &EntityId| standing.entity.as_ref().is_some_and(|entity| entity.id == *id);
        if let Some(id) = self.selected.filter(is_known) {
            self.selected.take_if(|_| standing.refusal().is_some_and(|refusal| refusal.contains(&id.to_string())));
            self.seat.session.post(Query::Get { entity: id.into() });
        }
    }
}
