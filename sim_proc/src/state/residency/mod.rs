//! Keeping frozen and generated content in memory, or loading it again when it has been evicted.
//!
//! Nothing here decides what happens in the world. It only decides how long a tick takes.

mod chunk_store;
mod generated_cache;
mod lazy_value;
mod tracker;

pub use chunk_store::ChunkStore;
pub(crate) use chunk_store::{Pins, StoredBlob};
pub(crate) use generated_cache::GeneratedCache;
pub(crate) use lazy_value::LazyValue;
pub(crate) use tracker::{Evictable, LoadMode, ResidencyEntry, ResidencyTracker};
