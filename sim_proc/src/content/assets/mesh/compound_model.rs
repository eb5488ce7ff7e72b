//! Building one model from several shapes.

use farfield_shm::wire::{BlobId, Material, Part};
use glam::{DAffine3, DMat4};

use super::mesh_data::MeshData;
use super::model_blob::{store_material, store_model};
use super::model_for_blueprint::{shape_material, unit_mesh, unit_shape};
use crate::content::assets::blob_library::Library;
use crate::content::error::{at_most, require};
use crate::content::{Extent, Invalid, Spawn};
use crate::limits::MAX_ENTITY_PARTS;

impl Spawn {
    /// Returns an entity that is drawn as all these parts together, and collides as them if it is dynamic. Each must
    /// have a shape.
    pub(crate) fn of_parts(pieces: &[Self], library: &Library) -> Result<Self, Invalid> {
        require(!pieces.is_empty(), "", "is empty", "list some, such as `[{ shape = { box = 1 } }]`")?;
        at_most("", pieces.len(), MAX_ENTITY_PARTS, "parts")?;
        let mut whole = Self::model(assemble(pieces, library)?);
        let part = |piece: &Self| {
            let (position, rotation) = (piece.position, piece.rotation);
            piece.blueprint.shape.clone().map(|shape| crate::content::Part { shape, position, rotation })
        };
        whole.blueprint.parts = pieces.iter().filter_map(part).collect();
        Ok(whole)
    }
}

fn assemble(pieces: &[Spawn], library: &Library) -> Result<BlobId, Invalid> {
    let (mut parts, mut extent) = (Vec::new(), Extent::EMPTY);
    for piece in pieces {
        let shape =
            piece.blueprint.shape.as_ref().ok_or_else(|| Invalid::new("", "has one with no `shape`", "give it one"))?;
        let (unit, scale) = unit_shape(shape);
        // LODs are added when the model is drawn, because its id must be the same on every machine.
        let mesh = MeshData { lods: Vec::new(), ..unit_mesh(unit)? };
        let placed = DAffine3::from_scale_rotation_translation(scale, piece.rotation, piece.position);
        let base_color = piece.color.extend(1.0).to_array();
        let material =
            store_material(Material { base_color, ..shape_material(shape, piece.blueprint.surface) }, library);
        let model_from_mesh = DMat4::from(placed).as_mat4().to_cols_array();
        parts.push(Part { mesh: mesh.store(library), material, model_from_mesh });
        extent = extent.union(mesh.extent().transformed(placed));
    }
    Ok(store_model(&parts, extent, library))
}
