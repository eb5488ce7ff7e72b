//! The entry points of glTF import, and the loop that stores each primitive.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use farfield_shm::coords::Convention;
use farfield_shm::wire::{BlobId, Part};
use glam::{DAffine3, DMat4};
use gltf::json::mesh::Primitive;

use super::document::{GltfDocument, item};
use super::material::MaterialImporter;
use super::nodes::{MeshInstance, placed_meshes};
use super::primitive::PrimitiveLayout;
use super::resources::GltfResources;
use super::rig::RigBuilder;
use super::texture::check_texels;
use crate::content::assets::blob_library::Library;
use crate::content::assets::file_reading::read_file;
use crate::content::assets::mesh::{MeshData, store_rigged_model};
use crate::content::error::{all_within, at_most, require};
use crate::content::{Extent, Invalid, SceneError};
use crate::limits::{MAX_IMPLIED_ELEMENTS, MAX_MODEL_BYTES, MAX_MODEL_PARTS, MAX_MODEL_PRIMITIVES, MAX_SIZE};

/// Imports a `.gltf` or `.glb` file into the library, and returns the model's id. Ignored features are logged.
pub fn import_model(path: impl AsRef<Path>, library: &Library) -> Result<BlobId, SceneError> {
    ImportedModel::from_file(path.as_ref(), Convention::Native, 1.0, library).map(ImportedModel::logged)
}

/// Like [`import_model`], for a model that names no other files, such as one from `include_bytes!`.
pub fn import_model_bytes(bytes: &[u8], library: &Library) -> Result<BlobId, SceneError> {
    ImportedModel::from_bytes(bytes, Path::new("<model>"), None, Convention::Native, library).map(ImportedModel::logged)
}

/// The result of an import.
pub(in crate::content) struct ImportedModel {
    pub model: BlobId,
    /// The other files that the model names.
    pub sources: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl ImportedModel {
    pub fn from_file(path: &Path, convention: Convention, _lights: f32, library: &Library) -> Result<Self, SceneError> {
        Self::from_bytes(&read_file(path, MAX_MODEL_BYTES)?, path, path.parent(), convention, library)
    }

    fn from_bytes(
        bytes: &[u8],
        name: &Path,
        folder: Option<&Path>,
        convention: Convention,
        library: &Library,
    ) -> Result<Self, SceneError> {
        let (document, binary) = GltfDocument::parse(bytes, name)?;
        let resources =
            GltfResources::new(&document, binary, folder, MAX_MODEL_BYTES.saturating_sub(bytes.len() as u64));
        let mut warnings = document.warnings();
        let root = DAffine3::from_mat4(convention.to_native().as_matrix());
        let model =
            import(&resources, root, library, &mut warnings).map_err(|error| SceneError::invalid(name, &error))?;
        let warnings = warnings.iter().map(|warning| format!("{}: {}", name.display(), warning.escape_debug()));
        Ok(Self { model, sources: resources.into_sources(), warnings: warnings.collect() })
    }

    fn logged(self) -> BlobId {
        self.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        self.model
    }
}

/// A mesh's blob, with the positions and influences from which each instance's exact bounds are computed.
type StoredMesh = (BlobId, Rc<MeshData>);

/// Stores the document as a model. `root` transforms the file's axes to native ones.
fn import(
    resources: &GltfResources<'_>,
    root: DAffine3,
    library: &Library,
    warnings: &mut BTreeSet<String>,
) -> Result<BlobId, Invalid> {
    let instances = list_instances(resources.document, root, warnings)?;
    require(!instances.is_empty(), "", "has nothing to draw", "export it with its meshes, in the default scene")?;
    check_texels(resources)?;
    let mut materials = MaterialImporter::new(resources, library);
    let mut rig_builder = RigBuilder::new(resources, root)?;
    let mut meshes: HashMap<PrimitiveLayout, StoredMesh> = HashMap::new();
    let (mut parts, mut extent) = (Vec::new(), Extent::EMPTY);
    for PrimitiveInstance { placed, index, primitive, layout } in instances {
        let key = || format!("meshes[{}].primitives[{index}]", placed.mesh);
        let (mesh, data) = match meshes.get(&layout) {
            Some(stored) => stored.clone(),
            None => {
                let mesh = layout.read(resources).map_err(|error| error.under(key()))?;
                let (stored, MeshData { positions, influences, .. }) = (mesh.store(library), mesh);
                let kept = MeshData { positions, influences, ..MeshData::default() };
                meshes.entry(layout).or_insert((stored, kept.into())).clone()
            }
        };
        let material = materials.store(primitive.material, warnings)?;
        let transform = rig_builder.add_part(parts.len() as u32, placed, &data)?;
        let points = data.positions.iter().map(|position| transform.transform_point3(position.as_dvec3()));
        extent = extent.union(Extent::of(points));
        let model_from_mesh = DMat4::from(transform).as_mat4().to_cols_array();
        parts.push(Part { mesh, material, model_from_mesh });
    }
    all_within::<f64>("nodes", extent.min.abs().max(extent.max.abs()), 0.0..=MAX_SIZE)
        .map_err(|error| Invalid::new("", "reaches too far from its origin", format!("in metres, {}", error.cure)))?;
    Ok(store_rigged_model(&parts, &rig_builder.finish(), extent, library))
}

/// One primitive, as one node places it.
struct PrimitiveInstance<'a> {
    placed: MeshInstance,
    index: usize,
    primitive: &'a Primitive,
    layout: PrimitiveLayout,
}

/// Lists the primitives to draw, and checks their declared sizes against the limits before any data is read.
fn list_instances<'a>(
    document: &'a GltfDocument,
    root: DAffine3,
    warnings: &mut BTreeSet<String>,
) -> Result<Vec<PrimitiveInstance<'a>>, Invalid> {
    let (mut instances, mut parts, mut primitives, mut implied) = (Vec::new(), 0, 0_u64, 0_u64);
    for placed in placed_meshes(document, root)? {
        for (index, primitive) in item(&document.meshes, placed.mesh, "meshes")?.primitives.iter().enumerate() {
            parts += 1;
            at_most("", parts, MAX_MODEL_PARTS, "or more placed meshes")?;
            let key = || format!("meshes[{}].primitives[{index}]", placed.mesh);
            let Some(layout) = PrimitiveLayout::of(primitive, document).map_err(|error| error.under(key()))? else {
                warnings.insert("a primitive with no positions, or too few, is left out".to_owned());
                continue;
            };
            primitives = primitives.saturating_add(layout.primitives);
            at_most("", primitives, MAX_MODEL_PRIMITIVES, "or more triangles, lines and points")?;
            implied = implied.saturating_add(layout.implied_elements);
            at_most("accessors", implied, MAX_IMPLIED_ELEMENTS, "or more elements without a buffer view")?;
            instances.push(PrimitiveInstance { placed, index, primitive, layout });
        }
    }
    Ok(instances)
}
