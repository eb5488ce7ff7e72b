//! The transport between processes: the packet ring, the blob store, and the runtime folder through which readers
//! find both.

mod blob_store;
mod checksum_copy;
mod error;
mod lease;
mod lock_file;
mod manifest;
mod ring;
mod world_lock;
mod world_name;

/// The atomics and copy routines that the ring uses. The loom test compiles the ring against its own versions.
mod primitives {
    pub(super) use std::sync::atomic::{AtomicU64, fence};

    pub(super) use super::checksum_copy::{load_words, store_words};
}

pub use blob_store::{BlobError, BlobStore};
pub use error::TransportError;
pub use lease::Lease;
pub use manifest::{Address, Manifest, Version};
pub(crate) use ring::{Head, ReadOutcome, Ring, RingError, RingLayout};
pub(crate) use world_lock::WorldLock;
pub use world_lock::clear_world;
pub use world_name::{NAME_VARIABLE, RUNTIME_DIR_VARIABLE, WorldName};
