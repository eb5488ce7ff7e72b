//! Uploads a frame's lights, and bins the point and spot lights on the screen.
//!
//! The screen is divided into columns and rows, and each of these strips has a bit for every light that reaches it.
//! A pixel evaluates only the lights that reach both its column and its row.

use bytemuck::{Pod, Zeroable};
use farfield_shm::kit::scene::EyeRelativeLight;
use farfield_shm::wire::{Environment, LightKind};
use glam::{Mat4, Vec2, Vec3, Vec4};
use wgpu::{BindingResource, BindingType};

use super::atmosphere_luts::AtmosphereLuts;
use super::shadow_cascades::{CASCADES, CascadeViews};
use super::shadow_maps::ShadowMaps;
use super::sky::{AtmosphereKind, AtmosphereUniform, Sky, SunLight};
use super::water::{WaterUniform, Waters};
use crate::gpu::{DynamicBuffer, Gpu, bind_group, bind_layout, texture_binding, uniform_binding};
use crate::limits::{MAX_DIRECTIONAL_LIGHTS, MAX_LOCAL_LIGHTS, MAX_WATERS};

/// The number of columns, and of rows. It must match lighting.wgsl.
const STRIPS: usize = 32;

/// `Lighting` in lighting.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightingUniform {
    /// The daylight at the eye, which [`AtmosphereLuts`] copies in on the GPU.
    at_eye: [Vec4; 4],
    environment: [Vec4; 3],
    atmosphere: AtmosphereUniform,
    suns: [SunLight; MAX_DIRECTIONAL_LIGHTS],
    strips_per_pixel: Vec2,
    pixel_angle: f32,
    padding: f32,
    ray_from_screen: [Vec4; 3],
    waters: [WaterUniform; MAX_WATERS],
    sun_from_eye: Mat4,
    cascades: [Vec4; CASCADES],
    masks: [[[u32; MAX_LOCAL_LIGHTS / 32]; STRIPS]; 2],
    lights: [[Vec4; 3]; MAX_LOCAL_LIGHTS],
}

/// The lights of one frame.
pub struct FrameLights<'a> {
    pub sky: &'a Sky,
    /// The first sun's shadow cascades, if shadows are on.
    pub shadows: Option<&'a CascadeViews>,
    /// The point and spot lights, nearest first.
    pub local: &'a [EyeRelativeLight],
    pub waters: &'a Waters,
}

/// The shader features that a frame's lights need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LightingKey {
    pub shadows: bool,
    pub soft_shadows: bool,
    pub suns: u8,
    /// The number of words in each strip's mask that may have a bit set.
    pub mask_words: u8,
    pub atmosphere: AtmosphereKind,
    pub clouds: bool,
    /// The number of slots for water, which is a power of two so that few pipelines are needed.
    pub waters: u8,
    /// Whether entity ids are drawn in place of shaded colours.
    pub picking: bool,
}

/// Packs an `Environment` as sky.wgsl declares it.
pub fn environment_uniform(Environment { sky, horizon, ground }: Environment) -> [Vec4; 3] {
    [sky, horizon, ground].map(|color| if color.is_finite() { color.max(Vec3::ZERO).extend(0.0) } else { Vec4::ZERO })
}

/// The lighting uniform buffer and its bind group.
pub struct Lighting {
    pub layout: wgpu::BindGroupLayout,
    bindings: wgpu::BindGroup,
    uniform: DynamicBuffer,
    soft_shadows: bool,
    /// The mask words in use. It never decreases, so that lights which come and go don't keep changing pipelines.
    mask_words: u8,
}

impl Lighting {
    pub fn new(gpu: &Gpu, shadows: &ShadowMaps, atmosphere: &AtmosphereLuts, soft_shadows: bool) -> Self {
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
        let uniform = DynamicBuffer::new(gpu, "lighting", wgpu::BufferUsages::UNIFORM, size_of::<LightingUniform>());
        let resources = [
            uniform.buffer.as_entire_binding(),
            BindingResource::TextureView(&shadows.array_view),
            BindingResource::Sampler(&shadows.sampler),
            BindingResource::TextureView(&atmosphere.haze),
            BindingResource::Sampler(&atmosphere.clamp_sampler),
            BindingResource::TextureView(&atmosphere.clouds),
            BindingResource::Sampler(&atmosphere.repeat_sampler),
        ];
        Self { bindings: bind_group(&gpu.device, &layout, resources), layout, uniform, soft_shadows, mask_words: 0 }
    }

