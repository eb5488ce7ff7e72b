//! The JSON of a tileset, with the extensions of 1.0 that became part of 1.1.

use std::path::Path;

use glam::{DAffine3, DMat4};
use serde::{Deserialize, Serialize};

use super::folder::{DOWNLOAD_AGAIN, malformed};
use crate::content::assets::{decode_text, parse_json};
use crate::content::{Invalid, SceneError};

/// The extensions that are read, or that change nothing which is drawn.
const SUPPORTED_EXTENSIONS: [&str; 5] = [
    "3DTILES_bounding_volume_S2",
    "3DTILES_content_gltf",
    "3DTILES_implicit_tiling",
    "3DTILES_metadata",
    "3DTILES_multiple_contents",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Manifest {
    pub asset: Asset,
    pub root: TileJson,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Asset {
    version: String,
    /// Not in the standard, but common.
    #[serde(default)]
    pub gltf_up_axis: UpAxis,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(super) enum UpAxis {
    #[serde(alias = "x")]
    X,
    #[default]
    #[serde(alias = "y")]
    Y,
    #[serde(alias = "z")]
    Z,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TileJson {
    pub geometric_error: f64,
    refine: Option<String>,
    transform: Option<[f64; 16]>,
    content: Option<Link>,
    #[serde(default)]
    contents: Vec<Link>,
    #[serde(default)]
    pub children: Vec<Self>,
    implicit_tiling: Option<ImplicitTiling>,
    #[serde(default)]
    extensions: TileExtensions,
}

#[derive(Default, Deserialize)]
struct TileExtensions {
    #[serde(rename = "3DTILES_multiple_contents")]
    multiple: Option<MultipleContents>,
    #[serde(rename = "3DTILES_implicit_tiling")]
    implicit: Option<ImplicitTiling>,
}

#[derive(Deserialize)]
struct MultipleContents {
    #[serde(alias = "content")]
    contents: Vec<Link>,
}

#[derive(Deserialize)]
pub(super) struct Link {
    #[serde(alias = "url")]
    pub uri: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ImplicitTiling {
    pub subdivision_scheme: Subdivision,
    pub subtree_levels: u32,
    pub available_levels: Option<u32>,
    /// Before 1.1, this gave the last level instead.
    pub maximum_level: Option<u32>,
    pub subtrees: Link,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Subdivision {
    Quadtree,
    Octree,
}

impl Manifest {
    pub fn parse(bytes: &[u8], name: &Path) -> Result<Self, SceneError> {
        let manifest: Self = parse_json(&decode_text(name, bytes)?, name, ("a tileset", DOWNLOAD_AGAIN))?;
        let version = &manifest.asset.version;
        if !version.starts_with(['0', '1']) {
            return Err(SceneError::new(name, &format!("it is 3D Tiles {version:.20}"), "convert it to 3D Tiles 1.1"));
        }
        match manifest.extensions_required.iter().find(|it| !SUPPORTED_EXTENSIONS.contains(&it.as_str())) {
            Some(extension) => {
                let problem = format!("it requires the extension {extension:.80}, which is not supported");
                Err(SceneError::new(name, &problem, "export the tileset without that extension"))
            }
            None => Ok(manifest),
        }
    }
}

impl TileJson {
    pub fn uris(&self) -> impl Iterator<Item = &str> {
        let extended = self.extensions.multiple.iter().flat_map(|it| &it.contents);
        self.content.iter().chain(&self.contents).chain(extended).map(|link| link.uri.as_str())
    }

    pub fn implicit(&self) -> Option<&ImplicitTiling> {
        self.implicit_tiling.as_ref().or(self.extensions.implicit.as_ref())
    }

    pub fn transform(&self) -> DAffine3 {
        self.transform.map_or(DAffine3::IDENTITY, |columns| DAffine3::from_mat4(DMat4::from_cols_array(&columns)))
    }

    /// Returns whether its children add to it, if it says.
    pub fn is_additive(&self) -> Result<Option<bool>, Invalid> {
        let read = |word: &String| match word.to_ascii_uppercase().as_str() {
            "ADD" => Ok(true),
            "REPLACE" => Ok(false),
            _ => Err(malformed(format!("has a tile whose `refine` is \"{word:.40}\", and not ADD or REPLACE"))),
        };
        self.refine.as_ref().map(read).transpose()
    }
}
