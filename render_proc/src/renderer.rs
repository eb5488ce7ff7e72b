//! The order of the passes. A window and a picture off screen both come through here.

use farfield_shm::kit::scene::{Focus, Gatherer, Moment, Sight, Viewpoint, Visibility, Volume};
use farfield_shm::wire::Environment;
use serde::Serialize;

use crate::Quality;
use crate::gpu::{Gpu, Targets};
use crate::limits::{MAX_DIRECTIONAL_LIGHTS, MAX_LOCAL_LIGHTS};
use crate::passes::{
    Cascades, Enlarger, Illumination, Lighting, Lines, Output, Pipelines, ShadowMaps, Surfaces, Uploader,
};

/// What one frame drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FrameStats {
    /// The tick that it shows, or is on its way to.
    pub tick: u64,
    /// In the camera's pass.
    pub triangles: u64,
    /// In the camera's pass.
    pub draw_calls: u64,
    /// The rooms that it looked into. Outdoors is not a room.
    pub rooms_drawn: u64,
    /// Instances, lights and lines that were left out for being past a [limit](crate::limits).
    pub omitted: u64,
}

/// How much work a frame is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    Full,
    /// For a window that is drawn in software: coarser shadows, and one sample unless told otherwise.
    Light,
}

pub struct Renderer {
    gpu: Gpu,
    quality: Quality,
    samples: u32,
    targets: Targets,
    gatherer: Gatherer,
    cascades: Cascades,
    shadow_maps: ShadowMaps,
    lighting: Lighting,
    surfaces: Surfaces,
    lines: Lines,
    output: Output,
    enlarger: Enlarger,
    fading: bool,
}

impl Renderer {
    /// For pictures of `format`, made of what `uploader` uploads.
    pub fn new(gpu: &Gpu, uploader: &Uploader, format: wgpu::TextureFormat, quality: Quality, effort: Effort) -> Self {
        let full = effort == Effort::Full;
        let samples = if quality.msaa.unwrap_or(full) { 4 } else { 1 };
        let shadow_side = match effort {
            _ if !quality.shadows => 1,
            Effort::Full => 2048,
            Effort::Light => 768,
        };
        let shadow_maps = ShadowMaps::new(gpu, shadow_side);
        let lighting = Lighting::new(gpu, &shadow_maps, full);
        Self {
            gpu: gpu.clone(),
            quality,
            samples,
            targets: Targets::new(gpu, [1, 1], samples),
            gatherer: Gatherer::default(),
            cascades: Cascades::new(shadow_side),
            surfaces: Surfaces::new(gpu, Pipelines::new(gpu, uploader, &lighting.layout, samples)),
            shadow_maps,
            lighting,
            lines: Lines::new(gpu, samples),
            output: Output::new(gpu, format, quality.output_transform),
            enlarger: Enlarger::new(gpu, format),
            fading: false,
        }
    }

    /// The detail that a picture of `size` wants.
    pub fn focus(&self, viewpoint: Viewpoint, size: [u32; 2]) -> Focus {
        Focus::new(viewpoint, size, self.quality.tolerance())
    }

    /// Whether the last frame was in the middle of a change of detail.
    pub fn is_fading(&self) -> bool {
        self.fading
    }

    /// Draws a moment in linear light. Everything in it is placed from the one `viewpoint`.
    ///
    /// The picture is for a target of `size`, but has only `scale` of its pixels each way.
    pub fn draw(
        &mut self,
        moment: &Moment<Uploader>,
        viewpoint: Viewpoint,
        size: [u32; 2],
        scale: f32,
        now: f64,
    ) -> FrameStats {
        self.resize(size.map(|side| (side as f32 * scale).ceil() as u32));
        self.gatherer.rooms.portals = self.quality.portals;
        let (focus, gpu, tick) = (self.focus(viewpoint, size), &self.gpu, &moment.snapshot.tick);
        let suns = moment.suns(viewpoint);
        let shading = suns.first().filter(|_| self.quality.shadows);
        let sun_view = shading.map(|sun| self.cascades.follow(&viewpoint, sun.direction));
        let clip_from_eye = viewpoint.clip_from_eye(size);
        let camera = Volume::of(clip_from_eye);
        let cascades = sun_view.iter().flat_map(|view| view.passes(&camera));
        let (passes, volumes): (Vec<_>, Vec<_>) = [(clip_from_eye, camera.clone())].into_iter().chain(cascades).unzip();

        let list = self.gatherer.gather(moment, &Sight { focus, volumes: &volumes, now });
        let lit = Illumination {
            environment: tick.environment,
            suns: &suns,
            shadows: sun_view.as_ref(),
            local: &list.lights,
        };
        let lights = self.lighting.prepare(gpu, &lit, clip_from_eye, self.targets.size);
        let (draws, undrawn) = self.surfaces.prepare(gpu, &list, &viewpoint, &passes, lights);
        self.output.prepare(gpu, tick.environment, &viewpoint, size);

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for (cascade, volume) in (Visibility::CAMERA + 1..volumes.len()).enumerate() {
            self.surfaces.record(&mut self.shadow_maps.begin(&mut encoder, cascade), &list, &draws, volume, None);
        }
        let mut pass = self.targets.begin(&mut encoder);
        self.lighting.bind(&mut pass);
        let tally = self.surfaces.record(&mut pass, &list, &draws, Visibility::CAMERA, Some(self.targets.size));
        let lines = self.lines.record(gpu, &mut pass, &list.lines, clip_from_eye);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);

        self.fading = list.fading;
        let unlit =
            suns.len().saturating_sub(MAX_DIRECTIONAL_LIGHTS) + list.lights.len().saturating_sub(MAX_LOCAL_LIGHTS);
        FrameStats {
            tick: tick.info.tick,
            triangles: tally.triangles,
            draw_calls: tally.draw_calls + u64::from(lines),
            rooms_drawn: list.rooms_drawn,
            omitted: list.omitted + undrawn + unlit as u64,
        }
    }

    /// Draws nothing but a sky, for when there is no world yet.
    pub fn draw_sky(&mut self, environment: Environment, size: [u32; 2]) {
        self.resize(size);
        self.output.prepare(&self.gpu, environment, &Viewpoint::default(), size);
    }

    /// Records the step from what was last drawn to the pixels of `target`.
    pub fn show(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) {
        let Self { gpu, targets, output, enlarger, .. } = self;
        enlarger.record(gpu, encoder, targets.size, target, |encoder, view| output.record(gpu, encoder, targets, view));
    }

    fn resize(&mut self, size: [u32; 2]) {
        if self.targets.size != size {
            self.targets = Targets::new(&self.gpu, size, self.samples);
        }
    }
}
