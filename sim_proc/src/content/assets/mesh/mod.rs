//! Meshes and models: building them from shapes, generating their LODs, and reading their triangles back.

mod compound_model;
mod equipment_models;
mod lod;
mod mesh_data;
mod model_blob;
mod model_for_blueprint;
mod primitives;

pub(super) use self::lod::position_adapter;
pub(in crate::content) use self::mesh_data::MeshData;
pub(crate) use self::mesh_data::TileMesh;
pub(super) use self::mesh_data::face_normal;
pub(crate) use self::model_blob::model_lights;
pub use self::model_blob::model_triangles;
pub(in crate::content) use self::model_blob::{count_triangles, store_material, store_model, store_plain_model};
pub(super) use self::model_blob::{invalid_model, model_from_mesh, store_rigged_model};
pub(crate) use self::model_for_blueprint::Appearance;
pub use self::model_for_blueprint::appearance;
pub(in crate::content) use self::model_for_blueprint::water_material;
pub(super) use self::primitives::BOX_FACES;
