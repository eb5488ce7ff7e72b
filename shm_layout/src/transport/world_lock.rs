//! Exclusive ownership of a world's name, and the clean-up of what dead simulations leave behind.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant, SystemTime};

use super::lock_file::{self, FIRST_EPOCH, LAST_EPOCH, LEASE_BYTE, OWNER_BYTE, OwnerRecord};
use super::{BlobStore, TransportError, WorldName};
use crate::os::{self, ByteLock, Segment};

/// How long to wait for a simulation that holds the lock, in case it is about to die.
const SIMULATION_TIMEOUT: Duration = Duration::from_millis(300);
/// How long to wait for a process that holds the lock only to clean the folder.
const CLEANUP_TIMEOUT: Duration = Duration::from_secs(10);

/// The exclusive right to change a world's folder. Dropping it removes the world.
pub(crate) struct WorldLock {
    name: WorldName,
    file: File,
    record: OwnerRecord,
}

impl WorldLock {
    /// Takes a name for this process's simulation, and removes what dead worlds have left.
    pub fn acquire(name: &WorldName) -> Result<Self, TransportError> {
        let started = Instant::now();
        let path = name.lock_path();
        let mut lock = loop {
            let file = lock_file::create(name)?;
            let holder = OwnerRecord::read(&file).pid as u32;
            if let Some(lock) = Self::try_acquire(name, file).map_err(TransportError::io("lock", &path))? {
                break lock;
            } else if holder != 0 && started.elapsed() > SIMULATION_TIMEOUT {
                return Err(TransportError::NameTaken { name: name.to_string(), pid: holder });
            } else if started.elapsed() > CLEANUP_TIMEOUT {
                return Err(TransportError::io("lock", &path)(ErrorKind::TimedOut.into()));
            }
            std::thread::sleep(Duration::from_millis(5));
        };
        lock.clear_epochs();
        lock.record.pid = std::process::id().into();
        lock.record.write(&lock.file).map_err(TransportError::io("write", &path))?;
        clear_abandoned_worlds(name);
        Ok(lock)
    }

    fn try_acquire(name: &WorldName, file: File) -> io::Result<Option<Self>> {
        // The last holder unlinks the file as it exits, and a lock on an unlinked file guards nothing.
        if !os::try_lock_byte(&file, ByteLock::Exclusive, OWNER_BYTE)? || os::is_unlinked(&file)? {
            return Ok(None);
        }
        let lock = Self { name: name.clone(), record: OwnerRecord { pid: 0, ..OwnerRecord::read(&file) }, file };
        lock.record.write(&lock.file)?;
        Ok(Some(lock))
    }

    pub fn name(&self) -> &WorldName {
        &self.name
    }

    /// Opens the world's blob store, and removes any blob that a killed simulation left half written.
    pub fn open_blobs(&self) -> Result<BlobStore, TransportError> {
        let folder = self.name.blobs_folder();
        let blobs = BlobStore::create(&folder).map_err(TransportError::io("create", &folder))?;
        blobs.remove_temp_files();
        Ok(blobs)
    }

    /// Records and locks the epoch that follows `current`. Returns its number and the name for its segment.
    pub fn begin_epoch(&mut self, current: Option<u64>) -> Result<(u64, String), TransportError> {
        // Starting from the clock keeps epochs rising even after a clean exit has removed the record.
        let clock = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64);
        let recorded = Some(self.record.epochs[1]).filter(|&epoch| epoch < LAST_EPOCH).unwrap_or(0);
        let epoch = clock.max(recorded + 1).max(FIRST_EPOCH);
        self.record.epochs = [current.unwrap_or(0), epoch];
        self.record
            .write(&self.file)
            .and_then(|()| os::try_lock_byte(&self.file, ByteLock::Exclusive, epoch))
            .map_err(TransportError::io("write", &self.name.lock_path()))?;
        Ok((epoch, self.segment_name(epoch)))
    }

    /// The digest and the epoch are cut short so that the name fits every system's limit.
    fn segment_name(&self, epoch: u64) -> String {
        Segment::system_name(&format!("farfield-{:.9}-{:x}", self.name.digest(), epoch % (1 << 44)))
    }

    /// Removes the manifest, the socket and the segments. A failure is ignored: either the file is gone already, or
    /// the next holder will try again.
    fn clear_epochs(&self) {
        for path in [self.name.manifest_path(), self.name.manifest_temp_path(), self.name.socket_path()] {
            let _ = fs::remove_file(path);
        }
        for epoch in self.record.epochs {
            Segment::unlink(&self.segment_name(epoch));
        }
    }
}

impl Drop for WorldLock {
    fn drop(&mut self) {
        self.clear_epochs();
        self.record.pid = 0;
        let _ = self.record.write(&self.file);
        if !os::is_byte_locked(&self.file, LEASE_BYTE) {
            for folder in [self.name.blobs_folder(), self.name.notes_folder()] {
                let _ = fs::remove_dir_all(folder);
            }
            let _ = fs::remove_file(self.name.admin_socket_link());
            let _ = fs::remove_file(self.name.lock_path());
            let _ = fs::remove_dir(self.name.folder());
        }
        // Closing the file isn't enough, because a child that is between `fork` and `exec` shares its locks.
        for byte in [self.record.epochs[0], self.record.epochs[1], OWNER_BYTE] {
            let _ = os::try_lock_byte(&self.file, ByteLock::Release, byte);
        }
    }
}

/// Removes the segment, socket and manifest of a dead world. Its blobs and folder go too, unless a process holds a
/// [`Lease`](crate::Lease) on them. A running world is left alone.
pub fn clear_world(name: &WorldName) {
    if let Some(file) = lock_file::open(name) {
        drop(WorldLock::try_acquire(name, file));
    }
}

/// Removes the other dead worlds in the same runtime folder. Otherwise a world that was killed would stay for good if
/// its name were never used again.
fn clear_abandoned_worlds(name: &WorldName) {
    let entries = fs::read_dir(name.runtime_dir()).into_iter().flatten().flatten();
    for other in entries.filter_map(|entry| entry.file_name().to_str()?.parse::<WorldName>().ok()) {
        let other = other.under(name.runtime_dir());
        if let Some(file) = lock_file::open(&other).filter(|file| !os::is_byte_locked(file, LEASE_BYTE)) {
            drop(WorldLock::try_acquire(&other, file));
        }
    }
}
