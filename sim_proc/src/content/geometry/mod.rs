//! From shapes to blobs, and from blobs back to triangles.

mod appearance;
mod extent;
mod hull;
mod mesh_data;
mod model;
mod primitives;

pub use appearance::{Appearance, appearance};
pub use extent::Extent;
pub(super) use hull::convex_hull;
pub use model::model_triangles;
