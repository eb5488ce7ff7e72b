//! Loaded meshes, materials and models, each with its backend's resource.

use std::sync::Arc;

use glam::{Affine3A, Mat3A};

use super::backend::Backend;
use crate::kit::scene::view::transformed_bounds;
use crate::wire::{self, AlphaMode, BlobId, Bounds, DetailLevel, Morph, Rig, Skin, Topology};

/// A mesh blob that the backend has loaded.
pub struct LoadedMesh<B: Backend> {
    pub id: BlobId,
    pub resource: B::Mesh,
    pub topology: Topology,
    pub(crate) bounds: Bounds,
    /// The levels of detail, finest first. There is at least one.
    pub(crate) levels: Vec<DetailLevel>,
}

/// A material blob that the backend has loaded.
pub struct LoadedMaterial<B: Backend> {
    pub id: BlobId,
    pub resource: B::Material,
    pub values: wire::Material,
}

/// One mesh of a model, with its material and its transform.
pub struct LoadedPart<B: Backend> {
    pub mesh: Arc<LoadedMesh<B>>,
    pub material: Arc<LoadedMaterial<B>>,
    pub model_from_mesh: Affine3A,
    /// The normal matrix. Its results are not of unit length.
    pub model_from_mesh_normal: Mat3A,
    pub mirrored: bool,
    /// The bounding box in model space.
    pub bounds: Bounds,
    /// The joints that move the part while a clip plays, if any do.
    pub skin: Option<Skin>,
    /// The morph targets that deform it then.
    pub morph: Option<Morph>,
    /// The largest scale factor of `model_from_mesh`.
    max_scale: f32,
}

impl<B: Backend> LoadedPart<B> {
    /// Returns `None` if the mesh is empty or its transformed bounds aren't finite.
    pub(crate) fn new(
        mesh: Arc<LoadedMesh<B>>,
        material: Arc<LoadedMaterial<B>>,
        model_from_mesh: Affine3A,
        (skin, morph): (Option<Skin>, Option<Morph>),
    ) -> Option<Self> {
        let bounds = transformed_bounds(&mesh.bounds, &model_from_mesh);
        let max_scale = (0..3).map(|axis| model_from_mesh.matrix3.col(axis).length()).fold(0.0, f32::max);
        let is_drawable = bounds.min.is_finite() && bounds.max.is_finite() && mesh.levels[0].count > 0;
        // The cofactor matrix serves as the inverse transpose, and exists even if a scale is zero.
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = model_from_mesh.matrix3 / max_scale;
        let mirrored = x.cross(y).dot(z) < 0.0;
        let model_from_mesh_normal =
            Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if mirrored { -1.0 } else { 1.0 };
        let part =
            Self { mesh, material, model_from_mesh, model_from_mesh_normal, mirrored, bounds, skin, morph, max_scale };
        is_drawable.then_some(part)
    }

    /// Returns the coarsest level whose error is at most `error`, in the model's units.
    pub fn level(&self, error: f32) -> DetailLevel {
        let levels = &self.mesh.levels;
        levels[levels[1..].iter().take_while(|level| error > 0.0 && level.error * self.max_scale <= error).count()]
    }

    /// Returns whether the part is alpha-blended.
    pub fn is_transparent(&self) -> bool {
        self.material.values.alpha_mode == AlphaMode::BLEND
    }
}

/// A model's parts and rig, and the table from which its LOD is chosen.
pub struct LoadedModel<B: Backend> {
    /// A hash that tells this model from others.
    pub key: u64,
    pub parts: Vec<LoadedPart<B>>,
    pub rig: Rig,
    /// A bounding box that holds every pose.
    pub bounds: Bounds,
    /// The error of each of the model's LODs, in its own units. The first is 0, and the rest rise.
    pub lod_errors: Vec<f32>,
    /// Whether any part is alpha-blended, and so must be sorted by distance.
    pub is_transparent: bool,
    /// The number of indices drawn at each LOD.
    pub lod_index_counts: Vec<u64>,
}

impl<B: Backend> LoadedModel<B> {
    pub(crate) fn new(id: BlobId, parts: Vec<LoadedPart<B>>, rig: Rig) -> Self {
        let errors =
            parts.iter().flat_map(|part| part.mesh.levels[1..].iter().map(|level| level.error * part.max_scale));
        let mut lod_errors: Vec<f32> = errors.filter(|error| error.is_finite()).map(|error| error.max(1e-30)).collect();
        // LODs with nearly equal errors would only split batches, so they are merged and keep the greater error.
        lod_errors.sort_by(|a, b| b.total_cmp(a));
        lod_errors.dedup_by(|lesser, greater| *lesser * 1.2 > *greater);
        lod_errors.truncate(u8::MAX.into());
        lod_errors.push(0.0);
        lod_errors.reverse();
        let index_count = |&error: &f32| parts.iter().map(|part| u64::from(part.level(error).count)).sum();
        let bounded_skins = rig.skins.iter().filter(|skin| skin.reach.is_finite());
        let posed = bounded_skins.map(|skin| Bounds::around(glam::Vec3::ZERO, skin.reach));
        Self {
            lod_index_counts: lod_errors.iter().map(index_count).collect(),
            key: short_key(id),
            bounds: parts.iter().map(|part| part.bounds).chain(posed).fold(Bounds::EMPTY, Bounds::union),
            lod_errors,
            is_transparent: parts.iter().any(LoadedPart::is_transparent),
            parts,
            rig,
        }
    }
}

/// Returns the first 64 bits of a blob's id.
pub fn short_key(id: BlobId) -> u64 {
    bytemuck::pod_read_unaligned(&id.0[..8])
}
