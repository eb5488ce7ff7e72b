//! The material blob: glTF's metallic-roughness model.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::section::open_enum;
use super::{BlobId, Container, ContainerKind, FormatError};

open_enum! {
    /// What alpha does.
    AlphaMode(u32) {
        /// Nothing.
        OPAQUE = 0,
        /// The surface is there only where alpha reaches the cut-off.
        MASK = 1,
        /// The surface is blended over what lies behind it.
        BLEND = 2,
    }
}

open_enum! {
    /// What lies outside a texture.
    Wrap(u8) {
        /// More of it.
        REPEAT = 0,
        /// Its edge.
        CLAMP = 1,
        /// Its mirror image.
        MIRROR = 2,
    }
}

open_enum! {
    /// How samples are taken between texels or mipmaps.
    Filter(u8) {
        /// Blended.
        LINEAR = 0,
        /// The nearest.
        NEAREST = 1,
        /// For mipmaps only: none is used.
        NONE = 2,
    }
}

/// A texture, and how a material reads it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct TextureUse {
    /// A texture blob, if the material has this map.
    pub texture: BlobId,
    /// A column-major 2×3 matrix that is applied to the mesh's coordinates.
    pub uv_transform: [f32; 6],
    /// Which coordinates: 0 or 1.
    pub uv_set: u8,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// When a texel is larger than a pixel.
    pub mag_filter: Filter,
    /// When it is smaller.
    pub min_filter: Filter,
    /// Between mipmaps.
    pub mip_filter: Filter,
    /// Zero.
    pub reserved: [u8; 2],
}

impl Default for TextureUse {
    fn default() -> Self {
        Self { uv_transform: [1.0, 0.0, 0.0, 1.0, 0.0, 0.0], ..Self::zeroed() }
    }
}

/// How a surface looks. Each map multiplies its factor.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Material {
    /// Linear RGBA.
    pub base_color: [f32; 4],
    /// Linear RGB, which may exceed 1.
    pub emissive: Vec3,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Scales the normal map's X and Y.
    pub normal_scale: f32,
    /// How much of the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// For [`AlphaMode::MASK`].
    pub alpha_cutoff: f32,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// [`UNLIT`](Self::UNLIT) and [`DOUBLE_SIDED`](Self::DOUBLE_SIDED).
    pub flags: u32,
    /// The width in metres of the squares of a faint pattern anchored to the world, or 0 for none.
    /// It is a power of two.
    pub checker: f32,
    /// Zero.
    pub reserved: [u32; 3],
    /// RGBA.
    pub base_color_map: TextureUse,
    /// Roughness in G, metal in B.
    pub metal_rough_map: TextureUse,
    /// Tangent-space normals.
    pub normal_map: TextureUse,
    /// In R.
    pub occlusion_map: TextureUse,
    /// RGB.
    pub emissive_map: TextureUse,
}

impl Default for Material {
    /// Opaque, white and fairly matt.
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
    /// Shows its base colour, whatever the light.
    pub const UNLIT: u32 = 1;
    /// Back faces are drawn too.
    pub const DOUBLE_SIDED: u32 = 1 << 1;

    /// Validates a material blob.
    pub fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        Container::parse_as(bytes, ContainerKind::MATERIAL)?.required()
    }

    /// The five maps, in the order of their fields.
    pub fn maps(&self) -> [TextureUse; 5] {
        [self.base_color_map, self.metal_rough_map, self.normal_map, self.occlusion_map, self.emissive_map]
    }
}
