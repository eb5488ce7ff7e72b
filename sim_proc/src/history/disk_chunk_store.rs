//! A save's frozen cells, with one compressed file for each chunk and for each page of their index.

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farfield_shm::wire::BlobId;

use super::blob_directory::BlobDirectory;
use super::{SaveError, save_folder};
use crate::limits::MAX_PARCEL_BYTES;
use crate::state::{ChunkStore, Pins};
use crate::world::Encoded;

/// A garbage collection reads the whole index, so it waits until one file in this many may be garbage.
const GARBAGE_SHARE: usize = 8;
/// The fewest files that are worth a collection. A pruned checkpoint is assumed to leave this many behind.
const MIN_GARBAGE_FILES: usize = 32;

/// Keeps each file while the running world pins it or a checkpoint refers to it.
#[derive(Debug)]
pub struct DiskChunkStore {
    store: BlobDirectory,
    pins: Pins,
    /// Locked while a file is created or removed.
    changing: Mutex<()>,
    /// Locked while a checkpoint is written, and during a collection.
    roots: Mutex<GcRoots>,
    /// An estimate of how many files have become garbage since the last collection.
    garbage: AtomicUsize,
}

/// The roots of the garbage collection.
#[derive(Debug, Default)]
pub struct GcRoots {
    /// The index pages that the checkpoints refer to. Nothing is collected until these are known.
    pages: Option<HashSet<BlobId>>,
    /// The number of files that the last collection left.
    files: usize,
}

impl GcRoots {
    pub fn add(&mut self, pages: &[BlobId]) {
        self.pages.iter_mut().for_each(|named| named.extend(pages));
    }
}

impl DiskChunkStore {
    pub fn in_save(save: &Path) -> Self {
        let store = BlobDirectory::new(save.join("cells"), MAX_PARCEL_BYTES);
        let (pins, changing, roots, garbage) = Default::default();
        Self { store, pins, changing, roots, garbage }
    }

    /// Blocks garbage collection. A checkpoint keeps the guard from before it stores its cells until it has added its
    /// pages.
    pub fn lock_roots(&self) -> MutexGuard<'_, GcRoots> {
        self.roots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Removes the files that a killed writer left half written.
    pub fn remove_partial_files(&self) -> Result<(), SaveError> {
        self.change(|| self.store.remove_partial_files())
    }

    /// Replaces the roots with `pages`, after `pruned` checkpoints have been removed.
    pub fn set_roots(&self, pages: HashSet<BlobId>, pruned: usize) {
        let mut roots = self.lock_roots();
        roots.pages = Some(pages);
        self.garbage.fetch_add(pruned * MIN_GARBAGE_FILES, Relaxed);
        self.collect_if_due(&mut roots);
    }

    fn collect_if_due(&self, roots: &mut GcRoots) {
        let is_due = self.garbage.load(Relaxed) >= MIN_GARBAGE_FILES.max(roots.files / GARBAGE_SHARE);
        let Some(pages) = roots.pages.as_ref().filter(|_| is_due) else { return };
        self.garbage.store(0, Relaxed);
        match self.collect(pages) {
            Ok(files) => roots.files = files,
            Err(error) => tracing::warn!("unused cells stay in the save for now: {error}"),
        }
    }

    /// Removes the files that are neither pinned nor reachable from `pages`, and returns how many remain.
    fn collect(&self, pages: &HashSet<BlobId>) -> Result<usize, SaveError> {
        let mut named = pages.clone();
        for &page in pages {
            let cells = Encoded::cells_on(&self.store.get(page)?);
            named.extend(cells.map_err(|problem| SaveError::damaged(&self.store.file(page), problem))?);
        }
        let stored = self.change(|| self.store.list())?;
        let mut kept = stored.len();
        for &id in stored.iter().filter(|id| !named.contains(id)) {
            let remove = || (!self.pins.is_held(id)).then(|| save_folder::remove(&self.store.file(id))).transpose();
            kept -= usize::from(self.change(remove)?.is_some());
        }
        Ok(kept)
    }

