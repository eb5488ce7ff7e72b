//! The JSON of a glTF file, and the binary container around it.
//!
//! The `gltf` crate supplies the schema. Its validator and readers panic on some damaged files, and
//! refuse sound ones for the sake of parts that aren't used here, so each index is checked as it is
//! followed instead.

use std::collections::BTreeSet;
use std::path::Path;

use gltf::json;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::EXPORT_AGAIN;
use super::clips::Animation;
use super::nodes::{Node, NodeList};
use super::rigging::Skin;
use crate::content::source::decode_text;
use crate::content::{Invalid, SceneError};

const SUPPORTED_EXTENSIONS: [&str; 4] =
    ["KHR_materials_emissive_strength", "KHR_materials_unlit", "KHR_mesh_quantization", "KHR_texture_transform"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub accessors: Vec<json::Accessor>,
    pub buffers: Vec<json::Buffer>,
    pub buffer_views: Vec<json::buffer::View>,
    pub images: Vec<json::Image>,
    pub materials: Vec<json::Material>,
    pub meshes: Vec<json::Mesh>,
    pub nodes: Vec<Node>,
    pub samplers: Vec<json::texture::Sampler>,
    pub scene: Option<usize>,
    pub scenes: Vec<NodeList>,
    pub textures: Vec<Texture>,
    pub animations: Vec<Animation>,
    pub skins: Vec<Skin>,
    extensions_used: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Texture {
    pub sampler: Option<usize>,
    /// Absent where only an extension names the image.
    pub source: Option<usize>,
}

/// What says whether the rest can be read at all.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Preamble {
    asset: Option<Asset>,
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
struct Asset {
    version: String,
}

impl Document {
    /// The document, and the binary chunk if there is one.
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
        parse_json::<Preamble>(text, name)?.check().map_err(invalid)?;
        Ok((parse_json(text, name)?, binary))
    }

    /// What it holds that is left out.
    pub fn warnings(&self) -> BTreeSet<String> {
        let has_morphs = self.meshes.iter().flat_map(|mesh| &mesh.primitives).any(|part| part.targets.is_some());
        let features = [
            (has_morphs, "morph targets are left at rest"),
            (self.scenes.len() > 1, "only the default one of its scenes is used"),
        ];
        let ignored = unsupported(&self.extensions_used).map(|name| format!("the extension {name:.80} is ignored"));
        features.iter().filter(|feature| feature.0).map(|feature| feature.1.to_owned()).chain(ignored).collect()
    }
}

impl Preamble {
    fn check(self) -> Result<(), Invalid> {
        let cure = "export the model as glTF 2.0";
        let Asset { version } =
            self.asset.ok_or_else(|| Invalid::new("", "has no `asset`, so it is not glTF", cure))?;
        if !version.starts_with("2.") {
            return Err(Invalid::new("", format!("is glTF {version:.20}"), cure));
        }
        let names = unsupported(&self.extensions_required).collect::<Vec<_>>().join(" and ");
        if names.is_empty() {
            return Ok(());
        }
        let problem = format!("requires the extension {names:.400}, which is not supported");
        Err(Invalid::new("", problem, "export the model without that extension"))
    }
}

fn unsupported(extensions: &[String]) -> impl Iterator<Item = &str> {
    extensions.iter().map(String::as_str).filter(|name| !SUPPORTED_EXTENSIONS.contains(name))
}

fn parse_json<T: DeserializeOwned>(text: &str, name: &Path) -> Result<T, SceneError> {
    serde_json::from_str(text).map_err(|error| {
        let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = line_start + error.column().saturating_sub(1);
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
        let what = if error.is_eof() { "it is truncated" } else { "it is not valid glTF" };
        SceneError::new(name, &format!("{what}: {message:.200}"), EXPORT_AGAIN).at(text, at..at + 1)
    })
}

/// The JSON and binary chunks of a GLB file. Chunks of other kinds are passed over.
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

/// Follows an index into one of the document's arrays.
pub(super) fn item<'a, T>(items: &'a [T], index: usize, array: &str) -> Result<&'a T, Invalid> {
    let problem = || format!("names `{array}[{index}]`, an index out of range: there are {}", items.len());
    items.get(index).ok_or_else(|| broken(problem()))
}

/// A breach of the format's rules.
pub(super) fn broken(problem: impl Into<String>) -> Invalid {
    Invalid::new("", problem, EXPORT_AGAIN)
}
