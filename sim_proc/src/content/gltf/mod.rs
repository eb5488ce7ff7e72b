//! Importing glTF 2.0 as blobs.

mod accessor;
mod clips;
mod document;
mod material;
mod nodes;
mod primitive;
mod resources;
mod rigging;
mod texture;

pub(super) use self::texture::{Purpose, store_with_mipmaps};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use farfield_shm::coords::Convention;
use farfield_shm::wire::{BlobId, Part};
use glam::{DAffine3, DMat4};
use gltf::json::mesh::Primitive;

use self::document::{Document, item};
use self::material::Materials;
use self::nodes::Placed;
use self::primitive::Layout;
use self::resources::Resources;
use self::rigging::Rigging;
use super::geometry::{MeshData, store_rigged_model};
use super::invalid::{all_within, at_most, require};
use super::source::read_file;
use super::{Extent, Invalid, Library, SceneError};
use crate::limits::{MAX_IMPLIED_ELEMENTS, MAX_MODEL_BYTES, MAX_MODEL_PARTS, MAX_MODEL_PRIMITIVES, MAX_SIZE};

/// The cure for a file that breaks the format's rules.
const EXPORT_AGAIN: &str = "export the model again, or check it with the Khronos glTF Validator";

/// Adds the model in a `.gltf` or `.glb` file to the library, and returns its name. What it has to
/// leave out is logged.
pub fn import_model(path: impl AsRef<Path>, library: &Library) -> Result<BlobId, SceneError> {
    Imported::from_file(path.as_ref(), Convention::Native, library).map(Imported::logged)
}

/// As [`import_model`], for a model that names no other files, such as one from `include_bytes!`.
pub fn import_model_bytes(bytes: &[u8], library: &Library) -> Result<BlobId, SceneError> {
    Imported::from_bytes(bytes, Path::new("<model>"), None, Convention::Native, library).map(Imported::logged)
}

/// A model in the library, and what was learnt on the way.
pub(super) struct Imported {
    pub model: BlobId,
    /// The other files that it names.
    pub sources: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Imported {
    pub fn from_file(path: &Path, convention: Convention, library: &Library) -> Result<Self, SceneError> {
        Self::from_bytes(&read_file(path, MAX_MODEL_BYTES)?, path, path.parent(), convention, library)
    }

    fn from_bytes(
        bytes: &[u8],
        name: &Path,
        folder: Option<&Path>,
        convention: Convention,
        library: &Library,
    ) -> Result<Self, SceneError> {
        let (document, binary) = Document::parse(bytes, name)?;
        let resources = Resources::new(&document, binary, folder, MAX_MODEL_BYTES.saturating_sub(bytes.len() as u64));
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

/// A mesh blob, and its positions and influences, from which each use of it is bounded exactly.
type StoredMesh = (BlobId, Rc<MeshData>);

/// `root` takes the file's own axes to native ones.
fn import(
    resources: &Resources<'_>,
    root: DAffine3,
    library: &Library,
    warnings: &mut BTreeSet<String>,
) -> Result<BlobId, Invalid> {
    let uses = plan(resources.document, root, warnings)?;
    require(!uses.is_empty(), "", "has nothing to draw", "export it with its meshes, in the default scene")?;
    texture::check_texels(resources)?;
    let mut materials = Materials::new(resources, library);
    let mut rigging = Rigging::new(resources, root)?;
    let mut meshes: HashMap<Layout, StoredMesh> = HashMap::new();
    let (mut parts, mut extent) = (Vec::new(), Extent::EMPTY);
    for Use { placed, index, primitive, layout } in uses {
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
        let transform = rigging.add_part(parts.len() as u32, placed, &data)?;
        let points = data.positions.iter().map(|position| transform.transform_point3(position.as_dvec3()));
        extent = extent.union(Extent::of(points));
        let model_from_mesh = DMat4::from(transform).as_mat4().to_cols_array();
        parts.push(Part { mesh, material, model_from_mesh });
    }
    all_within::<f64>("nodes", extent.min.abs().max(extent.max.abs()), 0.0..=MAX_SIZE)
        .map_err(|error| Invalid::new("", "reaches too far from its origin", format!("in metres, {}", error.cure)))?;
    Ok(store_rigged_model(&parts, &rigging.finish(), extent, library))
}

/// One primitive in one place.
struct Use<'a> {
    placed: Placed,
    index: usize,
    primitive: &'a Primitive,
    layout: Layout,
}

/// Lists what is drawn, and holds its declared sizes to the limits before any of it is read.
fn plan<'a>(document: &'a Document, root: DAffine3, warnings: &mut BTreeSet<String>) -> Result<Vec<Use<'a>>, Invalid> {
    let (mut uses, mut parts, mut primitives, mut implied) = (Vec::new(), 0, 0_u64, 0_u64);
    for placed in nodes::placed_meshes(document, root)? {
        for (index, primitive) in item(&document.meshes, placed.mesh, "meshes")?.primitives.iter().enumerate() {
            parts += 1;
            at_most("", parts, MAX_MODEL_PARTS, "or more placed meshes")?;
            let key = || format!("meshes[{}].primitives[{index}]", placed.mesh);
            let Some(layout) = Layout::of(primitive, document).map_err(|error| error.under(key()))? else {
                warnings.insert("a primitive with no positions, or too few, is left out".to_owned());
                continue;
            };
            primitives = primitives.saturating_add(layout.primitives);
            at_most("", primitives, MAX_MODEL_PRIMITIVES, "or more triangles, lines and points")?;
            implied = implied.saturating_add(layout.implied_elements);
            at_most("accessors", implied, MAX_IMPLIED_ELEMENTS, "or more elements without a buffer view")?;
            uses.push(Use { placed, index, primitive, layout });
        }
    }
    Ok(uses)
}
