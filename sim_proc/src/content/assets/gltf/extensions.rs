//! Which glTF extensions are understood, and reading the object that one adds.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::document::malformed;
use crate::content::Invalid;

/// The `extensions` of a glTF object.
pub(super) type Extensions = Map<String, Value>;

/// The extensions that are imported, or that hold nothing to draw.
const SUPPORTED: [&str; 18] = [
    "CESIUM_RTC",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_structural_metadata",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

pub(super) fn is_supported(name: &str) -> bool {
    SUPPORTED.contains(&name)
}

/// Returns whether a model that requires this extension can be drawn. A material looks much the same without its own.
pub(super) fn may_be_required(name: &str) -> bool {
    is_supported(name) || name.starts_with("KHR_materials_") || matches!(name, "KHR_techniques_webgl" | "KHR_blend")
}

/// Returns the object that an extension adds, if it is there.
pub(super) fn extension<T: DeserializeOwned>(all: Option<&Extensions>, name: &str) -> Result<Option<T>, Invalid> {
    let read = all.and_then(|all| all.get(name)).map(T::deserialize).transpose();
    read.map_err(|error| malformed(format!("is not valid: {:.200}", error.to_string())).under(name))
}
