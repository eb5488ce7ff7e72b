//! Parsing the JSON of a glTF file, and the GLB container around it.
//!
//! The `gltf` crate supplies only the types. Its validator and readers panic on some damaged files, and refuse valid
//! ones over parts that aren't used here, so each index is checked as it is followed instead.

use std::collections::BTreeSet;
use std::path::Path;

use gltf::json;
use serde::Deserialize;

use super::animation::GltfAnimation;
use super::extensions::{Extensions, is_supported, may_be_required};
use super::nodes::{GltfNode, GltfScene};
use super::rig::GltfSkin;
use crate::content::assets::file_reading::decode_text;
use crate::content::assets::json_parsing::parse_json;
use crate::content::{Invalid, SceneError};

/// The help text for a file that breaks the format's rules.
const EXPORT_AGAIN: &str = "export the model again, or check it with the Khronos glTF Validator";

const JSON_FAULT: (&str, &str) = ("valid glTF", EXPORT_AGAIN);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct GltfDocument {
    pub accessors: Vec<json::Accessor>,
    pub buffers: Vec<json::Buffer>,
    pub buffer_views: Vec<json::buffer::View>,
    pub images: Vec<json::Image>,
    pub materials: Vec<json::Material>,
    pub meshes: Vec<json::Mesh>,
    pub nodes: Vec<GltfNode>,
    pub samplers: Vec<json::texture::Sampler>,
    pub scene: Option<usize>,
    pub scenes: Vec<GltfScene>,
    pub textures: Vec<GltfTexture>,
    pub animations: Vec<GltfAnimation>,
    pub skins: Vec<GltfSkin>,
    pub extensions: Option<Extensions>,
    extensions_used: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct GltfTexture {
    pub sampler: Option<usize>,
    /// The image's index, which is absent when only an extension names the image.
    pub source: Option<usize>,
    pub extensions: Option<Extensions>,
}

/// The fields that say whether the rest of the file can be read.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct GltfHeader {
    asset: Option<GltfAsset>,
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
struct GltfAsset {
    version: String,
}

impl GltfDocument {
    /// Parses a `.gltf` or `.glb` file, and returns the document and any binary chunk.
    pub fn parse<'a>(bytes: &'a [u8], name: &Path) -> Result<(Self, Option<&'a [u8]>), SceneError> {
        let invalid = |error| SceneError::invalid(name, &error);
        let is_binary = bytes.starts_with(b"glTF");
        let (json, binary) = if is_binary { split_chunks(bytes).map_err(invalid)? } else { (bytes, None) };
        if json.starts_with(b"version https://git-lfs") {
            return Err(SceneError::new(name, "it is a Git LFS pointer, not a model", "run `git lfs pull`"));
        }
        if !json.iter().take(1024).any(|&byte| byte == b'{') {
            let problem = if json.is_empty() { "it is empty" } else { "it is not a glTF model" };
            return Err(SceneError::new(name, problem, "export the model as .glb or .gltf"));
        }
        let text = decode_text(name, json)?;
        let text = text.trim_end_matches('\0');
        parse_json::<GltfHeader>(text, name, JSON_FAULT)?.check().map_err(invalid)?;
        Ok((parse_json(text, name, JSON_FAULT)?, binary))
    }

    /// Returns a warning for each feature of the document that the import ignores.
    pub fn warnings(&self) -> BTreeSet<String> {
        let ignored = self.extensions_used.iter().filter(|name| !is_supported(name));
        let scenes = (self.scenes.len() > 1).then(|| "only the default one of its scenes is used".to_owned());
        ignored.map(|name| format!("the extension {name:.80} is ignored")).chain(scenes).collect()
    }
}

impl GltfHeader {
    fn check(self) -> Result<(), Invalid> {
        let help = "export the model as glTF 2.0";
        let GltfAsset { version } =
            self.asset.ok_or_else(|| Invalid::new("", "has no `asset`, so it is not glTF", help))?;
        if !version.starts_with("2.") {
            return Err(Invalid::new("", format!("is glTF {version:.20}"), help));
        }
        let names =
            Vec::from_iter(self.extensions_required.into_iter().filter(|name| !may_be_required(name))).join(" and ");
        if names.is_empty() {
            return Ok(());
        }
        let problem = format!("requires the extension {names:.400}, which is not supported");
        Err(Invalid::new("", problem, "export the model without that extension"))
    }
}

/// Returns the JSON and binary chunks of a GLB file. Chunks of other kinds are skipped.
fn split_chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), Invalid> {
    let word = |at: usize| file.get(at..)?.first_chunk().map(|word| u32::from_le_bytes(*word) as usize);
    let truncated = |needed: usize| {
        let problem = format!("is truncated: it needs {needed} bytes and has {}", file.len());
        Invalid::new("", problem, "copy or export the model again")
    };
    let (version, length) = word(4).zip(word(8)).ok_or_else(|| truncated(12))?;
    if version != 2 {
        return Err(Invalid::new("", format!("is binary glTF {version}"), "export the model as glTF 2.0"));
    }
    if length > file.len() {
        return Err(truncated(length));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= length {
        let end = (at + 8).saturating_add(word(at).unwrap_or_default());
        let chunk = file.get(at + 8..end).ok_or_else(|| truncated(end))?;
        match &file[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at = end;
    }
    Ok((json.ok_or_else(|| Invalid::new("", "has no JSON chunk", EXPORT_AGAIN))?, binary))
}

/// Returns an item of one of the document's arrays, or an error if the index is out of range.
pub(super) fn item<'a, T>(items: &'a [T], index: usize, array: &str) -> Result<&'a T, Invalid> {
    let problem = || format!("names `{array}[{index}]`, an index out of range: there are {}", items.len());
    items.get(index).ok_or_else(|| malformed(problem()))
}

/// Returns the error for a breach of the format's rules.
pub(super) fn malformed(problem: impl Into<String>) -> Invalid {
    Invalid::new("", problem, EXPORT_AGAIN)
}
