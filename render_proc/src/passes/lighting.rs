//! A frame's lights, as the shader reads them.
//!
//! The screen is cut into columns and rows, and each strip has a bit for every light that reaches
//! it. A pixel visits only the lights that reach both its column and its row.

use bytemuck::{Pod, Zeroable};
use farfield_shm::kit::scene::PlacedLight;
use farfield_shm::wire::{Environment, LightKind};
use glam::{Mat4, Vec2, Vec3, Vec4};
use wgpu::{BindingResource, BindingType};

use super::cascades::CASCADES;
use super::pipelines::Lights;
use super::sky::AirUniform;
use super::{AirTables, ShadowMaps, Sky, Sun, SunView};
use crate::gpu::{Gpu, Stream, bind_group, bind_layout, texture_binding, uniform_binding};
use crate::limits::{MAX_DIRECTIONAL_LIGHTS, MAX_LOCAL_LIGHTS};

/// As in lighting.wgsl.
const STRIPS: usize = 32;

/// `Lighting` in lighting.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightingUniform {
    /// Left for [`AirTables`] to fill in.
    at_eye: [Vec4; 4],
    environment: [Vec4; 3],
    air: AirUniform,
    suns: [Sun; MAX_DIRECTIONAL_LIGHTS],
    strips_per_pixel: Vec2,
    padding: Vec2,
    sun_from_eye: Mat4,
    cascades: [Vec4; CASCADES],
    masks: [[[u32; MAX_LOCAL_LIGHTS / 32]; STRIPS]; 2],
    lights: [[Vec4; 3]; MAX_LOCAL_LIGHTS],
}

/// What lights a frame.
pub struct Illumination<'a> {
    pub sky: &'a Sky,
    /// The first sun's shadows, if they are drawn.
    pub shadows: Option<&'a SunView>,
    /// The nearest first.
    pub local: &'a [PlacedLight],
}

/// `Environment` in sky.wgsl.
pub fn environment_uniform(Environment { sky, horizon, ground }: Environment) -> [Vec4; 3] {
    [sky, horizon, ground].map(|color| if color.is_finite() { color.max(Vec3::ZERO).extend(0.0) } else { Vec4::ZERO })
}

pub struct Lighting {
    pub layout: wgpu::BindGroupLayout,
    bindings: wgpu::BindGroup,
    uniform: Stream,
    soft_shadows: bool,
    /// It never falls, so lights that come and go don't keep asking for other pipelines.
    mask_words: u8,
}

impl Lighting {
    pub fn new(gpu: &Gpu, shadows: &ShadowMaps, air: &AirTables, soft_shadows: bool) -> Self {
        let maps = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let types = [
            uniform_binding(false),
            maps,
            BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
            texture_binding(),
            BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            texture_binding(),
            BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ];
        let layout = bind_layout(&gpu.device, "lighting", wgpu::ShaderStages::FRAGMENT, &types);
        let uniform = Stream::new(gpu, "lighting", wgpu::BufferUsages::UNIFORM, size_of::<LightingUniform>());
        let resources = [
            uniform.buffer.as_entire_binding(),
            BindingResource::TextureView(&shadows.all),
            BindingResource::Sampler(&shadows.sampler),
            BindingResource::TextureView(&air.haze),
            BindingResource::Sampler(&air.clamped),
            BindingResource::TextureView(&air.clouds),
            BindingResource::Sampler(&air.repeating),
        ];
        Self { bindings: bind_group(&gpu.device, &layout, resources), layout, uniform, soft_shadows, mask_words: 0 }
    }

    /// Writes a frame's lights, up to their limits, and says what they need of the shader.
    pub fn prepare(&mut self, gpu: &Gpu, lit: &Illumination, clip_from_eye: Mat4, size: [u32; 2]) -> Lights {
        let mut uniform = LightingUniform {
            environment: environment_uniform(lit.sky.environment),
            air: lit.sky.air,
            strips_per_pixel: STRIPS as f32 / Vec2::from_array(size.map(|pixels| pixels as f32)),
            ..Zeroable::zeroed()
        };
        uniform.suns.iter_mut().zip(&lit.sky.suns).for_each(|(slot, sun)| *slot = *sun);
        if let Some(view) = lit.shadows {
            (uniform.sun_from_eye, uniform.cascades) = (view.sun_from_eye, view.cascades);
        }
        let edges = strip_edges(clip_from_eye);
        for (index, (slot, placed)) in uniform.lights.iter_mut().zip(lit.local).enumerate() {
            *slot = local_uniform(placed);
            for (masks, edges) in uniform.masks.iter_mut().zip(&edges) {
                let beyond = edges.map(|edge| edge.dot(placed.position));
                for (mask, beyond) in masks.iter_mut().zip(beyond.windows(2)) {
                    let reaches = beyond[0] > -placed.light.range && beyond[1] < placed.light.range;
                    mask[index / 32] |= u32::from(reaches) << (index % 32);
                }
            }
        }
        self.uniform.write(gpu, &[uniform]);
        let words = if lit.local.len() <= 32 { lit.local.len().min(1) } else { MAX_LOCAL_LIGHTS / 32 };
        self.mask_words = self.mask_words.max(words as u8);
        let shadows = lit.shadows.is_some();
        Lights {
            shadows,
            soft_shadows: shadows && self.soft_shadows,
            air: lit.sky.kind,
            clouds: lit.sky.clouds()[1],
            picking: false,
            suns: lit.sky.suns.len().min(MAX_DIRECTIONAL_LIGHTS) as u8,
            mask_words: self.mask_words,
        }
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.uniform.buffer
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(3, &self.bindings, &[]);
    }
}

/// The planes through the eye that part the columns and the rows, as unit normals that point to the
/// right and down.
fn strip_edges(clip_from_eye: Mat4) -> [[Vec3; STRIPS + 1]; 2] {
    let ahead = clip_from_eye.row(3).truncate();
    [clip_from_eye.row(0), -clip_from_eye.row(1)].map(|along| {
        std::array::from_fn(|edge| (along.truncate() - ahead * (2.0 * edge as f32 / STRIPS as f32 - 1.0)).normalize())
    })
}

/// `LocalLight` in lighting.wgsl.
fn local_uniform(PlacedLight { position, light }: &PlacedLight) -> [Vec4; 3] {
    let (direction, cone_scale, cone_offset) = if light.kind == LightKind::SPOT {
        let scale = (light.inner_cos - light.outer_cos).max(1e-4).recip();
        (light.direction.normalize_or(Vec3::NEG_Y), scale, -light.outer_cos * scale)
    } else {
        (Vec3::ZERO, 0.0, 1.0)
    };
    [position.extend(light.range.powi(-2)), direction.extend(cone_scale), light.color.extend(cone_offset)]
}
