//! The entry points of glTF import.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use farfield_shm::coords::Convention;
use farfield_shm::wire::BlobId;
use glam::DAffine3;

use super::document::GltfDocument;
use super::lights::placed_lights;
use super::nodes::placed_nodes;
use super::parts::{Purpose, StoredParts, store_parts};
use super::resources::{GltfResources, OtherFiles};
use crate::content::assets::blob_library::Library;
use crate::content::assets::file_reading::read_file;
use crate::content::assets::mesh::store_rigged_model;
use crate::content::{Invalid, SceneError};
use crate::limits::MAX_MODEL_BYTES;

/// Imports a `.gltf` or `.glb` file into the library, and returns the model's id. Ignored features are logged.
pub fn import_model(path: impl AsRef<Path>, library: &Library) -> Result<BlobId, SceneError> {
    ImportedModel::from_file(path.as_ref(), Convention::Native, 1.0, library).map(ImportedModel::logged)
}

/// Like [`import_model`], for a model that names no other files, such as one from `include_bytes!`.
pub fn import_model_bytes(bytes: &[u8], library: &Library) -> Result<BlobId, SceneError> {
    ImportedModel::from_bytes(bytes, Path::new("<model>"), OtherFiles::None, Convention::Native, 1.0, library)
        .map(ImportedModel::logged)
}

/// The result of an import.
pub(in crate::content) struct ImportedModel {
    pub model: BlobId,
    /// The other files that the model names.
    pub sources: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl ImportedModel {
    /// Imports a file. The intensities of its lights are multiplied by `lights`, and 0 leaves them out.
    pub fn from_file(path: &Path, convention: Convention, lights: f32, library: &Library) -> Result<Self, SceneError> {
        let files = path.parent().map_or(OtherFiles::None, OtherFiles::Folder);
        Self::from_bytes(&read_file(path, MAX_MODEL_BYTES)?, path, files, convention, lights, library)
    }

    fn from_bytes(
        bytes: &[u8],
        name: &Path,
        files: OtherFiles<'_>,
        convention: Convention,
        lights: f32,
        library: &Library,
    ) -> Result<Self, SceneError> {
        let (document, binary) = GltfDocument::parse(bytes, name)?;
        let resources =
            GltfResources::new(&document, binary, files, MAX_MODEL_BYTES.saturating_sub(bytes.len() as u64));
        let mut warnings = document.warnings();
        let root = DAffine3::from_mat4(convention.to_native().as_matrix());
        let model = import(&resources, root, lights, library, &mut warnings)
            .map_err(|error| SceneError::invalid(name, &error))?;
        let warnings = warnings.iter().map(|warning| format!("{}: {}", name.display(), warning.escape_debug()));
        Ok(Self { model, sources: resources.into_sources(), warnings: warnings.collect() })
    }

    fn logged(self) -> BlobId {
        self.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        self.model
    }
}

/// Stores the document as a model. `root` transforms the file's axes to native ones.
fn import(
    resources: &GltfResources<'_>,
    root: DAffine3,
    lights: f32,
    library: &Library,
    warnings: &mut BTreeSet<String>,
) -> Result<BlobId, Invalid> {
    let nodes = placed_nodes(resources.document, root)?;
    let lights = placed_lights(resources.document, &nodes, lights, warnings)?;
    let StoredParts { parts, rig, extent, .. } =
        store_parts(resources, (root, &nodes), Purpose::Model, library, warnings)?.ok_or_else(|| {
            Invalid::new("", "has nothing to draw", "export it with its meshes, in the default scene")
        })?;
    Ok(store_rigged_model(&parts, &rig, &lights, extent, library))
}
