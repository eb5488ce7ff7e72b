//! Loads blobs into a renderer's resources through a [`Backend`], and caches them.

mod asset_cache;
mod backend;
mod blob_cache;
mod model;
mod static_node;

pub use asset_cache::{AssetCache, MissingBlob};
pub use backend::{Backend, BlobSource, LoadError};
pub use model::{LoadedModel, LoadedPart};
pub use static_node::{StaticBatch, StaticNode, instance_transform, is_mirrored};
