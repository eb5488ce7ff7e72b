//! Generating a mesh's levels of detail (LODs) with meshoptimizer.
//!
//! LODs are added when a model is first drawn, and not on import. A model's id is part of the world's state, so it must
//! not depend on how a C++ compiler rounds.

use std::collections::hash_map::{Entry, HashMap};

use farfield_shm::wire::{BlobId, Mesh, Model, Part, Rig, Topology};
use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter, simplify_with_attributes_and_locks};

use super::mesh_data::MeshData;
use super::model_blob::{invalid_model, store_rigged_model};
use crate::content::Invalid;
use crate::content::assets::blob_library::Library;

/// An LOD with fewer triangles than this is not simplified further.
const MIN_TRIANGLES: usize = 48;
/// The weight of an error in each attribute, relative to a position error of the mesh's whole width.
const NORMAL_WEIGHT: f32 = 0.25;
const UV_WEIGHT: f32 = 1.0;
const COLOR_WEIGHT: f32 = 0.5;

/// Returns a copy of the model, with LODs for each mesh that has none and is large enough to need them.
pub(super) fn with_lods(model: BlobId, library: &Library) -> Result<BlobId, Invalid> {
    let bytes = library.require(model, "model")?;
    let model = Model::parse(&bytes).map_err(invalid_model)?;
    let (mut parts, mut meshes): (Vec<Part>, _) = (model.parts.iter().collect(), HashMap::new());
    for part in &mut parts {
        part.mesh = match meshes.entry(part.mesh) {
            Entry::Occupied(done) => *done.get(),
            Entry::Vacant(slot) => {
                let bytes = library.require(part.mesh, "model")?;
                let mesh = Mesh::parse(&bytes).map_err(invalid_model)?;
                *slot.insert(if mesh.levels.len() > 1 {
                    part.mesh
                } else {
                    MeshData::from(mesh).with_generated_lods().store(library)
                })
            }
        };
    }
    let lights = Vec::from_iter(model.container.records().map_err(invalid_model)?.iter());
    Ok(store_rigged_model(&parts, &Rig::of(&model).map_err(invalid_model)?, &lights, model.info.bounds.into(), library))
}

impl MeshData {
    /// Adds LODs that share the mesh's vertices, each with about a third of the triangles of the one before.
    pub(super) fn with_generated_lods(mut self) -> Self {
        if self.topology != Topology::TRIANGLES || self.indices.len() < 3 * MIN_TRIANGLES {
            return self;
        }
        let (attributes, weights) = self.attributes();
        let (positions, unlocked) = (position_adapter(&self.positions), vec![false; self.positions.len()]);
        let simplify = |indices: &[u32], options: SimplifyOptions| {
            let (mut error, stride, target) = (0.0, size_of_val(&weights[..]), indices.len() / 9 * 3);
            let options = options | SimplifyOptions::ErrorAbsolute | SimplifyOptions::Sparse;
            let coarse = simplify_with_attributes_and_locks(
                indices,
                &positions,
                &attributes,
                &weights,
                stride,
                &unlocked,
                target,
                f32::MAX,
                options,
                Some(&mut error),
            );
            (!coarse.is_empty() && coarse.len() <= indices.len() * 2 / 3).then_some((error, coarse))
        };
        let mut levels: Vec<(f32, Vec<u32>)> = Vec::new();
        loop {
            let (total_error, finer) = levels.last().map_or((0.0, &self.indices), |(error, indices)| (*error, indices));
            // Attribute seams are preserved until that stops the simplifier. In a flat-shaded mesh, every edge is a
            // seam.
            let attempts = [SimplifyOptions::None, SimplifyOptions::Permissive];
            let lods =
                (finer.len() >= 3 * MIN_TRIANGLES).then(|| attempts.into_iter().find_map(|how| simplify(finer, how)));
            let Some((error, lods)) = lods.flatten() else { break };
            levels.push((total_error + error, lods));
        }
        self.lods = levels;
        self
    }

    /// Returns the interleaved vertex attributes, and their weights.
    fn attributes(&self) -> (Vec<f32>, Vec<f32>) {
        let lanes = [
            (NORMAL_WEIGHT, 3, self.normals.len()),
            (UV_WEIGHT, 2, self.uv0.len()),
            (COLOR_WEIGHT, 4, self.colors.len()),
        ];
        let weights: Vec<f32> = lanes.iter().filter(|lane| lane.2 > 0).flat_map(|lane| vec![lane.0; lane.1]).collect();
        let mut attributes = Vec::with_capacity(weights.len() * self.positions.len());
        for (vertex, normal) in self.normals.iter().enumerate() {
            attributes.extend(normal.to_array());
            attributes.extend(self.uv0.get(vertex).into_iter().flat_map(|uv| uv.to_array()));
            attributes.extend(self.colors.get(vertex).into_iter().flatten().map(|&lane| f32::from(lane) / 65_535.0));
        }
        (attributes, weights)
    }
}

/// Wraps positions for meshoptimizer.
pub(in crate::content) fn position_adapter(positions: &[Vec3]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0).expect("they are packed")
}
