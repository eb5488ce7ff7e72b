//! A world's name, its private runtime folder, and the paths of the files in that folder.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fmt};

use super::TransportError;
use crate::limits::MAX_WORLD_NAME_BYTES;
use crate::os;

/// The environment variable that gives programs their default `--name`.
pub const NAME_VARIABLE: &str = "FARFIELD_NAME";
/// The environment variable that names the runtime folder, which holds each world's folder.
pub const RUNTIME_DIR_VARIABLE: &str = "FARFIELD_RUNTIME_DIR";

/// The blob store's folder, relative to the world's folder.
pub(super) const BLOBS_FOLDER: &str = "blobs";

/// The name that identifies a running world.
///
/// The world's folder is in `$FARFIELD_RUNTIME_DIR`, or else in `$XDG_RUNTIME_DIR/farfield`, or else in
/// `/tmp/farfield-<user id>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorldName {
    name: String,
    runtime_dir: PathBuf,
}

impl WorldName {
    /// Returns the same name in another runtime folder, whatever the environment says.
    #[doc(alias = "with_runtime_dir")]
    #[must_use]
    pub fn under(self, runtime_dir: impl AsRef<Path>) -> Self {
        let runtime_dir = runtime_dir.as_ref();
        Self { runtime_dir: std::path::absolute(runtime_dir).unwrap_or_else(|_| runtime_dir.to_owned()), ..self }
    }

    /// Returns the name as it was typed.
    pub fn as_str(&self) -> &str {
        &self.name
    }

    /// Returns the runtime folder, which holds the folders of this world and of others.
    pub fn runtime_dir(&self) -> &Path {
        &self.runtime_dir
    }

    /// Returns the folder that holds this world's manifest, lock file and blobs.
    pub fn folder(&self) -> PathBuf {
        self.runtime_dir.join(&self.name)
    }

    /// Returns the path of the link to the launcher's admin socket. The link exists if a launcher supervises the world.
    #[doc(hidden)]
    pub fn admin_socket_link(&self) -> PathBuf {
        self.folder().join("launcher")
    }

    /// Returns the folder in which the launcher's children keep state across their restarts.
    #[doc(hidden)]
    pub fn notes_folder(&self) -> PathBuf {
        self.folder().join("notes")
    }

    pub(crate) fn blobs_folder(&self) -> PathBuf {
        self.folder().join(BLOBS_FOLDER)
    }

    pub(super) fn lock_path(&self) -> PathBuf {
        self.folder().join("farfield.lock")
    }

    pub(super) fn manifest_path(&self) -> PathBuf {
        self.folder().join("manifest.json")
    }

    /// Returns the path where a new manifest is written before it is renamed into place.
    pub(super) fn manifest_temp_path(&self) -> PathBuf {
        self.folder().join("manifest.draft")
    }

    /// Creates the world's folder, which only this user can access.
    pub(crate) fn create_folder(&self) -> Result<(), TransportError> {
        if self.runtime_dir == os::fallback_runtime_dir() {
            create_private(&self.runtime_dir)?;
        }
        create_private(&self.folder())
    }

    /// Fails if the folder exists and belongs to another user, who could plant a manifest in it.
    pub(crate) fn check_folder(&self) -> Result<(), TransportError> {
        check_owner(&self.folder())
    }

    /// Returns a short hash of the world's folder, which distinguishes worlds of one name in different runtime folders.
    pub(crate) fn digest(&self) -> String {
        blake3::hash(self.folder().as_os_str().as_encoded_bytes()).to_hex()[..16].to_owned()
    }

    /// Returns the control socket's path. It is in the world's folder, unless that path is too long to bind or can't be
    /// written in JSON.
    pub(crate) fn socket_path(&self) -> PathBuf {
        let path = self.folder().join("control.sock");
        match path.to_str() {
            Some(text) if text.len() <= os::MAX_SOCKET_PATH_BYTES => path,
            _ => os::fallback_runtime_dir().join(format!(".{}.sock", self.digest())),
        }
    }

    /// Creates the control socket's folder, and returns the socket's path.
    pub(crate) fn prepare_socket_path(&self) -> Result<PathBuf, TransportError> {
        let path = self.socket_path();
        path.parent().map(create_private).transpose()?;
        Ok(path)
    }
}

impl Default for WorldName {
    /// Returns the world named `default`.
    fn default() -> Self {
        let configured = env::var_os(RUNTIME_DIR_VARIABLE).filter(|value| !value.is_empty()).map(PathBuf::from);
        let runtime_dir = configured.or_else(os::session_runtime_dir).unwrap_or_else(os::fallback_runtime_dir);
        Self { name: "default".to_owned(), runtime_dir: PathBuf::new() }.under(runtime_dir)
    }
}

impl FromStr for WorldName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let is_valid = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) && !name.starts_with(['.', '-']);
        if !is_valid || !(1..=MAX_WORLD_NAME_BYTES).contains(&name.len()) {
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

fn check_owner(path: &Path) -> Result<(), TransportError> {
    match os::is_own_folder(path) {
        Ok(false) => Err(TransportError::ForeignFolder { path: path.to_owned() }),
        _ => Ok(()),
    }
}

fn create_private(path: &Path) -> Result<(), TransportError> {
    let created = os::create_private_folder(path);
    check_owner(path)?;
    created.and_then(|()| os::make_folder_private(path)).map_err(TransportError::io("create the runtime folder", path))
}
