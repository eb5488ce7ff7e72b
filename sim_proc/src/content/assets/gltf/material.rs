//! Converting glTF materials and their texture samplers.

use std::collections::{BTreeSet, HashMap};

use farfield_shm::wire::{AlphaMode, BlobId, Filter, Material, TextureUse, Wrap};
use glam::{Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::texture::{Info, MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde::Deserialize;

use super::document::{GltfTexture, item, malformed};
use super::extensions::extension;
use super::material_extensions::{Clearcoat, SpecularGlossiness, Technique, Transmission};
use super::resources::GltfResources;
use super::texture::{Map, Recipe, TextureImporter};
use crate::content::Invalid;
use crate::content::assets::blob_library::Library;
use crate::content::assets::mesh::store_material;
use crate::content::assets::mipmaps::TextureKind;
use crate::limits::MAX_BRIGHTNESS;

const UNREADABLE: &str = "a texture that is not PNG, JPEG, WebP or KTX2 is left out";

/// Stores each material when it is first used.
pub(super) struct MaterialImporter<'a> {
    resources: &'a GltfResources<'a>,
    library: &'a Library,
    textures: TextureImporter<'a>,
    stored: HashMap<usize, BlobId>,
}

/// Reads the maps of one material.
pub(super) struct MapReader<'a, 'b> {
    resources: &'a GltfResources<'a>,
    textures: &'b mut TextureImporter<'a>,
    warnings: &'b mut BTreeSet<String>,
}

/// What an extension for another image format adds to a texture.
#[derive(Deserialize)]
struct OtherSource {
    source: Option<usize>,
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
        let mut reader = MapReader { resources: self.resources, textures: &mut self.textures, warnings };
        let material = reader.material(json).map_err(|error| error.under(format_args!("materials[{index}]")))?;
        Ok(*self.stored.entry(index).or_insert(store_material(material, self.library)))
    }
}

impl MapReader<'_, '_> {
    fn material(&mut self, json: &json::Material) -> Result<Material, Invalid> {
        let (mut material, pbr) = (factors(json), &json.pbr_metallic_roughness);
        let extensions = json.extensions.as_ref().map(|all| &all.others);
        let base =
            if material.alpha_mode == AlphaMode::OPAQUE { TextureKind::Color } else { TextureKind::ColorWithCoverage };
        if let Some(older) = extension::<SpecularGlossiness>(extensions, "KHR_materials_pbrSpecularGlossiness")? {
            older.apply(&mut material, base, self)?;
        } else if let Some(technique) = extension::<Technique>(extensions, "KHR_techniques_webgl")?
            && pbr.base_color_texture.is_none()
            && material.base_color == [1.0; 4]
        {
            technique.apply(&mut material, base, self)?;
        } else {
            let color = self.map("baseColorTexture", pbr.base_color_texture.as_ref(), base)?;
            let metal_rough =
                self.map("metallicRoughnessTexture", pbr.metallic_roughness_texture.as_ref(), TextureKind::Data)?;
            let transmission: Transmission = extension(extensions, "KHR_materials_transmission")?.unwrap_or_default();
            let clearcoat: Clearcoat = extension(extensions, "KHR_materials_clearcoat")?.unwrap_or_default();
            material.base_color_map = match transmission.apply(&mut material, [color, metal_rough], self)? {
                Some(baked) => baked,
                None => self.store("baseColorTexture", color)?,
            };
            material.metal_rough_map = match clearcoat.apply(&mut material, metal_rough, self)? {
                Some(baked) => baked,
                None => self.store("metallicRoughnessTexture", metal_rough)?,
            };
        }
        let normal = json.normal_texture.as_ref().map(|map| {
            TextureRef::untyped(map.index.value(), map.tex_coord, map.extensions.as_ref().map(|all| &all.others))
        });
        let occlusion = json.occlusion_texture.as_ref().map(|map| {
            TextureRef::untyped(map.index.value(), map.tex_coord, map.extensions.as_ref().map(|all| &all.others))
        });
        let mut read = |key, map, kind| self.resolve(key, map, kind).and_then(|map| self.store(key, map));
        Ok(Material {
            normal_map: read("normalTexture", normal, TextureKind::Data)?,
            occlusion_map: read("occlusionTexture", occlusion, TextureKind::Data)?,
            emissive_map: read(
                "emissiveTexture",
                json.emissive_texture.as_ref().map(TextureRef::of),
                TextureKind::Color,
            )?,
            ..material
        })
    }

