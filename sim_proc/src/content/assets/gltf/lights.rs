//! Converting the lights of `KHR_lights_punctual`.

use std::collections::BTreeSet;
use std::f32::consts::{FRAC_PI_4, PI};

use farfield_shm::wire::{LightKind, ModelLight};
use glam::{DAffine3, DVec3, Vec3};
use serde::Deserialize;

use super::document::{GltfDocument, item, malformed};
use super::extensions::extension;
use crate::content::Invalid;
use crate::limits::{MAX_BRIGHTNESS, MAX_MODEL_LIGHTS};

const NAME: &str = "KHR_lights_punctual";
/// A light with no range ends where it lights a white surface to this.
const FAINTEST: f32 = 0.01;
/// The bounds of a light's range, in metres.
const MIN_RANGE: f32 = 1e-3;
const MAX_RANGE: f32 = 1e6;

#[derive(Default, Deserialize)]
#[serde(default)]
struct DocumentLights {
    lights: Vec<GltfLight>,
}

#[derive(Deserialize)]
struct NodeLight {
    light: usize,
}

#[derive(Deserialize)]
struct GltfLight {
    #[serde(rename = "type")]
    kind: String,
    color: Option<Vec3>,
    /// In candela, or in lux for a directional light.
    intensity: Option<f32>,
    range: Option<f32>,
    #[serde(default)]
    spot: Cone,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Cone {
    inner_cone_angle: f32,
    outer_cone_angle: Option<f32>,
}

/// Returns the lights of these nodes, with their intensities multiplied by `strength`. Dark ones are left out.
pub(super) fn placed_lights(
    document: &GltfDocument,
    nodes: &[(usize, DAffine3)],
    strength: f32,
    warnings: &mut BTreeSet<String>,
) -> Result<Vec<ModelLight>, Invalid> {
    let mut placed = Vec::new();
    if strength == 0.0 {
        return Ok(placed);
    }
    let DocumentLights { lights } = extension(document.extensions.as_ref(), NAME)?.unwrap_or_default();
    for &(node, transform) in nodes {
        let read = extension(document.nodes[node].extensions.as_ref(), NAME).and_then(|named: Option<NodeLight>| {
            named.map(|named| item(&lights, named.light, "lights")?.placed(transform, strength)).transpose()
        });
        let light = read.map_err(|error| error.under(format_args!("nodes[{node}]")))?;
        placed.extend(light.filter(|light| light.color != Vec3::ZERO));
    }
    if placed.len() > MAX_MODEL_LIGHTS {
        warnings.insert(format!("only the brightest {MAX_MODEL_LIGHTS} of its {} lights are kept", placed.len()));
        placed.sort_by(|a, b| b.color.max_element().total_cmp(&a.color.max_element()));
        placed.truncate(MAX_MODEL_LIGHTS);
    }
    Ok(placed)
}

impl GltfLight {
    fn placed(&self, transform: DAffine3, strength: f32) -> Result<ModelLight, Invalid> {
        let kind = match self.kind.as_str() {
            "directional" => LightKind::DIRECTIONAL,
            "point" => LightKind::POINT,
            "spot" => LightKind::SPOT,
            other => return Err(malformed(format!("has a light of the unknown type \"{other:.40}\""))),
        };
        // A matt white surface under one lux has a luminance of 1/π.
        let intensity = (self.intensity.unwrap_or(1.0) * strength / PI).clamp(0.0, MAX_BRIGHTNESS as f32);
        let color = self.color.unwrap_or(Vec3::ONE).clamp(Vec3::ZERO, Vec3::ONE) * intensity;
        let range = self.range.filter(|&range| range > 0.0).unwrap_or((color.max_element() / FAINTEST).sqrt());
        let outer_angle = self.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).to_degrees().clamp(0.01, 90.0);
        Ok(ModelLight {
            position: transform.translation.as_vec3(),
            direction: (-transform.matrix3.z_axis).normalize_or(DVec3::NEG_Z).as_vec3(),
            color,
            range: range.clamp(MIN_RANGE, MAX_RANGE),
            inner_angle: self.spot.inner_cone_angle.to_degrees().clamp(0.0, outer_angle),
            outer_angle,
            kind,
            reserved: 0,
        })
    }
}
