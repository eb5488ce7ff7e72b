//! A save: its checkpoints, its blobs, and the writes to its journal.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farfield_shm::limits::MAX_BLOB_BYTES;
use farfield_shm::wire::BlobId;

use super::blob_directory::BlobDirectory;
use super::disk_chunk_store::DiskChunkStore;
use super::pruning::{self, CheckpointInfo};
use super::run_config::read_scene;
use super::save_folder::{self, SaveFolder};
use super::{
    Checkpoint, ClockState, Journal, JournalEntry, JournalInput, Run, RunConfig, RunSnapshot, SaveError, StoredReply,
};
use crate::content::Library;
use crate::world::{ChunkStore, GameKind, RestoreError};

/// An open save, which threads share.
pub struct Save {
    folder: SaveFolder,
    store: BlobDirectory,
    chunks: Arc<DiskChunkStore>,
    /// Locked from when a blob is stored until the journal refers to it, and during garbage collection.
    storing: Mutex<()>,
    /// The checkpoints, oldest first. It is locked while one is written, so they are written one at a time.
    checkpoints: Mutex<Vec<Checkpoint>>,
    /// Checkpoints whose headers are damaged.
    unreadable: Vec<PathBuf>,
}

/// The rows that are added to the journal in one transaction.
#[derive(Default)]
pub struct JournalUpdate {
    pub entries: Vec<JournalEntry>,
    /// Each reply, with the number of the last entry that it depends on.
    pub replies: Vec<(u64, StoredReply)>,
    pub clock_state: Option<ClockState>,
}

/// How faithfully a checkpoint was restored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fidelity {
    Exact,
    /// The solver's state is from another version.
    OtherVersion,
    /// The solver's state is damaged.
    Damaged,
}

impl Save {
    /// Locks or creates a save, and reads its checkpoints' headers. It changes no existing file.
    pub fn for_writing(path: &Path) -> Result<Self, SaveError> {
        Self::open(SaveFolder::for_writing(path)?)
    }

    pub fn for_reading(path: &Path) -> Result<Self, SaveError> {
        Self::open(SaveFolder::for_reading(path)?)
    }

