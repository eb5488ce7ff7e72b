//! The state of the open window, and its main loop.

use std::time::{Duration, Instant};

use farfield_shm::WorldName;
use farfield_shm::kit::scene::{InputState, PlayerClient, control_view};
use farfield_shm::wire::EntityId;
use farfield_shm::wire::control::{Command, Query, View};
use winit::event_loop::ActiveEventLoop;

use super::args::RenderArgs;
use super::mouse::MouseState;
use super::saved_state::WindowState;
use super::shader_hot_reload::ShaderHotReload;
use super::surface::WindowSurface;
use crate::camera::CameraController;
use crate::error::RenderError;
use crate::host::live_view::{LiveView, RedrawReason};
use crate::ui::{EguiOverlay, FrameTiming, Hud, HudOptions, HudStats, HudStatus};

/// The interval at which the HUD's numbers are refreshed and periodic work is done.
const REFRESH_SECONDS: f64 = 0.25;
/// The time between iterations of the main loop while there is nothing to draw.
const IDLE_INTERVAL: Duration = Duration::from_millis(10);
/// How long a toast message stays on the screen.
const TOAST_SECONDS: f64 = 5.0;
/// How long the key help shows at start-up.
const WELCOME_SECONDS: f64 = 25.0;
/// The window gives up after this many device losses, each within this many seconds of the previous one.
const MAX_LOSSES: (u32, f64) = (4, 2.0);

/// How much of the HUD shows. The game's text and notices always do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HudMode {
    /// The key help, until [`WELCOME_SECONDS`] have passed.
    Welcome,
    Help,
    Status,
    Hidden,
}

/// Everything that belongs to one open window.
pub struct App {
    pub(super) name: WorldName,
    pub(super) is_supervised: bool,
    // These three are recreated when the device is lost.
    pub(super) live_view: LiveView,
    pub(super) overlay: EguiOverlay,
    pub(super) surface: WindowSurface,
    /// How many devices have been lost in quick succession, and when the last was replaced.
    losses: (u32, f64),
    pub(super) hot_reload: ShaderHotReload,

    pub(super) client: PlayerClient,
    pub(super) camera: CameraController,
    pub(super) saved_state: WindowState,
    pub(super) input: InputState,
    pub(super) mouse: MouseState,
    pub(super) selected: Option<EntityId>,
    /// The timeline for which `inspect` was last requested.
    timeline: u64,

    pub(super) hud_mode: HudMode,
    pub(super) options: HudOptions,
    /// The options that were last applied to the live view.
    applied: HudOptions,
    /// A short message for the user, and when it was first shown.
    pub(super) toast: Option<(String, f64)>,
    /// What the HUD last showed.
    shown: (Option<HudStats>, HudStatus),
    /// Whether the HUD must be laid out again, even though its content is unchanged.
    pub(super) needs_layout: bool,

    pub(super) timing: FrameTiming,
    started: Instant,
    updated_at: f64,
    presented_at: f64,
    periodic_update_at: f64,
}

impl App {
    pub fn new(event_loop: &ActiveEventLoop, args: &RenderArgs, is_supervised: bool) -> Result<Self, RenderError> {
        let (surface, hot_reload) =
            (WindowSurface::open(event_loop, window_title(&args.name, "waiting"))?, ShaderHotReload::open());
        let mut options = HudOptions { quality: args.quality.iter().cloned().collect(), ..HudOptions::default() };
        let mut camera = CameraController::starting_at(args.visit.clone());
        let saved_state = WindowState::open(&mut camera, &mut options);
        Ok(Self {
            name: args.name.clone(),
            is_supervised,
            live_view: LiveView::new(
                &args.name,
                &surface.gpu,
                surface.format,
                surface.size(),
                options.quality,
                &hot_reload.shaders,
            ),
            overlay: EguiOverlay::new(&surface.gpu, &surface.window, surface.format),
            surface,
            losses: (0, 0.0),
            hot_reload,
            client: PlayerClient::connect(&args.name, (!args.spectate).then(|| args.player.clone())),
            saved_state,
            camera,
            input: InputState::default(),
            mouse: MouseState::default(),
            selected: None,
            timeline: 0,
            hud_mode: HudMode::Welcome,
            options,
            applied: options,
            toast: None,
            shown: Default::default(),
            needs_layout: true,
            timing: FrameTiming::default(),
            started: Instant::now(),
            updated_at: 0.0,
            presented_at: 0.0,
            periodic_update_at: 0.0,
        })
    }

