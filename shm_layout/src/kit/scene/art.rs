//! Models and their parts, as a backend holds them.

use std::sync::Arc;

use glam::{Affine3A, Mat3A};

use super::Backend;
use super::volume::transformed;
use crate::wire::{self, AlphaMode, BlobId, Bounds, DetailLevel, Rig, Skin, Topology};

pub struct Mesh<B: Backend> {
    pub id: BlobId,
    pub drawable: B::Mesh,
    pub topology: Topology,
    pub(super) bounds: Bounds,
    /// At least one, from the finest on.
    pub(super) levels: Vec<DetailLevel>,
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
    /// `None` if it has nothing to draw, or no finite place.
    pub(super) fn new(
        mesh: Arc<Mesh<B>>,
        material: Arc<Material<B>>,
        model_from_mesh: Affine3A,
        skin: Option<Skin>,
    ) -> Option<Self> {
        let bounds = transformed(&mesh.bounds, &model_from_mesh);
        let stretch = (0..3).map(|axis| model_from_mesh.matrix3.col(axis).length()).fold(0.0, f32::max);
        let drawable = bounds.min.is_finite() && bounds.max.is_finite() && mesh.levels[0].count > 0;
        // The cofactors serve as the inverse's transpose, and a flattened part has them too.
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = model_from_mesh.matrix3 / stretch;
        let mirrored = x.cross(y).dot(z) < 0.0;
        let model_from_mesh_normal =
            Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if mirrored { -1.0 } else { 1.0 };
        let part = Self { mesh, material, model_from_mesh, model_from_mesh_normal, mirrored, bounds, skin, stretch };
        drawable.then_some(part)
    }

    /// The coarsest level that strays no more than `error`, in the model's units.
    pub fn level(&self, error: f32) -> DetailLevel {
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
    pub(super) fn new(id: BlobId, parts: Vec<Part<B>>, rig: Rig) -> Self {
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
