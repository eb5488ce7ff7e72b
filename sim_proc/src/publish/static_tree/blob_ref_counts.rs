//! Reference counting and garbage collection for the blob store.

use std::collections::HashSet;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use farfield_shm::BlobStore;
use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{BlobId, Container};
use rustc_hash::FxHashMap;

use crate::content::Library;

/// Keeps a blob in the store, with every blob that it references, for as long as any clone of the handle lives.
#[derive(Clone, Debug)]
pub(crate) struct BlobHandle(Arc<BlobEntry>);

#[derive(Debug)]
struct BlobEntry {
    id: BlobId,
    references: Vec<BlobHandle>,
}

impl BlobHandle {
    pub fn id(&self) -> BlobId {
        self.0.id
    }
}

impl PartialEq for BlobHandle {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

/// A blob store that hands out [`BlobHandle`]s. Clones share the store, and each writes the nodes of one space.
#[derive(Clone)]
pub(crate) struct RefCountedBlobStore {
    pub space: SpaceId,
    inner: BlobStore,
    entries: Arc<Mutex<FxHashMap<BlobId, Weak<BlobEntry>>>>,
}

impl RefCountedBlobStore {
    pub fn new(inner: BlobStore) -> Self {
        Self { space: SpaceId::ROOT, inner, entries: Arc::default() }
    }

    pub fn for_space(&self, space: SpaceId) -> Self {
        Self { space, ..self.clone() }
    }

    /// Writes a blob, which keeps its `references` alive.
    pub fn put(&self, bytes: &[u8], references: Vec<BlobHandle>) -> io::Result<BlobHandle> {
        // The store's retention time protects the blob until its handle exists.
        let id = self.inner.put(bytes).map_err(io::Error::other)?;
        let mut entries = self.entries();
        let entry = entries.entry(id).or_default();
        let blob = entry.upgrade().unwrap_or_else(|| Arc::new(BlobEntry { id, references }));
        *entry = Arc::downgrade(&blob);
        Ok(BlobHandle(blob))
    }

    /// Writes a blob from `library`, with all that it references. Returns `None` if the library has dropped it.
    pub fn put_from_library(&self, library: &Library, id: BlobId) -> io::Result<Option<BlobHandle>> {
        if let Some(entry) = self.entries().get(&id).and_then(Weak::upgrade) {
            return Ok(Some(BlobHandle(entry)));
        }
        let Some(bytes) = library.get(id) else { return Ok(None) };
        let referenced = Container::parse(&bytes).and_then(|blob| blob.references()).map_err(io::Error::other)?;
        let references = referenced.into_iter().filter_map(|id| self.put_from_library(library, id).transpose());
        self.put(&bytes, references.collect::<io::Result<_>>()?).map(Some)
    }

    /// Reads a blob back into `library`, with all that it references.
    pub fn load_into(&self, blob: &BlobHandle, library: &Library) -> io::Result<()> {
        if !library.contains(blob.id()) {
            library.add(&self.inner.get(blob.id()).map_err(io::Error::other)?);
        }
        blob.0.references.iter().try_for_each(|referenced| self.load_into(referenced, library))
    }

    /// Deletes the blobs that have had no handle for the store's retention time.
    pub fn collect_garbage(&self) {
        let mut entries = self.entries();
        entries.retain(|_, blob| blob.strong_count() > 0);
        let in_use: HashSet<_> = entries.keys().copied().collect();
        drop(entries);
        self.inner.collect(&in_use);
    }

    fn entries(&self) -> MutexGuard<'_, FxHashMap<BlobId, Weak<BlobEntry>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
