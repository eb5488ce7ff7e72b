//! Runs the passes of a frame in order, for both a window and an off-screen picture.

use farfield_shm::kit::scene::{
    CullParams, Culler, Frustum, InterpolatedScene, LodView, RoomFootprint, Viewpoint, VisibilityMask,
};
use farfield_shm::wire::{Environment, PlayerId};
use glam::Vec2;
use serde::Serialize;

use crate::gpu::{Gpu, RenderTargets};
use crate::limits::{MAX_DIRECTIONAL_LIGHTS, MAX_LOCAL_LIGHTS};
use crate::passes::{
    AtmosphereLuts, FrameLights, Lighting, LightingKey, LinePass, MeshPass, MeshPipelines, OutputPass, PickHit,
    Shaders, ShadowCascades, ShadowMaps, Sky, SunLight, Upscaler, Waters, cell_edges, pick, pick_matrix,
};
use crate::quality::{Preset, Quality};
use crate::resources::Uploader;

/// The statistics of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FrameStats {
    /// The tick that the frame shows, or is being interpolated toward.
    pub tick: u64,
    /// The triangles drawn in the camera's pass.
    pub triangles: u64,
    /// The draw calls in the camera's pass.
    pub draw_calls: u64,
    /// The rooms that were visible, not counting the outdoors.
    pub rooms_drawn: u64,
    /// Instances, lights and lines that were left out for being past a limit.
    pub omitted: u64,
}

/// The debug overlays that are switched on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DebugOverlays {
    /// The edges of the cells around the camera.
    pub cell_edges: bool,
    /// The outlines of portals, and a plan of the rooms.
    pub portals: bool,
    /// Every vertex is rounded as an engine of plain f32 positions would round it.
    pub plain_f32: bool,
}

/// The passes, their targets, and the state that they keep from frame to frame.
pub struct Renderer {
    pub overlays: DebugOverlays,
    /// The floor plan around the last frame's camera, while the portal overlay is on.
    pub footprints: Vec<RoomFootprint>,
    gpu: Gpu,
    uploader: Uploader,
    shaders: Shaders,
    pub format: wgpu::TextureFormat,
    quality: Quality,
    targets: RenderTargets,
    culler: Culler,
    cascades: ShadowCascades,
    shadow_maps: ShadowMaps,
    atmosphere: AtmosphereLuts,
    lighting: Lighting,
    meshes: MeshPass,
    lines: LinePass,
    output: OutputPass,
    upscaler: Upscaler,
    fading: bool,
}

impl Renderer {
    /// Creates a renderer for targets of `format`, which draws the resources that `uploader` makes.
    pub fn new(
        gpu: &Gpu,
        uploader: &Uploader,
        shaders: &Shaders,
        format: wgpu::TextureFormat,
        quality: Quality,
    ) -> Self {
        let (preset, samples) = (quality.preset(), quality.samples());
        let shadow_map_size = if quality.shadows { preset.shadow_map_size() } else { 1 };
        let (shadow_maps, atmosphere) = (ShadowMaps::new(gpu, shadow_map_size), AtmosphereLuts::new(gpu, shaders));
        let lighting = Lighting::new(gpu, &shadow_maps, &atmosphere, preset != Preset::Low);
        Self {
            overlays: DebugOverlays::default(),
            footprints: Vec::new(),
            gpu: gpu.clone(),
            uploader: uploader.clone(),
            shaders: shaders.clone(),
            format,
            quality,
            targets: RenderTargets::new(gpu, [1, 1], samples),
            culler: Culler::default(),
            cascades: ShadowCascades::new(shadow_map_size),
            meshes: MeshPass::new(gpu, MeshPipelines::new(gpu, shaders, uploader, &lighting.layout, samples)),
            shadow_maps,
            atmosphere,
            lighting,
            lines: LinePass::new(gpu, shaders, samples),
            output: OutputPass::new(gpu, shaders, format),
            upscaler: Upscaler::new(gpu, format),
            fading: false,
        }
    }

    /// Applies new settings or shaders. Uploaded resources are kept, and so are the pipelines if they still apply.
    pub fn reconfigure(&mut self, quality: Quality, shaders: &Shaders) {
        let built_for = |quality: &Quality| (quality.preset(), quality.samples(), quality.shadows);
        if built_for(&quality) != built_for(&self.quality) || *shaders != self.shaders {
            *self =
                Self { overlays: self.overlays, ..Self::new(&self.gpu, &self.uploader, shaders, self.format, quality) };
        }
        self.quality = quality;
    }

    /// Sets the player whose predicted path is drawn.
    pub fn set_player(&mut self, player: PlayerId) {
        self.culler.player = player;
    }

    /// Returns the LOD view for a picture of `size`.
    pub fn lod_view(&self, viewpoint: Viewpoint, size: [u32; 2]) -> LodView {
        LodView::new(viewpoint, size, self.quality.tolerance())
    }

    /// Returns whether a LOD cross-fade was in progress in the last frame.
    pub fn is_fading(&self) -> bool {
        self.fading
    }

