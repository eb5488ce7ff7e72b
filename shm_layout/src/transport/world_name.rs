//! A world's name, and the private folder that it leads to.

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fmt};

use super::{TransportError, os};
use crate::limits::MAX_WORLD_NAME_BYTES;

/// The environment variable that gives programs their default `--name`.
pub const NAME_VARIABLE: &str = "FARFIELD_NAME";
/// The environment variable that says where worlds' folders go.
pub const RUNTIME_DIR_VARIABLE: &str = "FARFIELD_RUNTIME_DIR";

/// Bytes in a socket's path on the least generous system, macOS.
const MAX_SOCKET_PATH_BYTES: usize = 103;

/// Picks one among running worlds.
///
/// Its folder lies in `$FARFIELD_RUNTIME_DIR`, or else in `$XDG_RUNTIME_DIR/farfield`, or else in
/// `/tmp/farfield-<user id>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorldName {
    name: String,
    runtime_dir: PathBuf,
}

impl WorldName {
    /// The same name in another runtime folder, whatever the environment says.
    #[must_use]
    pub fn under(self, runtime_dir: impl AsRef<Path>) -> Self {
        let runtime_dir = runtime_dir.as_ref();
        Self { runtime_dir: std::path::absolute(runtime_dir).unwrap_or_else(|_| runtime_dir.to_owned()), ..self }
    }

    /// The name as it was typed.
    pub fn as_str(&self) -> &str {
        &self.name
    }

    /// The folder that holds this world's folder and its neighbours'.
    pub fn runtime_dir(&self) -> &Path {
        &self.runtime_dir
    }

    /// The folder with this world's manifest, lock and blobs.
    pub fn folder(&self) -> PathBuf {
        self.runtime_dir.join(&self.name)
    }

    /// A link to the socket of the launcher that supervises the world, if one does.
    #[doc(hidden)]
    pub fn launcher_link(&self) -> PathBuf {
        self.folder().join("launcher")
    }

    /// Where that launcher's children leave notes for their restarts.
    #[doc(hidden)]
    pub fn notes_folder(&self) -> PathBuf {
        self.folder().join("notes")
    }

    /// Makes the folder, for this user alone.
    pub(crate) fn create_folder(&self) -> Result<(), TransportError> {
        if self.runtime_dir == fallback_dir() {
            create_private(&self.runtime_dir)?;
        }
        create_private(&self.folder())
    }

    /// Fails if the folder exists and is somebody else's, since they could plant a manifest in it.
    pub(crate) fn check_folder(&self) -> Result<(), TransportError> {
        check_owner(&self.folder())
    }

    /// Tells apart, in few characters, worlds of one name in different runtime folders.
    pub(crate) fn digest(&self) -> String {
        blake3::hash(self.folder().as_os_str().as_bytes()).to_hex()[..16].to_owned()
    }

    /// Where the control socket goes: in the folder, unless that path is too long to bind or can't
    /// be written in JSON.
    pub(crate) fn socket_path(&self) -> PathBuf {
        let path = self.folder().join("control.sock");
        match path.to_str() {
            Some(text) if text.len() <= MAX_SOCKET_PATH_BYTES => path,
            _ => fallback_dir().join(format!(".{}.sock", self.digest())),
        }
    }

    /// Makes the folder that the control socket goes in, and returns the socket's path.
    pub(crate) fn prepare_socket_path(&self) -> Result<PathBuf, TransportError> {
        let path = self.socket_path();
        path.parent().map(create_private).transpose()?;
        Ok(path)
    }
}

impl Default for WorldName {
    /// The world named `default`.
    fn default() -> Self {
        let set = |variable| env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
        let session = || set("XDG_RUNTIME_DIR").filter(|dir| is_ours(dir)).map(|dir| dir.join("farfield"));
        let runtime_dir = set(RUNTIME_DIR_VARIABLE).or_else(session).unwrap_or_else(fallback_dir);
        Self { name: "default".to_owned(), runtime_dir: PathBuf::new() }.under(runtime_dir)
    }
}

impl FromStr for WorldName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) && !name.starts_with(['.', '-']);
        if !plain || !(1..=MAX_WORLD_NAME_BYTES).contains(&name.len()) {
            return Err(format!(
                "a world's name is 1 to {MAX_WORLD_NAME_BYTES} bytes of letters, digits, '-', '_' and '.', \
                 and doesn't start with '-' or '.'"
            ));
        }
        Ok(Self { name: name.to_owned(), ..Self::default() })
    }
}

impl fmt::Display for WorldName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

/// Not `$TMPDIR`, which may be long and may differ between two shells of one user.
fn fallback_dir() -> PathBuf {
    PathBuf::from(format!("/tmp/farfield-{}", os::user_id()))
}

fn is_ours(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir() && found.uid() == os::user_id())
}

fn check_owner(path: &Path) -> Result<(), TransportError> {
    match fs::symlink_metadata(path) {
        Ok(found) if !found.is_dir() || found.uid() != os::user_id() => {
            Err(TransportError::ForeignFolder { path: path.to_owned() })
        }
        _ => Ok(()),
    }
}

fn create_private(path: &Path) -> Result<(), TransportError> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(path);
    check_owner(path)?;
    created
        .and_then(|()| fs::set_permissions(path, Permissions::from_mode(0o700)))
        .map_err(TransportError::io("create the runtime folder", path))
}
