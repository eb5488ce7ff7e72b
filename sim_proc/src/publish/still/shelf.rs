//! The blob store, with a count of who needs what.

use std::collections::HashSet;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use farfield_shm::BlobStore;
use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{BlobId, Container};
use rustc_hash::FxHashMap;

use crate::content::Library;

/// A blob in the store. It stays there, with all that it names, for as long as a clone of this lives.
#[derive(Clone, Debug)]
pub(in crate::publish) struct Blob(Arc<Held>);

#[derive(Debug)]
struct Held {
    id: BlobId,
    names: Vec<Blob>,
}

impl Blob {
    pub fn id(&self) -> BlobId {
        self.0.id
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

/// Clones share one store. Each writes the nodes of one space.
#[derive(Clone)]
pub(in crate::publish) struct Shelf {
    pub space: SpaceId,
    store: BlobStore,
    held: Arc<Mutex<FxHashMap<BlobId, Weak<Held>>>>,
}

impl Shelf {
    pub fn new(store: BlobStore) -> Self {
        Self { space: SpaceId::ROOT, store, held: Arc::default() }
    }

    pub fn for_space(&self, space: SpaceId) -> Self {
        Self { space, ..self.clone() }
    }

    /// Writes a blob that names `names`.
    pub fn put(&self, bytes: &[u8], names: Vec<Blob>) -> io::Result<Blob> {
        // The store's retention time covers the moment before it is held.
        let id = self.store.put(bytes).map_err(io::Error::other)?;
        let mut held = self.held();
        let entry = held.entry(id).or_default();
        let blob = entry.upgrade().unwrap_or_else(|| Arc::new(Held { id, names }));
        *entry = Arc::downgrade(&blob);
        Ok(Blob(blob))
    }

    /// Writes a blob from `library` with all that it names, unless the library has let it go.
    pub fn put_from(&self, library: &Library, id: BlobId) -> io::Result<Option<Blob>> {
        if let Some(held) = self.held().get(&id).and_then(Weak::upgrade) {
            return Ok(Some(Blob(held)));
        }
        let Some(bytes) = library.get(id) else { return Ok(None) };
        let named = Container::parse(&bytes).and_then(|blob| blob.references()).map_err(io::Error::other)?;
        let names = named.into_iter().filter_map(|id| self.put_from(library, id).transpose());
        self.put(&bytes, names.collect::<io::Result<_>>()?).map(Some)
    }

    /// Reads a blob back into `library`, with all that it names.
    pub fn fetch(&self, blob: &Blob, library: &Library) -> io::Result<()> {
        if !library.contains(blob.id()) {
            library.add(&self.store.get(blob.id()).map_err(io::Error::other)?);
        }
        blob.0.names.iter().try_for_each(|named| self.fetch(named, library))
    }

    /// Deletes what nobody has held for the store's retention time.
    pub fn collect(&self) {
        let mut held = self.held();
        held.retain(|_, blob| blob.strong_count() > 0);
        let wanted: HashSet<_> = held.keys().copied().collect();
        drop(held);
        self.store.collect(&wanted);
    }

    fn held(&self) -> MutexGuard<'_, FxHashMap<BlobId, Weak<Held>>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
