//! A save's folder: its format, its lock, and writing files into it whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::SaveError;

const FORMAT: u32 = 1;
const LABEL: &str = "save.json";
const LOCK: &str = "lock";
/// The extension of a file that is still being written.
const PARTIAL: &str = "partial";

#[derive(Serialize, Deserialize)]
struct Label {
    format: u32,
}

/// A save's folder, locked for as long as this lives. Locking changes nothing in a save.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    lock: Option<File>,
}

impl Folder {
    /// Locks a save against all others. An empty or missing folder becomes a new save.
    pub fn for_writing(path: &Path) -> Result<Self, SaveError> {
        let labelled = has_label(path)?;
        if !labelled {
            let ours = |name: &Path| name == LOCK || name == Path::new(LABEL).with_extension(PARTIAL);
            if list(path)?.iter().any(|file| !ours(file.strip_prefix(path).unwrap_or(file))) {
                return Err(not_a_save(path, "it holds other files. Name a new or empty folder"));
            }
            fs::create_dir_all(path).map_err(SaveError::io("create", path))?;
        }
        let file = path.join(LOCK);
        let lock = File::options().create(true).truncate(false).write(true).open(&file);
        let lock = lock.map_err(SaveError::io("open", &file))?;
        lock.try_lock().map_err(|error| lock_error(path, error))?;
        if !labelled {
            write_atomically(&path.join(LABEL), &[format!("{{\"format\": {FORMAT}}}\n").as_bytes()])?;
        }
        Ok(Self { path: path.into(), lock: Some(lock) })
    }

    /// Locks a save against writers.
    pub fn for_reading(path: &Path) -> Result<Self, SaveError> {
        if !has_label(path)? {
            return Err(not_a_save(path, "it has no save.json. Name a folder that was given to --save"));
        }
        // A copy may have been made without the lock, and then nobody holds it.
        let lock = File::open(path.join(LOCK)).ok();
        lock.as_ref().map_or(Ok(()), File::try_lock_shared).map_err(|error| lock_error(path, error))?;
        Ok(Self { path: path.into(), lock })
    }

    /// Notes this process in the lock, for the message that the next comer gets.
    pub fn sign(&self) -> Result<(), SaveError> {
        let sign = |mut lock: &File| lock.set_len(0).and_then(|()| writeln!(lock, "{}", std::process::id()));
        self.lock.as_ref().map_or(Ok(()), sign).map_err(SaveError::io("write", &self.path.join(LOCK)))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

fn has_label(folder: &Path) -> Result<bool, SaveError> {
    let file = folder.join(LABEL);
    match fs::read(&file) {
        Ok(bytes) => match serde_json::from_slice(&bytes).map_err(|error| SaveError::damaged(&file, error))? {
            Label { format: ..=FORMAT } => Ok(true),
            Label { format } => Err(SaveError::Newer { folder: folder.into(), found: format, known: FORMAT }),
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
    let file = folder.join(LOCK);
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

/// What a folder holds, which is nothing if it isn't there.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>, SaveError> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
            .map_err(SaveError::io("list", folder)),
    }
}

/// Once this returns, the file outlasts a power cut. Until then it is as it was before.
pub fn write_atomically(file: &Path, parts: &[&[u8]]) -> Result<(), SaveError> {
    let (partial, folder) = (file.with_extension(PARTIAL), file.parent().unwrap_or(file));
    let write = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut out = File::create(&partial)?;
        parts.iter().try_for_each(|part| out.write_all(part))?;
        out.sync_all()?;
        fs::rename(&partial, file)?;
        File::open(folder)?.sync_all()
    };
    write().map_err(|error| {
        // On a full disk it would hold the room that the journal needs.
        let _ = fs::remove_file(&partial);
        SaveError::io("write", file)(error)
    })
}

/// Removes what a killed writer left half written.
pub fn sweep(folder: &Path) -> Result<(), SaveError> {
    list(folder)?
        .iter()
        .filter(|file| file.extension().is_some_and(|end| end == PARTIAL))
        .try_for_each(|file| remove(file))
}

pub fn remove(file: &Path) -> Result<(), SaveError> {
    fs::remove_file(file).map_err(SaveError::io("remove", file))
}

/// Moves a damaged file to a name that nothing reads or overwrites, and returns that name.
pub fn set_aside(file: &Path) -> Result<PathBuf, SaveError> {
    let mut aside = file.with_added_extension("damaged");
    for copy in 2.. {
        if !aside.exists() {
            break;
        }
        aside = file.with_added_extension(format!("damaged-{copy}"));
    }
    fs::rename(file, &aside).map_err(SaveError::io("set aside", file))?;
    Ok(aside)
}
