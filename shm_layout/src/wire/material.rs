//! The material blob: glTF's metallic-roughness model.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::layout::{open_enum, record};
use super::{BlobId, Container, ContainerKind, FormatError};

open_enum! {
    /// How a material's alpha is interpreted.
    AlphaMode(u32) {
        /// Alpha is ignored.
        OPAQUE = 0,
        /// Fragments whose alpha is below the cut-off are discarded.
        MASK = 1,
        /// The surface is blended over what lies behind it.
        BLEND = 2,
    }
}

open_enum! {
    /// A texture's address mode: how coordinates outside 0 to 1 are sampled.
    #[doc(alias = "AddressMode")]
    Wrap(u8) {
        /// The texture repeats.
        REPEAT = 0,
        /// Coordinates are clamped to the edge.
        CLAMP = 1,
        /// The texture repeats, mirrored.
        MIRROR = 2,
    }
}

open_enum! {
    /// How a texture is filtered between texels or between mipmaps.
    Filter(u8) {
        /// Linear interpolation.
        LINEAR = 0,
        /// Nearest-neighbour sampling.
        NEAREST = 1,
        /// Mipmaps are not used. This is valid only as a mipmap filter.
        NONE = 2,
    }
}

record! {
    /// A texture binding: one of a material's textures, with its sampler and UV transform.
    #[doc(alias = "TextureBinding", alias = "Sampler")]
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct TextureUse {
        /// A texture blob, if the material has this map.
        pub texture: BlobId,
        /// A column-major 2×3 matrix that is applied to the mesh's texture coordinates.
        pub uv_transform: [f32; 6],
        /// The set of texture coordinates to use: 0 or 1.
        pub uv_set: u8,
        /// The address modes along u and v.
        pub wrap: [Wrap; 2],
        /// The magnification filter.
        pub mag_filter: Filter,
        /// The minification filter.
        pub min_filter: Filter,
        /// The filter between mipmaps.
        pub mip_filter: Filter,
        /// Zero.
        pub reserved: [u8; 2],
    }
}

impl Default for TextureUse {
    fn default() -> Self {
        Self { uv_transform: [1.0, 0.0, 0.0, 1.0, 0.0, 0.0], ..Self::zeroed() }
    }
}

record! {
    /// A physically based (PBR) material. Each map multiplies the corresponding factor.
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Material {
        /// The base colour, as linear RGBA.
        pub base_color: [f32; 4],
        /// The emitted light as linear RGB, which may exceed 1.
        pub emissive: Vec3,
        /// The metalness, from 0 to 1.
        pub metallic: f32,
        /// The roughness, from 0 to 1.
        pub roughness: f32,
        /// Scales the normal map's X and Y.
        pub normal_scale: f32,
        /// How much of the occlusion map applies, from 0 to 1.
        pub occlusion_strength: f32,
        /// The alpha threshold for [`AlphaMode::MASK`].
        pub alpha_cutoff: f32,
        /// How alpha is interpreted.
        pub alpha_mode: AlphaMode,
        /// Bit flags: [`UNLIT`](Self::UNLIT), [`DOUBLE_SIDED`](Self::DOUBLE_SIDED), [`WATER`](Self::WATER),
        /// [`DEEP_WATER`](Self::DEEP_WATER), [`GLASS`](Self::GLASS) and [`CLEARCOAT_MAP`](Self::CLEARCOAT_MAP).
        pub flags: u32,
        /// The square size in metres of a faint checker pattern that is anchored to the world. It is a power of two, or
        /// 0 for no pattern.
        pub checker: f32,
        /// The strength of a clear, glossy coat over the surface, from 0 to 1.
        pub clearcoat: f32,
        /// The roughness of that coat, from 0 to 1.
        pub clearcoat_roughness: f32,
        /// Zero.
        pub reserved: u32,
        /// The base colour, in RGBA.
        pub base_color_map: TextureUse,
        /// Roughness in G, metal in B.
        pub metal_rough_map: TextureUse,
        /// Tangent-space normals.
        pub normal_map: TextureUse,
        /// Ambient occlusion, in R.
        pub occlusion_map: TextureUse,
        /// The emitted light, in RGB.
        pub emissive_map: TextureUse,
    }
}

impl Default for Material {
    /// Returns an opaque, white and fairly matt material.
    fn default() -> Self {
        let none = TextureUse::default();
        Self {
            base_color: [1.0; 4],
            roughness: 0.7,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_cutoff: 0.5,
            base_color_map: none,
            metal_rough_map: none,
            normal_map: none,
            occlusion_map: none,
            emissive_map: none,
            ..Self::zeroed()
        }
    }
}

impl Material {
    /// The surface shows its base colour regardless of lighting.
    pub const UNLIT: u32 = 1;
    /// Back faces are drawn too.
    pub const DOUBLE_SIDED: u32 = 1 << 1;
    /// It is the surface of one of the packet's [waters](super::Water), whose bed is drawn too. A renderer that draws
    /// that water by itself may leave it out.
    pub const WATER: u32 = 1 << 2;
    /// It is the surface of a distant sea, with nothing drawn beneath it.
    pub const DEEP_WATER: u32 = 1 << 3;
    /// The surface is blended because it transmits light, so its alpha doesn't dim its reflections.
    pub const GLASS: u32 = 1 << 4;
    /// The metal-rough map also has a factor for `clearcoat` in R, and one for `clearcoat_roughness` in A.
    pub const CLEARCOAT_MAP: u32 = 1 << 5;

    /// Validates a material blob.
    pub fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        Container::parse_as(bytes, ContainerKind::MATERIAL)?.required()
    }

    /// Returns the five maps, in field order.
    pub fn maps(&self) -> [TextureUse; 5] {
        [self.base_color_map, self.metal_rough_map, self.normal_map, self.occlusion_map, self.emissive_map]
    }
}
