//! A named piece of shared memory, seen only as atomic words.

use std::fs::File;
use std::io;
use std::sync::atomic::AtomicU64;

use shared_memory::{Shmem, ShmemConf, ShmemError};

use super::os;

/// A mapping. The one that created the segment unlinks it when dropped.
pub(crate) struct Segment {
    mapping: Shmem,
    file: File,
}

// SAFETY: `Shmem` is a pointer and a descriptor that belong to the process and not to a thread.
unsafe impl Send for Segment {}
// SAFETY: all that a shared reference reaches is atomic.
unsafe impl Sync for Segment {}

impl Segment {
    /// A new segment of zeroes, with every page reserved.
    pub fn create(name: &str, bytes: usize) -> io::Result<Self> {
        let mapping = ShmemConf::new().os_id(name).size(bytes).create().map_err(into_io)?;
        let file = os::open_segment(name, true)?;
        os::reserve_pages(&file, bytes)?;
        Ok(Self { mapping, file })
    }

    /// Maps a segment so that a stray write faults instead of reaching other processes.
    ///
    /// Its words may only be loaded, and only with `Relaxed`: nothing else is sound on read-only pages.
    pub fn open_read_only(name: &str) -> io::Result<Self> {
        let file = os::open_segment(name, false)?;
        let mapping = ShmemConf::new().os_id(name).open().map_err(into_io)?;
        // SAFETY: the range is exactly the mapping, which nothing refers to yet.
        os::checked(unsafe { libc::mprotect(mapping.as_ptr().cast(), mapping.len(), libc::PROT_READ) })?;
        Ok(Self { mapping, file })
    }

    pub fn name(&self) -> &str {
        self.mapping.get_os_id()
    }

    /// False once somebody has truncated the segment, when touching its words would raise SIGBUS.
    pub fn is_whole(&self) -> bool {
        self.file.metadata().is_ok_and(|found| found.len() >= self.mapping.len() as u64)
    }

    pub fn words(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned and lives as long as `self`. Any bits are a valid
        // atomic, and atomics may change under a shared reference.
        unsafe { std::slice::from_raw_parts(self.mapping.as_ptr().cast(), self.mapping.len() / size_of::<u64>()) }
    }
}

fn into_io(error: ShmemError) -> io::Error {
    match error {
        ShmemError::MapCreateFailed(code) | ShmemError::MapOpenFailed(code) | ShmemError::UnknownOsError(code) => {
            io::Error::from_raw_os_error(code as i32)
        }
        other => io::Error::other(other.to_string()),
    }
}
