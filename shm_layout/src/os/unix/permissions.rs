//! Ownership and permissions of files and folders.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use super::current_process::user_id;

const PRIVATE_FOLDER: u32 = 0o700;
const PRIVATE_FILE: u32 = 0o600;
const OWNER_WRITE: u32 = 0o200;
const OTHERS_ANY: u32 = 0o007;

/// Tells a user how to make a file private, in an error message that has named the file.
pub const PRIVATE_FILE_HELP: &str = "run chmod 600 on it";

/// Opens a file for appending. If the file is missing, it is created so that only this user can access it.
pub fn open_private_file(path: &Path) -> io::Result<File> {
    File::options().append(true).create(true).mode(PRIVATE_FILE).open(path)
}

/// Returns whether users outside a file's owner and group have any access to it.
pub fn is_world_accessible(file: &Metadata) -> bool {
    file.mode() & OTHERS_ANY != 0
}

/// Returns the permissions that keep a new temporary folder private, or `None` on a system where it is so by default.
pub fn private_folder_permissions() -> Option<Permissions> {
    Some(Permissions::from_mode(PRIVATE_FOLDER))
}

/// Creates a folder and its missing parents so that only this user can access them. Existing ones are left as they are.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(PRIVATE_FOLDER).create(path)
}

/// Restricts an existing folder to its owner.
pub(crate) fn make_folder_private(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(PRIVATE_FOLDER))
}

/// Returns whether `path` is a folder that this user owns. A symbolic link to one doesn't count.
pub(crate) fn is_own_folder(path: &Path) -> io::Result<bool> {
    fs::symlink_metadata(path).map(|found| found.is_dir() && found.uid() == user_id())
}

/// Returns whether a file's owner has permission to write it.
pub(crate) fn is_writable(file: &Metadata) -> bool {
    file.mode() & OWNER_WRITE != 0
}

/// Grants or removes the owner's permission to write the file at `path`, and keeps the others that `file` records.
pub(crate) fn set_writable(path: &Path, file: &Metadata, writable: bool) -> io::Result<()> {
    let mode = if writable { file.mode() | OWNER_WRITE } else { file.mode() & !OWNER_WRITE };
    fs::set_permissions(path, Permissions::from_mode(mode))
}
