//! The blobs that a world's entities are made of.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use farfield_shm::wire::BlobId;

/// Models, meshes, materials and textures, by hash. Clones share one store.
#[derive(Clone, Debug, Default)]
pub struct Library {
    blobs: Arc<RwLock<HashMap<BlobId, Arc<[u8]>>>>,
}

impl Library {
    /// Keeps a blob, and returns its name.
    pub fn add(&self, bytes: &[u8]) -> BlobId {
        let id = BlobId::of(bytes);
        self.blobs.write().unwrap_or_else(PoisonError::into_inner).entry(id).or_insert_with(|| bytes.into());
        id
    }

    /// The blob of that name.
    pub fn get(&self, id: BlobId) -> Option<Arc<[u8]>> {
        self.blobs.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned()
    }
}
