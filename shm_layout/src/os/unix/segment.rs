//! Named shared-memory segments, accessed only as atomic words.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;
use std::sync::atomic::AtomicU64;

use shared_memory::{Shmem, ShmemConf, ShmemError};

use super::errno::checked;

/// The scheme by which a manifest names a segment.
pub(crate) const SEGMENT_SCHEME: &str = "posix-shm";
/// Tells a user what to do when the system refuses a segment.
pub(crate) const SHARED_MEMORY_HELP: &str = "free or enlarge /dev/shm (in Docker, with --shm-size)";

/// A mapped segment. Dropping the mapping that created the segment also unlinks it.
pub(crate) struct Segment {
    mapping: Shmem,
    file: File,
}

// SAFETY: `Shmem` is a pointer and a descriptor that belong to the process and not to a thread.
unsafe impl Send for Segment {}
// SAFETY: a shared reference gives access only to atomics.
unsafe impl Sync for Segment {}

impl Segment {
    /// Returns the system's name for the segment with this label. macOS allows labels of up to 30 bytes.
    pub fn system_name(label: &str) -> String {
        format!("/{label}")
    }

    /// Creates a segment that is filled with zeroes, and reserves all its pages.
    pub fn create(name: &str, bytes: usize) -> io::Result<Self> {
        let mapping = ShmemConf::new().os_id(name).size(bytes).create().map_err(into_io_error)?;
        let file = open_descriptor(name, libc::O_RDWR)?;
        reserve_pages(&file, bytes)?;
        Ok(Self { mapping, file })
    }

    /// Maps a segment read-only, so that a stray write faults instead of reaching other processes.
    ///
    /// Its words may only be loaded, and only with `Relaxed`: nothing else is sound on read-only pages.
    pub fn open_read_only(name: &str) -> io::Result<Self> {
        let file = open_descriptor(name, libc::O_RDONLY)?;
        let mapping = ShmemConf::new().os_id(name).open().map_err(into_io_error)?;
        // SAFETY: the range is exactly the mapping, which nothing refers to yet.
        checked(unsafe { libc::mprotect(mapping.as_ptr().cast(), mapping.len(), libc::PROT_READ) })?;
        Ok(Self { mapping, file })
    }

    /// Removes a segment that a dead process left behind. Existing mappings stay valid.
    pub fn unlink(name: &str) {
        if let Ok(name) = CString::new(name) {
            // SAFETY: the name is a C string. Failure means that the segment is gone already.
            unsafe { libc::shm_unlink(name.as_ptr()) };
        }
    }

    pub fn name(&self) -> &str {
        self.mapping.get_os_id()
    }

    /// Returns false once the segment has been truncated, after which touching its words would raise SIGBUS.
    pub fn is_intact(&self) -> bool {
        self.file.metadata().is_ok_and(|found| found.len() >= self.mapping.len() as u64)
    }

    pub fn words(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned and lives as long as `self`. Any bits are a valid
        // atomic, and atomics may change under a shared reference.
        unsafe { std::slice::from_raw_parts(self.mapping.as_ptr().cast(), self.mapping.len() / size_of::<u64>()) }
    }
}

/// Opens a second descriptor for an existing segment, since `shared_memory` doesn't expose its own.
fn open_descriptor(name: &str, access: libc::c_int) -> io::Result<File> {
    let name = CString::new(name)?;
    // SAFETY: the name is a C string, and the new descriptor has no other owner.
    unsafe { Ok(File::from_raw_fd(checked(libc::shm_open(name.as_ptr(), access, 0))?)) }
}

/// Allocates every page, so that a full `/dev/shm` is an error now instead of a SIGBUS at the first write.
#[cfg(target_os = "linux")]
fn reserve_pages(file: &File, bytes: usize) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    loop {
        // SAFETY: the descriptor is open.
        match unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, bytes as libc::off_t) } {
            0 => return Ok(()),
            libc::EINTR => {}
            code => return Err(io::Error::from_raw_os_error(code)),
        }
    }
}

/// Does nothing, because other systems back segments with swap and not with a file system that can fill.
#[cfg(not(target_os = "linux"))]
fn reserve_pages(_: &File, _: usize) -> io::Result<()> {
    Ok(())
}

fn into_io_error(error: ShmemError) -> io::Error {
    match error {
        ShmemError::MapCreateFailed(code) | ShmemError::MapOpenFailed(code) | ShmemError::UnknownOsError(code) => {
            io::Error::from_raw_os_error(code as i32)
        }
        other => io::Error::other(other.to_string()),
    }
}
