//! The file through which readers and clients find a running world.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Lease, TransportError, WorldName};
use crate::limits::MAX_MANIFEST_BYTES;
use crate::wire::{FormatError, MAJOR, MINOR};

pub(super) const MANIFEST_FILE: &str = "manifest.json";
pub(super) const DRAFT_FILE: &str = "manifest.draft";
pub(crate) const BLOBS_FOLDER: &str = "blobs";

const SEGMENT_SCHEME: &str = "posix-shm";
const BLOBS_SCHEME: &str = "folder";
const SOCKET_SCHEME: &str = "unix";

/// A version of the formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    /// Readers and writers must agree on it.
    pub major: u16,
    /// Raised by additions that older readers skip.
    pub minor: u16,
}

/// Where something is, and by what means it is reached.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Address {
    /// The means.
    pub scheme: String,
    /// The place, in the scheme's terms.
    pub address: String,
}

/// One epoch of a world. It lies in the world's folder as `manifest.json`, and is replaced whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The version that the simulation writes.
    pub format: Version,
    /// Rises with each start of the simulation and each growth of the ring.
    pub epoch: u64,
    /// The simulation's process.
    pub sim_pid: u32,
    /// The ring. Scheme `posix-shm`: a name for `shm_open`.
    pub segment: Address,
    /// The blobs. Scheme `folder`: a path from the world's folder.
    pub blobs: Address,
    /// The control socket. Scheme `unix`: an absolute path.
    pub socket: Address,
}

impl Manifest {
    pub(crate) fn new(epoch: u64, segment: &str, socket: &Path) -> Self {
        let at = |scheme: &str, address: &str| Address { scheme: scheme.to_owned(), address: address.to_owned() };
        Self {
            format: Version { major: MAJOR, minor: MINOR },
            epoch,
            sim_pid: std::process::id(),
            segment: at(SEGMENT_SCHEME, segment),
            blobs: at(BLOBS_SCHEME, BLOBS_FOLDER),
            socket: at(SOCKET_SCHEME, &socket.to_string_lossy()),
        }
    }

    /// The manifest of a world that is running. One that a killed simulation left counts as
    /// [`NotRunning`](TransportError::NotRunning).
    pub fn read(name: &WorldName) -> Result<Self, TransportError> {
        name.check_folder()?;
        let path = name.folder().join(MANIFEST_FILE);
        let not_running = || TransportError::NotRunning { name: name.to_string() };
        let mut text = Vec::new();
        match File::open(&path).and_then(|file| file.take(MAX_MANIFEST_BYTES as u64 + 1).read_to_end(&mut text)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(not_running()),
            result => result.map_err(TransportError::io("read", &path))?,
        };
        if text.len() > MAX_MANIFEST_BYTES {
            let source = FormatError::Damaged { place: "manifest", problem: "it has over 65536 bytes" };
            return Err(TransportError::Manifest { path, source });
        }
        let manifest = Self::parse(&text).map_err(|source| TransportError::Manifest { path, source })?;
        if manifest.is_alive(name) { Ok(manifest) } else { Err(not_running()) }
    }

    /// Whether the simulation that wrote this still runs. A reused process id doesn't fool it.
    pub fn is_alive(&self, name: &WorldName) -> bool {
        Lease::on_existing(name).is_some_and(|lease| lease.is_writer_alive(self.epoch))
    }

    /// The control socket.
    pub fn socket_path(&self) -> &Path {
        Path::new(&self.socket.address)
    }

    fn parse(text: &[u8]) -> Result<Self, FormatError> {
        /// All that every major version promises.
        #[derive(Deserialize)]
        struct Versioned {
            format: Version,
        }

        let damaged = |problem| FormatError::Damaged { place: "manifest", problem };
        let Versioned { format } = serde_json::from_slice(text).map_err(|_| damaged("it names no format"))?;
        if format.major != MAJOR {
            return Err(FormatError::Version { major: format.major, minor: format.minor });
        }
        let manifest: Self = serde_json::from_slice(text).map_err(|_| damaged("a field is missing or mistyped"))?;
        let schemes = [&manifest.segment, &manifest.blobs, &manifest.socket].map(|place| place.scheme.as_str());
        if schemes != [SEGMENT_SCHEME, BLOBS_SCHEME, SOCKET_SCHEME] {
            return Err(damaged("it names a scheme that this reader doesn't know"));
        }
        Ok(manifest)
    }

    /// Replaces the manifest in one step. Only the holder of the world's lock may.
    pub(crate) fn write(&self, name: &WorldName) -> Result<(), TransportError> {
        let (draft, path) = (name.folder().join(DRAFT_FILE), name.folder().join(MANIFEST_FILE));
        let text = serde_json::to_vec_pretty(self).expect("a manifest is only strings and integers");
        fs::write(&draft, text).and_then(|()| fs::rename(&draft, &path)).map_err(TransportError::io("write", &path))
    }
}