    pub(super) fn is_playing(&self) -> bool {
        self.client.bindings.is_some() && self.camera.fly_camera.is_none()
    }

    pub(super) fn show_toast(&mut self, toast: String) {
        self.toast = Some((toast, self.updated_at));
    }

    /// Replaces the device if it has failed. Everything is then uploaded again from the world's blobs.
    pub fn recover(&mut self) -> Result<(), RenderError> {
        let Err(error) = self.surface.gpu.check() else { return Ok(()) };
        let is_soon = self.started.elapsed().as_secs_f64() - self.losses.1 < MAX_LOSSES.1;
        let losses = if is_soon { self.losses.0 + 1 } else { 1 };
        if losses >= MAX_LOSSES.0 {
            return Err(error);
        }
        tracing::warn!("{error}; going on with a new device");
        self.hot_reload.fall_back_to_built_in(&error);
        self.surface.recreate_device()?;
        let WindowSurface { gpu, window, format, .. } = &self.surface;
        self.live_view = LiveView::new(
            &self.name,
            gpu,
            *format,
            self.surface.size(),
            self.options.quality,
            &self.hot_reload.shaders,
        );
        self.live_view.reconfigure(self.options.quality, self.options.overlays, &self.hot_reload.shaders);
        (self.overlay, self.needs_layout) = (EguiOverlay::new(gpu, window, *format), true);
        self.losses = (losses, self.started.elapsed().as_secs_f64());
        self.show_toast("The GPU was lost, and is back.".into());
        Ok(())
    }

    /// Runs one iteration of the main loop, requests a redraw if one is needed, and returns the time until the
    /// next. It keeps running while the window is hidden.
    pub fn run_iteration(&mut self) -> Duration {
        let now = self.update();
        let (stats, status) = self.hud_data(now);
        self.surface.set_title(window_title(&self.name, &status.state));
        let moving = self.live_view.redraw_reason(self.camera.viewpoint, self.surface.size(), now).is_some();
        let refresh = self.updated_at - self.presented_at >= REFRESH_SECONDS;
        if !moving {
            self.timing.record_idle(refresh);
        }
        let is_stale = status != self.shown.1 || (refresh && stats != self.shown.0);
        if !((moving || is_stale || self.needs_layout || self.overlay.wants_frame()) && self.surface.is_visible()) {
            // The loader's uploads are held in staging buffers until something is submitted.
            if refresh {
                self.surface.gpu.queue.submit([]);
            }
            return IDLE_INTERVAL;
        }
        self.surface.window.request_redraw();
        self.surface.interval
    }

    pub fn redraw(&mut self) {
        let Some(frame) = self.surface.acquire() else {
            self.needs_layout = true;
            return;
        };
        // Acquiring waits for the display, so the frame's time is read after it.
        let (now, size) = (self.update(), [frame.texture.width(), frame.texture.height()]);
        let changed = self.live_view.draw(self.camera.viewpoint, size, now) == Some(RedrawReason::Change);
        if let (Some(seconds), Some(dynamic_resolution)) =
            (self.timing.record_frame(self.updated_at, changed), &mut self.live_view.dynamic_resolution)
        {
            dynamic_resolution.observe(seconds);
        }
        let before = std::mem::take(&mut self.shown);
        (self.shown, self.presented_at) = (self.hud_data(now), self.updated_at);
        let selection_layout =
            |shown: &Option<HudStats>| Some(shown.as_ref()?.selection.as_ref().map(|one| one.state.is_some()));
        if std::mem::take(&mut self.needs_layout)
            || self.shown.1 != before.1
            || selection_layout(&self.shown.0) != selection_layout(&before.0)
        {
            self.overlay.request_layout();
        }

        let WindowSurface { gpu, window, format, .. } = &self.surface;
        let target =
            frame.texture.create_view(&wgpu::TextureViewDescriptor { format: Some(*format), ..Default::default() });
        let (mut encoder, mut actions) = (gpu.device.create_command_encoder(&Default::default()), Vec::new());
        let (stats, status) = (self.shown.0.as_ref(), &self.shown.1);
        let mut hud = Hud { stats, status, options: &mut self.options, actions: &mut actions };
        self.live_view.renderer.resolve(&mut encoder, &target);
        self.overlay.record(gpu, &mut encoder, window, &target, |context| hud.lay_out(context));
        gpu.queue.submit([encoder.finish()]);
        window.pre_present_notify();
        gpu.queue.present(frame);
        actions.into_iter().for_each(|action| self.apply_action(action));
    }