    /// Returns the map that the material's `key` refers to, unless it is left out.
    pub fn map(&mut self, key: &str, info: Option<&Info>, kind: TextureKind) -> Result<Option<Map>, Invalid> {
        self.resolve(key, info.map(TextureRef::of), kind)
    }

    /// Stores a map as it is.
    pub fn store(&mut self, key: &str, map: Option<Map>) -> Result<TextureUse, Invalid> {
        let Some(map) = map else { return Ok(TextureUse::default()) };
        let stored = self.textures.store(map).map_err(|error| error.under(key))?;
        self.warnings.extend(stored.is_none().then(|| UNREADABLE.to_owned()));
        Ok(stored.unwrap_or_default())
    }

    /// Stores several maps as one, as [`TextureImporter::bake`] does.
    pub fn bake<const N: usize>(
        &mut self,
        recipe: Recipe<'_>,
        maps: [Option<Map>; N],
        kind: TextureKind,
        combine: impl Fn([Vec4; N]) -> Vec4,
    ) -> Result<Option<TextureUse>, Invalid> {
        let mut present = maps.iter().flatten();
        if present.next().is_some_and(|first| present.any(|other| !other.lines_up_with(first))) {
            self.warnings
                .insert(format!("a texture for {} is averaged, as its coordinates differ from the others", recipe.0));
        }
        self.textures.bake(recipe, maps, kind, combine)
    }

    fn resolve(&mut self, key: &str, map: Option<TextureRef>, kind: TextureKind) -> Result<Option<Map>, Invalid> {
        map.map_or(Ok(None), |map| self.follow(&map, kind).map_err(|error| error.under(key)))
    }

    fn follow(&mut self, map: &TextureRef, kind: TextureKind) -> Result<Option<Map>, Invalid> {
        let document = self.resources.document;
        let texture = item(&document.textures, map.texture, "textures")?;
        let uv_set = map.transform.as_ref().and_then(|transform| transform.tex_coord).unwrap_or(map.uv_set);
        if uv_set > 1 {
            self.warnings
                .insert(format!("a texture that reads TEXCOORD_{uv_set} is left out, as only two sets are kept"));
            return Ok(None);
        }
        let Some(image) = image_of(texture)? else {
            self.warnings.insert(UNREADABLE.to_owned());
            return Ok(None);
        };
        let sampler = texture.sampler.map(|index| item(&document.samplers, index, "samplers")).transpose()?;
        let mut sampling = TextureUse { uv_set: uv_set as u8, ..sampler.map(sampling).unwrap_or_default() };
        if let Some(TextureTransform { offset, rotation, scale, .. }) = &map.transform {
            let ((sin, cos), [u, v]) = (libm::sincosf(rotation.0), scale.0);
            sampling.uv_transform = [cos * u, -sin * u, sin * v, cos * v, offset.0[0], offset.0[1]];
        }
        let is_finite = sampling.uv_transform.iter().all(|number| number.is_finite());
        if is_finite {
            Ok(Some(Map { image, kind, sampling }))
        } else {
            Err(malformed("has a transform that is too large"))
        }
    }
}

/// Returns a texture's image. A plain one comes first, as the others are made from it and lose detail.
fn image_of(texture: &GltfTexture) -> Result<Option<usize>, Invalid> {
    let other = |name| extension(texture.extensions.as_ref(), name).map(|it: Option<OtherSource>| it?.source);
    Ok(texture.source.or(other("EXT_texture_webp")?).or(other("KHR_texture_basisu")?))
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
