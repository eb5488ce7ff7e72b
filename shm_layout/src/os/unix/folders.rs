//! The system's standard places for runtime and temporary files.

use std::path::PathBuf;

use super::current_process::user_id;
use super::permissions::is_own_folder;

/// Returns Farfield's folder within the login session's runtime folder, if the session has one that this user owns.
pub(crate) fn session_runtime_dir() -> Option<PathBuf> {
    let session = PathBuf::from(std::env::var_os("XDG_RUNTIME_DIR")?);
    is_own_folder(&session).unwrap_or(false).then(|| session.join("farfield"))
}

/// Returns the runtime folder to use without a session. It ignores `$TMPDIR`, which may be long and may differ
/// between two shells of one user.
pub(crate) fn fallback_runtime_dir() -> PathBuf {
    short_temp_dir().join(format!("farfield-{}", user_id()))
}

/// Returns a temporary folder whose path is short enough to hold sockets.
pub fn short_temp_dir() -> PathBuf {
    PathBuf::from("/tmp")
}

/// Returns a temporary folder on a disk, since the usual one is often in memory. If the user has chosen a temporary
/// folder, it returns `None`.
pub fn disk_temp_dir() -> Option<PathBuf> {
    std::env::var_os("TMPDIR").is_none().then(|| "/var/tmp".into())
}
