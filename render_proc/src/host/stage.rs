//! A live world and the renderer that draws it.

use std::sync::Arc;

use farfield_shm::WorldName;
use farfield_shm::kit::scene::{Demand, Feed, Moment, Snapshot, Viewpoint};
use farfield_shm::wire::{Environment, PlayerId};
use glam::{Vec2, Vec3};

use super::governor::Governor;
use crate::gpu::Gpu;
use crate::passes::{Picked, Shaders, Uploader};
use crate::renderer::{Overlays, Renderer};
use crate::{FrameStats, Picture, Preset, Quality, RenderError, Size};

/// Shown until there is a world.
const DUSK: Environment =
    Environment { sky: Vec3::new(0.01, 0.02, 0.05), horizon: Vec3::new(0.07, 0.09, 0.14), ground: Vec3::splat(0.015) };

/// How long a picture stays the same before it counts as at rest.
const REST_SECONDS: f64 = 0.4;

/// What the last frame was made from.
struct Drawn {
    snapshot: Arc<Snapshot<Uploader>>,
    viewpoint: Viewpoint,
    size: [u32; 2],
    scale: f32,
    motionless: bool,
    at: f64,
}

/// A reason to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// The picture has changed.
    Change,
    /// It has come to rest, and was last drawn with fewer pixels.
    Sharpen,
}

pub struct Stage {
    pub feed: Feed<Uploader>,
    pub renderer: Renderer,
    pub stats: FrameStats,
    /// Only at the low preset, where the user has set no scale.
    pub governor: Option<Governor>,
    /// The scale of a picture at rest.
    full_scale: f32,
    /// The preset that suits the adapter.
    pub usual: Preset,
    drawn: Option<Drawn>,
}

impl Stage {
    pub fn new(
        name: &WorldName,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        size: [u32; 2],
        quality: Quality,
        shaders: &Shaders,
    ) -> Self {
        let uploader = Uploader::new(gpu);
        let usual = Preset::suiting(gpu.adapter.get_info().device_type);
        let quality = Quality { preset: quality.preset.or(Some(usual)), ..quality };
        let demand = Demand { viewpoint: None, player: PlayerId::EVERYONE, size, tolerance: quality.tolerance() };
        let mut stage = Self {
            renderer: Renderer::new(gpu, &uploader, shaders, format, quality),
            feed: Feed::start(name, uploader, demand),
            stats: FrameStats::default(),
            governor: None,
            full_scale: 1.0,
            usual,
            drawn: None,
        };
        stage.change(quality, Overlays::default(), shaders);
        stage
    }

    /// Draws the next frame in another way.
    pub fn change(&mut self, quality: Quality, overlays: Overlays, shaders: &Shaders) {
        let quality = Quality { preset: quality.preset.or(Some(self.usual)), ..quality };
        self.renderer.change(quality, shaders);
        self.renderer.overlays = overlays;
        self.feed.demand().tolerance = quality.tolerance();
        let is_governed = quality.preset() == Preset::Low && quality.render_scale.is_none();
        self.governor = is_governed.then(|| self.governor.take().unwrap_or_else(Governor::new));
        (self.full_scale, self.drawn) = (quality.render_scale.unwrap_or(1.0), None);
    }

    /// The picture with all its pixels, if there is a world.
    pub fn capture(&mut self, gpu: &Gpu, viewpoint: Viewpoint, size: [u32; 2]) -> Option<Result<Picture, RenderError>> {
        let now = self.feed.now();
        let stats = self.renderer.draw(&self.feed.playback.as_mut()?.moment(now), viewpoint, size, 1.0, now);
        self.drawn = None;
        Some(Picture::take(gpu, &mut self.renderer, Size(size), stats))
    }

    /// What is at a pixel of the picture.
    pub fn pick(&mut self, viewpoint: Viewpoint, size: [u32; 2], at: Vec2) -> Option<Picked> {
        let now = self.feed.now();
        self.renderer.pick(&self.feed.playback.as_mut()?.moment(now), viewpoint, size, at)
    }

    /// Takes what has arrived, and returns the time of the frame to be.
    pub fn catch_up(&mut self) -> f64 {
        self.feed.catch_up();
        self.feed.now()
    }

    pub fn newest(&self) -> Option<&Snapshot<Uploader>> {
        self.feed.playback.as_ref().map(|playback| &**playback.newest())
    }

    pub fn moment(&mut self, now: f64) -> Option<Moment<'_, Uploader>> {
        self.feed.playback.as_mut().map(|playback| playback.moment(now))
    }

    /// Why a frame drawn `now` would differ from the last, if it would.
    pub fn need(&mut self, viewpoint: Viewpoint, size: [u32; 2], now: f64) -> Option<Need> {
        let moment = self.feed.playback.as_mut()?.moment(now);
        let same = |drawn: &&Drawn| {
            let settled = drawn.motionless && drawn.snapshot.settled && !self.renderer.is_fading();
            settled && (drawn.viewpoint, drawn.size) == (viewpoint, size) && drawn.snapshot.looks_like(moment.snapshot)
        };
        match self.drawn.as_ref().filter(same).filter(|_| moment.is_motionless()) {
            Some(drawn) => (drawn.scale < self.full_scale && now - drawn.at > REST_SECONDS).then_some(Need::Sharpen),
            None => Some(Need::Change),
        }
    }

    /// Brings the renderer's picture up to `now`, unless it would come out the same. Says why it drew.
    pub fn draw(&mut self, viewpoint: Viewpoint, size: [u32; 2], now: f64) -> Option<Need> {
        self.feed.demand().size = size;
        let need = self.need(viewpoint, size, now);
        let Some(playback) = &mut self.feed.playback else {
            self.renderer.draw_sky(DUSK, size);
            return None;
        };
        let moment = playback.moment(now);
        if let Some(need) = need {
            let scale =
                self.governor.as_ref().filter(|_| need == Need::Change).map_or(self.full_scale, Governor::scale);
            self.stats = self.renderer.draw(&moment, viewpoint, size, scale, now);
            let (snapshot, motionless) = (moment.snapshot.clone(), moment.is_motionless());
            self.drawn = Some(Drawn { snapshot, viewpoint, size, scale, motionless, at: now });
        }
        self.stats.tick = moment.snapshot.tick.info.tick;
        need
    }
}
