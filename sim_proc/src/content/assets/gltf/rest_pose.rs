//! Putting a skinned mesh in the pose that its nodes have at rest.

use farfield_shm::wire::{Influence, MorphDelta};
use glam::{DAffine3, DMat3, DVec3};

use crate::content::Extent;
use crate::content::assets::mesh::MeshData;

/// The fraction of a mesh's size by which a pose may move a vertex, and still count as the bind pose.
const TOLERANCE: f64 = 1e-3;

/// How a skinned mesh is placed when no clip plays.
pub(super) struct RestPose {
    pub model_from_mesh: DAffine3,
    /// The offsets that take the vertices back to the bind pose. It is empty if they were not moved.
    pub to_bind_pose: Vec<MorphDelta>,
}

impl RestPose {
    /// Moves the vertices to where the `joints`' skinning matrices put them, unless one transform does that for all.
    /// Each joint that has any weight must be among them.
    pub fn bake(mesh: &mut MeshData, joints: &[DAffine3]) -> Self {
        let Influence { joints: first, weights } = mesh.influences[0];
        let rigid = joints[usize::from(first[(0..4).max_by_key(|&lane| weights[lane]).unwrap_or_default()])];
        let vertices = || mesh.positions.iter().map(|position| position.as_dvec3()).zip(&mesh.influences);
        let allowed = TOLERANCE * Extent::of(vertices().map(|(at, _)| rigid.transform_point3(at))).size().length();
        let error =
            |(at, influence)| blend(joints, influence).transform_point3(at).distance(rigid.transform_point3(at));
        if vertices().map(error).all(|error| error <= allowed) {
            return Self { model_from_mesh: rigid, to_bind_pose: Vec::new() };
        }

        // A mirrored skin stays a mirrored part, so its triangles keep their winding.
        let mirror = DMat3::from_diagonal(DVec3::ONE.with_x(rigid.matrix3.determinant().signum()));
        let model_from_mesh = DAffine3::from_mat3_translation(mirror, rigid.translation);
        let mesh_from_model = model_from_mesh.inverse();
        let mut to_bind_pose = vec![MorphDelta::default(); mesh.positions.len()];
        for (vertex, back) in to_bind_pose.iter_mut().enumerate() {
            let skinning = mesh_from_model * blend(joints, &mesh.influences[vertex]);
            let position = &mut mesh.positions[vertex];
            let posed = skinning.transform_point3(position.as_dvec3()).as_vec3();
            back.position = std::mem::replace(position, posed) - posed;
            if let Some(normal) = mesh.normals.get_mut(vertex) {
                let turned = skinning.matrix3.inverse().transpose() * normal.as_dvec3();
                let posed = turned.try_normalize().map_or(*normal, |turned| turned.as_vec3());
                back.normal = std::mem::replace(normal, posed) - posed;
            }
        }
        Self { model_from_mesh, to_bind_pose }
    }
}

/// Returns the weighted mean of a vertex's skinning matrices.
fn blend(joints: &[DAffine3], influence: &Influence) -> DAffine3 {
    let total: f64 = influence.weights.map(f64::from).iter().sum();
    let mut mean = DAffine3::ZERO;
    for (joint, weight) in influence.joints.into_iter().zip(influence.weights).filter(|(_, weight)| *weight > 0) {
        let (joint, share) = (joints[usize::from(joint)], f64::from(weight) / total);
        mean.matrix3 += joint.matrix3 * share;
        mean.translation += joint.translation * share;
    }
    mean
}
