//! The last pass: the sky, and the output transform. One pass does both, since in software every
//! pass over the whole screen costs milliseconds.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use farfield_shm::kit::scene::Viewpoint;
use glam::{Vec3, Vec4};
use wgpu::{BindingResource, BindingType};

use super::lighting::environment_uniform;
use super::sky::AirUniform;
use super::{AirTables, Shader, Shaders, Sky};
use crate::gpu::{Gpu, Stream, bind_group, bind_layout, fill, screen_pipeline, texture_binding, uniform_binding};
use crate::quality::{OutputTransform, Quality};

/// Radians from the middle of a directional light's disc to its edge: half as much again as the Sun's.
const SUN_RADIUS: f32 = 0.007;
/// The shader's constants, in the order of a variant's values.
const CONSTANTS: [&str; 6] = ["ACES", "SRGB", "SPACE", "STARS", "CLOUDS", "AIR"];

/// `Backdrop` in output.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BackdropUniform {
    environment: [Vec4; 3],
    air: AirUniform,
    ray_from_screen: [Vec4; 3],
    sky_from_eye: [Vec4; 3],
    to_sun: Vec3,
    sun_radius: f32,
    sunlight: Vec3,
    pixel: f32,
    exposure: Vec4,
}

pub struct Output {
    module: wgpu::ShaderModule,
    format: wgpu::TextureFormat,
    layout: wgpu::BindGroupLayout,
    backdrop: Stream,
    variant: [u8; CONSTANTS.len()],
    pipelines: HashMap<[u8; CONSTANTS.len()], wgpu::RenderPipeline>,
}

impl Output {
    /// For a target of `format`, which must store what it is given with no curve of its own.
    pub fn new(gpu: &Gpu, shaders: &Shaders, format: wgpu::TextureFormat) -> Self {
        let (table, sampler) = (texture_binding(), BindingType::Sampler(wgpu::SamplerBindingType::Filtering));
        let types = [uniform_binding(false), texture_binding(), table, sampler, table, sampler];
        Self {
            module: shaders.module(&gpu.device, Shader::Output),
            format,
            layout: bind_layout(&gpu.device, "output", wgpu::ShaderStages::VERTEX_FRAGMENT, &types),
            backdrop: Stream::new(gpu, "backdrop", wgpu::BufferUsages::UNIFORM, size_of::<BackdropUniform>()),
            variant: Default::default(),
            pipelines: HashMap::new(),
        }
    }

    /// For a picture that is drawn at `size`.
    pub fn prepare(&mut self, gpu: &Gpu, sky: &Sky, viewpoint: &Viewpoint, size: [u32; 2], quality: &Quality) {
        let (spread, rotation) = (viewpoint.spread(size), viewpoint.rotation.as_quat());
        let sun = sky.suns.first().copied().unwrap_or(Zeroable::zeroed());
        let uniform = BackdropUniform {
            environment: environment_uniform(sky.environment),
            air: sky.air,
            ray_from_screen: [Vec3::X * spread.x, Vec3::Y * spread.y, Vec3::NEG_Z]
                .map(|axis| (rotation * axis).extend(0.0)),
            sky_from_eye: Vec3::AXES.map(|axis| (sky.sky_from_eye * axis).extend(0.0)),
            to_sun: sun.toward,
            sun_radius: if sun.nearness == 0.0 { SUN_RADIUS } else { 0.0 },
            sunlight: sun.color,
            pixel: viewpoint.pixels_per_radian(size).recip(),
            exposure: Vec4::splat(quality.exposure),
        };
        self.backdrop.write(gpu, &[uniform]);
        let (aces, srgb) =
            (quality.output_transform == OutputTransform::Aces, quality.output_transform != OutputTransform::None);
        let [space, stars, clouds] = [sky.is_black_beyond(), sky.shows_stars(), sky.clouds()[0]].map(u8::from);
        self.variant = [aces.into(), srgb.into(), space, stars, clouds, sky.kind as u8];
    }

    /// Fills `target` from what was drawn.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        drawn: &wgpu::TextureView,
        tables: &AirTables,
        target: &wgpu::TextureView,
    ) {
        let pipeline = self.pipelines.entry(self.variant).or_insert_with(|| {
            let constants: Vec<_> = CONSTANTS.into_iter().zip(self.variant.map(f64::from)).collect();
            screen_pipeline(&gpu.device, &self.module, &self.layout, "shade", &constants, &[self.format])
        });
        let resources = [
            self.backdrop.buffer.as_entire_binding(),
            BindingResource::TextureView(drawn),
            BindingResource::TextureView(&tables.sky),
            BindingResource::Sampler(&tables.clamped),
            BindingResource::TextureView(&tables.clouds),
            BindingResource::Sampler(&tables.repeating),
        ];
        fill(encoder, pipeline, &bind_group(&gpu.device, &self.layout, resources), &[target]);
    }
}
