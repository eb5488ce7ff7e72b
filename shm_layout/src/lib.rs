//! The contract between a Farfield simulation and its renderers.
//!
//! A simulation owns the absolute f64 world and publishes it as cell-relative f32 packets. A
//! renderer subtracts its own camera's cell, as integers, and draws what is left. Two simpler
//! designs were rejected: rebasing the simulation changes its rounding, and with it every recorded
//! replay; and camera-relative packets would tie a world to one renderer.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `kit` | yes | The reader kit, `kit`, which turns packets and blobs into a renderer's draw list. |
//! | `process` | no | Logging, signals, heartbeats and child processes, for Farfield's own programs. |
//! | `tokio` | no | Asynchronous local sockets, for Farfield's gateway and mirror. |
//!
//! With no features the crate is the contract alone: coordinates, formats, the ring and its endpoints.

#[doc(hidden)]
pub mod cache;
pub mod coords;
pub mod endpoint;
#[cfg(feature = "kit")]
pub mod kit;
pub mod limits;
#[doc(hidden)]
pub mod os;
#[cfg(feature = "process")]
#[doc(hidden)]
pub mod process;
#[doc(hidden)]
pub mod rate;
mod transport;
pub mod wire;

pub use endpoint::{Link, Reader, ReaderStats, Writer};
pub use glam;
pub use transport::{
    Address, BlobError, BlobStore, Manifest, NAME_VARIABLE, RUNTIME_DIR_VARIABLE, TransportError, Version, WorldName,
};
#[doc(hidden)]
pub use transport::{Lease, clear_world};
