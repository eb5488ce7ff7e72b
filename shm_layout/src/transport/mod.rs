//! How bytes get from one process to another: the ring in its segment, the blob store, and the
//! runtime folder through which both are found.

mod blob_store;
mod copy;
mod error;
mod lock;
mod manifest;
pub(crate) mod os;
mod ring;
mod segment;
mod world_name;

/// What the ring is built from. The model checker compiles the ring against its own.
mod primitives {
    pub(super) use std::sync::atomic::{AtomicU64, fence};

    pub(super) use super::copy::{load_words, store_words};
}

pub use blob_store::{BlobError, BlobStore};
pub use error::TransportError;
pub(crate) use lock::WorldLock;
pub use lock::{Lease, clear_world};
pub(crate) use manifest::BLOBS_FOLDER;
pub use manifest::{Address, Manifest, Version};
pub(crate) use ring::{Head, Read, Ring, RingError, Shape};
pub(crate) use segment::Segment;
pub use world_name::{NAME_VARIABLE, RUNTIME_DIR_VARIABLE, WorldName};
