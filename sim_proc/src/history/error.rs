//! The errors of runs and saves.

use std::io;
use std::path::{Path, PathBuf};

use crate::world::{Halt, WorldError};

/// Why a run can't start or continue.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Save(#[from] SaveError),
    #[error(transparent)]
    Halt(#[from] Halt),
    #[error("the world can't be built: {0}")]
    Scene(WorldError),
}

/// Why a save couldn't be opened, read or written.
#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("{} is not a Farfield save: {reason}", folder.display())]
    NotASave { folder: PathBuf, reason: &'static str },
    #[error("{} is in save format {found}, and this Farfield reads up to {known}: open it with a newer one", folder.display())]
    Newer { folder: PathBuf, found: u32, known: u32 },
    #[error("{} is in use by {holder}: stop that first, or work on a copy", folder.display())]
    InUse { folder: PathBuf, holder: String },
    #[error("{} holds another world, {difference}", folder.display())]
    OtherWorld { folder: PathBuf, difference: String },
    #[error("{} is damaged: {problem}", file.display())]
    Damaged { file: PathBuf, problem: String },
    #[error("{} can't be opened: {problem}", file.display())]
    Unusable { file: PathBuf, problem: String },
    #[error("can't {doing} {}: {source}{}", file.display(), help(source))]
    Io { doing: &'static str, file: PathBuf, source: io::Error },
    #[error("can't write a checkpoint: {0}")]
    Encoding(String),
    #[error("can't use the journal {}: {source}. Check that its disk has room", file.display())]
    Journal { file: PathBuf, source: rusqlite::Error },
}

impl SaveError {
    /// Returns a function for `map_err`.
    pub(super) fn io(doing: &'static str, file: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { doing, file: file.into(), source }
    }

    pub(super) fn damaged(file: &Path, problem: impl ToString) -> Self {
        Self::Damaged { file: file.into(), problem: problem.to_string() }
    }

    /// Returns whether the save itself is at fault, in which case a retry can't help.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::Io { .. } | Self::Encoding(_) | Self::Journal { .. })
    }
}

fn help(error: &io::Error) -> &'static str {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    if matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge) { ". Make room on its disk" } else { "" }
}
