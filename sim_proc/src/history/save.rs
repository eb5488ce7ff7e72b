//! A save: its checkpoints, its store, and what goes into its journal.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use farfield_shm::limits::MAX_BLOB_BYTES;
use farfield_shm::wire::BlobId;

use super::cellar::Cellar;
use super::folder::{self, Folder};
use super::origin::read_scene;
use super::pruning::{self, Mark};
use super::store::Store;
use super::{Capture, Checkpoint, Entry, Input, Journal, Pace, Receipt, Run, SaveError, Stage};
use crate::content::Library;
use crate::world::{GameKind, RestoreError, Vault};

/// An open save, which threads share.
pub struct Save {
    folder: Folder,
    store: Store,
    cellar: Arc<Cellar>,
    /// Held while storing content, until the journal names it, and while collecting.
    storing: Mutex<()>,
    /// Oldest first. Held while one is written, so that they are written one at a time.
    checkpoints: Mutex<Vec<Checkpoint>>,
    /// Checkpoints whose headers are damaged.
    unreadable: Vec<PathBuf>,
}

/// What is added to the journal in one transaction.
#[derive(Default)]
pub struct Update {
    pub entries: Vec<Entry>,
    /// Each with the number of the last entry that it rests on.
    pub receipts: Vec<(u64, Receipt)>,
    pub pace: Option<Pace>,
}

/// How much of a checkpoint a restored world has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fidelity {
    Exact,
    /// The physics engine's state is of another version.
    Foreign,
    /// The physics engine's state is damaged.
    Damaged,
}

impl Save {
    /// Locks a save, or makes one, and reads its checkpoints' headers. It changes nothing that is there.
    pub fn for_writing(path: &Path) -> Result<Self, SaveError> {
        Self::open(Folder::for_writing(path)?)
    }

    pub fn for_reading(path: &Path) -> Result<Self, SaveError> {
        Self::open(Folder::for_reading(path)?)
    }

