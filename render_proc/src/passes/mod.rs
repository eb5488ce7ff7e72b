//! What the GPU does in a frame. Pipelines last; the rest is written afresh each frame.
//!
//! Shaders work in metres from the eye, along its space's axes. An instance reaches that from its
//! cell by one subtraction, which is exact for whatever is near.

mod air_tables;
mod bound;
mod cascades;
mod enlarge;
mod lighting;
mod lines;
mod output;
mod pick;
mod pipelines;
mod poses;
mod shaders;
mod shadows;
mod sky;
mod slots;
mod surfaces;
mod upload;

pub use air_tables::AirTables;
pub use cascades::{Cascades, SunView};
pub use enlarge::Enlarger;
pub use lighting::{Illumination, Lighting};
pub use lines::{Lines, cell_edges};
pub use output::Output;
pub use pick::{Picked, narrowed, pick};
pub use pipelines::{Lights, Pipelines};
use shaders::Shader;
pub use shaders::{ShaderFolder, Shaders};
pub use shadows::ShadowMaps;
pub use sky::{Sky, Sun};
pub use surfaces::Surfaces;
pub use upload::Uploader;
