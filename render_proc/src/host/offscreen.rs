//! [`Offscreen`], which draws a live world's frames without a window.

use std::time::{Duration, Instant};

use farfield_shm::kit::scene::{PlayerClient, SnapshotPlayback, Viewpoint, control_view};
use farfield_shm::wire::control::View;
use farfield_shm::wire::{Camera, PlayerId};
use farfield_shm::{Link, WorldName};
use glam::DVec3;

use super::live_view::LiveView;
use super::picture::{Picture, Size};
use crate::error::RenderError;
use crate::gpu::{Gpu, Readback};
use crate::passes::Shaders;
use crate::quality::Quality;
use crate::renderer::FrameStats;

/// How often [`Offscreen::load`] checks whether loading has finished.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// An off-screen (headless) renderer. It draws a live world as a spectator's window would, with interpolation and
/// streaming.
#[doc(alias = "headless")]
pub struct Offscreen {
    gpu: Gpu,
    live_view: LiveView,
    client: PlayerClient,
    target: Readback,
    size: Size,
    camera: Option<Camera>,
}

impl Offscreen {
    /// Attaches to the world of this name, which need not be running yet, and uses the world's own camera.
    pub fn new(name: &WorldName, size: Size, quality: Quality) -> Result<Self, RenderError> {
        let gpu = Gpu::open(&Gpu::instance(), None)?;
        Ok(Self {
            live_view: LiveView::new(
                name,
                &gpu,
                Readback::FORMAT,
                size.0,
                without_dynamic_resolution(quality),
                &Shaders::load(),
            ),
            client: PlayerClient::connect(name, None),
            target: Readback::new(&gpu, size.0, Readback::FORMAT),
            gpu,
            size,
            camera: None,
        })
    }

    /// Sets the quality of later frames.
    pub fn set_quality(&mut self, quality: Quality) {
        self.live_view.reconfigure(without_dynamic_resolution(quality), Default::default(), &Shaders::load());
    }

    /// Sets the camera of later frames. `None` returns to the world's own camera.
    pub fn set_camera(&mut self, camera: Option<Camera>) {
        self.camera = camera;
    }

    /// Waits for the world, and for all the detail that the camera needs. Playback then continues from the newest
    /// tick.
    pub fn load(&mut self, timeout: Duration) -> Result<(), RenderError> {
        let started = Instant::now();
        // The loader's iteration count when the simulation acknowledged the view.
        let mut acknowledged_at = None;
        loop {
            let (status, now) = (self.live_view.loader.status(), self.live_view.poll());
            if let Link::Incompatible { message } = status.link {
                return Err(RenderError::World(message));
            }
            let view_state = self.update_view(now);
            // The iteration that was in progress then may have read an older packet.
            if status.settled && acknowledged_at.is_some_and(|iterations| status.iterations >= iterations + 2) {
                let playback = &mut self.live_view.loader.playback;
                *playback = playback.take().map(|playback| SnapshotPlayback::new(playback.newest().clone(), now));
                return Ok(());
            }
            let Some(left) = timeout.checked_sub(started.elapsed()) else {
                let what = if view_state.is_some() { "the world's content to load" } else { "the world" };
                return Err(RenderError::TimedOut { what: what.into(), patience: timeout });
            };
            if acknowledged_at.is_none()
                && view_state.is_some_and(|(_, view)| self.client.declare_view_and_wait(view, now, left))
            {
                acknowledged_at = Some(self.live_view.loader.status().iterations);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    /// Draws the frame for this instant. Returns `None` until the first packet and its blobs are loaded.
    pub fn frame(&mut self) -> Result<Option<Picture>, RenderError> {
        let Some(stats) = self.draw()? else { return Ok(None) };
        Ok(Some(Picture { size: self.size, rgb: self.target.read_rgb(&self.gpu)?, stats }))
    }

    /// Like [`frame`](Self::frame), and waits for the GPU to finish, but reads no pixels back.
    pub fn draw(&mut self) -> Result<Option<FrameStats>, RenderError> {
        let now = self.live_view.poll();
        let Some((viewpoint, _)) = self.update_view(now) else { return Ok(None) };
        self.live_view.draw(viewpoint, self.size.0, now);
        self.live_view.renderer.resolve_and_submit(&self.target.view);
        self.gpu.finish().map(|()| Some(self.live_view.stats))
    }

    /// Finds the camera, and sends its view to the loader and the simulation.
    fn update_view(&mut self, now: f64) -> Option<(Viewpoint, View)> {
        let (scene, everyone) = (self.live_view.scene_at(now)?, PlayerId::EVERYONE);
        let own = self.camera.map(|camera| Viewpoint::from_camera(&camera, scene.snapshot.tick.cell_size));
        let viewpoint =
            own.or(scene.driven_viewpoint(everyone)).unwrap_or_else(|| scene.snapshot.tick.viewpoint_for(everyone));
        self.live_view.loader.load_params().viewpoint = own;
        let view = control_view(&self.live_view.renderer.lod_view(viewpoint, self.size.0), DVec3::ZERO);
        self.client.poll();
        self.client.report_progress(self.live_view.loader.status().progress, now);
        self.client.declare_view(view, now);
        Some((viewpoint, view))
    }
}

/// The caller paces the frames, so the time between them says nothing about their cost.
fn without_dynamic_resolution(quality: Quality) -> Quality {
    Quality { render_scale: quality.render_scale.or(Some(1.0)), ..quality }
}
