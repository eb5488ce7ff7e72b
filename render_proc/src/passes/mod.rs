//! The render passes and their shaders. Pipelines persist, and all other data is rewritten each frame.
//!
//! Shaders work in metres from the eye, along the axes of its space. An instance gets there from its cell by one
//! subtraction, which is exact for anything nearby.
//!
//! Every `.wgsl` file is in this folder, and `shaders.rs` lists which of them make up each shader.

mod atmosphere_luts;
mod lighting;
mod lines;
mod meshes;
mod output;
mod picking;
mod shaders;
mod shadow_cascades;
mod shadow_maps;
mod sky;
mod upscale;
mod water;

pub use atmosphere_luts::AtmosphereLuts;
pub use lighting::{FrameLights, Lighting, LightingKey};
pub use lines::{LinePass, cell_edges};
pub use meshes::{MeshPass, MeshPipelines};
pub use output::OutputPass;
pub use picking::{PickHit, pick, pick_matrix};
pub use shaders::{ShaderFolder, Shaders};
pub use shadow_cascades::ShadowCascades;
pub use shadow_maps::ShadowMaps;
pub use sky::{Sky, SunLight};
pub use upscale::Upscaler;
pub use water::Waters;
