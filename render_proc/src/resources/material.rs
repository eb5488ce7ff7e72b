//! A material as the GPU holds it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

/// A material's bind group, and the shader features that it needs.
pub struct GpuMaterial {
    pub bindings: wgpu::BindGroup,
    pub features: MaterialFeatures,
}

/// `Material` in material.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MaterialUniform {
    pub base_color: [f32; 4],
    pub emissive: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha_cutoff: f32,
    pub uv_transforms: [[Vec4; 2]; 5],
    pub squares_per_metre: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub padding: f32,
}

/// The shader features that a material needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MaterialFeatures {
    /// Which textures it has, in the order of `Material::maps`.
    pub maps: [bool; 5],
    pub checker: bool,
    pub unlit: bool,
    pub double_sided: bool,
    pub mask: bool,
    pub blend: bool,
    pub water: bool,
    pub glass: bool,
    pub clearcoat: bool,
    /// Whether the metal-rough map varies the clear coat too.
    pub clearcoat_map: bool,
}