    /// Draws a scene from `viewpoint` into the HDR target.
    ///
    /// The picture is for a target of `size`, but is rendered at `scale` times that width and height.
    pub fn draw(
        &mut self,
        scene: &InterpolatedScene<Uploader>,
        viewpoint: Viewpoint,
        size: [u32; 2],
        scale: f32,
        now: f64,
    ) -> FrameStats {
        self.resize(size.map(|side| (side as f32 * scale).ceil() as u32));
        (self.culler.portals.enabled, self.culler.portals.overlay) = (self.quality.portals, self.overlays.portals);
        let (lod_view, gpu, tick) = (self.lod_view(viewpoint, size), &self.gpu, &scene.snapshot.tick);
        let sky = Sky::new(scene, viewpoint);
        let shadow_sun = sky.suns.first().filter(|_| self.quality.shadows);
        let cascade_views = shadow_sun.map(|sun| self.cascades.update(&viewpoint, -sun.toward));
        let clip_from_eye = viewpoint.clip_from_eye(size);
        let camera = Frustum::from_matrix(clip_from_eye);
        let cascades = cascade_views.iter().flat_map(|view| view.frustums(&camera));
        let (passes, mut frustums): (Vec<_>, Vec<_>) =
            [(clip_from_eye, camera.clone())].into_iter().chain(cascades).unzip();
        if !self.quality.cull {
            frustums.fill(Frustum::UNBOUNDED);
        }

        let mut list = self.culler.cull(scene, &CullParams { lod_view, frustums: &frustums, now });
        list.lights.retain(|visible| !SunLight::is_distant_point_light(&visible.light));
        if self.overlays.cell_edges {
            list.lines.extend(cell_edges(&viewpoint));
        }
        let waters = Waters::new(scene, viewpoint, size);
        (self.meshes.plain_f32, self.meshes.water_distance) = (self.overlays.plain_f32, waters.mesh_distance);
        let frame_lights =
            FrameLights { sky: &sky, shadows: cascade_views.as_ref(), local: &list.lights, waters: &waters };
        let lighting_key = self.lighting.prepare(gpu, &frame_lights, clip_from_eye, self.targets.size);
        let (draws, omitted_instances) = self.meshes.prepare(gpu, scene, &list, &viewpoint, &passes, lighting_key);
        self.output.prepare(gpu, &sky, &viewpoint, self.targets.size, &self.quality);

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.atmosphere.record(gpu, &mut encoder, &sky, self.lighting.buffer());
        for (cascade, frustum) in (VisibilityMask::CAMERA + 1..frustums.len()).enumerate() {
            self.meshes.record(&mut self.shadow_maps.begin(&mut encoder, cascade), &list, &draws, frustum, None);
        }
        let mut pass = self.targets.begin(&mut encoder);
        self.lighting.bind(&mut pass);
        let pass_stats = self.meshes.record_view(&mut pass, &list, &draws, lighting_key, self.targets.size);
        let lines = self.lines.record(gpu, &mut pass, &list.lines, clip_from_eye);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);

        self.fading = list.fading;
        self.footprints.clone_from(&list.footprints);
        let omitted_lights =
            sky.suns.len().saturating_sub(MAX_DIRECTIONAL_LIGHTS) + list.lights.len().saturating_sub(MAX_LOCAL_LIGHTS);
        FrameStats {
            tick: tick.info.tick,
            triangles: pass_stats.triangles,
            draw_calls: pass_stats.draw_calls + u64::from(lines),
            rooms_drawn: list.rooms_drawn,
            omitted: list.omitted + omitted_instances + omitted_lights as u64,
        }
    }

    /// Returns the entity and the point under a pixel, which is counted from the top left of a picture of `size`.
    pub fn pick(
        &mut self,
        scene: &InterpolatedScene<Uploader>,
        viewpoint: Viewpoint,
        size: [u32; 2],
        at: Vec2,
    ) -> Option<PickHit> {
        let (clip_from_eye, mut culler) = (pick_matrix(viewpoint.clip_from_eye(size), at, size), Culler::default());
        let params = CullParams {
            lod_view: self.lod_view(viewpoint, size),
            frustums: &[Frustum::from_matrix(clip_from_eye)],
            now: f64::MAX,
        };
        let (list, lighting_key) =
            (culler.cull(scene, &params), LightingKey { picking: true, ..LightingKey::default() });
        let (draws, _) = self.meshes.prepare(&self.gpu, scene, &list, &viewpoint, &[clip_from_eye], lighting_key);
        pick(&self.gpu, clip_from_eye, |pass| _ = self.meshes.record(pass, &list, &draws, VisibilityMask::CAMERA, None))
    }

    /// Prepares a frame with only a sky, for when there is no world yet.
    pub fn draw_sky(&mut self, environment: Environment, size: [u32; 2]) {
        self.resize(size);
        self.output.prepare(&self.gpu, &Sky::gradient(environment), &Viewpoint::default(), size, &self.quality);
    }

    /// Records the output pass and any upscaling, from the HDR target to `target`.
    pub fn resolve(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) {
        let Self { gpu, targets, atmosphere, output, upscaler, .. } = self;
        upscaler.record(gpu, encoder, targets.size, target, |encoder, view| {
            output.record(gpu, encoder, &targets.hdr, atmosphere, view)
        });
    }

    /// Like [`resolve`](Self::resolve), but submits its own command buffer.
    pub fn resolve_and_submit(&mut self, target: &wgpu::TextureView) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.resolve(&mut encoder, target);
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn resize(&mut self, size: [u32; 2]) {
        if self.targets.size != size {
            self.targets = RenderTargets::new(&self.gpu, size, self.quality.samples());
        }
    }
}