    /// Uploads a frame's lights, up to their limits, and returns the shader features that they need.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        frame_lights: &FrameLights,
        clip_from_eye: Mat4,
        size: [u32; 2],
    ) -> LightingKey {
        let Waters { drawn: waters, ray_from_screen, .. } = frame_lights.waters;
        let mut uniform = LightingUniform {
            pixel_angle: 2.0 * ray_from_screen.y_axis.length() / size[1] as f32,
            ray_from_screen: [0, 1, 2].map(|column| ray_from_screen.col(column).extend(0.0)),
            environment: environment_uniform(frame_lights.sky.environment),
            atmosphere: frame_lights.sky.atmosphere,
            strips_per_pixel: STRIPS as f32 / Vec2::from_array(size.map(|pixels| pixels as f32)),
            ..Zeroable::zeroed()
        };
        uniform.waters[..waters.len()].copy_from_slice(waters);
        uniform.suns.iter_mut().zip(&frame_lights.sky.suns).for_each(|(slot, sun)| *slot = *sun);
        if let Some(view) = frame_lights.shadows {
            (uniform.sun_from_eye, uniform.cascades) = (view.sun_from_eye, view.cascades);
        }
        let edges = strip_edges(clip_from_eye);
        for (index, (slot, visible)) in uniform.lights.iter_mut().zip(frame_lights.local).enumerate() {
            *slot = local_uniform(visible);
            for (masks, edges) in uniform.masks.iter_mut().zip(&edges) {
                let distances = edges.map(|edge| edge.dot(visible.position));
                for (mask, distances) in masks.iter_mut().zip(distances.windows(2)) {
                    let reaches = distances[0] > -visible.light.range && distances[1] < visible.light.range;
                    mask[index / 32] |= u32::from(reaches) << (index % 32);
                }
            }
        }
        self.uniform.write(gpu, &[uniform]);
        let words =
            if frame_lights.local.len() <= 32 { frame_lights.local.len().min(1) } else { MAX_LOCAL_LIGHTS / 32 };
        self.mask_words = self.mask_words.max(words as u8);
        let shadows = frame_lights.shadows.is_some();
        LightingKey {
            shadows,
            soft_shadows: shadows && self.soft_shadows,
            atmosphere: frame_lights.sky.kind,
            clouds: frame_lights.sky.clouds()[1],
            waters: if waters.is_empty() { 0 } else { waters.len().next_power_of_two() as u8 },
            picking: false,
            suns: frame_lights.sky.suns.len().min(MAX_DIRECTIONAL_LIGHTS) as u8,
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

/// Returns the planes through the eye that separate the columns and the rows, as unit normals that point right and
/// down.
fn strip_edges(clip_from_eye: Mat4) -> [[Vec3; STRIPS + 1]; 2] {
    let ahead = clip_from_eye.row(3).truncate();
    [clip_from_eye.row(0), -clip_from_eye.row(1)].map(|along| {
        std::array::from_fn(|edge| (along.truncate() - ahead * (2.0 * edge as f32 / STRIPS as f32 - 1.0)).normalize())
    })
}

/// Packs a `LocalLight` as lighting.wgsl declares it.
fn local_uniform(EyeRelativeLight { position, light }: &EyeRelativeLight) -> [Vec4; 3] {
    let (direction, cone_scale, cone_offset) = if light.kind == LightKind::SPOT {
        let scale = (light.inner_cos - light.outer_cos).max(1e-4).recip();
        (light.direction.normalize_or(Vec3::NEG_Y), scale, -light.outer_cos * scale)
    } else {
        (Vec3::ZERO, 0.0, 1.0)
    };
    [position.extend(light.range.powi(-2)), direction.extend(cone_scale), light.color.extend(cone_offset)]
}
