//! A folder for one run's temporary save, sockets and copies of programs.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use farfield_shm::process::{Lifeline, bequeath};
use tempfile::TempDir;

use crate::failure::Failure;
use crate::limits::{ORPHAN_PATIENCE, POLL_INTERVAL};

const PREFIX: &str = "farfield-run-";
/// What leaves room, within the 103 bytes of a socket's path, for the names that go below it.
const MAX_BASE_BYTES: usize = 60;

/// Removed when dropped. It is locked while this process or any child of it lives, so the next run can
/// tell one that a kill left, and when the orphans are done with it.
pub struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    /// Makes the process's one scratch folder, and removes those of dead launchers.
    pub fn create() -> Result<Self, Failure> {
        let base = std::path::absolute(std::env::temp_dir()).ok();
        let base = base.filter(|base| base.to_str().is_some_and(|text| text.len() <= MAX_BASE_BYTES));
        let base = base.unwrap_or_else(|| "/tmp".into());
        remove_abandoned(&base);
        let scratch = Self::create_in(&base).map_err(|error| {
            Failure::other(format!("can't make a folder in {}: {error}; point TMPDIR elsewhere", base.display()))
        })?;
        // `ipc-channel` puts its sockets in temporary folders, which a kill would otherwise scatter.
        let _ = tempfile::env::override_temp_dir(scratch.path());
        Ok(scratch)
    }

    fn create_in(base: &Path) -> io::Result<Self> {
        loop {
            let private = Permissions::from_mode(0o700);
            let folder = tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(base)?;
            // Until it is locked, another launcher may take it for abandoned.
            match File::open(&folder).and_then(|lock| lock.lock().and_then(|()| bequeath(&lock)).map(|()| lock)) {
                Ok(lock) if folder.path().exists() => return Ok(Self { folder, _lock: lock }),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The folder that it lies in.
    pub fn base(&self) -> &Path {
        self.path().parent().unwrap_or(self.path())
    }

    /// Waits for the children of the killed launcher whose folder was `theirs`, which are saving and leaving.
    pub fn outwait_orphans(&self, theirs: &Path) {
        let (started, Ok(lock)) = (Instant::now(), File::open(theirs)) else { return };
        tracing::info!("waiting for what the last launcher started to exit");
        while lock.try_lock().is_err() && started.elapsed() < ORPHAN_PATIENCE && !Lifeline::from_env().should_stop() {
            std::thread::sleep(POLL_INTERVAL);
        }
        drop(lock);
        remove_abandoned(self.base());
    }

    /// Where a run without `--save` keeps its world.
    pub fn save(&self) -> PathBuf {
        self.path().join("save")
    }

    /// Moves the temporary save to where it will stay, and says where that is.
    pub fn rescue_save(&self) -> io::Result<PathBuf> {
        let kept = tempfile::Builder::new().prefix("farfield-save-").tempdir_in(self.base())?;
        fs::rename(self.save(), &kept)?;
        Ok(kept.keep())
    }
}

impl Drop for Scratch {
    /// Another's orphans may have held on to their folder when this run began.
    fn drop(&mut self) {
        remove_abandoned(self.base());
    }
}

fn remove_abandoned(base: &Path) {
    for entry in fs::read_dir(base).into_iter().flatten().flatten() {
        let ours = entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX));
        if ours
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(lock) = File::open(entry.path())
            && lock.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
