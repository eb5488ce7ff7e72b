//! Joins the loader thread to the renderer, and skips frames that would be identical.

use std::sync::Arc;

use farfield_shm::WorldName;
use farfield_shm::kit::scene::{InterpolatedScene, LoadParams, LoaderThread, RenderSnapshot, Viewpoint};
use farfield_shm::wire::{Environment, PlayerId};
use glam::{Vec2, Vec3};

use super::dynamic_resolution::DynamicResolution;
use super::picture::{Picture, Size};
use crate::error::RenderError;
use crate::gpu::Gpu;
use crate::passes::{PickHit, Shaders};
use crate::quality::{Preset, Quality};
use crate::renderer::{DebugOverlays, FrameStats, Renderer};
use crate::resources::Uploader;

/// The sky that is shown until a world is attached.
const PLACEHOLDER_SKY: Environment =
    Environment { sky: Vec3::new(0.01, 0.02, 0.05), horizon: Vec3::new(0.07, 0.09, 0.14), ground: Vec3::splat(0.015) };

/// How long the picture must stay unchanged before it is redrawn at full resolution.
const REST_SECONDS: f64 = 0.4;

/// The inputs of the last frame drawn.
struct LastFrame {
    snapshot: Arc<RenderSnapshot<Uploader>>,
    viewpoint: Viewpoint,
    size: [u32; 2],
    scale: f32,
    stationary: bool,
    at: f64,
}

/// Why a frame must be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedrawReason {
    /// The picture has changed.
    Change,
    /// The picture has stopped changing, and was last drawn at reduced resolution.
    RestoreResolution,
}

/// A live world and the renderer that draws it. A window and [`Offscreen`](crate::Offscreen) each have one.
pub struct LiveView {
    pub loader: LoaderThread<Uploader>,
    pub renderer: Renderer,
    pub stats: FrameStats,
    /// Present only at the low preset, and only if the user has set no render scale.
    pub dynamic_resolution: Option<DynamicResolution>,
    /// The render scale of a picture that isn't changing.
    full_scale: f32,
    /// The preset that `auto` means on this adapter.
    pub default_preset: Preset,
    last_frame: Option<LastFrame>,
}

impl LiveView {
    pub fn new(
        name: &WorldName,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        size: [u32; 2],
        quality: Quality,
        shaders: &Shaders,
    ) -> Self {
        let uploader = Uploader::new(gpu);
        let default_preset = Preset::for_adapter(gpu.adapter.get_info().device_type);
        let quality = Quality { preset: quality.preset.or(Some(default_preset)), ..quality };
        let load_params =
            LoadParams { viewpoint: None, player: PlayerId::EVERYONE, size, tolerance: quality.tolerance() };
        let mut live_view = Self {
            renderer: Renderer::new(gpu, &uploader, shaders, format, quality),
            loader: LoaderThread::start(name, uploader, load_params),
            stats: FrameStats::default(),
            dynamic_resolution: None,
            full_scale: 1.0,
            default_preset,
            last_frame: None,
        };
        live_view.reconfigure(quality, DebugOverlays::default(), shaders);
        live_view
    }

    /// Applies new settings and shaders, and forces a redraw.
    pub fn reconfigure(&mut self, quality: Quality, overlays: DebugOverlays, shaders: &Shaders) {
        let quality = Quality { preset: quality.preset.or(Some(self.default_preset)), ..quality };
        self.renderer.reconfigure(quality, shaders);
        self.renderer.overlays = overlays;
        self.loader.load_params().tolerance = quality.tolerance();
        let is_dynamic = quality.preset() == Preset::Low && quality.render_scale.is_none();
        self.dynamic_resolution =
            is_dynamic.then(|| self.dynamic_resolution.take().unwrap_or_else(DynamicResolution::new));
        (self.full_scale, self.last_frame) = (quality.render_scale.unwrap_or(1.0), None);
    }

    /// Takes a screenshot at full resolution. Returns `None` if there is no world.
    pub fn capture(&mut self, gpu: &Gpu, viewpoint: Viewpoint, size: [u32; 2]) -> Option<Result<Picture, RenderError>> {
        let now = self.loader.now();
        let stats = self.renderer.draw(&self.loader.playback.as_mut()?.scene_at(now), viewpoint, size, 1.0, now);
        self.last_frame = None;
        Some(Picture::read_back(gpu, &mut self.renderer, Size(size), stats))
    }

    /// Returns the entity and the point under a pixel.
    pub fn pick(&mut self, viewpoint: Viewpoint, size: [u32; 2], at: Vec2) -> Option<PickHit> {
        let now = self.loader.now();
        self.renderer.pick(&self.loader.playback.as_mut()?.scene_at(now), viewpoint, size, at)
    }

    /// Takes the snapshots that have arrived, and returns the time for the next frame.
    pub fn poll(&mut self) -> f64 {
        self.loader.poll();
        self.renderer.set_player(self.loader.load_params().player);
        self.loader.now()
    }

    pub fn newest(&self) -> Option<&RenderSnapshot<Uploader>> {
        self.loader.playback.as_ref().map(|playback| &**playback.newest())
    }

    pub fn scene_at(&mut self, now: f64) -> Option<InterpolatedScene<'_, Uploader>> {
        self.loader.playback.as_mut().map(|playback| playback.scene_at(now))
    }

    /// Returns why a frame drawn at `now` would differ from the last, or `None` if it wouldn't.
    pub fn redraw_reason(&mut self, viewpoint: Viewpoint, size: [u32; 2], now: f64) -> Option<RedrawReason> {
        let scene = self.loader.playback.as_mut()?.scene_at(now);
        let same = |last_frame: &&LastFrame| {
            let settled = last_frame.stationary && last_frame.snapshot.settled && !self.renderer.is_fading();
            settled
                && (last_frame.viewpoint, last_frame.size) == (viewpoint, size)
                && last_frame.snapshot.renders_same_as(scene.snapshot)
        };
        match self.last_frame.as_ref().filter(same).filter(|_| scene.is_stationary()) {
            Some(last_frame) => (last_frame.scale < self.full_scale && now - last_frame.at > REST_SECONDS)
                .then_some(RedrawReason::RestoreResolution),
            None => Some(RedrawReason::Change),
        }
    }

    /// Draws the scene at `now`, unless the picture would be the same. Returns the reason if it drew.
    pub fn draw(&mut self, viewpoint: Viewpoint, size: [u32; 2], now: f64) -> Option<RedrawReason> {
        self.loader.load_params().size = size;
        let reason = self.redraw_reason(viewpoint, size, now);
        let Some(playback) = &mut self.loader.playback else {
            self.renderer.draw_sky(PLACEHOLDER_SKY, size);
            return None;
        };
        let scene = playback.scene_at(now);
        if let Some(reason) = reason {
            let scale = self
                .dynamic_resolution
                .as_ref()
                .filter(|_| reason == RedrawReason::Change)
                .map_or(self.full_scale, DynamicResolution::scale);
            self.stats = self.renderer.draw(&scene, viewpoint, size, scale, now);
            let (snapshot, stationary) = (scene.snapshot.clone(), scene.is_stationary());
            self.last_frame = Some(LastFrame { snapshot, viewpoint, size, scale, stationary, at: now });
        }
        self.stats.tick = scene.snapshot.tick.info.tick;
        reason
    }
}
