//! Writing model blobs, and reading their triangles back.

use std::collections::hash_map::{Entry, HashMap};

use farfield_shm::wire::{
    self, BlobId, ContainerKind, Encoder, FormatError, Material, Mesh, Model, ModelInfo, ModelLight, Part, Rig,
    Topology,
};
use glam::{DAffine3, DMat4, DVec3, Mat4, Vec3};

use super::mesh_data::MeshData;
use crate::content::assets::blob_library::Library;
use crate::content::{Extent, Invalid, Light, LightKind};
use crate::limits::MAX_MODEL_LIGHTS;

pub(in crate::content) fn store_material(material: Material, library: &Library) -> BlobId {
    library.add(Encoder::new(ContainerKind::MATERIAL, 1).section(&[material]).finish())
}

pub(in crate::content) fn store_model(parts: &[Part], extent: Extent, library: &Library) -> BlobId {
    store_rigged_model(parts, &Rig::default(), &[], extent, library)
}

pub(in crate::content) fn store_rigged_model(
    parts: &[Part],
    rig: &Rig,
    lights: &[ModelLight],
    extent: Extent,
    library: &Library,
) -> BlobId {
    // The size of the table is part of the id, so it has no room for morphs or lights that aren't there.
    let rig_sections = if rig.clips.is_empty() { 0 } else { Rig::SECTIONS - usize::from(rig.morphs.is_empty()) };
    let mut encoder = Encoder::new(ContainerKind::MODEL, 2 + rig_sections + usize::from(!lights.is_empty()));
    rig.encode(encoder.section(&[ModelInfo { bounds: extent.to_bounds() }]).section(parts));
    library.add(encoder.section(lights).finish())
}

/// Stores a model of one mesh.
pub(in crate::content) fn store_plain_model(mesh: &MeshData, material: Material, library: &Library) -> BlobId {
    let (material, model_from_mesh) = (store_material(material, library), Mat4::IDENTITY.to_cols_array());
    store_model(&[Part { mesh: mesh.store(library), material, model_from_mesh }], mesh.extent(), library)
}

pub(in crate::content) fn model_from_mesh(part: &Part) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&part.model_from_mesh.map(f64::from)))
}

pub(in crate::content) fn invalid_model(error: FormatError) -> Invalid {
    Invalid::new("model", format!("names a blob that is not a sound model ({error})"), "import the model again")
}

/// Returns the vertices and triangles of a model in its local axes, before the blueprint's scale. They wind
/// counter-clockwise from outside, in mirrored parts too. Points and lines are left out, so there may be none.
pub fn model_triangles(model: BlobId, library: &Library) -> Result<(Vec<DVec3>, Vec<[u32; 3]>), Invalid> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for part in Model::parse(&library.require(model, "model")?).map_err(invalid_model)?.parts.iter() {
        let bytes = library.require(part.mesh, "model")?;
        let mesh = Mesh::parse(&bytes).map_err(invalid_model)?;
        if mesh.info.topology != Topology::TRIANGLES {
            continue;
        }
        let (transform, first) = (model_from_mesh(&part), vertices.len() as u32);
        vertices.extend(mesh.positions.iter().map(|position| transform.transform_point3(position.0.as_dvec3())));
        let indices: Vec<u32> = mesh.finest_indices().iter().map(|index| first + index.0).collect();
        let mirrored = transform.matrix3.determinant() < 0.0;
        triangles.extend(indices.as_chunks().0.iter().map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }));
    }
    Ok((vertices, triangles))
}

/// Returns the number of triangles in a model's finest LOD.
pub(in crate::content) fn count_triangles(model: BlobId, library: &Library) -> Result<u64, Invalid> {
    let (mut counts, mut total) = (HashMap::new(), 0);
    for part in Model::parse(&library.require(model, "model")?).map_err(invalid_model)?.parts.iter() {
        total += match counts.entry(part.mesh) {
            Entry::Occupied(count) => *count.get(),
            Entry::Vacant(count) => {
                let bytes = library.require(part.mesh, "model")?;
                let mesh = Mesh::parse(&bytes).map_err(invalid_model)?;
                let has_triangles = mesh.info.topology == Topology::TRIANGLES;
                *count.insert(if has_triangles { mesh.finest_indices().len() as u64 / 3 } else { 0 })
            }
        };
    }
    Ok(total)
}

/// Returns the position, direction and description of each light in a model, before the blueprint's scale.
pub(crate) fn model_lights(model: BlobId, library: &Library) -> Vec<(Vec3, Vec3, Light)> {
    let Some(bytes) = library.get(model) else { return Vec::new() };
    let Ok(records) = Model::parse(&bytes).and_then(|model| model.container.records()) else { return Vec::new() };
    let lights = records.iter().take(MAX_MODEL_LIGHTS).map(|record| {
        let ModelLight { position, direction, color, range, inner_angle, outer_angle, kind, .. } = record;
        let kind = match kind {
            wire::LightKind::DIRECTIONAL => LightKind::Directional,
            wire::LightKind::SPOT => LightKind::Spot,
            _ => LightKind::Point,
        };
        (position, direction, Light { kind, color, range, inner_angle, outer_angle })
    });
    lights.collect()
}
