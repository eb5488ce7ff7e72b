//! The winit event loop.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::ExitCode;
use std::time::Instant;

use farfield_shm::process::{EXIT_FAILURE, EXIT_NO_GRAPHICS, Heartbeat, init_logging};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::app::App;
use super::args::RenderArgs;
use crate::error::RenderError;

/// Opens a window on a world, which need not be running yet, and returns success once the user closes it. On
/// failure it prints the error to standard error. Call it once, from the main thread.
pub fn run_window(args: RenderArgs) -> ExitCode {
    init_logging();
    let heartbeat = Heartbeat::from_env();
    let Err(error) = run(args, heartbeat.clone()) else { return ExitCode::SUCCESS };
    tracing::error!("{error}");
    match error {
        RenderError::NoDisplay(_) | RenderError::NoAdapter(_) if heartbeat.is_supervised() => EXIT_NO_GRAPHICS.into(),
        _ => EXIT_FAILURE.into(),
    }
}

fn run(args: RenderArgs, heartbeat: Heartbeat) -> Result<(), RenderError> {
    let event_loop = find_display()?;
    let mut handler = EventHandler { args, heartbeat, app: None, next_iteration: Instant::now(), outcome: Ok(()) };
    event_loop.run_app(&mut handler).map_err(|error| RenderError::Device(error.to_string()))?;
    handler.outcome
}

pub fn find_display() -> Result<EventLoop<()>, RenderError> {
    // winit panics if a library that it loads at run time is missing.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| ()));
    let connected = catch_unwind(EventLoop::new);
    std::panic::set_hook(report);
    let cause = match connected {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        // winit's error messages begin with a location in its own source.
        Ok(Err(error)) => error.to_string().rsplit(": ").next().unwrap_or_default().to_owned(),
        Err(panic) => panic.downcast::<String>().map_or_else(|_| "a library is missing".into(), |message| *message),
    };
    Err(RenderError::NoDisplay(cause.trim_end_matches('.').into()))
}

struct EventHandler {
    args: RenderArgs,
    heartbeat: Heartbeat,
    app: Option<App>,
    next_iteration: Instant,
    outcome: Result<(), RenderError>,
}

impl EventHandler {
    /// Runs `action` on the app, after replacing the device if it has failed.
    fn with_app(&mut self, event_loop: &ActiveEventLoop, action: impl FnOnce(&mut App)) {
        let Some(app) = &mut self.app else { return };
        // Some of wgpu's and egui's calls panic if the device is lost just before them.
        let result = app.recover().map(|()| catch_unwind(AssertUnwindSafe(|| action(app))));
        match result {
            Ok(Err(panic)) if app.surface.gpu.check().is_ok() => resume_unwind(panic),
            Ok(_) => {}
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: RenderError) {
        self.outcome = Err(error);
        event_loop.exit();
    }
}

impl ApplicationHandler for EventHandler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.app.is_none() {
            match App::new(event_loop, &self.args, self.heartbeat.is_supervised()) {
                Ok(app) => self.app = Some(app),
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        // In software, one frame of a large world can take many seconds without being a hang.
        let is_software = self.app.as_ref().is_some_and(|app| app.surface.gpu.is_software());
        let _busy = is_software.then(|| self.heartbeat.loading());
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => self.with_app(event_loop, App::redraw),
            event => self.with_app(event_loop, |app| app.handle_event(&event)),
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(app), DeviceEvent::MouseMotion { delta }) = (&mut self.app, event) {
            app.move_mouse(delta.into());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.app.is_none() {
            return;
        }
        self.heartbeat.beat();
        if self.heartbeat.should_stop() {
            return event_loop.exit();
        }
        let now = Instant::now();
        if now >= self.next_iteration {
            let mut wait = Default::default();
            self.with_app(event_loop, |app| wait = app.run_iteration());
            self.next_iteration = now + wait;
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.next_iteration));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while its display is still connected.
        self.app = None;
    }
}
