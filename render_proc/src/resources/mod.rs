//! GPU resources that outlive a frame: meshes, textures, materials and static instance buffers.

mod material;
mod mesh;
mod uploader;

pub use material::MaterialFeatures;
pub use uploader::Uploader;
