//! Importing the glTF model in a tile of a tileset.

use std::path::Path;

use farfield_shm::wire::BlobId;
use glam::{DAffine3, DMat3, DVec3};
use serde::Deserialize;

use super::document::GltfDocument;
use super::extensions::extension;
use super::nodes::placed_nodes;
use super::parts::{Purpose, StoredParts, store_parts};
use super::resources::{GltfResources, OtherFiles};
use crate::content::assets::blob_library::Library;
use crate::content::assets::mesh::store_model;
use crate::content::{Extent, Invalid, SceneError};
use crate::limits::MAX_MODEL_BYTES;

/// How a tile's model is read.
#[derive(Clone, Copy)]
pub(in crate::content) struct TileImport<'a> {
    /// Returns the bytes of a file that the model names.
    pub fetch: &'a dyn Fn(&str) -> Result<Vec<u8>, Invalid>,
    /// Without them the model is white, and its images are fetched but only their headers are checked.
    pub with_materials: bool,
}

/// A tile's model, centred on its own origin so that single precision is enough.
pub(in crate::content) struct TileModel {
    pub model: BlobId,
    /// Where the model's origin is in the file, along the target axes.
    pub origin: DVec3,
    /// The offset that `CESIUM_RTC` gives, along the tile's axes.
    pub centre: DVec3,
    /// The bounds, relative to `origin`.
    pub extent: Extent,
    pub warnings: Vec<String>,
}

#[derive(Default, Deserialize)]
struct RelativeToCentre {
    center: DVec3,
}

impl TileImport<'_> {
    /// Imports a model without its clips and lights, unless it has nothing to draw. `linear` takes the file's axes to
    /// the target ones.
    pub fn model(self, bytes: &[u8], linear: DMat3, library: &Library) -> Result<Option<TileModel>, Invalid> {
        let name = Path::new("");
        let faulty =
            |error: SceneError| Invalid::new("", format!("has a faulty model: {}", error.problem()), error.cure());
        let (document, binary) = GltfDocument::parse(bytes, name).map_err(faulty)?;
        let bytes_left = MAX_MODEL_BYTES.saturating_sub(bytes.len() as u64);
        let resources = GltfResources::new(&document, binary, OtherFiles::Fetched(self.fetch), bytes_left);
        self.store(&resources, DAffine3::from_mat3(linear), library)
            .map_err(|error| faulty(SceneError::invalid(name, &error)))
    }

    fn store(
        self,
        resources: &GltfResources<'_>,
        root: DAffine3,
        library: &Library,
    ) -> Result<Option<TileModel>, Invalid> {
        let document = resources.document;
        let RelativeToCentre { center } = extension(document.extensions.as_ref(), "CESIUM_RTC")?.unwrap_or_default();
        let (nodes, mut warnings) = (placed_nodes(document, root)?, document.warnings());
        let purpose = Purpose::Tile { with_materials: self.with_materials };
        let stored = store_parts(resources, (root, &nodes), purpose, library, &mut warnings)?;
        Ok(stored.map(|StoredParts { parts, extent, origin, .. }| TileModel {
            model: store_model(&parts, extent, library),
            origin,
            centre: center,
            extent,
            warnings: warnings.iter().map(|warning| warning.escape_debug().to_string()).collect(),
        }))
    }
}
