//! Loads blobs through a backend, once each, and caches the results.

use std::sync::Arc;

use glam::{Affine3A, Mat4};

use super::backend::{Backend, BlobSource, LoadError};
use super::blob_cache::BlobCache;
use super::model::{LoadedMaterial, LoadedMesh, LoadedModel, LoadedPart};
use super::static_node::StaticNode;
use crate::limits::MAX_MODEL_PARTS;
use crate::wire::{self, BlobId, Look, Morph, Records, Rig, RoomGraph, Skin};

/// The id of a blob that isn't in the store.
pub type MissingBlob = BlobId;
/// The value loaded from a blob, or `None` if the blob is unusable.
pub type LoadResult<T> = Result<Option<Arc<T>>, MissingBlob>;

/// Every node, model, mesh, material, texture and room graph that is loaded.
pub struct AssetCache<B: Backend> {
    pub backend: B,
    /// The number of unusable blobs so far, and the reason for the last.
    pub unusable: Option<(u64, Arc<str>)>,
    nodes: BlobCache<StaticNode<B>>,
    rooms: BlobCache<RoomGraph>,
    models: BlobCache<LoadedModel<B>>,
    meshes: BlobCache<LoadedMesh<B>>,
    materials: BlobCache<LoadedMaterial<B>>,
    textures: BlobCache<B::Texture>,
}

impl<B: Backend> AssetCache<B> {
    pub fn new(backend: B) -> Self {
        let (nodes, models, meshes, materials, textures) = Default::default();
        Self { backend, unusable: None, rooms: BlobCache::default(), nodes, models, meshes, materials, textures }
    }

    /// Evicts unused assets.
    pub fn sweep(&mut self, now: f64) {
        self.nodes.sweep(now);
        self.rooms.sweep(now);
        self.models.sweep(now);
        self.meshes.sweep(now);
        self.materials.sweep(now);
        self.textures.sweep(now);
    }

    /// Loads a static node, and the models of its own instances.
    pub fn node(&mut self, blobs: &dyn BlobSource, id: BlobId) -> LoadResult<StaticNode<B>> {
        self.load(
            blobs,
            id,
            |assets| &mut assets.nodes,
            |assets, bytes| {
                let node = wire::Node::parse(bytes)?;
                let models = assets.models(blobs, node.contents.looks).map_err(LoadError::Missing)?;
                StaticNode::new(id, &node, &models, &assets.backend)
            },
        )
    }

    pub fn rooms(&mut self, blobs: &dyn BlobSource, id: BlobId) -> LoadResult<RoomGraph> {
        self.load(blobs, id, |assets| &mut assets.rooms, |_, bytes| Ok(RoomGraph::parse(bytes)?))
    }

    /// Loads the model of each look. A model with nothing to draw gives `None`.
    pub fn models(
        &mut self,
        blobs: &dyn BlobSource,
        looks: Records<Look>,
    ) -> Result<Vec<Option<Arc<LoadedModel<B>>>>, MissingBlob> {
        looks.iter().map(|look| Ok(self.model(blobs, look.model)?.filter(|model| !model.parts.is_empty()))).collect()
    }

    fn model(&mut self, blobs: &dyn BlobSource, id: BlobId) -> LoadResult<LoadedModel<B>> {
        self.load(
            blobs,
            id,
            |assets| &mut assets.models,
            |assets, bytes| {
                let model = wire::Model::parse(bytes)?;
                let (parts, rig) = (model.parts, Rig::of(&model)?);
                if parts.len() > MAX_MODEL_PARTS {
                    return Err(LoadError::Unusable(format!(
                        "a model may have {MAX_MODEL_PARTS} parts, not {}",
                        parts.len()
                    )));
                }
                let parts = (0..).zip(parts.iter());
                let parts = parts.filter_map(|(index, part)| {
                    assets.part(blobs, &part, (rig.skin_of(index), rig.morph_of(index))).transpose()
                });
                let parts = parts.collect::<Result<_, _>>().map_err(LoadError::Missing)?;
                Ok(LoadedModel::new(id, parts, rig))
            },
        )
    }

    fn part(
        &mut self,
        blobs: &dyn BlobSource,
        part: &wire::Part,
        deformers: (Option<Skin>, Option<Morph>),
    ) -> Result<Option<LoadedPart<B>>, MissingBlob> {
        let (mesh, material) = (self.mesh(blobs, part.mesh)?, self.material(blobs, part.material)?);
        let model_from_mesh = Affine3A::from_mat4(Mat4::from_cols_array(&part.model_from_mesh));
        Ok(mesh.zip(material).and_then(|(mesh, material)| LoadedPart::new(mesh, material, model_from_mesh, deformers)))
    }

    fn mesh(&mut self, blobs: &dyn BlobSource, id: BlobId) -> LoadResult<LoadedMesh<B>> {
        self.load(
            blobs,
            id,
            |assets| &mut assets.meshes,
            |assets, bytes| {
                let mesh = wire::Mesh::parse(bytes)?;
                let (topology, bounds) = (mesh.info.topology, mesh.info.bounds);
                let levels = mesh.levels.iter().take(u8::MAX.into()).collect();
                Ok(LoadedMesh { id, resource: assets.backend.mesh(&mesh)?, topology, bounds, levels })
            },
        )
    }

    fn material(&mut self, blobs: &dyn BlobSource, id: BlobId) -> LoadResult<LoadedMaterial<B>> {
        self.load(
            blobs,
            id,
            |assets| &mut assets.materials,
            |assets, bytes| {
                let values = wire::Material::parse(bytes)?;
                let mut maps = [const { None }; 5];
                for (map, used) in maps.iter_mut().zip(values.maps()) {
                    *map = assets.texture(blobs, used.texture).map_err(LoadError::Missing)?;
                }
                Ok(LoadedMaterial { id, resource: assets.backend.material(&values, maps), values })
            },
        )
    }

    fn texture(&mut self, blobs: &dyn BlobSource, id: BlobId) -> LoadResult<B::Texture> {
        let create = |assets: &mut Self, bytes: &[u8]| assets.backend.texture(&wire::Texture::parse(bytes)?);
        self.load(blobs, id, |assets| &mut assets.textures, create)
    }

    fn load<T>(
        &mut self,
        blobs: &dyn BlobSource,
        id: BlobId,
        cache: fn(&mut Self) -> &mut BlobCache<T>,
        create: impl FnOnce(&mut Self, &[u8]) -> Result<T, LoadError>,
    ) -> LoadResult<T> {
        if id == BlobId::NONE {
            return Ok(None);
        }
        if let Some(cached) = cache(self).get(id) {
            return Ok(cached);
        }
        let created = match blobs.read(id).and_then(|bytes| create(self, &bytes)) {
            Ok(created) => Some(Arc::new(created)),
            Err(LoadError::Missing(id)) => return Err(id),
            Err(LoadError::Unusable(reason)) => {
                self.report_unusable(&format!("blob {id:.12} can't be drawn: {reason}"));
                None
            }
        };
        cache(self).insert(id, created.clone());
        Ok(created)
    }

    /// Counts an item that was left out. Only the first, second, fourth, eighth and so on are logged.
    pub fn report_unusable(&mut self, problem: &str) {
        let count = self.unusable.as_ref().map_or(0, |(count, _)| *count) + 1;
        if count.is_power_of_two() {
            tracing::warn!("{problem}");
        }
        self.unusable = Some((count, problem.into()));
    }
}
