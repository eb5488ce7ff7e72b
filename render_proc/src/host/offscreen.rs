//! A window's frames, with no window.

use farfield_shm::WorldName;
use farfield_shm::kit::scene::Viewpoint;
use farfield_shm::wire::{Camera, PlayerId};

use super::stage::Stage;
use super::{Picture, Size};
use crate::gpu::{Gpu, Readback};
use crate::passes::Shaders;
use crate::{Quality, RenderError};

/// Watches a live world through its own camera, as a spectator's window would: interpolated, and
/// loading as it goes. It only reads, and the simulation doesn't know of it.
pub struct Offscreen {
    gpu: Gpu,
    stage: Stage,
    size: Size,
}

impl Offscreen {
    /// Follows the world of this name, which need not be running yet.
    pub fn new(name: &WorldName, size: Size, quality: Quality) -> Result<Self, RenderError> {
        let gpu = Gpu::open(&Gpu::instance(), None)?;
        Ok(Self {
            stage: Stage::new(name, &gpu, Readback::FORMAT, size.0, unhurried(quality), &Shaders::newest()),
            gpu,
            size,
        })
    }

    /// Draws the frames from now on with other settings.
    pub fn set_quality(&mut self, quality: Quality) {
        self.stage.change(unhurried(quality), Default::default(), &Shaders::newest());
    }

    /// The frame for this instant, or `None` until the first packet and its blobs are in.
    pub fn frame(&mut self) -> Result<Option<Picture>, RenderError> {
        self.draw(None)
    }

    /// The same, from a camera of the caller's own.
    pub fn frame_from(&mut self, camera: &Camera) -> Result<Option<Picture>, RenderError> {
        self.draw(Some(camera))
    }

    fn draw(&mut self, camera: Option<&Camera>) -> Result<Option<Picture>, RenderError> {
        let now = self.stage.catch_up();
        let Some(moment) = self.stage.moment(now) else { return Ok(None) };
        let everyone = PlayerId::EVERYONE;
        let own = camera.map(|camera| Viewpoint::of(camera, moment.snapshot.tick.cell_size));
        let viewpoint = own.or(moment.driven(everyone)).unwrap_or_else(|| moment.snapshot.tick.viewpoint_for(everyone));
        self.stage.feed.demand().viewpoint = own;
        self.stage.draw(viewpoint, self.size.0, now);
        Picture::take(&self.gpu, &mut self.stage.renderer, self.size, self.stage.stats).map(Some)
    }
}

/// The caller sets the pace, so the time between frames says nothing of their cost.
fn unhurried(quality: Quality) -> Quality {
    Quality { render_scale: quality.render_scale.or(Some(1.0)), ..quality }
}
