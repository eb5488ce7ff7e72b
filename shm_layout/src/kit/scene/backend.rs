//! Where blobs come from, and what is made of them.

use std::sync::Arc;

use crate::wire::{self, BlobId, FormatError, Instance};

/// Why a blob can't be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It isn't there. A newer packet may not need it.
    Missing(BlobId),
    /// It never will be of use, for this reason.
    Unusable(String),
}

impl From<FormatError> for Fault {
    fn from(error: FormatError) -> Self {
        Self::Unusable(error.to_string())
    }
}

/// Where blobs come from.
pub trait Blobs {
    fn read(&self, id: BlobId) -> Result<Vec<u8>, Fault>;
}

/// Turns validated blobs into something drawable. What it returns is dropped once nothing uses it.
pub trait Backend: Send + 'static {
    type Mesh: Send + Sync;
    type Texture: Send + Sync;
    type Material: Send + Sync;
    type Instances: Send + Sync;

    /// Whether a [`Feed`](super::Feed) hands on the bytes of each packet too.
    const KEEPS_PACKETS: bool = false;

    fn mesh(&self, mesh: &wire::Mesh) -> Result<Self::Mesh, Fault>;
    fn texture(&self, texture: &wire::Texture) -> Result<Self::Texture, Fault>;
    /// `maps` are in the order of [`wire::Material::maps`].
    fn material(&self, material: &wire::Material, maps: [Option<Arc<Self::Texture>>; 5]) -> Self::Material;
    fn instances(&self, instances: &[Instance]) -> Result<Self::Instances, Fault>;
}
