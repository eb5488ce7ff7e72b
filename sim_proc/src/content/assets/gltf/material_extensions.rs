//! Expressing the extensions of glTF materials in the engine's metallic-roughness material.

use farfield_shm::wire::{AlphaMode, Material, TextureUse};
use glam::{Vec3, Vec4};
use gltf::json::texture::Info;
use serde::Deserialize;

use super::extensions::Extensions;
use super::material::MapReader;
use super::texture::Map;
use crate::content::Invalid;
use crate::content::assets::mipmaps::TextureKind;

/// The share of light that a non-metal reflects head-on.
const DIELECTRIC: f32 = 0.04;
/// The share of the background that the clearest glass lets through. The rest keeps it visible in any renderer.
const CLEAREST: f32 = 0.9;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct SpecularGlossiness {
    diffuse_factor: Option<Vec4>,
    diffuse_texture: Option<Info>,
    specular_factor: Option<Vec3>,
    glossiness_factor: Option<f32>,
    specular_glossiness_texture: Option<Info>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Transmission {
    transmission_factor: f32,
    transmission_texture: Option<Info>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Clearcoat {
    clearcoat_factor: f32,
    clearcoat_texture: Option<Info>,
    clearcoat_roughness_factor: f32,
    clearcoat_roughness_texture: Option<Info>,
}

/// The inputs of a material's own shaders, which older tilesets have. The shaders are not run.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Technique {
    values: Extensions,
}

impl Technique {
    /// Makes the material matt, in the colour or the texture that has "diffuse" in its name, or else the first texture.
    pub fn apply(
        &self,
        material: &mut Material,
        kind: TextureKind,
        reader: &mut MapReader<'_, '_>,
    ) -> Result<(), Invalid> {
        let diffuse =
            self.values.iter().filter(|(name, _)| name.to_lowercase().contains("diffuse")).map(|(_, value)| value);
        let color = diffuse.clone().find_map(|value| Vec4::deserialize(value).ok()).unwrap_or(Vec4::ONE);
        let texture = diffuse
            .chain(self.values.values())
            .filter(|value| value.is_object())
            .find_map(|value| Info::deserialize(value).ok());
        let map = reader.map("values", texture.as_ref(), kind)?;
        material.base_color_map = reader.store("values", map)?;
        (material.base_color, material.metallic) = (color.clamp(Vec4::ZERO, Vec4::ONE).to_array(), 0.0);
        Ok(())
    }
}

impl SpecularGlossiness {
    /// Sets the material's base colour, metal and roughness, and their maps. `kind` is that of its base colour map.
    pub fn apply(
        &self,
        material: &mut Material,
        kind: TextureKind,
        reader: &mut MapReader<'_, '_>,
    ) -> Result<(), Invalid> {
        let diffuse = self.diffuse_factor.unwrap_or(Vec4::ONE).clamp(Vec4::ZERO, Vec4::ONE);
        let specular = self.specular_factor.unwrap_or(Vec3::ONE).extend(self.glossiness_factor.unwrap_or(1.0));
        let specular = specular.clamp(Vec4::ZERO, Vec4::ONE);
        let maps = [
            reader.map("diffuseTexture", self.diffuse_texture.as_ref(), kind)?,
            reader.map("specularGlossinessTexture", self.specular_glossiness_texture.as_ref(), TextureKind::Color)?,
        ];
        let convert = |[a, b]: [Vec4; 2]| metal_rough_of(diffuse * a, specular * b);
        let (mut color, mut metal_rough) = convert([Vec4::ONE; 2]);
        if maps[1].is_none() && specular.truncate().max_element() <= DIELECTRIC {
            // Nothing is metal, so the base colour is proportional to the diffuse one.
            material.base_color_map = reader.store("diffuseTexture", maps[0])?;
        } else {
            let factors = [diffuse.to_array(), specular.to_array()];
            let recipe = ("specular-glossiness", factors.as_flattened());
            let colors = reader.bake(recipe, maps, kind, |texels| convert(texels).0)?;
            if let Some(baked) = colors.zip(reader.bake(recipe, maps, TextureKind::Data, |texels| convert(texels).1)?) {
                (material.base_color_map, material.metal_rough_map) = baked;
                (color, metal_rough) = (Vec4::ONE, Vec4::ONE);
            }
        }
        (material.base_color, material.roughness, material.metallic) = (color.to_array(), metal_rough.y, metal_rough.z);
        Ok(())
    }
}

/// Returns the base colour and the metal-rough texel that reflect as these colours do. Glossiness is `specular`'s alpha.
fn metal_rough_of(diffuse: Vec4, specular: Vec4) -> (Vec4, Vec4) {
    let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let (reflected, scattered) = (specular.truncate(), diffuse.truncate() * (1.0 - specular.truncate().max_element()));
    // The metal fraction m solves scattered = base (1 − d)(1 − m) and reflected = d (1 − m) + base m, for d = DIELECTRIC.
    let b = brightness(scattered) / (1.0 - DIELECTRIC) + brightness(reflected) - 2.0 * DIELECTRIC;
    let c = DIELECTRIC - brightness(reflected);
    let metal =
        if c >= 0.0 { 0.0 } else { ((b * b - 4.0 * DIELECTRIC * c).sqrt() - b) / (2.0 * DIELECTRIC) }.clamp(0.0, 1.0);
    let from_diffuse = scattered / ((1.0 - DIELECTRIC) * (1.0 - metal).max(1e-4));
    let from_specular = (reflected - DIELECTRIC * (1.0 - metal)) / metal.max(1e-4);
    let color = from_diffuse.lerp(from_specular, metal * metal).clamp(Vec3::ZERO, Vec3::ONE);
    (color.extend(diffuse.w), Vec4::new(1.0, 1.0 - specular.w, metal, 1.0))
}

impl Transmission {
    /// Makes the material blend by as much as it transmits. Returns the base colour map, if that had to be made anew.
    pub fn apply(
        &self,
        material: &mut Material,
        [color, metal_rough]: [Option<Map>; 2],
        reader: &mut MapReader<'_, '_>,
    ) -> Result<Option<TextureUse>, Invalid> {
        let Material { base_color, metallic, alpha_mode, alpha_cutoff, .. } = *material;
        let factor = self.transmission_factor.clamp(0.0, 1.0);
        if factor == 0.0 || metallic == 1.0 && metal_rough.is_none() {
            return Ok(None);
        }
        let with_alpha = |[color, transmission, metal_rough]: [Vec4; 3]| {
            let tint = Vec4::from_array(base_color) * color;
            let coverage = match alpha_mode {
                AlphaMode::BLEND => tint.w,
                AlphaMode::MASK => f32::from(tint.w >= alpha_cutoff),
                _ => 1.0,
            };
            // Metal lets nothing through, and tinted glass only its own colour.
            let passed =
                factor * transmission.x * (1.0 - metallic * metal_rough.z) * tint.truncate().element_sum() / 3.0;
            color.with_w(coverage * (1.0 - CLEAREST * passed))
        };
        let transmission = reader.map("transmissionTexture", self.transmission_texture.as_ref(), TextureKind::Data)?;
        let maps = [color, transmission, metal_rough.filter(|_| metallic > 0.0)];
        let factors = [base_color, [factor, metallic, alpha_mode.0 as f32, alpha_cutoff]];
        let baked =
            reader.bake(("transmission", factors.as_flattened()), maps, TextureKind::ColorWithCoverage, with_alpha)?;
        material.base_color[3] = if baked.is_some() { 1.0 } else { with_alpha([Vec4::ONE; 3]).w };
        material.alpha_mode = AlphaMode::BLEND;
        material.flags |= Material::GLASS;
        Ok(baked)
    }
}

impl Clearcoat {
    /// Gives the material its coat. Returns the metal-rough map, if the coat's maps were added to it.
    pub fn apply(
        &self,
        material: &mut Material,
        metal_rough: Option<Map>,
        reader: &mut MapReader<'_, '_>,
    ) -> Result<Option<TextureUse>, Invalid> {
        if self.clearcoat_factor <= 0.0 {
            return Ok(None);
        }
        material.clearcoat = self.clearcoat_factor.min(1.0);
        material.clearcoat_roughness = self.clearcoat_roughness_factor.clamp(0.0, 1.0);
        let strength = reader.map("clearcoatTexture", self.clearcoat_texture.as_ref(), TextureKind::Data)?;
        let roughness =
            reader.map("clearcoatRoughnessTexture", self.clearcoat_roughness_texture.as_ref(), TextureKind::Data)?;
        if strength.or(roughness).is_none() {
            return Ok(None);
        }
        let pack = |[under, strength, roughness]: [Vec4; 3]| Vec4::new(strength.x, under.y, under.z, roughness.y);
        let baked = reader.bake(("clearcoat", &[]), [metal_rough, strength, roughness], TextureKind::Data, pack)?;
        material.flags |= if baked.is_some() { Material::CLEARCOAT_MAP } else { 0 };
        Ok(baked)
    }
}