    /// Moves the camera, and updates the simulation and the loader. Returns the time on the loader's clock.
    fn update(&mut self) -> f64 {
        let (now, window_now) = (self.live_view.poll(), self.started.elapsed().as_secs_f64());
        let seconds =
            (window_now - std::mem::replace(&mut self.updated_at, window_now)).min(InputState::MAX_UPDATE_SECONDS);
        self.poll_client();
        self.client.report_progress(self.live_view.loader.status().progress, window_now);
        let player = self.client.player();
        if let Some(scene) = self.live_view.scene_at(now) {
            self.camera.resolve_named_request(&scene, &self.client);
            self.camera.update(&scene, player, &self.input, seconds);
            let lod_view = self.live_view.renderer.lod_view(self.camera.viewpoint, self.surface.size());
            self.client.declare_view(
                View { cells: self.options.shows_cells, ..control_view(&lod_view, self.camera.velocity) },
                window_now,
            );
        }
        let no_input = InputState::default();
        self.client.send_input(if self.camera.is_free { &no_input } else { &self.input }, seconds);
        self.input.end_update();
        self.mouse.captured &= self.is_playing();
        self.surface.grab_cursor(self.mouse.is_looking());

        let is_due = window_now - self.periodic_update_at >= REFRESH_SECONDS;
        if is_due {
            self.periodic_update();
        }
        let (previous, current) = (std::mem::replace(&mut self.applied, self.options), self.options);
        self.needs_layout |= previous != current;
        if (is_due && self.hot_reload.poll())
            || (previous.quality, previous.overlays) != (current.quality, current.overlays)
        {
            self.live_view.reconfigure(current.quality, current.overlays, &self.hot_reload.shaders);
        }
        let mut load_params = self.live_view.loader.load_params();
        (load_params.viewpoint, load_params.player) = (self.camera.fly_camera.map(|camera| camera.viewpoint), player);
        now
    }

    /// Handles replies from the simulation. A new timeline may belong to another scene, which has its own camera.
    fn poll_client(&mut self) {
        let before = self.client.status.inspection.clone();
        self.client.poll();
        let after = &self.client.status.inspection;
        if before.sim_pid == after.sim_pid && before.scene != after.scene {
            self.camera.reset();
        }
        let timeline = self.live_view.newest().map_or(self.timeline, |newest| newest.tick.info.timeline);
        if std::mem::replace(&mut self.timeline, timeline) != timeline && self.client.status.replay.is_none() {
            self.selected = None;
            self.client.session.post(Command::Inspect);
        }
    }

    fn periodic_update(&mut self) {
        self.periodic_update_at = self.updated_at;
        self.toast.take_if(|(_, since)| self.updated_at - *since > TOAST_SECONDS);
        self.saved_state.save(&self.camera, &self.options);
        if self.hud_mode == HudMode::Welcome && self.updated_at > WELCOME_SECONDS && self.live_view.newest().is_some() {
            self.hud_mode = HudMode::Status;
        }
        // A refused entity has been removed or is frozen. Asking again would keep the error on the screen.
        let status = &self.client.status;
        let is_known = |id: &EntityId| status.entity.as_ref().is_some_and(|entity| entity.id == *id);
        if let Some(id) = self.selected.filter(is_known) {
            self.selected.take_if(|_| status.refusal().is_some_and(|refusal| refusal.contains(&id.to_string())));
            self.client.session.post(Query::Get { entity: id.into() });
        }
    }
}

fn window_title(name: &WorldName, state: &str) -> String {
    let world = if *name == WorldName::default() { String::new() } else { format!(": {name}") };
    format!("Farfield{world} ({state})")
}