    fn open(folder: Folder) -> Result<Self, SaveError> {
        let (mut checkpoints, mut unreadable) = (Vec::new(), Vec::new());
        let files = folder::list(&checkpoints_in(folder.path()))?;
        for file in files.into_iter().filter(|file| file.extension().is_some_and(|end| end == Checkpoint::EXTENSION)) {
            match Checkpoint::describe(&file) {
                Ok(checkpoint) => checkpoints.push(checkpoint),
                Err(damage @ SaveError::Damaged { .. }) => {
                    tracing::warn!("{damage}; passing over it");
                    unreadable.push(file);
                }
                Err(error) => return Err(error),
            }
        }
        checkpoints.sort_by_key(|checkpoint| checkpoint.entry);
        let store = Store::new(folder.path().join("store"), MAX_BLOB_BYTES);
        let cellar = Cellar::within(folder.path()).into();
        let save =
            Self { store, cellar, storing: Mutex::default(), checkpoints: checkpoints.into(), unreadable, folder };
        // A new save gets its first checkpoint before it gets a journal.
        if save.newest().is_none() && (!save.unreadable.is_empty() || Journal::file_in(save.path()).exists()) {
            return Err(save.nothing_left());
        }
        Ok(save)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Oldest first.
    pub(super) fn checkpoints(&self) -> Vec<Checkpoint> {
        lock(&self.checkpoints).clone()
    }

    pub fn newest(&self) -> Option<Checkpoint> {
        lock(&self.checkpoints).last().cloned()
    }

    pub(super) fn nothing_left(&self) -> SaveError {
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

    /// Whether a checkpoint comes from the scene of `stage`. A release whose scenes have more keys gives the
    /// same scene another identity, so the stored scene decides if the identities differ.
    pub fn is_of_scene(&self, checkpoint: &Checkpoint, stage: &Stage) -> bool {
        let (theirs, ours) = (&checkpoint.origin, stage.origin().scene);
        let stored = || read_scene(&self.store.get(theirs.scene_blob).ok()?).ok();
        theirs.scene == ours || stored().is_some_and(|scene| scene.identity() == ours)
    }

    /// Starts a new save with its first checkpoint.
    pub fn begin(&self, capture: Capture) -> Result<Journal, SaveError> {
        self.claim(&[])?;
        self.write(capture)?;
        Journal::open(self.path())
    }

    /// Takes the save over: clears what a killed writer left, and sets damaged checkpoints aside.
    pub(super) fn claim(&self, damaged: &[Checkpoint]) -> Result<(), SaveError> {
        let place = checkpoints_in(self.path());
        self.folder.sign()?;
        folder::sweep(&place)?;
        self.store.sweep()?;
        self.cellar.sweep()?;
        lock(&self.checkpoints).retain(|checkpoint| !damaged.contains(checkpoint));
        self.cellar.keep_only(pages_of(&lock(&self.checkpoints)), 0);
        let mut files = damaged.iter().map(|checkpoint| checkpoint.file(&place)).chain(self.unreadable.iter().cloned());
        files.try_for_each(|file| folder::set_aside(&file).map(drop))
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
        let stage = Stage::restore(&checkpoint.origin, library, game).map_err(unusable)?;
        let (run, exact) = Run::restore(checkpoint, &layers, stage, &self.vault()).map_err(|error| match error {
            RestoreError::Damaged(_) => SaveError::damaged(&checkpoint.file(&place), error),
            RestoreError::Incompatible(problem) => unusable(problem),
        })?;
        let loss = if layers.exact.is_some() { Fidelity::Foreign } else { Fidelity::Damaged };
        Ok((run, if exact { Fidelity::Exact } else { loss }))
    }

    /// The next entries after `after`, with the models that they spawn read into `library`.
    pub(super) fn entries(&self, journal: &Journal, after: u64, library: &Library) -> Result<Vec<Entry>, SaveError> {
        const PAGE: usize = 256;
        let mut entries = journal.entries(after, PAGE)?;
        let load = |entry: &Entry| self.store.load(&journal.content(Some(entry.number))?, library);
        let spawners = entries.iter().enumerate().filter(|(_, entry)| models(entry).next().is_some());
        match spawners.filter_map(|(index, entry)| Some((index, load(entry).err()?))).next() {
            Some((0, error)) => return Err(error),
            Some((index, _)) => entries.truncate(index),
            None => {}
        }
        Ok(entries)
    }

    /// Stores an update, after the content that it needs from `library`.
    pub fn append(&self, journal: &mut Journal, update: &Update, library: &Library) -> Result<(), SaveError> {
        if update.entries.is_empty() && update.receipts.is_empty() && update.pace.is_none() {
            return Ok(());
        }
        let _storing = update.entries.iter().flat_map(models).next().map(|_| lock(&self.storing));
        let rows = journal.begin()?;
        for entry in &update.entries {
            rows.add_entry(entry, &self.store.put(library, models(entry))?)?;
        }
        update.receipts.iter().try_for_each(|(entry, receipt)| rows.add_receipt(*entry, receipt))?;
        update.pace.iter().try_for_each(|pace| rows.set_pace(pace))?;
        rows.commit()
    }

    /// Encodes and writes a checkpoint, unless its entry has one.
    pub fn write(&self, capture: Capture) -> Result<(), SaveError> {
        let mut checkpoints = lock(&self.checkpoints);
        let Err(index) = checkpoints.binary_search_by_key(&capture.entry, |checkpoint| checkpoint.entry) else {
            return Ok(());
        };
        let library = capture.stage.scene.library.clone();
        let mut roots = self.cellar.roots();
        let (mut checkpoint, layers) = capture.encode(&self.vault()).map_err(SaveError::Encoding)?;
        let storing = lock(&self.storing);
        checkpoint.blobs = self.store.put(&library, checkpoint.blobs)?;
        drop(storing);
        checkpoint.write(&checkpoints_in(self.path()), &layers.portable, &layers.exact)?;
        roots.add(&checkpoint.pages);
        checkpoints.insert(index, checkpoint);
        Ok(())
    }

    /// Removes the checkpoints that the policy lets go, then the entries and blobs that none leads to.
    pub fn prune(&self, journal: &Journal) -> Result<(), SaveError> {
        let mut checkpoints = lock(&self.checkpoints);
        let mark = |checkpoint: &Checkpoint| Mark { entry: checkpoint.entry, pinned: checkpoint.begins.is_some() };
        let mut kept = pruning::keep(&checkpoints.iter().map(mark).collect::<Vec<_>>()).into_iter();
        let pruned: Vec<_> = checkpoints.extract_if(.., |_| kept.next() == Some(false)).collect();
        let Some(oldest) = checkpoints.first().filter(|_| !pruned.is_empty()) else { return Ok(()) };
        pruned.iter().try_for_each(|checkpoint| folder::remove(&checkpoint.file(&checkpoints_in(self.path()))))?;
        journal.forget_through(oldest.entry)?;
        self.cellar.keep_only(pages_of(&checkpoints), pruned.len());

        let _storing = lock(&self.storing);
        let named = checkpoints.iter().flat_map(|checkpoint| &checkpoint.blobs);
        self.store.collect(&named.copied().chain(journal.content(None)?).collect())
    }

    /// Where its frozen cells are kept.
    pub fn vault(&self) -> Arc<dyn Vault> {
        self.cellar.clone()
    }
}

fn pages_of(checkpoints: &[Checkpoint]) -> HashSet<BlobId> {
    checkpoints.iter().flat_map(|checkpoint| &checkpoint.pages).copied().collect()
}

fn models(entry: &Entry) -> impl Iterator<Item = BlobId> {
    entry.inputs.iter().filter_map(Input::model)
}

fn checkpoints_in(save: &Path) -> PathBuf {
    save.join("checkpoints")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
