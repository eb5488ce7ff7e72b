//! Who has a world's name, who is watching it, and clearing up after those who are gone.
//!
//! All of it hangs on byte locks in one file, which the kernel releases when their holder dies:
//!
//! | Byte | Held by |
//! |---|---|
//! | 0 | the one process that may change the folder |
//! | 1 | everyone who wants the blobs kept, shared |
//! | an epoch's number | the simulation that began that epoch |

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use super::manifest::{BLOBS_FOLDER, DRAFT_FILE, MANIFEST_FILE};
use super::os::{self, ByteLock};
use super::{BlobStore, TransportError, WorldName};

const LOCK_FILE: &str = "farfield.lock";
const OWNER_BYTE: u64 = 0;
const LEASE_BYTE: u64 = 1;
const FIRST_EPOCH: u64 = 2;
/// Epochs stay exact as JSON numbers in every language.
const LAST_EPOCH: u64 = 1 << 53;

/// How long to wait for a simulation that may be in the middle of dying.
const PATIENCE_WITH_SIMULATION: Duration = Duration::from_millis(300);
/// How long to wait for a process that is only clearing the folder.
const PATIENCE_WITH_CLEANER: Duration = Duration::from_secs(10);

/// What the lock file holds. An epoch is noted before its segment is made, so no kill can orphan one.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Note {
    /// The simulation, or 0.
    pid: u64,
    /// The epoch in use and the one being begun, which are all that can have segments.
    epochs: [u64; 2],
}

impl Note {
    fn read(file: &File) -> Self {
        let mut note = Self::default();
        file.read_exact_at(bytemuck::bytes_of_mut(&mut note), 0).map_or_else(|_| Self::default(), |()| note)
    }
}

/// The sole right to change a world's folder. Dropping it clears the world away.
pub(crate) struct WorldLock {
    name: WorldName,
    file: File,
    note: Note,
}

impl WorldLock {
    /// Takes a name for this process's simulation, and clears what dead worlds have left.
    pub fn acquire(name: &WorldName) -> Result<Self, TransportError> {
        let started = Instant::now();
        let path = lock_path(name);
        let mut lock = loop {
            let file = create_lock_file(name)?;
            let holder = Note::read(&file).pid as u32;
            if let Some(lock) = Self::try_take(name, file).map_err(TransportError::io("lock", &path))? {
                break lock;
            } else if holder != 0 && started.elapsed() > PATIENCE_WITH_SIMULATION {
                return Err(TransportError::NameTaken { name: name.to_string(), pid: holder });
            } else if started.elapsed() > PATIENCE_WITH_CLEANER {
                return Err(TransportError::io("lock", &path)(ErrorKind::TimedOut.into()));
            }
            std::thread::sleep(Duration::from_millis(5));
        };
        lock.clear_epochs();
        lock.note.pid = std::process::id().into();
        lock.write_note().map_err(TransportError::io("write", &path))?;
        clear_abandoned_neighbours(name);
        Ok(lock)
    }

    fn try_take(name: &WorldName, file: File) -> io::Result<Option<Self>> {
        // The last holder unlinks the file as it leaves, and a lock on an unlinked file guards nothing.
        if !os::try_lock_byte(&file, ByteLock::Exclusive, OWNER_BYTE)? || file.metadata()?.nlink() == 0 {
            return Ok(None);
        }
        let lock = Self { name: name.clone(), note: Note { pid: 0, ..Note::read(&file) }, file };
        lock.write_note()?;
        Ok(Some(lock))
    }

    pub fn name(&self) -> &WorldName {
        &self.name
    }

    /// The world's blobs, less any that a killed simulation was in the middle of writing.
    pub fn open_blobs(&self) -> Result<BlobStore, TransportError> {
        let folder = self.name.folder().join(BLOBS_FOLDER);
        let blobs = BlobStore::create(&folder).map_err(TransportError::io("create", &folder))?;
        blobs.remove_drafts();
        Ok(blobs)
    }