    fn write(&self, id: BlobId, bytes: &[u8]) -> Result<BlobId, SaveError> {
        let file = self.store.file(id);
        // The caller may be about to drop the only other copy, so an existing file is verified first.
        match file.exists().then(|| self.store.get(id)) {
            Some(Ok(_)) => return Ok(id),
            Some(Err(damage @ SaveError::Damaged { .. })) => {
                let quarantined = save_folder::quarantine(&file)?;
                tracing::warn!("{damage}; moved it to {} and stored it afresh", quarantined.display());
            }
            Some(Err(error)) => return Err(error),
            None => {}
        }
        self.garbage.fetch_add(1, Relaxed);
        self.store.write(id, bytes)
    }

    fn change<T>(&self, change: impl FnOnce() -> T) -> T {
        let _changing = self.changing.lock().unwrap_or_else(PoisonError::into_inner);
        change()
    }
}

impl ChunkStore for DiskChunkStore {
    fn store(&self, bytes: &[u8]) -> Result<BlobId, String> {
        // Without a journal there may be no checkpoint for hours, so eviction also collects garbage.
        if let Ok(mut roots) = self.roots.try_lock() {
            self.collect_if_due(&mut roots);
        }
        let id = BlobId::of(bytes);
        self.change(|| self.write(id, bytes)).map_err(|error| error.to_string())
    }

    fn fetch(&self, id: BlobId) -> Result<Vec<u8>, String> {
        self.store.get(id).map_err(|error| error.to_string())
    }

    fn hold(&self, id: BlobId) -> Arc<()> {
        self.pins.hold(id)
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::content::{Scene, Spawn};
    use crate::world::{GameKind, Simulation};

    /// Returns the pages of a checkpoint with `cells` frozen cells, after dropping its world.
    fn checkpoint(chunk_store: &Arc<dyn ChunkStore>, cells: u32, height: f64) -> Vec<BlobId> {
        let mut scene = Scene::default();
        scene.settings.live_radius = Some(1.0);
        let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap();
        for cell in 0..cells {
            let post = Spawn::sphere(1.0).at(DVec3::new(f64::from(cell) * 256.0, height, 0.0));
            simulation.world_mut().spawn(post).unwrap();
        }
        simulation.tick().unwrap();
        simulation.snapshot().encode(chunk_store).unwrap().pages
    }

    #[test]
    fn collection_keeps_only_the_files_that_are_pinned_or_reachable_from_a_checkpoint() {
        let save = tempfile::tempdir().unwrap();
        let chunks = Arc::new(DiskChunkStore::in_save(save.path()));
        let chunk_store: Arc<dyn ChunkStore> = chunks.clone();
        let files = || chunks.store.list().unwrap().len();

        let (kept, pruned) = (checkpoint(&chunk_store, 5, 1.0), checkpoint(&chunk_store, 3, 2.0));
        let (evicted, hold) = (BlobId::of(b"evicted"), chunk_store.hold(BlobId::of(b"evicted")));
        chunk_store.store(b"evicted").unwrap();
        assert_eq!(files(), 6 + 4 + 1);

        chunks.set_roots(kept.iter().copied().collect(), 1);
        assert_eq!(files(), 6 + 1);
        assert!(chunk_store.fetch(pruned[0]).is_err() && chunk_store.fetch(evicted).is_ok());
        let cells = Encoded::cells_on(&chunk_store.fetch(kept[0]).unwrap()).unwrap();
        assert!(cells.len() == 5 && cells.into_iter().all(|cell| chunk_store.fetch(cell).is_ok()));

        // With no further checkpoint, eviction alone collects the cells that have thawed.
        drop(hold);
        (0..200_u32).for_each(|number| _ = chunk_store.store(&number.to_le_bytes()).unwrap());
        assert!(chunk_store.fetch(evicted).is_err() && files() <= 6 + MIN_GARBAGE_FILES, "{}", files());
    }

    #[test]
    fn a_damaged_file_is_quarantined_and_not_trusted_when_the_same_cell_is_stored_again() {
        let save = tempfile::tempdir().unwrap();
        let chunks = DiskChunkStore::in_save(save.path());
        let id = chunks.store(b"a cell").unwrap();
        let file = chunks.store.file(id);
        std::fs::write(&file, "rot").unwrap();
        chunks.store(b"a cell").unwrap();
        assert_eq!(chunks.fetch(id).unwrap(), b"a cell");
        assert_eq!(std::fs::read(file.with_added_extension("damaged")).unwrap(), b"rot");
    }
}
