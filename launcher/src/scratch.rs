//! The temporary folder of one run, which holds its temporary save, its sockets and copies of programs.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use farfield_shm::os::{self, FolderLock};
use farfield_shm::process::Heartbeat;
use tempfile::TempDir;

use crate::failure::CommandFailure;
use crate::limits::{ORPHAN_PATIENCE, POLL_INTERVAL};

const PREFIX: &str = "farfield-run-";
/// The longest parent folder that leaves room for the names below it, within the 103 bytes of a socket's path.
const MAX_BASE_BYTES: usize = 60;

/// A temporary folder that is removed when dropped.
///
/// It is locked while this process or any of its children lives. So a later run can recognise a folder that a killed
/// launcher left, and can tell when that launcher's orphans have exited.
pub struct ScratchDir {
    folder: TempDir,
    _lock: FolderLock,
}

impl ScratchDir {
    /// Creates this process's only scratch folder, and removes those of dead launchers.
    pub fn create() -> Result<Self, CommandFailure> {
        let base = std::path::absolute(std::env::temp_dir()).ok();
        let base = base.filter(|base| base.to_str().is_some_and(|text| text.len() <= MAX_BASE_BYTES));
        let base = base.unwrap_or_else(os::short_temp_dir);
        remove_abandoned(&base);
        let scratch = Self::create_in(&base).map_err(|error| {
            CommandFailure::other(format!("can't make a folder in {}: {error}; point TMPDIR elsewhere", base.display()))
        })?;
        // `ipc-channel` puts its sockets in temporary folders, which a kill would otherwise leave behind.
        let _ = tempfile::env::override_temp_dir(scratch.path());
        Ok(scratch)
    }

    fn create_in(base: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX);
        if let Some(private) = os::private_folder_permissions() {
            builder.permissions(private);
        }
        loop {
            let folder = builder.tempdir_in(base)?;
            // Until it is locked, another launcher may take it for abandoned.
            match FolderLock::open(folder.path()).and_then(|lock| lock.lock_with_children().map(|()| lock)) {
                Ok(lock) if folder.path().exists() => return Ok(Self { folder, _lock: lock }),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Returns the parent folder.
    pub fn base(&self) -> &Path {
        self.path().parent().unwrap_or(self.path())
    }

    /// Waits for the children of a killed launcher to save and exit. `abandoned` is that launcher's scratch folder.
    pub fn wait_for_orphans(&self, abandoned: &Path) {
        let (started, Ok(lock)) = (Instant::now(), FolderLock::open(abandoned)) else { return };
        tracing::info!("waiting for what the last launcher started to exit");
        while !lock.try_lock() && started.elapsed() < ORPHAN_PATIENCE && !Heartbeat::from_env().should_stop() {
            std::thread::sleep(POLL_INTERVAL);
        }
        drop(lock);
        remove_abandoned(self.base());
    }

    /// Returns the folder in which a run without `--save` keeps its world.
    pub fn save_folder(&self) -> PathBuf {
        self.path().join("save")
    }

    /// Moves the temporary save to a folder that outlasts the run, and returns that folder.
    pub fn keep_save(&self) -> io::Result<PathBuf> {
        let kept = tempfile::Builder::new().prefix("farfield-save-").tempdir_in(self.base())?;
        fs::rename(self.save_folder(), &kept)?;
        Ok(kept.keep())
    }
}

impl Drop for ScratchDir {
    /// Removes abandoned folders again, since orphans may still have held one when this run began.
    fn drop(&mut self) {
        remove_abandoned(self.base());
    }
}

/// Removes every scratch folder in `base` that no process has locked.
fn remove_abandoned(base: &Path) {
    for entry in fs::read_dir(base).into_iter().flatten().flatten() {
        let is_scratch = entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX));
        if is_scratch
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(lock) = FolderLock::open(&entry.path())
            && lock.try_lock()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
