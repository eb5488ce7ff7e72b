//! A window's frames, with no window.

use std::time::{Duration, Instant};

use farfield_shm::kit::scene::{Playback, Seat, Viewpoint, view};
use farfield_shm::wire::control::View;
use farfield_shm::wire::{Camera, PlayerId};
use farfield_shm::{Link, WorldName};
use glam::DVec3;

use super::stage::Stage;
use super::{Picture, Size};
use crate::gpu::{Gpu, Readback};
use crate::passes::Shaders;
use crate::{FrameStats, Quality, RenderError};

/// How often a wait for detail sees whether it is in.
const POLL: Duration = Duration::from_millis(5);

/// Watches a live world as a spectator's window would: interpolated, and loading as it goes.
pub struct Offscreen {
    gpu: Gpu,
    stage: Stage,
    seat: Seat,
    target: Readback,
    size: Size,
    camera: Option<Camera>,
}

impl Offscreen {
    /// Follows the world of this name, which need not be running yet, through the world's own camera.
    pub fn new(name: &WorldName, size: Size, quality: Quality) -> Result<Self, RenderError> {
        let gpu = Gpu::open(&Gpu::instance(), None)?;
        Ok(Self {
            stage: Stage::new(name, &gpu, Readback::FORMAT, size.0, unhurried(quality), &Shaders::newest()),
            seat: Seat::take(name, None),
            target: Readback::new(&gpu, size.0, Readback::FORMAT),
            gpu,
            size,
            camera: None,
        })
    }

    /// Draws the frames from now on with other settings.
    pub fn set_quality(&mut self, quality: Quality) {
        self.stage.change(unhurried(quality), Default::default(), &Shaders::newest());
    }

    /// Draws them from a camera of the caller's own, or with `None` from the world's again.
    pub fn set_camera(&mut self, camera: Option<Camera>) {
        self.camera = camera;
    }

    /// Waits for the world, and for all the detail that the camera wants. The next frame goes on from the
    /// newest tick.
    pub fn load(&mut self, timeout: Duration) -> Result<(), RenderError> {
        let started = Instant::now();
        // The loader's turns so far, when the simulation had heard of the view.
        let mut heard = None;
        loop {
            let (standing, now) = (self.stage.feed.standing(), self.stage.catch_up());
            if let Link::Incompatible { message } = standing.link {
                return Err(RenderError::World(message));
            }
            let aim = self.aim(now);
            // The turn that was under way may have read an older packet.
            if standing.settled && heard.is_some_and(|turns| standing.turns >= turns + 2) {
                let playback = &mut self.stage.feed.playback;
                *playback = playback.take().map(|playback| Playback::new(playback.newest().clone(), now));
                return Ok(());
            }
            let Some(left) = timeout.checked_sub(started.elapsed()) else {
                let what = if aim.is_some() { "the world's content to load" } else { "the world" };
                return Err(RenderError::TimedOut { what: what.into(), patience: timeout });
            };
            if heard.is_none() && aim.is_some_and(|(_, view)| self.seat.insist(view, now, left)) {
                heard = Some(self.stage.feed.standing().turns);
            }
            std::thread::sleep(POLL);
        }
    }

    /// The frame for this instant, or `None` until the first packet and its blobs are in.
    pub fn frame(&mut self) -> Result<Option<Picture>, RenderError> {
        let Some(stats) = self.draw()? else { return Ok(None) };
        Ok(Some(Picture { size: self.size, rgb: self.target.fetch(&self.gpu)?, stats }))
    }

    /// Draws that frame and waits for the GPU to finish it, but fetches no pixels.
    pub fn draw(&mut self) -> Result<Option<FrameStats>, RenderError> {
        let now = self.stage.catch_up();
        let Some((viewpoint, _)) = self.aim(now) else { return Ok(None) };
        self.stage.draw(viewpoint, self.size.0, now);
        self.stage.renderer.show_on(&self.target.view);
        self.gpu.finish().map(|()| Some(self.stage.stats))
    }

    /// Finds where the camera is, and tells the loader and the simulation.
    fn aim(&mut self, now: f64) -> Option<(Viewpoint, View)> {
        let (moment, everyone) = (self.stage.moment(now)?, PlayerId::EVERYONE);
        let own = self.camera.map(|camera| Viewpoint::of(&camera, moment.snapshot.tick.cell_size));
        let viewpoint = own.or(moment.driven(everyone)).unwrap_or_else(|| moment.snapshot.tick.viewpoint_for(everyone));
        self.stage.feed.demand().viewpoint = own;
        let view = view(&self.stage.renderer.focus(viewpoint, self.size.0), DVec3::ZERO);
        self.seat.catch_up();
        self.seat.report(self.stage.feed.standing().progress, now);
        self.seat.declare(view, now);
        Some((viewpoint, view))
    }
}

/// The caller sets the pace, so the time between frames says nothing of their cost.
fn unhurried(quality: Quality) -> Quality {
    Quality { render_scale: quality.render_scale.or(Some(1.0)), ..quality }
}