    fn open(folder: SaveFolder) -> Result<Self, SaveError> {
        let (mut checkpoints, mut unreadable) = (Vec::new(), Vec::new());
        let files = save_folder::list(&checkpoints_in(folder.path()))?;
        for file in files.into_iter().filter(|file| file.extension().is_some_and(|end| end == Checkpoint::EXTENSION)) {
            match Checkpoint::read_header(&file) {
                Ok(checkpoint) => checkpoints.push(checkpoint),
                Err(damage @ SaveError::Damaged { .. }) => {
                    tracing::warn!("{damage}; passing over it");
                    unreadable.push(file);
                }
                Err(error) => return Err(error),
            }
        }
        checkpoints.sort_by_key(|checkpoint| checkpoint.entry);
        let store = BlobDirectory::new(folder.path().join("store"), MAX_BLOB_BYTES);
        let chunks = DiskChunkStore::in_save(folder.path()).into();
        let save =
            Self { store, chunks, storing: Mutex::default(), checkpoints: checkpoints.into(), unreadable, folder };
        // A new save gets its first checkpoint before it gets a journal.
        if save.newest().is_none() && (!save.unreadable.is_empty() || Journal::file_in(save.path()).exists()) {
            return Err(save.no_checkpoint_error());
        }
        Ok(save)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Returns the checkpoints, oldest first.
    pub(super) fn checkpoints(&self) -> Vec<Checkpoint> {
        lock(&self.checkpoints).clone()
    }

    pub fn newest(&self) -> Option<Checkpoint> {
        lock(&self.checkpoints).last().cloned()
    }

    pub(super) fn no_checkpoint_error(&self) -> SaveError {
        SaveError::damaged(self.path(), "none of its checkpoints can be read. Restore it from a copy")
    }

    /// Refuses a save that `game` didn't write.
    pub fn check_game(&self, game: GameKind) -> Result<(), SaveError> {
        match self.newest().map(|checkpoint| checkpoint.origin.game) {
            Some(theirs) if theirs != game.name => Err(SaveError::OtherWorld {
                folder: self.path().into(),
                difference: format!(
                    "of the game \"{theirs}\" and not \"{}\": run it with --sim and that game",
                    game.name
                ),
            }),
            _ => Ok(()),
        }
    }

    /// Returns whether a checkpoint comes from the scene of `config`. A release whose scenes have more keys gives the
    /// same scene another identity, so if the identities differ, that of the stored scene is computed again.
    pub fn is_of_scene(&self, checkpoint: &Checkpoint, config: &RunConfig) -> bool {
        let (theirs, ours) = (&checkpoint.origin, config.origin().scene);
        let stored = || read_scene(&self.store.get(theirs.scene_blob).ok()?).ok();
        theirs.scene == ours || stored().is_some_and(|scene| scene.identity() == ours)
    }

    /// Starts a new save with its first checkpoint.
    pub fn begin(&self, snapshot: RunSnapshot) -> Result<Journal, SaveError> {
        self.take_over(&[])?;
        self.write(snapshot)?;
        Journal::open(self.path())
    }

    /// Takes the save over from its last writer: removes half-written files, and quarantines damaged checkpoints.
    pub(super) fn take_over(&self, damaged: &[Checkpoint]) -> Result<(), SaveError> {
        let place = checkpoints_in(self.path());
        self.folder.write_pid()?;
        save_folder::remove_partial_files(&place)?;
        self.store.remove_partial_files()?;
        self.chunks.remove_partial_files()?;
        lock(&self.checkpoints).retain(|checkpoint| !damaged.contains(checkpoint));
        self.chunks.set_roots(pages_of(&lock(&self.checkpoints)), 0);
        let mut files = damaged.iter().map(|checkpoint| checkpoint.file(&place)).chain(self.unreadable.iter().cloned());
        files.try_for_each(|file| save_folder::quarantine(&file).map(drop))
    }

    pub(super) fn restore(
        &self,
        checkpoint: &Checkpoint,
        library: &Library,
        game: GameKind,
    ) -> Result<(Run, Fidelity), SaveError> {
        let place = checkpoints_in(self.path());
        let layers = checkpoint.read(&place)?;
        self.store.load(&checkpoint.blobs, library)?;
        let unusable = |problem| SaveError::Unusable { file: checkpoint.file(&place), problem };
        let config = RunConfig::restore(&checkpoint.origin, library, game).map_err(unusable)?;
        let (run, exact) =
            Run::restore(checkpoint, &layers, config, &self.chunk_store()).map_err(|error| match error {
                RestoreError::Damaged(_) => SaveError::damaged(&checkpoint.file(&place), error),
                RestoreError::Incompatible(problem) => unusable(problem),
            })?;
        let loss = if layers.exact.is_some() { Fidelity::OtherVersion } else { Fidelity::Damaged };
        Ok((run, if exact { Fidelity::Exact } else { loss }))
    }

    /// Returns the next entries after `after`, and loads the models that they spawn into `library`.
    pub(super) fn entries(
        &self,
        journal: &Journal,
        after: u64,
        library: &Library,
    ) -> Result<Vec<JournalEntry>, SaveError> {
        const PAGE: usize = 256;
        let mut entries = journal.entries(after, PAGE)?;
        let load = |entry: &JournalEntry| self.store.load(&journal.content(Some(entry.number))?, library);
        let spawners = entries.iter().enumerate().filter(|(_, entry)| models(entry).next().is_some());
        match spawners.filter_map(|(index, entry)| Some((index, load(entry).err()?))).next() {
            Some((0, error)) => return Err(error),
            Some((index, _)) => entries.truncate(index),
            None => {}
        }
        Ok(entries)
    }

    /// Stores an update, after the blobs that it needs from `library`.
    pub fn append(&self, journal: &mut Journal, update: &JournalUpdate, library: &Library) -> Result<(), SaveError> {
        if update.entries.is_empty() && update.replies.is_empty() && update.clock_state.is_none() {
            return Ok(());
        }
        let _storing = update.entries.iter().flat_map(models).next().map(|_| lock(&self.storing));
        let rows = journal.begin()?;
        for entry in &update.entries {
            rows.add_entry(entry, &self.store.put(library, models(entry))?)?;
        }
        update.replies.iter().try_for_each(|(entry, reply)| rows.add_reply(*entry, reply))?;
        update.clock_state.iter().try_for_each(|clock_state| rows.set_clock_state(clock_state))?;
        rows.commit()
    }

    /// Encodes and writes a checkpoint, unless its entry already has one.
    pub fn write(&self, snapshot: RunSnapshot) -> Result<(), SaveError> {
        let mut checkpoints = lock(&self.checkpoints);
        let Err(index) = checkpoints.binary_search_by_key(&snapshot.entry, |checkpoint| checkpoint.entry) else {
            return Ok(());
        };
        let library = snapshot.config.scene.library.clone();
        let mut roots = self.chunks.lock_roots();
        let (mut checkpoint, layers) = snapshot.encode(&self.chunk_store()).map_err(SaveError::Encoding)?;
        let storing = lock(&self.storing);
        checkpoint.blobs = self.store.put(&library, checkpoint.blobs)?;
        drop(storing);
        checkpoint.write(&checkpoints_in(self.path()), &layers.portable, &layers.exact)?;
        roots.add(&checkpoint.pages);
        checkpoints.insert(index, checkpoint);
        Ok(())
    }

    /// Removes the checkpoints that the pruning policy rejects, then the entries and blobs that no checkpoint needs.
    pub fn prune(&self, journal: &Journal) -> Result<(), SaveError> {
        let mut checkpoints = lock(&self.checkpoints);
        let info = |checkpoint: &Checkpoint| CheckpointInfo {
            entry: checkpoint.entry,
            pinned: checkpoint.new_stretch.is_some(),
        };
        let mut kept = pruning::keep(&checkpoints.iter().map(info).collect::<Vec<_>>()).into_iter();
        let pruned: Vec<_> = checkpoints.extract_if(.., |_| kept.next() == Some(false)).collect();
        let Some(oldest) = checkpoints.first().filter(|_| !pruned.is_empty()) else { return Ok(()) };
        pruned.iter().try_for_each(|checkpoint| save_folder::remove(&checkpoint.file(&checkpoints_in(self.path()))))?;
        journal.delete_through(oldest.entry)?;
        self.chunks.set_roots(pages_of(&checkpoints), pruned.len());

        let _storing = lock(&self.storing);
        let named = checkpoints.iter().flat_map(|checkpoint| &checkpoint.blobs);
        self.store.collect(&named.copied().chain(journal.content(None)?).collect())
    }

    /// Returns the store of the save's frozen cells.
    pub fn chunk_store(&self) -> Arc<dyn ChunkStore> {
        self.chunks.clone()
    }
}

fn pages_of(checkpoints: &[Checkpoint]) -> HashSet<BlobId> {
    checkpoints.iter().flat_map(|checkpoint| &checkpoint.pages).copied().collect()
}

fn models(entry: &JournalEntry) -> impl Iterator<Item = BlobId> {
    entry.inputs.iter().filter_map(JournalInput::model)
}

fn checkpoints_in(save: &Path) -> PathBuf {
    save.join("checkpoints")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
