//! Why a world can't be published or found.

use std::io;
use std::path::{Path, PathBuf};

use crate::limits::MAX_PACKET_BYTES;
use crate::wire::FormatError;

/// Why a world can't be published or found.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TransportError {
    /// Another simulation has the name.
    #[error("the world \"{name}\" is already running, as process {pid}; stop it, or choose another --name")]
    NameTaken {
        /// The world's name.
        name: String,
        /// The simulation that has it.
        pid: u32,
    },
    /// No simulation has the name.
    #[error("no world named \"{name}\" is running; start one with `farfield run`, or choose another --name")]
    NotRunning {
        /// The world's name.
        name: String,
    },
    /// The world speaks another major version, or its manifest is damaged.
    #[error("{}: {source}", path.display())]
    Manifest {
        /// The manifest.
        path: PathBuf,
        /// What is wrong with it.
        source: FormatError,
    },
    /// Somebody else could read or replace what goes in the runtime folder.
    #[error("{} is not a folder of this user's; remove it, or point FARFIELD_RUNTIME_DIR elsewhere", path.display())]
    ForeignFolder {
        /// The folder.
        path: PathBuf,
    },
    /// The system has too little shared memory for the ring.
    #[error(
        "the packet ring needs {} MiB of shared memory, which the system refused: {source}; free or enlarge /dev/shm (in Docker, with --shm-size)",
        bytes.div_ceil(1 << 20)
    )]
    SharedMemory {
        /// The size needed.
        bytes: usize,
        /// The refusal.
        source: io::Error,
    },
    /// The bytes can't be a packet.
    #[error("a packet of {bytes} bytes can't be published: the size must be a multiple of 8, up to {MAX_PACKET_BYTES}")]
    PacketSize {
        /// Their length.
        bytes: usize,
    },
    /// A file operation failed.
    #[error("can't {action} {}: {source}", path.display())]
    Io {
        /// What was tried.
        action: &'static str,
        /// What it was tried on.
        path: PathBuf,
        /// The system's answer.
        source: io::Error,
    },
}

impl TransportError {
    /// For `map_err`: says what was being done to which file.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }
}
