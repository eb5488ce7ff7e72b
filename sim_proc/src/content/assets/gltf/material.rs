//! Converting glTF materials and their texture samplers.

use std::collections::{BTreeSet, HashMap};

use farfield_shm::wire::{AlphaMode, BlobId, Filter, Material, TextureUse, Wrap};
use glam::Vec3;
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};

use super::document::{item, malformed};
use super::resources::GltfResources;
use super::texture::TextureImporter;
use crate::content::Invalid;
use crate::content::assets::blob_library::Library;
use crate::content::assets::mesh::store_material;
use crate::content::assets::mipmaps::TextureKind;
use crate::limits::MAX_BRIGHTNESS;

/// Stores each material when it is first used.
pub(super) struct MaterialImporter<'a> {
    resources: &'a GltfResources<'a>,
    library: &'a Library,
    textures: TextureImporter<'a>,
    stored: HashMap<usize, BlobId>,
}

/// A material's reference to a texture.
struct TextureRef {
    texture: usize,
    uv_set: u32,
    transform: Option<TextureTransform>,
}

impl TextureRef {
    fn of(info: &Info) -> Self {
        let transform = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.clone());
        Self { texture: info.index.value(), uv_set: info.tex_coord, transform }
    }

    /// Reads a reference whose extensions the `gltf` crate leaves as JSON.
    fn untyped(texture: usize, uv_set: u32, extensions: Option<&serde_json::Map<String, serde_json::Value>>) -> Self {
        let transform = extensions.and_then(|extensions| extensions.get("KHR_texture_transform"));
        Self { texture, uv_set, transform: transform.and_then(|json| serde_json::from_value(json.clone()).ok()) }
    }
}

impl<'a> MaterialImporter<'a> {
    pub fn new(resources: &'a GltfResources<'a>, library: &'a Library) -> Self {
        Self { resources, library, textures: TextureImporter::new(resources, library), stored: HashMap::new() }
    }

    /// Returns the blob of a material, or of a plain white one if there is no index.
    pub fn store(
        &mut self,
        index: Option<Index<json::Material>>,
        warnings: &mut BTreeSet<String>,
    ) -> Result<BlobId, Invalid> {
        let Some(index) = index.map(|index| index.value()) else {
            return Ok(store_material(Material::default(), self.library));
        };
        if let Some(&stored) = self.stored.get(&index) {
            return Ok(stored);
        }
        let json = item(&self.resources.document.materials, index, "materials")?;
        let material =
            self.with_maps(json, warnings).map_err(|error| error.under(format_args!("materials[{index}]")))?;
        Ok(*self.stored.entry(index).or_insert(store_material(material, self.library)))
    }

    fn with_maps(&mut self, json: &json::Material, warnings: &mut BTreeSet<String>) -> Result<Material, Invalid> {
        let (factors, pbr) = (factors(json), &json.pbr_metallic_roughness);
        let mut read = |key: &str, map: Option<TextureRef>, kind| {
            let used = map.map(|map| self.texture_use(&map, kind, warnings)).transpose();
            used.map(Option::unwrap_or_default).map_err(|error| error.under(key))
        };
        let base =
            if factors.alpha_mode == AlphaMode::OPAQUE { TextureKind::Color } else { TextureKind::ColorWithCoverage };
        let normal = json.normal_texture.as_ref().map(|map| {
            TextureRef::untyped(map.index.value(), map.tex_coord, map.extensions.as_ref().map(|all| &all.others))
        });
        let occlusion = json.occlusion_texture.as_ref().map(|map| {
            TextureRef::untyped(map.index.value(), map.tex_coord, map.extensions.as_ref().map(|all| &all.others))
        });
        let metal_rough = pbr.metallic_roughness_texture.as_ref().map(TextureRef::of);
        Ok(Material {
            base_color_map: read("baseColorTexture", pbr.base_color_texture.as_ref().map(TextureRef::of), base)?,
            metal_rough_map: read("metallicRoughnessTexture", metal_rough, TextureKind::Data)?,
            normal_map: read("normalTexture", normal, TextureKind::Data)?,
            occlusion_map: read("occlusionTexture", occlusion, TextureKind::Data)?,
            emissive_map: read(
                "emissiveTexture",
                json.emissive_texture.as_ref().map(TextureRef::of),
                TextureKind::Color,
            )?,
            ..factors
        })
    }

