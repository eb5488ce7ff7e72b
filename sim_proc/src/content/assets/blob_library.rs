//! The in-memory, content-addressed store of a world's blobs.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use farfield_shm::wire::{BlobId, Container};

use crate::content::Invalid;

/// A store of models, meshes, materials and textures, keyed by hash. Clones share the same store.
#[derive(Clone, Debug, Default)]
pub struct Library {
    store: Arc<RwLock<LibraryBlobs>>,
    /// The library that an overlay falls back to.
    parent: Option<Arc<Library>>,
}

#[derive(Debug, Default)]
struct LibraryBlobs {
    blobs: HashMap<BlobId, Arc<[u8]>>,
    /// The results of `get_or_build`, by the hash of their cache keys.
    built: HashMap<BlobId, BlobId>,
}

impl Library {
    /// Stores a blob, and returns its id.
    pub fn add(&self, bytes: &[u8]) -> BlobId {
        let id = BlobId::of(bytes);
        self.write().blobs.entry(id).or_insert_with(|| bytes.into());
        id
    }

    /// Returns the blob with this id.
    pub fn get(&self, id: BlobId) -> Option<Arc<[u8]>> {
        let own = self.read().blobs.get(&id).cloned();
        own.or_else(|| self.parent.as_ref()?.get(id))
    }

    /// Returns whether the library has the blob with this id.
    pub fn contains(&self, id: BlobId) -> bool {
        self.get(id).is_some()
    }

    /// Returns a temporary library that can read this one's blobs. Blobs added to it stay private to it, and are freed
    /// when it is dropped. Use it for blobs that will soon be stored elsewhere.
    pub fn overlay(&self) -> Self {
        Self { store: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }

    /// Returns the `roots` and every blob that they refer to, directly or not. Each appears once, after all that it
    /// refers to, so storing them in this order never leaves a dangling reference. Blobs that the library lacks are
    /// left out.
    pub fn closure(&self, roots: impl IntoIterator<Item = BlobId>) -> Vec<(BlobId, Arc<[u8]>)> {
        let (mut seen, mut ordered) = (HashSet::new(), Vec::new());
        // A blob goes on the stack twice: first without its bytes, to be expanded, and then with them, to be listed.
        let mut stack: Vec<(BlobId, Option<Arc<[u8]>>)> = Vec::new();
        for root in roots {
            stack.push((root, None));
            while let Some((id, opened)) = stack.pop() {
                if let Some(bytes) = opened {
                    ordered.push((id, bytes));
                } else if seen.insert(id)
                    && let Some(bytes) = self.get(id)
                {
                    let named = Container::parse(&bytes).and_then(|container| container.references());
                    stack.push((id, Some(bytes)));
                    stack.extend(named.unwrap_or_default().into_iter().map(|id| (id, None)));
                }
            }
        }
        ordered
    }

    /// Returns the blob with this id, or an error for the `key` that named it.
    pub(in crate::content) fn require(&self, id: BlobId, key: &str) -> Result<Arc<[u8]>, Invalid> {
        let help = "import it into this world first";
        self.get(id).ok_or_else(|| Invalid::new(key, format!("names blob {id:.12}, which this world lacks"), help))
    }

    /// Returns the result of `build`, which runs once for each `cache_key` and must depend on nothing else.
    pub(super) fn get_or_build(
        &self,
        cache_key: &[u8],
        build: impl FnOnce() -> Result<BlobId, Invalid>,
    ) -> Result<BlobId, Invalid> {
        let cache_key = BlobId::of(cache_key);
        if let Some(&built) = self.read().built.get(&cache_key) {
            return Ok(built);
        }
        let built = build()?;
        self.write().built.insert(cache_key, built);
        Ok(built)
    }

    fn read(&self) -> RwLockReadGuard<'_, LibraryBlobs> {
        self.store.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, LibraryBlobs> {
        self.store.write().unwrap_or_else(PoisonError::into_inner)
    }
}
