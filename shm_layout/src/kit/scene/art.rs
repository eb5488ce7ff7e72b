//! Loading blobs, each once, into whatever form a backend draws them in.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Mat4};

use super::cache::Cache;
use super::still::StillNode;
use super::volume::transformed;
use crate::limits::MAX_MODEL_PARTS;
use crate::wire::{
    self, AlphaMode, BlobId, Bounds, FormatError, Instance, Level, Look, Records, Rig, RoomGraph, Skin, Topology,
};

/// Why a blob can't be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It isn't there. A newer packet may not need it.
    Missing(BlobId),
    /// It never will be of use, for this reason.
    Unusable(String),
}

impl From<FormatError> for Fault {
    fn from(error: FormatError) -> Self {
        Self::Unusable(error.to_string())
    }
}

/// Where blobs come from.
pub trait Blobs {
    fn read(&self, id: BlobId) -> Result<Vec<u8>, Fault>;
}

/// Turns validated blobs into something drawable. What it returns is dropped once nothing uses it.
pub trait Backend: Send + 'static {
    type Mesh: Send + Sync;
    type Texture: Send + Sync;
    type Material: Send + Sync;
    type Instances: Send + Sync;

    /// Whether a [`Feed`](super::Feed) hands on the bytes of each packet too.
    const KEEPS_PACKETS: bool = false;

    fn mesh(&self, mesh: &wire::Mesh) -> Result<Self::Mesh, Fault>;
    fn texture(&self, texture: &wire::Texture) -> Result<Self::Texture, Fault>;
    /// `maps` are in the order of [`wire::Material::maps`].
    fn material(&self, material: &wire::Material, maps: [Option<Arc<Self::Texture>>; 5]) -> Self::Material;
    fn instances(&self, instances: &[Instance]) -> Result<Self::Instances, Fault>;
}

pub struct Mesh<B: Backend> {
    pub id: BlobId,
    pub drawable: B::Mesh,
    pub topology: Topology,
    bounds: Bounds,
    /// At least one, from the finest on.
    levels: Vec<Level>,
}

pub struct Material<B: Backend> {
    pub id: BlobId,
    pub drawable: B::Material,
    pub values: wire::Material,
}

pub struct Part<B: Backend> {
    pub mesh: Arc<Mesh<B>>,
    pub material: Arc<Material<B>>,
    pub model_from_mesh: Affine3A,
    /// Takes normals along, though not at unit length.
    pub model_from_mesh_normal: Mat3A,
    pub mirrored: bool,
    /// In the model's axes.
    pub bounds: Bounds,
    /// The joints that place it while a clip plays, if any do.
    pub skin: Option<Skin>,
    /// The most that `model_from_mesh` lengthens an axis.
    stretch: f32,
}

impl<B: Backend> Part<B> {
    /// The coarsest level that strays no more than `error`, in the model's units.
    pub fn level(&self, error: f32) -> Level {
        let levels = &self.mesh.levels;
        levels[levels[1..].iter().take_while(|level| error > 0.0 && level.error * self.stretch <= error).count()]
    }

    pub fn blends(&self) -> bool {
        self.material.values.alpha_mode == AlphaMode::BLEND
    }
}

pub struct Model<B: Backend> {
    /// Tells it from other models.
    pub key: u64,
    pub parts: Vec<Part<B>>,
    pub rig: Rig,
    /// Holds it in every pose.
    pub bounds: Bounds,
    /// The errors at which its parts change level, in its own units: 0, then rising.
    pub ladder: Vec<f32>,
    /// Whether any part must be sorted by distance.
    pub blends: bool,
    /// Its indices at each rung of the ladder.
    pub weights: Vec<u64>,
}

impl<B: Backend> Model<B> {
    fn new(id: BlobId, parts: Vec<Part<B>>, rig: Rig) -> Self {
        let errors = parts.iter().flat_map(|part| part.mesh.levels[1..].iter().map(|level| level.error * part.stretch));
        let mut ladder: Vec<f32> = errors.filter(|error| error.is_finite()).map(|error| error.max(1e-30)).collect();
        // Rungs that are close together would only split batches. The greater error stands for both.
        ladder.sort_by(|a, b| b.total_cmp(a));
        ladder.dedup_by(|lesser, greater| *lesser * 1.2 > *greater);
        ladder.truncate(u8::MAX.into());
        ladder.push(0.0);
        ladder.reverse();
        let weight = |&error: &f32| parts.iter().map(|part| u64::from(part.level(error).count)).sum();
        let reaches = rig.skins.iter().filter(|skin| skin.reach.is_finite());
        let posed = reaches.map(|skin| Bounds::around(glam::Vec3::ZERO, skin.reach));
        Self {
            weights: ladder.iter().map(weight).collect(),
            key: short_key(id),
            bounds: parts.iter().map(|part| part.bounds).chain(posed).fold(Bounds::EMPTY, Bounds::union),
            ladder,
            blends: parts.iter().any(Part::blends),
            parts,
            rig,
        }
    }
}

/// Enough of a blob's name to tell it from its neighbours.
pub fn short_key(id: BlobId) -> u64 {
    bytemuck::pod_read_unaligned(&id.0[..8])
}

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
        Ok(mesh.zip(material).and_then(|(mesh, material)| {
            let bounds = transformed(&mesh.bounds, &model_from_mesh);
            let stretch = (0..3).map(|axis| model_from_mesh.matrix3.col(axis).length()).fold(0.0, f32::max);
            let drawable = bounds.min.is_finite() && bounds.max.is_finite() && mesh.levels[0].count > 0;
            // The cofactors serve as the inverse's transpose, and a flattened part has them too.
            let Mat3A { x_axis: x, y_axis: y, z_axis: z } = model_from_mesh.matrix3 / stretch;
            let mirrored = x.cross(y).dot(z) < 0.0;
            let model_from_mesh_normal =
                Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if mirrored { -1.0 } else { 1.0 };
            drawable.then_some(Part {
                mesh,
                material,
                model_from_mesh,
                model_from_mesh_normal,
                mirrored,
                bounds,
                skin,
                stretch,
            })
        }))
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
