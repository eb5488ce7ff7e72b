//! The event loop.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Instant;

use farfield_shm::process::Lifeline;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::RenderArgs;
use super::app::App;
use crate::RenderError;

pub fn run(args: RenderArgs, lifeline: Lifeline) -> Result<(), RenderError> {
    let event_loop = find_display()?;
    let mut handler = Handler { args, lifeline, app: None, next_turn: Instant::now(), outcome: Ok(()) };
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
        // Its errors begin with a place in its own source.
        Ok(Err(error)) => error.to_string().rsplit(": ").next().unwrap_or_default().to_owned(),
        Err(panic) => panic.downcast::<String>().map_or_else(|_| "a library is missing".into(), |message| *message),
    };
    Err(RenderError::NoDisplay(cause.trim_end_matches('.').into()))
}

struct Handler {
    args: RenderArgs,
    lifeline: Lifeline,
    app: Option<App>,
    next_turn: Instant,
    outcome: Result<(), RenderError>,
}

impl Handler {
    /// Has the window do something, once it has a sound device.
    fn with_app(&mut self, event_loop: &ActiveEventLoop, act: impl FnOnce(&mut App)) {
        let Some(app) = &mut self.app else { return };
        // Some of wgpu's and egui's calls panic if the device is lost just before them.
        let acted = app.recover().map(|()| catch_unwind(AssertUnwindSafe(|| act(app))));
        match acted {
            Ok(Err(panic)) if app.screen.gpu.check().is_ok() => resume_unwind(panic),
            Ok(_) => {}
            Err(error) => self.fail(event_loop, error),
        }
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: RenderError) {
        self.outcome = Err(error);
        event_loop.exit();
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.app.is_none() {
            match App::new(event_loop, &self.args, self.lifeline.is_supervised()) {
                Ok(app) => self.app = Some(app),
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        // In software one frame of a big world may rightly take many seconds.
        let is_software = self.app.as_ref().is_some_and(|app| app.screen.gpu.is_software());
        let _busy = is_software.then(|| self.lifeline.loading());
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => self.with_app(event_loop, App::redraw),
            event => self.with_app(event_loop, |app| app.handle(&event)),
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
        self.lifeline.beat();
        if self.lifeline.should_stop() {
            return event_loop.exit();
        }
        let now = Instant::now();
        if now >= self.next_turn {
            let mut wait = Default::default();
            self.with_app(event_loop, |app| wait = app.turn());
            self.next_turn = now + wait;
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.next_turn));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while its display is still connected.
        self.app = None;
    }
}
