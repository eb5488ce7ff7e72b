//! The contract between a Farfield simulation and its renderers.
//!
//! A simulation owns the absolute f64 world and publishes it as cell-relative f32 packets. A
//! renderer subtracts its own camera's cell, as integers, and draws what is left. Two simpler
//! designs were rejected: rebasing the simulation changes its rounding, and with it every recorded
//! replay; and camera-relative packets would tie a world to one renderer.

#[doc(hidden)]
pub mod cache;
pub mod coords;
pub mod endpoint;
pub mod kit;
pub mod limits;
#[doc(hidden)]
pub mod process;
mod transport;
pub mod wire;

pub use endpoint::{Link, Reader, ReaderStats, Writer};
pub use glam;
pub use transport::{
    Address, BlobError, BlobStore, Manifest, NAME_VARIABLE, RUNTIME_DIR_VARIABLE, TransportError, Version, WorldName,
};
#[doc(hidden)]
pub use transport::{Lease, clear_world};
