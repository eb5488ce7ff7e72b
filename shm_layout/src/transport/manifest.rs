//! The file through which readers and clients find a running world.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::world_name::BLOBS_FOLDER;
use super::{Lease, TransportError, WorldName};
use crate::limits::MAX_MANIFEST_BYTES;
use crate::os::{SEGMENT_SCHEME, SOCKET_SCHEME};
use crate::wire::{FormatError, MAJOR, MINOR};

const BLOBS_SCHEME: &str = "folder";

/// A version of the formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    /// The major version, on which readers and writers must agree.
    pub major: u16,
    /// The minor version, which rises with additions that older readers skip.
    pub minor: u16,
}

/// The address of a resource, with the scheme by which it is reached.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Address {
    /// The kind of resource, such as `unix`.
    pub scheme: String,
    /// The location, whose form depends on the scheme.
    pub address: String,
}

/// The discovery record of one epoch of a world. It is stored in the world's folder as `manifest.json`, and is replaced
/// atomically.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The version that the simulation writes.
    pub format: Version,
    /// The epoch, which rises with each start of the simulation and each growth of the ring.
    pub epoch: u64,
    /// The simulation's process id.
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

    /// Reads the manifest of a running world. One that a killed simulation left behind counts as
    /// [`NotRunning`](TransportError::NotRunning).
    pub fn read(name: &WorldName) -> Result<Self, TransportError> {
        name.check_folder()?;
        let path = name.manifest_path();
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

    /// Returns whether the simulation that wrote this manifest is still running. It tests a file lock, so a reused
    /// process id can't mislead it.
    pub fn is_alive(&self, name: &WorldName) -> bool {
        Lease::on_existing(name).is_some_and(|lease| lease.is_writer_alive(self.epoch))
    }

    /// Returns the control socket's path.
    pub fn socket_path(&self) -> &Path {
        Path::new(&self.socket.address)
    }

    fn parse(text: &[u8]) -> Result<Self, FormatError> {
        /// The only field that every major version has.
        #[derive(Deserialize)]
        struct VersionHeader {
            format: Version,
        }

        let damaged = |problem| FormatError::Damaged { place: "manifest", problem };
        let VersionHeader { format } = serde_json::from_slice(text).map_err(|_| damaged("it names no format"))?;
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

    /// Replaces the manifest atomically. The caller must hold the world's lock.
    pub(crate) fn write(&self, name: &WorldName) -> Result<(), TransportError> {
        let (temp, path) = (name.manifest_temp_path(), name.manifest_path());
        let text = serde_json::to_vec_pretty(self).expect("a manifest is only strings and integers");
        fs::write(&temp, text).and_then(|()| fs::rename(&temp, &path)).map_err(TransportError::io("write", &path))
    }
}
