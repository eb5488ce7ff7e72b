//! The order of the passes. A window and a picture off screen both come through here.

use farfield_shm::kit::scene::{Focus, Footprint, Gatherer, Moment, Sight, Viewpoint, Visibility, Volume};
use farfield_shm::wire::Environment;
use glam::Vec2;
use serde::Serialize;

use crate::gpu::{Gpu, Targets};
use crate::limits::{MAX_DIRECTIONAL_LIGHTS, MAX_LOCAL_LIGHTS};
use crate::passes::{
    AirTables, Cascades, Enlarger, Illumination, Lighting, Lights, Lines, Output, Picked, Pipelines, Shaders,
    ShadowMaps, Sky, Sun, Surfaces, Uploader, cell_edges, narrowed, pick,
};
use crate::{Preset, Quality};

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
    /// Instances, lights and lines that were left out for being past a limit.
    pub omitted: u64,
}

/// What a frame shows besides the world, to help in understanding it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overlays {
    /// The edges of the cells around the camera.
    pub cell_edges: bool,
    /// The outlines of portals, and a plan of the rooms.
    pub portals: bool,
    /// Every vertex is rounded as an engine of plain f32 positions would round it.
    pub plain_f32: bool,
}

pub struct Renderer {
    pub overlays: Overlays,
    /// The rooms around the last frame's camera, while portals are overlaid.
    pub footprints: Vec<Footprint>,
    gpu: Gpu,
    uploader: Uploader,
    shaders: Shaders,
    pub format: wgpu::TextureFormat,
    quality: Quality,
    targets: Targets,
    gatherer: Gatherer,
    cascades: Cascades,
    shadow_maps: ShadowMaps,
    air: AirTables,
    lighting: Lighting,
    surfaces: Surfaces,
    lines: Lines,
    output: Output,
    enlarger: Enlarger,
    fading: bool,
}

impl Renderer {
    /// For pictures of `format`, made of what `uploader` uploads.
    pub fn new(
        gpu: &Gpu,
        uploader: &Uploader,
        shaders: &Shaders,
        format: wgpu::TextureFormat,
        quality: Quality,
    ) -> Self {
        let (preset, samples) = (quality.preset(), quality.samples());
        let shadow_side = if quality.shadows { preset.shadow_side() } else { 1 };
        let (shadow_maps, air) = (ShadowMaps::new(gpu, shadow_side), AirTables::new(gpu, shaders));
        let lighting = Lighting::new(gpu, &shadow_maps, &air, preset != Preset::Low);
        Self {
            overlays: Overlays::default(),
            footprints: Vec::new(),
            gpu: gpu.clone(),
            uploader: uploader.clone(),
            shaders: shaders.clone(),
            format,
            quality,
            targets: Targets::new(gpu, [1, 1], samples),
            gatherer: Gatherer::default(),
            cascades: Cascades::new(shadow_side),
            surfaces: Surfaces::new(gpu, Pipelines::new(gpu, shaders, uploader, &lighting.layout, samples)),
            shadow_maps,
            air,
            lighting,
            lines: Lines::new(gpu, shaders, samples),
            output: Output::new(gpu, shaders, format),
            enlarger: Enlarger::new(gpu, format),
            fading: false,
        }
    }

