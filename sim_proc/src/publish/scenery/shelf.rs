//! The blob store, with a memory of what names what.

use std::collections::HashSet;
use std::io;
use std::time::{Duration, Instant};

use farfield_shm::BlobStore;
use farfield_shm::wire::{BlobId, Container};
use rustc_hash::FxHashMap;

use crate::content::Library;

/// How often unused blobs are looked for.
const COLLECTION_INTERVAL: Duration = Duration::from_secs(5);

pub(super) struct Shelf {
    pub library: Library,
    store: BlobStore,
    /// The blobs that are in use or have been written since the last collection, each with those that
    /// it names.
    written: FxHashMap<BlobId, Vec<BlobId>>,
    collected: Instant,
}

impl Shelf {
    pub fn new(store: BlobStore) -> Self {
        Self { library: Library::default(), store, written: FxHashMap::default(), collected: Instant::now() }
    }

    /// Writes a blob. All that it names must have been written.
    pub fn put(&mut self, bytes: &[u8]) -> io::Result<BlobId> {
        let names = Container::parse(bytes).and_then(|blob| blob.references()).map_err(io::Error::other)?;
        let id = self.store.put(bytes).map_err(io::Error::other)?;
        self.written.insert(id, names);
        Ok(id)
    }

    /// Writes a model from the library, with all that it names.
    pub fn put_model(&mut self, model: BlobId) -> io::Result<()> {
        if self.written.contains_key(&model) {
            return Ok(());
        }
        self.library.closure([model]).iter().try_for_each(|(_, bytes)| self.put(bytes).map(drop))
    }

    /// Now and then, lets go of all that `roots` don't lead to.
    pub fn collect(&mut self, roots: impl Iterator<Item = BlobId>) {
        if self.collected.elapsed() < COLLECTION_INTERVAL {
            return;
        }
        let (mut wanted, mut frontier) = (HashSet::new(), roots.collect::<Vec<_>>());
        while let Some(id) = frontier.pop() {
            if wanted.insert(id) {
                frontier.extend(self.written.get(&id).into_iter().flatten());
            }
        }
        self.written.retain(|id, _| wanted.contains(id));
        self.store.collect(&wanted);
        self.collected = Instant::now();
    }
}
