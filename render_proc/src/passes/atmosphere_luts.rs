//! Renders the atmosphere's lookup tables (LUTs) for the sky and the haze, and the cloud pattern.

use wgpu::{BindingResource, BindingType, TextureFormat, TextureUsages, TextureView};

use super::shaders::{ShaderId, Shaders};
use super::sky::{AtmosphereKind, AtmosphereUniform, Sky};
use crate::gpu::{
    DynamicBuffer, Gpu, HDR_FORMAT, bind_group, bind_layout, draw_fullscreen, fullscreen_pipeline, texture_binding,
    texture_descriptor, uniform_binding,
};

/// These must match atmosphere.wgsl and atmosphere_luts.wgsl.
const LUT_SIZE: [u32; 2] = [48, 128];
const CLOUD_TEXTURE_SIZE: u32 = 512;
const DAYLIGHT_FORMAT: TextureFormat = TextureFormat::Rgba32Float;

pub struct AtmosphereLuts {
    pub(super) sky: TextureView,
    pub(super) haze: TextureView,
    pub(super) clouds: TextureView,
    pub(super) clamp_sampler: wgpu::Sampler,
    pub(super) repeat_sampler: wgpu::Sampler,
    daylight: TextureView,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    uniform: DynamicBuffer,
    /// The pipelines for the LUTs and the daylight, and the kind of atmosphere that they were created for.
    pipelines: Option<(AtmosphereKind, [wgpu::RenderPipeline; 2])>,
    /// The atmosphere that the LUTs were last rendered for.
    cached_for: Option<(AtmosphereKind, AtmosphereUniform)>,
    has_clouds: bool,
}

impl AtmosphereLuts {
    pub fn new(gpu: &Gpu, shaders: &Shaders) -> Self {
        let device = &gpu.device;
        let lut = |label, size, format| {
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
            device.create_texture(&texture_descriptor(label, size, format, usage)).create_view(&Default::default())
        };
        let sampler = |mode| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: mode,
                address_mode_v: mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            })
        };
        let types =
            [uniform_binding(false), texture_binding(), BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
        Self {
            sky: lut("sky", LUT_SIZE, HDR_FORMAT),
            haze: lut("haze", LUT_SIZE, HDR_FORMAT),
            clouds: lut("clouds", [CLOUD_TEXTURE_SIZE; 2], HDR_FORMAT),
            clamp_sampler: sampler(wgpu::AddressMode::ClampToEdge),
            repeat_sampler: sampler(wgpu::AddressMode::Repeat),
            daylight: lut("daylight", [4, 1], DAYLIGHT_FORMAT),
            module: shaders.module(device, ShaderId::AtmosphereLuts),
            layout: bind_layout(device, "atmosphere", wgpu::ShaderStages::FRAGMENT, &types),
            uniform: DynamicBuffer::new(gpu, "atmosphere", wgpu::BufferUsages::UNIFORM, size_of::<AtmosphereUniform>()),
            pipelines: None,
            cached_for: None,
            has_clouds: false,
        }
    }

    /// Updates the LUTs if needed, and copies the daylight at the eye to the start of the `lighting` buffer.
    pub fn record(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, sky: &Sky, lighting: &wgpu::Buffer) {
        if sky.kind == AtmosphereKind::None {
            return;
        }
        if self.cached_for.replace((sky.kind, sky.atmosphere)) != Some((sky.kind, sky.atmosphere)) {
            self.render_luts(gpu, encoder, sky);
        }
        let (daylight, layout) = (self.daylight.texture(), Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: lighting, layout };
        encoder.copy_texture_to_buffer(daylight.as_image_copy(), destination, daylight.size());
    }

    fn render_luts(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, sky: &Sky) {
        self.uniform.write(gpu, &[sky.atmosphere]);
        let constants = [("ATMOSPHERE", f64::from(sky.kind as u8)), ("CLOUDS", 0.0)];
        let create_pipeline = |fragment_entry, formats: &[_]| {
            fullscreen_pipeline(&gpu.device, &self.module, &self.layout, fragment_entry, &constants, formats)
        };
        // A pass can't bind its own target, even without reading it.
        let bindings_with = |lut| {
            let resources = [BindingResource::TextureView(lut), BindingResource::Sampler(&self.clamp_sampler)];
            bind_group(
                &gpu.device,
                &self.layout,
                [self.uniform.buffer.as_entire_binding()].into_iter().chain(resources),
            )
        };
        self.pipelines.take_if(|(kind, _)| *kind != sky.kind);
        let (_, [render_luts, daylight]) = self.pipelines.get_or_insert_with(|| {
            (
                sky.kind,
                [
                    create_pipeline("fragment_luts", &[HDR_FORMAT; 2]),
                    create_pipeline("fragment_daylight", &[DAYLIGHT_FORMAT]),
                ],
            )
        });
        draw_fullscreen(encoder, render_luts, &bindings_with(&self.clouds), &[&self.sky, &self.haze]);
        draw_fullscreen(encoder, daylight, &bindings_with(&self.sky), &[&self.daylight]);
        if sky.atmosphere.clouds > 0.0 && !std::mem::replace(&mut self.has_clouds, true) {
            draw_fullscreen(
                encoder,
                &create_pipeline("fragment_clouds", &[HDR_FORMAT]),
                &bindings_with(&self.sky),
                &[&self.clouds],
            );
        }
    }
}
