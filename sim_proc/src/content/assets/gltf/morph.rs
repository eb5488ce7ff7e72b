//! Morph targets: baking their default weights into a mesh, and keeping their offsets for clips.

use farfield_shm::wire::{MorphDelta, Topology};
use glam::Vec3;
use gltf::json::mesh::Primitive;

use super::accessor::Accessor;
use super::document::{GltfDocument, item, malformed};
use super::resources::GltfResources;
use crate::content::Invalid;
use crate::content::assets::mesh::{MeshData, face_normal};

/// The accessors of a target's offsets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MorphTarget {
    positions: Option<usize>,
    normals: Option<usize>,
}

/// Returns the weight at rest of each target of a mesh, as `node` places it.
pub(super) fn rest_weights(document: &GltfDocument, mesh: usize, node: Option<usize>) -> Result<Vec<f32>, Invalid> {
    let mesh = item(&document.meshes, mesh, "meshes")?;
    let targets = mesh.primitives.first().and_then(|first| first.targets.as_ref()).map_or(0, Vec::len);
    let given = node.and_then(|node| document.nodes[node].weights.as_ref()).or(mesh.weights.as_ref());
    Ok(given.into_iter().flatten().copied().chain(std::iter::repeat(0.0)).take(targets).collect())
}

impl MorphTarget {
    pub fn all_of(primitive: &Primitive) -> Vec<Self> {
        let targets = primitive.targets.iter().flatten();
        targets
            .map(|it| Self { positions: it.positions.map(|at| at.value()), normals: it.normals.map(|at| at.value()) })
            .collect()
    }

    /// Returns the target's offsets at these vertices of the file.
    pub fn read(self, resources: &GltfResources<'_>, vertices: &[u32]) -> Result<Vec<MorphDelta>, Invalid> {
        resources.take_bytes((vertices.len() * size_of::<MorphDelta>()) as u64)?;
        let open = |index: Option<usize>| index.map(|index| Accessor::open(resources, index, &[3])).transpose();
        let (positions, normals) = (open(self.positions)?, open(self.normals)?);
        let offset = |from: &Option<Accessor<'_>>, vertex: usize| match from {
            None => Ok(Vec3::ZERO),
            Some(from) if vertex >= from.count => Err(malformed("has fewer elements than `POSITION`")),
            Some(from) => Some(Vec3::from(from.get(vertex)))
                .filter(|offset| offset.is_finite())
                .ok_or_else(|| malformed(format!("is NaN or infinite at vertex {vertex}"))),
        };
        let delta = |at| Ok(MorphDelta { position: offset(&positions, at)?, normal: offset(&normals, at)? });
        vertices.iter().map(|&vertex| delta(vertex as usize)).collect()
    }
}

/// Moves a mesh's vertices by a weighted target.
pub(super) fn apply(mesh: &mut MeshData, deltas: &[MorphDelta], weight: f32) {
    mesh.positions.iter_mut().zip(deltas).for_each(|(position, delta)| *position += delta.position * weight);
    mesh.normals.iter_mut().zip(deltas).for_each(|(normal, delta)| *normal += delta.normal * weight);
}

/// Makes the normals of a flat-shaded mesh follow its faces through each target.
pub(super) fn turn_face_normals(mesh: &mut MeshData) {
    debug_assert!(mesh.topology == Topology::TRIANGLES && mesh.positions.len() == mesh.indices.len());
    let faces = mesh.positions.as_chunks::<3>().0.iter().zip(mesh.normals.iter().step_by(3)).cycle();
    for (deltas, (corners, &normal)) in mesh.morph_deltas.as_chunks_mut::<3>().0.iter_mut().zip(faces) {
        let turned = face_normal(std::array::from_fn(|at| (corners[at] + deltas[at].position).as_dvec3()));
        deltas.iter_mut().for_each(|delta| delta.normal = turned - normal);
    }
}