    /// Goes on with other settings or shaders. What has been uploaded stays, and so do the pipelines if they can.
    pub fn change(&mut self, quality: Quality, shaders: &Shaders) {
        let built_for = |quality: &Quality| (quality.preset(), quality.samples(), quality.shadows);
        if built_for(&quality) != built_for(&self.quality) || *shaders != self.shaders {
            *self =
                Self { overlays: self.overlays, ..Self::new(&self.gpu, &self.uploader, shaders, self.format, quality) };
        }
        self.quality = quality;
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
        (self.gatherer.rooms.portals, self.gatherer.rooms.overlay) = (self.quality.portals, self.overlays.portals);
        let (focus, gpu, tick) = (self.focus(viewpoint, size), &self.gpu, &moment.snapshot.tick);
        let sky = Sky::of(moment, viewpoint);
        let shading = sky.suns.first().filter(|_| self.quality.shadows);
        let sun_view = shading.map(|sun| self.cascades.follow(&viewpoint, -sun.toward));
        let clip_from_eye = viewpoint.clip_from_eye(size);
        let camera = Volume::of(clip_from_eye);
        let cascades = sun_view.iter().flat_map(|view| view.passes(&camera));
        let (passes, mut volumes): (Vec<_>, Vec<_>) =
            [(clip_from_eye, camera.clone())].into_iter().chain(cascades).unzip();
        if !self.quality.cull {
            volumes.fill(Volume::EVERYWHERE);
        }

        let mut list = self.gatherer.gather(moment, &Sight { focus, volumes: &volumes, now });
        list.lights.retain(|placed| !Sun::is_placed(&placed.light));
        if self.overlays.cell_edges {
            list.lines.extend(cell_edges(&viewpoint));
        }
        self.surfaces.plain_f32 = self.overlays.plain_f32;
        let lit = Illumination { sky: &sky, shadows: sun_view.as_ref(), local: &list.lights };
        let lights = self.lighting.prepare(gpu, &lit, clip_from_eye, self.targets.size);
        let (draws, undrawn) = self.surfaces.prepare(gpu, moment, &list, &viewpoint, &passes, lights);
        self.output.prepare(gpu, &sky, &viewpoint, self.targets.size, &self.quality);

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.air.record(gpu, &mut encoder, &sky, self.lighting.buffer());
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
        self.footprints.clone_from(&list.footprints);
        let unlit =
            sky.suns.len().saturating_sub(MAX_DIRECTIONAL_LIGHTS) + list.lights.len().saturating_sub(MAX_LOCAL_LIGHTS);
        FrameStats {
            tick: tick.info.tick,
            triangles: tally.triangles,
            draw_calls: tally.draw_calls + u64::from(lines),
            rooms_drawn: list.rooms_drawn,
            omitted: list.omitted + undrawn + unlit as u64,
        }
    }

    /// What is at a pixel of a picture of `size`, counted from its top left.
    pub fn pick(
        &mut self,
        moment: &Moment<Uploader>,
        viewpoint: Viewpoint,
        size: [u32; 2],
        at: Vec2,
    ) -> Option<Picked> {
        let (clip_from_eye, mut gatherer) = (narrowed(viewpoint.clip_from_eye(size), at, size), Gatherer::default());
        let sight = Sight { focus: self.focus(viewpoint, size), volumes: &[Volume::of(clip_from_eye)], now: f64::MAX };
        let (list, lights) = (gatherer.gather(moment, &sight), Lights { picking: true, ..Lights::default() });
        let (draws, _) = self.surfaces.prepare(&self.gpu, moment, &list, &viewpoint, &[clip_from_eye], lights);
        pick(&self.gpu, clip_from_eye, |pass| _ = self.surfaces.record(pass, &list, &draws, Visibility::CAMERA, None))
    }

    /// Draws nothing but a sky, for when there is no world yet.
    pub fn draw_sky(&mut self, environment: Environment, size: [u32; 2]) {
        self.resize(size);
        self.output.prepare(&self.gpu, &Sky::plain(environment), &Viewpoint::default(), size, &self.quality);
    }

    /// Records the step from what was last drawn to the pixels of `target`.
    pub fn show(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) {
        let Self { gpu, targets, air, output, enlarger, .. } = self;
        enlarger.record(gpu, encoder, targets.size, target, |encoder, view| {
            output.record(gpu, encoder, &targets.hdr, air, view)
        });
    }

    /// Takes that step by itself.
    pub fn show_on(&mut self, target: &wgpu::TextureView) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.show(&mut encoder, target);
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn resize(&mut self, size: [u32; 2]) {
        if self.targets.size != size {
            self.targets = Targets::new(&self.gpu, size, self.quality.samples());
        }
    }
}
