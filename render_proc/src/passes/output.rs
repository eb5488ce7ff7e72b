//! The output pass, which draws the sky and applies exposure and tone mapping. One pass does both, since in
//! software every full-screen pass costs milliseconds.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use farfield_shm::kit::scene::Viewpoint;
use glam::{Vec3, Vec4};
use wgpu::{BindingResource, BindingType};

use super::atmosphere_luts::AtmosphereLuts;
use super::lighting::environment_uniform;
use super::shaders::{ShaderId, Shaders};
use super::sky::{AtmosphereUniform, Sky};
use super::water::ray_from_screen;
use crate::gpu::{
    DynamicBuffer, Gpu, bind_group, bind_layout, draw_fullscreen, fullscreen_pipeline, texture_binding, uniform_binding,
};
use crate::quality::{OutputTransform, Quality};

/// The angular radius of a directional light's disc, in radians. It is one and a half times the Sun's.
const SUN_RADIUS: f32 = 0.007;
/// The shader's constants, in the order of a variant's values.
const CONSTANTS: [&str; 6] = ["ACES", "SRGB", "SPACE", "STARS", "CLOUDS", "ATMOSPHERE"];

/// `OutputUniform` in output.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct OutputUniform {
    environment: [Vec4; 3],
    atmosphere: AtmosphereUniform,
    ray_from_screen: [Vec4; 3],
    sky_from_eye: [Vec4; 3],
    to_sun: Vec3,
    sun_radius: f32,
    sunlight: Vec3,
    pixel_angle: f32,
    exposure: Vec4,
}

pub struct OutputPass {
    module: wgpu::ShaderModule,
    format: wgpu::TextureFormat,
    layout: wgpu::BindGroupLayout,
    uniforms: DynamicBuffer,
    variant: [u8; CONSTANTS.len()],
    pipelines: HashMap<[u8; CONSTANTS.len()], wgpu::RenderPipeline>,
}

impl OutputPass {
    /// Creates the pass for a target of `format`, which must not apply an sRGB curve of its own.
    pub fn new(gpu: &Gpu, shaders: &Shaders, format: wgpu::TextureFormat) -> Self {
        let (lut, sampler) = (texture_binding(), BindingType::Sampler(wgpu::SamplerBindingType::Filtering));
        let types = [uniform_binding(false), texture_binding(), lut, sampler, lut, sampler];
        Self {
            module: shaders.module(&gpu.device, ShaderId::Output),
            format,
            layout: bind_layout(&gpu.device, "output", wgpu::ShaderStages::VERTEX_FRAGMENT, &types),
            uniforms: DynamicBuffer::new(gpu, "output", wgpu::BufferUsages::UNIFORM, size_of::<OutputUniform>()),
            variant: Default::default(),
            pipelines: HashMap::new(),
        }
    }

    /// Uploads the uniforms for a picture that is drawn at `size`.
    pub fn prepare(&mut self, gpu: &Gpu, sky: &Sky, viewpoint: &Viewpoint, size: [u32; 2], quality: &Quality) {
        let sun = sky.suns.first().copied().unwrap_or(Zeroable::zeroed());
        let uniform = OutputUniform {
            environment: environment_uniform(sky.environment),
            atmosphere: sky.atmosphere,
            ray_from_screen: Vec3::AXES.map(|axis| (ray_from_screen(viewpoint, size) * axis).extend(0.0)),
            sky_from_eye: Vec3::AXES.map(|axis| (sky.sky_from_eye * axis).extend(0.0)),
            to_sun: sun.toward,
            sun_radius: if sun.inverse_distance == 0.0 { SUN_RADIUS } else { 0.0 },
            sunlight: sun.color,
            pixel_angle: viewpoint.pixels_per_radian(size).recip(),
            exposure: Vec4::splat(quality.exposure),
        };
        self.uniforms.write(gpu, &[uniform]);
        let (aces, srgb) =
            (quality.output_transform == OutputTransform::Aces, quality.output_transform != OutputTransform::None);
        let [space, stars, clouds] = [sky.has_black_background(), sky.shows_stars(), sky.clouds()[0]].map(u8::from);
        self.variant = [aces.into(), srgb.into(), space, stars, clouds, sky.kind as u8];
    }

    /// Composites the `hdr` image over the sky, and writes the result to `target`.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        hdr: &wgpu::TextureView,
        luts: &AtmosphereLuts,
        target: &wgpu::TextureView,
    ) {
        let pipeline = self.pipelines.entry(self.variant).or_insert_with(|| {
            let constants: Vec<_> = CONSTANTS.into_iter().zip(self.variant.map(f64::from)).collect();
            fullscreen_pipeline(&gpu.device, &self.module, &self.layout, "fragment_main", &constants, &[self.format])
        });
        let resources = [
            self.uniforms.buffer.as_entire_binding(),
            BindingResource::TextureView(hdr),
            BindingResource::TextureView(&luts.sky),
            BindingResource::Sampler(&luts.clamp_sampler),
            BindingResource::TextureView(&luts.clouds),
            BindingResource::Sampler(&luts.repeat_sampler),
        ];
        draw_fullscreen(encoder, pipeline, &bind_group(&gpu.device, &self.layout, resources), &[target]);
    }
}
