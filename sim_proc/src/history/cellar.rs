//! A save's frozen cells: one compressed file for each parcel, and for each page of their index.

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farfield_shm::wire::BlobId;

use super::store::Store;
use super::{SaveError, folder};
use crate::limits::MAX_PARCEL_BYTES;
use crate::world::{Encoded, Holds, Vault};

/// A collection reads the whole index, so it waits until one file in this many may be garbage.
const GARBAGE_SHARE: usize = 8;
/// The files that a pruned checkpoint is taken to leave behind, and the fewest worth a collection.
const HANDFUL: usize = 32;

/// Keeps each file while the running world holds it or a checkpoint leads to it.
#[derive(Debug)]
pub struct Cellar {
    store: Store,
    holds: Holds,
    /// Held while a file is made or removed.
    changing: Mutex<()>,
    /// Held while a checkpoint is written, and while collecting.
    roots: Mutex<Roots>,
    /// A guess at the files that have become garbage since the last collection.
    garbage: AtomicUsize,
}

/// What the checkpoints need.
#[derive(Debug, Default)]
pub struct Roots {
    /// The pages that they name. Nothing is collected until these are known.
    pages: Option<HashSet<BlobId>>,
    /// The files that the last collection left.
    files: usize,
}

impl Roots {
    pub fn add(&mut self, pages: &[BlobId]) {
        self.pages.iter_mut().for_each(|named| named.extend(pages));
    }
}

impl Cellar {
    pub fn within(save: &Path) -> Self {
        let store = Store::new(save.join("cells"), MAX_PARCEL_BYTES);
        let (holds, changing, roots, garbage) = Default::default();
        Self { store, holds, changing, roots, garbage }
    }

    /// Holds collection off. A checkpoint keeps this from before it stores its cells until it has
    /// added its pages.
    pub fn roots(&self) -> MutexGuard<'_, Roots> {
        self.roots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Clears what a killed writer left.
    pub fn sweep(&self) -> Result<(), SaveError> {
        self.change(|| self.store.sweep())
    }

    /// Takes `pages` for all that the checkpoints name, now that `pruned` of them have gone.
    pub fn keep_only(&self, pages: HashSet<BlobId>, pruned: usize) {
        let mut roots = self.roots();
        roots.pages = Some(pages);
        self.garbage.fetch_add(pruned * HANDFUL, Relaxed);
        self.collect_if_due(&mut roots);
    }

    fn collect_if_due(&self, roots: &mut Roots) {
        let is_due = self.garbage.load(Relaxed) >= HANDFUL.max(roots.files / GARBAGE_SHARE);
        let Some(pages) = roots.pages.as_ref().filter(|_| is_due) else { return };
        self.garbage.store(0, Relaxed);
        match self.collect(pages) {
            Ok(files) => roots.files = files,
            Err(error) => tracing::warn!("unused cells stay in the save for now: {error}"),
        }
    }

    /// Removes what is neither held nor reached from `pages`, and counts the rest.
    fn collect(&self, pages: &HashSet<BlobId>) -> Result<usize, SaveError> {
        let mut named = pages.clone();
        for &page in pages {
            let cells = Encoded::cells_on(&self.store.get(page)?);
            named.extend(cells.map_err(|problem| SaveError::damaged(&self.store.file(page), problem))?);
        }
        let stock = self.change(|| self.store.take_stock())?;
        let mut kept = stock.len();
        for &id in stock.iter().filter(|id| !named.contains(id)) {
            let remove = || (!self.holds.is_held(id)).then(|| folder::remove(&self.store.file(id))).transpose();
            kept -= usize::from(self.change(remove)?.is_some());
        }
        Ok(kept)
    }

    fn write(&self, id: BlobId, bytes: &[u8]) -> Result<BlobId, SaveError> {
        let file = self.store.file(id);
        // The caller may be about to drop the only other copy, so a file that is there isn't just trusted.
        match file.exists().then(|| self.store.get(id)) {
            Some(Ok(_)) => return Ok(id),
            Some(Err(damage @ SaveError::Damaged { .. })) => {
                let aside = folder::set_aside(&file)?;
                tracing::warn!("{damage}; moved it to {} and stored it afresh", aside.display());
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

impl Vault for Cellar {
    fn store(&self, bytes: &[u8]) -> Result<BlobId, String> {
        // Without a journal there may be no checkpoint for hours, so unloading clears up after itself.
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
        self.holds.hold(id)
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::content::{Scene, Spawn};
    use crate::world::{GameKind, Simulation};

    /// The pages of a checkpoint of `cells` frozen cells, whose world is gone.
    fn checkpoint(vault: &Arc<dyn Vault>, cells: u32, height: f64) -> Vec<BlobId> {
        let mut scene = Scene::default();
        scene.settings.live_radius = Some(1.0);
        let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap();
        for cell in 0..cells {
            let post = Spawn::sphere(1.0).at(DVec3::new(f64::from(cell) * 256.0, height, 0.0));
            simulation.world_mut().spawn(post).unwrap();
        }
        simulation.tick().unwrap();
        simulation.snapshot().encode(vault).unwrap().pages
    }

    #[test]
    fn what_a_checkpoint_leads_to_or_the_world_holds_stays_and_the_rest_goes() {
        let save = tempfile::tempdir().unwrap();
        let cellar = Arc::new(Cellar::within(save.path()));
        let vault: Arc<dyn Vault> = cellar.clone();
        let files = || cellar.store.take_stock().unwrap().len();

        let (kept, pruned) = (checkpoint(&vault, 5, 1.0), checkpoint(&vault, 3, 2.0));
        let (evicted, hold) = (BlobId::of(b"evicted"), vault.hold(BlobId::of(b"evicted")));
        vault.store(b"evicted").unwrap();
        assert_eq!(files(), 6 + 4 + 1);

        cellar.keep_only(kept.iter().copied().collect(), 1);
        assert_eq!(files(), 6 + 1);
        assert!(vault.fetch(pruned[0]).is_err() && vault.fetch(evicted).is_ok());
        let cells = Encoded::cells_on(&vault.fetch(kept[0]).unwrap()).unwrap();
        assert!(cells.len() == 5 && cells.into_iter().all(|cell| vault.fetch(cell).is_ok()));

        // With no further checkpoint, unloading alone clears up what has thawed.
        drop(hold);
        (0..200_u32).for_each(|number| _ = vault.store(&number.to_le_bytes()).unwrap());
        assert!(vault.fetch(evicted).is_err() && files() <= 6 + HANDFUL, "{}", files());
    }

    #[test]
    fn a_damaged_file_is_set_aside_and_not_trusted_when_the_same_cell_is_stored_again() {
        let save = tempfile::tempdir().unwrap();
        let cellar = Cellar::within(save.path());
        let id = cellar.store(b"a cell").unwrap();
        let file = cellar.store.file(id);
        std::fs::write(&file, "rot").unwrap();
        cellar.store(b"a cell").unwrap();
        assert_eq!(cellar.fetch(id).unwrap(), b"a cell");
        assert_eq!(std::fs::read(file.with_added_extension("damaged")).unwrap(), b"rot");
    }
}
