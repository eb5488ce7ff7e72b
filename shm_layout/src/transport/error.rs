//! The error type of the transport.

use std::io;
use std::path::{Path, PathBuf};

use crate::limits::MAX_PACKET_BYTES;
use crate::os::SHARED_MEMORY_HELP;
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
    /// The world uses another major version of the formats, or its manifest is damaged.
    #[error("{}: {source}", path.display())]
    Manifest {
        /// The manifest's path.
        path: PathBuf,
        /// What is wrong with it.
        source: FormatError,
    },
    /// Another user could read or replace the files in the runtime folder.
    #[error("{} is not a folder of this user's; remove it, or point FARFIELD_RUNTIME_DIR elsewhere", path.display())]
    ForeignFolder {
        /// The folder.
        path: PathBuf,
    },
    /// The system has too little shared memory for the ring.
    #[error(
        "the packet ring needs {} MiB of shared memory, which the system refused: {source}; {SHARED_MEMORY_HELP}",
        bytes.div_ceil(1 << 20)
    )]
    SharedMemory {
        /// The size needed, in bytes.
        bytes: usize,
        /// The system's error.
        source: io::Error,
    },
    /// The packet's size isn't a multiple of 8, or is over the limit.
    #[error("a packet of {bytes} bytes can't be published: the size must be a multiple of 8, up to {MAX_PACKET_BYTES}")]
    PacketSize {
        /// The packet's size, in bytes.
        bytes: usize,
    },
    /// A file operation failed.
    #[error("can't {action} {}: {source}", path.display())]
    Io {
        /// The operation that failed.
        action: &'static str,
        /// The file or folder that the operation was on.
        path: PathBuf,
        /// The system's error.
        source: io::Error,
    },
}

impl TransportError {
    /// Returns a function for `map_err` that adds the operation and the path to an I/O error.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }
}
