//! Loading blobs, each once, into whatever form a backend draws them in.

use std::sync::Arc;

use glam::{Affine3A, Mat4};

use super::art::{Material, Mesh};
use super::cache::Cache;
use super::still::StillNode;
use super::{Backend, Blobs, Fault, Model, Part};
use crate::limits::MAX_MODEL_PARTS;
use crate::wire::{self, BlobId, Look, Records, Rig, RoomGraph, Skin};

/// The blob that isn't there.
pub type Missing = BlobId;
/// What was made from a blob, or `None` if it is unusable.
pub type Loaded<T> = Result<Option<Arc<T>>, Missing>;

/// Everything loaded so far.
pub struct Library<B: Backend> {
    pub backend: B,
    /// How many blobs were unusable, and what was wrong with the last.
    pub unusable: Option<(u64, Arc<str>)>,
    nodes: Cache<StillNode<B>>,
    rooms: Cache<RoomGraph>,
    models: Cache<Model<B>>,
    meshes: Cache<Mesh<B>>,
    materials: Cache<Material<B>>,
    textures: Cache<B::Texture>,
}

impl<B: Backend> Library<B> {
    pub fn new(backend: B) -> Self {
        let (nodes, models, meshes, materials, textures) = Default::default();
        Self { backend, unusable: None, rooms: Cache::default(), nodes, models, meshes, materials, textures }
    }

    /// Frees what has gone unused.
    pub fn sweep(&mut self, now: f64) {
        self.nodes.sweep(now);
        self.rooms.sweep(now);
        self.models.sweep(now);
        self.meshes.sweep(now);
        self.materials.sweep(now);
        self.textures.sweep(now);
    }

    /// A node, with all the art of its own instances.
    pub fn node(&mut self, blobs: &dyn Blobs, id: BlobId) -> Loaded<StillNode<B>> {
        self.load(
            blobs,
            id,
            |library| &mut library.nodes,
            |library, bytes| {
                let node = wire::Node::parse(bytes)?;
                let models = library.models(blobs, node.contents.looks).map_err(Fault::Missing)?;
                StillNode::new(id, &node, &models, &library.backend)
            },
        )
    }

    pub fn rooms(&mut self, blobs: &dyn Blobs, id: BlobId) -> Loaded<RoomGraph> {
        self.load(blobs, id, |library| &mut library.rooms, |_, bytes| Ok(RoomGraph::parse(bytes)?))
    }

    /// The model of each look, if it has anything to draw.
    pub fn models(&mut self, blobs: &dyn Blobs, looks: Records<Look>) -> Result<Vec<Option<Arc<Model<B>>>>, Missing> {
        looks.iter().map(|look| Ok(self.model(blobs, look.model)?.filter(|model| !model.parts.is_empty()))).collect()
    }

    fn model(&mut self, blobs: &dyn Blobs, id: BlobId) -> Loaded<Model<B>> {
        self.load(
            blobs,
            id,
            |library| &mut library.models,
            |library, bytes| {
                let model = wire::Model::parse(bytes)?;
                let (parts, rig) = (model.parts, Rig::of(&model)?);
                if parts.len() > MAX_MODEL_PARTS {
                    return Err(Fault::Unusable(format!(
                        "a model may have {MAX_MODEL_PARTS} parts, not {}",
                        parts.len()
                    )));
                }
                let parts = (0..).zip(parts.iter());
                let parts =
                    parts.filter_map(|(index, part)| library.part(blobs, &part, rig.skin_of(index)).transpose());
                let parts = parts.collect::<Result<_, _>>().map_err(Fault::Missing)?;
                Ok(Model::new(id, parts, rig))
            },
        )
    }

    fn part(&mut self, blobs: &dyn Blobs, part: &wire::Part, skin: Option<Skin>) -> Result<Option<Part<B>>, Missing> {
        let (mesh, material) = (self.mesh(blobs, part.mesh)?, self.material(blobs, part.material)?);
        let model_from_mesh = Affine3A::from_mat4(Mat4::from_cols_array(&part.model_from_mesh));
        Ok(mesh.zip(material).and_then(|(mesh, material)| Part::new(mesh, material, model_from_mesh, skin)))
    }

    fn mesh(&mut self, blobs: &dyn Blobs, id: BlobId) -> Loaded<Mesh<B>> {
        self.load(
            blobs,
            id,
            |library| &mut library.meshes,
            |library, bytes| {
                let mesh = wire::Mesh::parse(bytes)?;
                let (topology, bounds) = (mesh.info.topology, mesh.info.bounds);
                let levels = mesh.levels.iter().take(u8::MAX.into()).collect();
                Ok(Mesh { id, drawable: library.backend.mesh(&mesh)?, topology, bounds, levels })
            },
        )
    }

    fn material(&mut self, blobs: &dyn Blobs, id: BlobId) -> Loaded<Material<B>> {
        self.load(
            blobs,
            id,
            |library| &mut library.materials,
            |library, bytes| {
                let values = wire::Material::parse(bytes)?;
                let mut maps = [const { None }; 5];
                for (map, used) in maps.iter_mut().zip(values.maps()) {
                    *map = library.texture(blobs, used.texture).map_err(Fault::Missing)?;
                }
                Ok(Material { id, drawable: library.backend.material(&values, maps), values })
            },
        )
    }

    fn texture(&mut self, blobs: &dyn Blobs, id: BlobId) -> Loaded<B::Texture> {
        let make = |library: &mut Self, bytes: &[u8]| library.backend.texture(&wire::Texture::parse(bytes)?);
        self.load(blobs, id, |library| &mut library.textures, make)
    }

    fn load<T>(
        &mut self,
        blobs: &dyn Blobs,
        id: BlobId,
        cache: fn(&mut Self) -> &mut Cache<T>,
        make: impl FnOnce(&mut Self, &[u8]) -> Result<T, Fault>,
    ) -> Loaded<T> {
        if id == BlobId::NONE {
            return Ok(None);
        }
        if let Some(known) = cache(self).get(id) {
            return Ok(known);
        }
        let made = match blobs.read(id).and_then(|bytes| make(self, &bytes)) {
            Ok(made) => Some(Arc::new(made)),
            Err(Fault::Missing(id)) => return Err(id),
            Err(Fault::Unusable(reason)) => {
                self.reject(&format!("blob {id:.12} can't be drawn: {reason}"));
                None
            }
        };
        cache(self).insert(id, made.clone());
        Ok(made)
    }

    /// Counts something that was left out. The log gets the first, second, fourth and so on.
    pub fn reject(&mut self, problem: &str) {
        let count = self.unusable.as_ref().map_or(0, |(count, _)| *count) + 1;
        if count.is_power_of_two() {
            tracing::warn!("{problem}");
        }
        self.unusable = Some((count, problem.into()));
    }
}
