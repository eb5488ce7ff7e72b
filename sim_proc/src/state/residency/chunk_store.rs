//! The store that frozen chunks are written to when they are evicted from memory.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use farfield_shm::wire::BlobId;
use rustc_hash::FxHashMap;

/// Where frozen cells are kept, by the hash of their bytes.
pub trait ChunkStore: Send + Sync {
    /// Keeps the bytes, and returns their name. The error says what went wrong, and where.
    fn store(&self, bytes: &[u8]) -> Result<BlobId, String>;

    /// The bytes of that name, checked against it.
    fn fetch(&self, id: BlobId) -> Result<Vec<u8>, String>;

    /// Keeps `id` from being collected for as long as the result lives. It is called before `id` is
    /// stored. A store that never collects garbage can leave it as it is.
    fn hold(&self, _id: BlobId) -> Arc<()> {
        Arc::default()
    }
}

/// Bytes in a chunk store, which stay there while any clone of this lives. Dropping it takes no lock and
/// touches no disk, so a tick may.
#[derive(Clone)]
pub(crate) struct StoredBlob {
    pub id: BlobId,
    chunk_store: Arc<dyn ChunkStore>,
    _hold: Arc<()>,
}

impl StoredBlob {
    pub fn make(bytes: &[u8], chunk_store: &Arc<dyn ChunkStore>) -> Result<Self, String> {
        let stored_blob = Self::existing(BlobId::of(bytes), chunk_store);
        chunk_store.store(bytes).map(|_| stored_blob)
    }

    pub fn existing(id: BlobId, chunk_store: &Arc<dyn ChunkStore>) -> Self {
        Self { id, chunk_store: chunk_store.clone(), _hold: chunk_store.hold(id) }
    }

    pub fn is_in(&self, chunk_store: &Arc<dyn ChunkStore>) -> bool {
        Arc::ptr_eq(&self.chunk_store, chunk_store)
    }

    pub fn fetch(&self) -> Result<Vec<u8>, String> {
        self.chunk_store.fetch(self.id)
    }
}

/// A chunk store's record of the blobs that are [pinned](ChunkStore::hold).
#[derive(Debug, Default)]
pub(crate) struct Pins(Mutex<FxHashMap<BlobId, Weak<()>>>);

impl Pins {
    pub fn hold(&self, id: BlobId) -> Arc<()> {
        let mut holds = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if holds.len() == holds.capacity() {
            holds.retain(|_, hold| hold.strong_count() > 0);
            // The room pays for the next search.
            let room = holds.len() / 2;
            holds.reserve(room);
        }
        let known = holds.entry(id).or_default();
        let hold = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&hold);
        hold
    }

    pub fn is_held(&self, id: BlobId) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&id).is_some_and(|hold| hold.strong_count() > 0)
    }
}
