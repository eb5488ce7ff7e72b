//! From shapes to blobs, and from blobs back to triangles.

mod appearance;
mod assembly;
mod extent;
mod hull;
mod levels;
mod mesh_data;
mod model;
mod primitives;

pub use appearance::{Appearance, appearance};
pub use extent::Extent;
pub(super) use extent::{cell_extent, shape_extent};
pub(super) use hull::convex_hull;
pub(super) use levels::adapter;
pub(super) use mesh_data::{MeshData, face_normal};
pub use model::model_triangles;
pub(super) use model::{
    count_triangles, model_from_mesh, store_material, store_model, store_plain_model, store_rigged_model, unreadable,
};
pub(super) use primitives::BOX_FACES;