    /// Numbers the epoch that is to follow `current`, and names its segment.
    pub fn begin_epoch(&mut self, current: Option<u64>) -> Result<(u64, String), TransportError> {
        // Starting from the clock keeps epochs rising even after a clean exit has removed the note.
        let clock = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64);
        let noted = Some(self.note.epochs[1]).filter(|&epoch| epoch < LAST_EPOCH).unwrap_or(0);
        let epoch = clock.max(noted + 1).max(FIRST_EPOCH);
        self.note.epochs = [current.unwrap_or(0), epoch];
        self.write_note()
            .and_then(|()| os::try_lock_byte(&self.file, ByteLock::Exclusive, epoch))
            .map_err(TransportError::io("write", &lock_path(&self.name)))?;
        Ok((epoch, self.segment_name(epoch)))
    }

    /// At most 31 bytes, for macOS.
    fn segment_name(&self, epoch: u64) -> String {
        format!("/farfield-{:.9}-{:x}", self.name.digest(), epoch % (1 << 44))
    }

    fn write_note(&self) -> io::Result<()> {
        self.file.write_all_at(bytemuck::bytes_of(&self.note), 0)
    }

    /// Removes all but the blobs. What can't be removed is either gone or the next holder's to try.
    fn clear_epochs(&self) {
        let folder = self.name.folder();
        for path in [folder.join(MANIFEST_FILE), folder.join(DRAFT_FILE), self.name.socket_path()] {
            let _ = fs::remove_file(path);
        }
        for epoch in self.note.epochs {
            os::unlink_segment(&self.segment_name(epoch));
        }
    }
}

impl Drop for WorldLock {
    fn drop(&mut self) {
        self.clear_epochs();
        self.note.pid = 0;
        let _ = self.write_note();
        if !os::is_byte_locked(&self.file, LEASE_BYTE) {
            for folder in [self.name.folder().join(BLOBS_FOLDER), self.name.notes_folder()] {
                let _ = fs::remove_dir_all(folder);
            }
            let _ = fs::remove_file(self.name.launcher_link());
            let _ = fs::remove_file(lock_path(&self.name));
            let _ = fs::remove_dir(self.name.folder());
        }
        // Closing would do, but for a child that is between `fork` and `exec` and shares the file.
        for byte in [self.note.epochs[0], self.note.epochs[1], OWNER_BYTE] {
            let _ = os::try_lock_byte(&self.file, ByteLock::Release, byte);
        }
    }
}

/// Keeps a world's blobs on disk between one simulation and the next. It never delays either.
///
/// Every [`Reader`](crate::Reader) that has seen the world holds one, as does the launcher.
#[derive(Debug)]
pub struct Lease {
    file: File,
}

impl Lease {
    /// A lease on a world that need not have started yet.
    pub fn new(name: &WorldName) -> Result<Self, TransportError> {
        loop {
            let file = create_lock_file(name)?;
            os::try_lock_byte(&file, ByteLock::Shared, LEASE_BYTE)
                .map_err(TransportError::io("lock", &lock_path(name)))?;
            if file.metadata().is_ok_and(|found| found.nlink() > 0) {
                return Ok(Self { file });
            }
        }
    }

    pub(crate) fn on_existing(name: &WorldName) -> Option<Self> {
        let file = File::open(lock_path(name)).ok()?;
        os::try_lock_byte(&file, ByteLock::Shared, LEASE_BYTE).ok()?;
        Some(Self { file })
    }

    pub(crate) fn is_writer_alive(&self, epoch: u64) -> bool {
        epoch >= FIRST_EPOCH && os::is_byte_locked(&self.file, epoch)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let _ = os::try_lock_byte(&self.file, ByteLock::Release, LEASE_BYTE);
    }
}

/// Removes what a dead world left: its segment, socket and manifest, and unless somebody holds a
/// [`Lease`], its blobs and folder. A running world is left alone.
pub fn clear_world(name: &WorldName) {
    if let Some(file) = open_lock_file(name) {
        drop(WorldLock::try_take(name, file));
    }
}

/// A world that was killed under a name that is never used again has nobody else to clear it.
fn clear_abandoned_neighbours(name: &WorldName) {
    let entries = fs::read_dir(name.runtime_dir()).into_iter().flatten().flatten();
    for neighbour in entries.filter_map(|entry| entry.file_name().to_str()?.parse::<WorldName>().ok()) {
        let neighbour = neighbour.under(name.runtime_dir());
        if let Some(file) = open_lock_file(&neighbour).filter(|file| !os::is_byte_locked(file, LEASE_BYTE)) {
            drop(WorldLock::try_take(&neighbour, file));
        }
    }
}

fn lock_path(name: &WorldName) -> PathBuf {
    name.folder().join(LOCK_FILE)
}

fn open_lock_file(name: &WorldName) -> Option<File> {
    name.check_folder().ok()?;
    File::options().read(true).write(true).open(lock_path(name)).ok()
}

fn create_lock_file(name: &WorldName) -> Result<File, TransportError> {
    let path = lock_path(name);
    let create = || {
        name.create_folder()?;
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        file.map_err(TransportError::io("create", &path))
    };
    // A departing holder may remove the folder between any two of those steps.
    (0..8).fold(create(), |result, _| result.or_else(|_| create()))
}
