//! A save's folder: its version label, its lock, and atomic writes to its files.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use farfield_shm::os::sync_folder;

use super::SaveError;
use super::format::{FORMAT_VERSION, SaveLabel};

const LABEL_FILE: &str = "save.json";
const LOCK_FILE: &str = "lock";
/// The extension of a file that is still being written.
const PARTIAL_EXTENSION: &str = "partial";

/// A save's folder, locked for as long as this lives. Locking changes nothing in a save.
#[derive(Debug)]
pub struct SaveFolder {
    path: PathBuf,
    lock: Option<File>,
}

impl SaveFolder {
    /// Locks a save exclusively. An empty or missing folder becomes a new save.
    pub fn for_writing(path: &Path) -> Result<Self, SaveError> {
        let labelled = has_label(path)?;
        if !labelled {
            let ours =
                |name: &Path| name == LOCK_FILE || name == Path::new(LABEL_FILE).with_extension(PARTIAL_EXTENSION);
            if list(path)?.iter().any(|file| !ours(file.strip_prefix(path).unwrap_or(file))) {
                return Err(not_a_save(path, "it holds other files. Name a new or empty folder"));
            }
            fs::create_dir_all(path).map_err(SaveError::io("create", path))?;
        }
        let file = path.join(LOCK_FILE);
        let lock = File::options().create(true).truncate(false).write(true).open(&file);
        let lock = lock.map_err(SaveError::io("open", &file))?;
        lock.try_lock().map_err(|error| lock_error(path, error))?;
        if !labelled {
            write_atomically(&path.join(LABEL_FILE), &[format!("{{\"format\": {FORMAT_VERSION}}}\n").as_bytes()])?;
        }
        Ok(Self { path: path.into(), lock: Some(lock) })
    }

    /// Takes a shared lock on a save, which keeps writers out.
    pub fn for_reading(path: &Path) -> Result<Self, SaveError> {
        if !has_label(path)? {
            return Err(not_a_save(path, "it has no save.json. Name a folder that was given to --save"));
        }
        // A copy of a save may have no lock file, and then no process holds it.
        let lock = File::open(path.join(LOCK_FILE)).ok();
        lock.as_ref().map_or(Ok(()), File::try_lock_shared).map_err(|error| lock_error(path, error))?;
        Ok(Self { path: path.into(), lock })
    }

    /// Writes this process's id into the lock file, for the error that the next process to try it gets.
    pub fn write_pid(&self) -> Result<(), SaveError> {
        let write_pid = |mut lock: &File| lock.set_len(0).and_then(|()| writeln!(lock, "{}", std::process::id()));
        self.lock.as_ref().map_or(Ok(()), write_pid).map_err(SaveError::io("write", &self.path.join(LOCK_FILE)))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

fn has_label(folder: &Path) -> Result<bool, SaveError> {
    let file = folder.join(LABEL_FILE);
    match fs::read(&file) {
        Ok(bytes) => match serde_json::from_slice(&bytes).map_err(|error| SaveError::damaged(&file, error))? {
            SaveLabel { format: ..=FORMAT_VERSION } => Ok(true),
            SaveLabel { format } => {
                Err(SaveError::Newer { folder: folder.into(), found: format, known: FORMAT_VERSION })
            }
        },
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) if error.kind() == ErrorKind::NotADirectory => Err(not_a_save(folder, "a save is a folder")),
        Err(error) => Err(SaveError::io("read", &file)(error)),
    }
}

fn not_a_save(folder: &Path, reason: &'static str) -> SaveError {
    SaveError::NotASave { folder: folder.into(), reason }
}

fn lock_error(folder: &Path, error: TryLockError) -> SaveError {
    let file = folder.join(LOCK_FILE);
    if let TryLockError::Error(error) = error {
        return SaveError::io("lock", &file)(error);
    }
    let only_readers = File::open(&file).is_ok_and(|lock| lock.try_lock_shared().is_ok());
    let holder = match fs::read_to_string(&file).ok().and_then(|pid| pid.trim().parse::<u32>().ok()) {
        _ if only_readers => "a replay".into(),
        Some(pid) => format!("the simulation with process id {pid}"),
        None => "another simulation".into(),
    };
    SaveError::InUse { folder: folder.into(), holder }
}

/// Lists a folder's entries. A missing folder has none.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>, SaveError> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
            .map_err(SaveError::io("list", folder)),
    }
}

/// Replaces `file` atomically. Once this returns, the new content survives a power cut.
pub fn write_atomically(file: &Path, parts: &[&[u8]]) -> Result<(), SaveError> {
    let (partial, folder) = (file.with_extension(PARTIAL_EXTENSION), file.parent().unwrap_or(file));
    let write = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut out = File::create(&partial)?;
        parts.iter().try_for_each(|part| out.write_all(part))?;
        out.sync_all()?;
        fs::rename(&partial, file)?;
        sync_folder(folder)
    };
    write().map_err(|error| {
        // On a full disk, the partial file would take the room that the journal needs.
        let _ = fs::remove_file(&partial);
        SaveError::io("write", file)(error)
    })
}

/// Removes the files that a killed writer left half written.
pub fn remove_partial_files(folder: &Path) -> Result<(), SaveError> {
    list(folder)?
        .iter()
        .filter(|file| file.extension().is_some_and(|end| end == PARTIAL_EXTENSION))
        .try_for_each(|file| remove(file))
}

pub fn remove(file: &Path) -> Result<(), SaveError> {
    fs::remove_file(file).map_err(SaveError::io("remove", file))
}

/// Moves a damaged file to a name that nothing reads or overwrites, and returns that name.
pub fn quarantine(file: &Path) -> Result<PathBuf, SaveError> {
    let mut quarantined = file.with_added_extension("damaged");
    for copy in 2.. {
        if !quarantined.exists() {
            break;
        }
        quarantined = file.with_added_extension(format!("damaged-{copy}"));
    }
    fs::rename(file, &quarantined).map_err(SaveError::io("set aside", file))?;
    Ok(quarantined)
}
