//! Farfield's simulation: a deterministic f64 world that can be programmed, saved and replayed.

#![forbid(unsafe_code)]

pub mod content;
pub mod limits;
mod physics;
#[doc(hidden)]
pub mod publish;
pub mod world;

pub use {farfield_shm as shm, glam, libm, serde_json};
