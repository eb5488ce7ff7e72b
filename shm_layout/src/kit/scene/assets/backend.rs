//! The traits through which the loader reads blobs and turns them into a renderer's resources.

use std::sync::Arc;

use crate::wire::{self, BlobId, FormatError, Instance};

/// Why a blob can't be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoadError {
    /// The blob isn't in the store. A newer packet may not need it.
    Missing(BlobId),
    /// The blob can never be used, for the given reason.
    Unusable(String),
}

impl From<FormatError> for LoadError {
    fn from(error: FormatError) -> Self {
        Self::Unusable(error.to_string())
    }
}

/// A store that blobs are read from.
pub trait BlobSource {
    fn read(&self, id: BlobId) -> Result<Vec<u8>, LoadError>;
}

/// Turns validated blobs into a renderer's resources. Each resource is dropped once nothing uses it.
pub trait Backend: Send + 'static {
    type Mesh: Send + Sync;
    type Texture: Send + Sync;
    type Material: Send + Sync;
    type Instances: Send + Sync;

    /// Whether a [`LoaderThread`](crate::kit::scene::LoaderThread) also passes on the bytes of each packet.
    const KEEPS_PACKETS: bool = false;

    fn mesh(&self, mesh: &wire::Mesh) -> Result<Self::Mesh, LoadError>;
    fn texture(&self, texture: &wire::Texture) -> Result<Self::Texture, LoadError>;
    /// `maps` are in the order of [`wire::Material::maps`].
    fn material(&self, material: &wire::Material, maps: [Option<Arc<Self::Texture>>; 5]) -> Self::Material;
    fn instances(&self, instances: &[Instance]) -> Result<Self::Instances, LoadError>;
}
