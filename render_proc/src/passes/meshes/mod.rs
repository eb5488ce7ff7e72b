//! Draws the draw list's meshes, for the camera, the shadow maps and picking.

mod bind_cache;
mod joint_palette;
mod mesh_pass;
mod pipelines;

pub use mesh_pass::MeshPass;
pub use pipelines::MeshPipelines;