    fn texture_use(
        &mut self,
        map: &TextureRef,
        kind: TextureKind,
        warnings: &mut BTreeSet<String>,
    ) -> Result<TextureUse, Invalid> {
        let document = self.resources.document;
        let texture = item(&document.textures, map.texture, "textures")?;
        let uv_set = map.transform.as_ref().and_then(|transform| transform.tex_coord).unwrap_or(map.uv_set);
        if uv_set > 1 {
            warnings.insert(format!("a texture that reads TEXCOORD_{uv_set} is left out, as only two sets are kept"));
            return Ok(TextureUse::default());
        }
        let Some(blob) = texture.source.map(|image| self.textures.store(image, kind)).transpose()?.flatten() else {
            warnings.insert("a texture that is neither PNG nor JPEG is left out".to_owned());
            return Ok(TextureUse::default());
        };
        let sampler = texture.sampler.map(|index| item(&document.samplers, index, "samplers")).transpose()?;
        let mut used = TextureUse { texture: blob, uv_set: uv_set as u8, ..sampler.map(sampling).unwrap_or_default() };
        if let Some(TextureTransform { offset, rotation, scale, .. }) = &map.transform {
            let ((sin, cos), [u, v]) = (libm::sincosf(rotation.0), scale.0);
            used.uv_transform = [cos * u, -sin * u, sin * v, cos * v, offset.0[0], offset.0[1]];
        }
        let is_finite = used.uv_transform.iter().all(|number| number.is_finite());
        if is_finite { Ok(used) } else { Err(malformed("has a transform that is too large")) }
    }
}

/// Returns a material's constant factors, without its texture maps.
fn factors(json: &json::Material) -> Material {
    let (pbr, extensions) = (&json.pbr_metallic_roughness, json.extensions.as_ref());
    let unit_clamp = |value: f32| value.clamp(0.0, 1.0);
    let strength = extensions.and_then(|all| all.emissive_strength.as_ref()).map_or(1.0, |it| it.emissive_strength.0);
    let unlit = if extensions.is_some_and(|all| all.unlit.is_some()) { Material::UNLIT } else { 0 };
    Material {
        base_color: pbr.base_color_factor.0.map(unit_clamp),
        emissive: Vec3::from(json.emissive_factor.0.map(unit_clamp)) * strength.clamp(0.0, MAX_BRIGHTNESS as f32),
        metallic: unit_clamp(pbr.metallic_factor.0),
        roughness: unit_clamp(pbr.roughness_factor.0),
        normal_scale: json.normal_texture.as_ref().map_or(1.0, |map| map.scale.clamp(-1e3, 1e3)),
        occlusion_strength: json.occlusion_texture.as_ref().map_or(1.0, |map| unit_clamp(map.strength.0)),
        alpha_cutoff: json.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0.clamp(0.0, 2.0)),
        alpha_mode: match json.alpha_mode {
            Valid(json::material::AlphaMode::Mask) => AlphaMode::MASK,
            Valid(json::material::AlphaMode::Blend) => AlphaMode::BLEND,
            _ => AlphaMode::OPAQUE,
        },
        flags: unlit | if json.double_sided { Material::DOUBLE_SIDED } else { 0 },
        ..Material::default()
    }
}

fn sampling(sampler: &Sampler) -> TextureUse {
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::CLAMP,
        Valid(WrappingMode::MirroredRepeat) => Wrap::MIRROR,
        _ => Wrap::REPEAT,
    });
    let mag_filter =
        if sampler.mag_filter == Some(Valid(MagFilter::Nearest)) { Filter::NEAREST } else { Filter::LINEAR };
    let (min_filter, mip_filter) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Filter::NEAREST, Filter::NONE),
        Some(Valid(MinFilter::Linear)) => (Filter::LINEAR, Filter::NONE),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Filter::NEAREST, Filter::NEAREST),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Filter::LINEAR, Filter::NEAREST),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Filter::NEAREST, Filter::LINEAR),
        _ => (Filter::LINEAR, Filter::LINEAR),
    };
    TextureUse { wrap, mag_filter, min_filter, mip_filter, ..TextureUse::default() }
}
