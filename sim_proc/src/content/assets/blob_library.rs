//! The content-addressed store of a world's blobs.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Once, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use farfield_shm::wire::{BlobId, Container};

use super::streamed_blobs::{StreamedBlob, StreamedBlobs, references_of};
use crate::content::Invalid;

static DISK_FAILURE: Once = Once::new();

/// A store of models, meshes, materials and textures, keyed by hash. Clones share the same store.
#[derive(Clone, Debug, Default)]
pub struct Library {
    store: Arc<RwLock<LibraryBlobs>>,
    /// The blobs of maps and tilesets, which are on disk.
    streamed: Arc<StreamedBlobs>,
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
        match references_of(bytes).map(|references| self.streamed.add(id, bytes, references)) {
            Some(Ok(())) => return id,
            Some(Err(error)) => DISK_FAILURE.call_once(|| {
                tracing::error!(
                    "maps and tiles stay in memory, as no temporary file takes them ({error}); free some disk"
                )
            }),
            None => {}
        }
        self.write().blobs.entry(id).or_insert_with(|| bytes.into());
        id
    }

    /// Returns the blob with this id.
    pub fn get(&self, id: BlobId) -> Option<Arc<[u8]>> {
        let own = self.read().blobs.get(&id).cloned();
        own.or_else(|| self.streamed.read(id)).or_else(|| self.parent.as_ref()?.get(id))
    }

    /// Returns whether the library has the blob with this id.
    pub fn contains(&self, id: BlobId) -> bool {
        self.streamed.references(id).is_some() || self.get(id).is_some()
    }

    /// Returns a temporary library that can read this one's blobs. Blobs added to it stay private to it, and are freed
    /// when it is dropped. Use it for blobs that will soon be stored elsewhere.
    pub fn overlay(&self) -> Self {
        Self { parent: Some(Arc::new(self.clone())), ..Self::default() }
    }

    /// Returns the `roots` and every blob that they refer to, directly or not. Each appears once, after all that it
    /// refers to, so storing them in this order never leaves a dangling reference. Blobs that the library lacks are
    /// left out.
    pub fn closure(&self, roots: impl IntoIterator<Item = BlobId>) -> Vec<BlobId> {
        let (mut seen, mut ordered) = (HashSet::new(), Vec::new());
        // A blob goes on the stack twice: first to be expanded, and then to be listed.
        let mut stack = Vec::new();
        for root in roots {
            stack.push((root, false));
            while let Some((id, is_expanded)) = stack.pop() {
                if is_expanded {
                    ordered.push(id);
                } else if seen.insert(id)
                    && let Some(references) = self.references(id)
                {
                    stack.push((id, true));
                    stack.extend(references.into_iter().map(|id| (id, false)));
                }
            }
        }
        ordered
    }

    fn references(&self, id: BlobId) -> Option<Vec<BlobId>> {
        self.streamed.references(id).or_else(|| {
            let bytes = self.get(id)?;
            let of_container = || Container::parse(&bytes).and_then(|blob| blob.references()).unwrap_or_default();
            Some(references_of(&bytes).map_or_else(of_container, Vec::from))
        })
    }

    /// Stores a blob that is kept on disk, and returns its id.
    pub(in crate::content) fn add_streamed(&self, references: &[BlobId], payload: &[u8]) -> BlobId {
        self.add(&StreamedBlob::encode(references, payload))
    }

    /// Returns such a blob, or an error for the `key` that named it.
    pub(in crate::content) fn streamed(&self, id: BlobId, key: &str) -> Result<StreamedBlob, Invalid> {
        let wrong =
            || Invalid::new(key, format!("names blob {id:.12}, which is of another kind"), "load its scene again");
        StreamedBlob::parse(self.require(id, key)?).ok_or_else(wrong)
    }

    /// Returns such a blob through a cache, for one that is small and often needed.
    pub(in crate::content) fn cached(&self, id: BlobId) -> Option<StreamedBlob> {
        StreamedBlob::parse(self.streamed.cached(id, || self.get(id))?)
    }

    /// Sets the most bytes that the cache may hold.
    pub(crate) fn set_cache_limit(&self, bytes: u64) {
        self.streamed.set_cache_limit(usize::try_from(bytes).unwrap_or(usize::MAX));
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
