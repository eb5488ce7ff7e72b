//! Tests that use packets and blobs encoded in memory. Tests with real processes are in the launcher.

pub(crate) mod fixtures;
mod gpu_harness;
pub(crate) mod mock_renderer;

mod animation;
mod atmosphere;
mod corrupt_input;
mod ellipsoid;
mod glass_and_clearcoat;
mod lighting;
mod lod;
mod materials;
mod morphs;
mod orbits;
mod overlays;
mod playback;
mod precision;
mod spaces;
mod streaming;
mod water;
