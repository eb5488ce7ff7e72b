//! The tables that the sky and its haze are looked up in, and the pattern of its clouds.

use wgpu::{BindingResource, BindingType, TextureFormat, TextureUsages, TextureView};

use super::sky::{AirKind, AirUniform};
use super::{Shader, Shaders, Sky};
use crate::gpu::{
    Gpu, HDR_FORMAT, Stream, bind_group, bind_layout, fill, screen_pipeline, texture, texture_binding, uniform_binding,
};

/// As in air.wgsl and air_tables.wgsl.
const TABLE_SIZE: [u32; 2] = [48, 128];
const CLOUD_SIDE: u32 = 512;
const DAYLIGHT_FORMAT: TextureFormat = TextureFormat::Rgba32Float;

pub struct AirTables {
    pub(super) sky: TextureView,
    pub(super) haze: TextureView,
    pub(super) clouds: TextureView,
    pub(super) clamped: wgpu::Sampler,
    pub(super) repeating: wgpu::Sampler,
    daylight: TextureView,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    uniform: Stream,
    /// Those that fill the tables and the daylight, and the air that they were made for.
    pipelines: Option<(AirKind, [wgpu::RenderPipeline; 2])>,
    /// What the tables hold.
    tabulated: Option<(AirKind, AirUniform)>,
    has_clouds: bool,
}

impl AirTables {
    pub fn new(gpu: &Gpu, shaders: &Shaders) -> Self {
        let device = &gpu.device;
        let table = |label, size, format| {
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
            device.create_texture(&texture(label, size, format, usage)).create_view(&Default::default())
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
            sky: table("sky", TABLE_SIZE, HDR_FORMAT),
            haze: table("haze", TABLE_SIZE, HDR_FORMAT),
            clouds: table("clouds", [CLOUD_SIDE; 2], HDR_FORMAT),
            clamped: sampler(wgpu::AddressMode::ClampToEdge),
            repeating: sampler(wgpu::AddressMode::Repeat),
            daylight: table("daylight", [4, 1], DAYLIGHT_FORMAT),
            module: shaders.module(device, Shader::AirTables),
            layout: bind_layout(device, "air", wgpu::ShaderStages::FRAGMENT, &types),
            uniform: Stream::new(gpu, "air", wgpu::BufferUsages::UNIFORM, size_of::<AirUniform>()),
            pipelines: None,
            tabulated: None,
            has_clouds: false,
        }
    }

    /// Brings the tables up to date, and copies the daylight at the eye to the start of `lighting`.
    pub fn record(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, sky: &Sky, lighting: &wgpu::Buffer) {
        if sky.kind == AirKind::None {
            return;
        }
        if self.tabulated.replace((sky.kind, sky.air)) != Some((sky.kind, sky.air)) {
            self.tabulate(gpu, encoder, sky);
        }
        let (daylight, layout) = (self.daylight.texture(), Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: lighting, layout };
        encoder.copy_texture_to_buffer(daylight.as_image_copy(), destination, daylight.size());
    }

    fn tabulate(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, sky: &Sky) {
        self.uniform.write(gpu, &[sky.air]);
        let constants = [("AIR", f64::from(sky.kind as u8)), ("CLOUDS", 0.0)];
        let make =
            |shade, formats: &[_]| screen_pipeline(&gpu.device, &self.module, &self.layout, shade, &constants, formats);
        // A pass can't have its own target bound, even unread.
        let reading = |table| {
            let resources = [BindingResource::TextureView(table), BindingResource::Sampler(&self.clamped)];
            bind_group(
                &gpu.device,
                &self.layout,
                [self.uniform.buffer.as_entire_binding()].into_iter().chain(resources),
            )
        };
        self.pipelines.take_if(|(kind, _)| *kind != sky.kind);
        let (_, [tabulate, daylight]) = self.pipelines.get_or_insert_with(|| {
            (sky.kind, [make("tabulate", &[HDR_FORMAT; 2]), make("daylight", &[DAYLIGHT_FORMAT])])
        });
        fill(encoder, tabulate, &reading(&self.clouds), &[&self.sky, &self.haze]);
        fill(encoder, daylight, &reading(&self.sky), &[&self.daylight]);
        if sky.air.clouds > 0.0 && !std::mem::replace(&mut self.has_clouds, true) {
            fill(encoder, &make("clouds", &[HDR_FORMAT]), &reading(&self.sky), &[&self.clouds]);
        }
    }
}
