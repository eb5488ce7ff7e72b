//! The system calls that the transport needs. Whatever only Linux has, has a fallback beside it.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::AtomicU64;
use std::time::Duration;

/// Turns C's −1 into the error that `errno` holds.
pub(crate) fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

pub(crate) fn user_id() -> u32 {
    // SAFETY: it takes no arguments and can't fail.
    unsafe { libc::geteuid() }
}

/// What to do to one byte of a file. Such a lock belongs to the open file, so it ends with its
/// process however that dies, and it can be asked about without being taken.
#[derive(Clone, Copy)]
pub(super) enum ByteLock {
    Exclusive,
    Shared,
    Release,
}

fn byte_lock(file: &File, command: libc::c_int, lock: ByteLock, byte: u64) -> io::Result<libc::flock> {
    // SAFETY: `flock` is all integers.
    let mut request: libc::flock = unsafe { std::mem::zeroed() };
    request.l_type = match lock {
        ByteLock::Exclusive => libc::F_WRLCK,
        ByteLock::Shared => libc::F_RDLCK,
        ByteLock::Release => libc::F_UNLCK,
    } as _;
    request.l_start = byte.try_into().map_err(|_| io::ErrorKind::InvalidInput)?;
    request.l_len = 1;
    // SAFETY: the descriptor is open, and both lock commands take a pointer to a `flock`.
    checked(unsafe { libc::fcntl(file.as_raw_fd(), command, &raw mut request) })?;
    Ok(request)
}

/// Locks or releases a byte without waiting. False if another open file's lock is in the way.
pub(super) fn try_lock_byte(file: &File, lock: ByteLock, byte: u64) -> io::Result<bool> {
    match byte_lock(file, libc::F_OFD_SETLK, lock, byte) {
        Err(error) if matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::EACCES)) => Ok(false),
        result => result.map(|_| true),
    }
}

/// Whether another open file has any lock on a byte.
pub(super) fn is_byte_locked(file: &File, byte: u64) -> bool {
    byte_lock(file, libc::F_OFD_GETLK, ByteLock::Exclusive, byte)
        .is_ok_and(|found| found.l_type != libc::F_UNLCK as libc::c_short)
}

/// A descriptor for a segment that exists, since `shared_memory` keeps its own to itself.
pub(super) fn open_segment(name: &str, writable: bool) -> io::Result<File> {
    let name = CString::new(name)?;
    let access = if writable { libc::O_RDWR } else { libc::O_RDONLY };
    // SAFETY: the name is a C string, and the new descriptor has no other owner.
    unsafe { Ok(File::from_raw_fd(checked(libc::shm_open(name.as_ptr(), access, 0))?)) }
}

pub(super) fn unlink_segment(name: &str) {
    if let Ok(name) = CString::new(name) {
        // SAFETY: the name is a C string. Failure means that the segment is gone already.
        unsafe { libc::shm_unlink(name.as_ptr()) };
    }
}

#[cfg(target_os = "linux")]
pub(crate) use linux::{reserve_pages, wait_for_change, wake_all};
#[cfg(not(target_os = "linux"))]
pub(crate) use portable::{reserve_pages, wait_for_change, wake_all};

#[cfg(target_os = "linux")]
mod linux {
    use super::*;

    /// Makes a full `/dev/shm` an error now, instead of a SIGBUS at the first write.
    pub fn reserve_pages(file: &File, bytes: usize) -> io::Result<()> {
        loop {
            // SAFETY: the descriptor is open.
            match unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, bytes as libc::off_t) } {
                0 => return Ok(()),
                libc::EINTR => {}
                code => return Err(io::Error::from_raw_os_error(code)),
            }
        }
    }

    /// Sleeps while the low half of `word` is that of `seen`, for at most `timeout`. It may wake early.
    pub fn wait_for_change(word: &AtomicU64, seen: u64, timeout: Duration) {
        let timeout = libc::timespec { tv_sec: timeout.as_secs() as _, tv_nsec: timeout.subsec_nanos().into() };
        // SAFETY: the kernel only reads the word and the timeout, which outlive the call.
        unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAIT, seen as u32, &raw const timeout) };
    }

    pub fn wake_all(word: &AtomicU64) {
        // SAFETY: the kernel uses the address only as a key.
        unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAKE, libc::c_int::MAX) };
    }
}

#[cfg(not(target_os = "linux"))]
mod portable {
    use super::*;

    /// Segments here are backed by swap, and not by a file system that can fill.
    pub fn reserve_pages(_: &File, _: usize) -> io::Result<()> {
        Ok(())
    }

    pub fn wait_for_change(_: &AtomicU64, _: u64, timeout: Duration) {
        std::thread::sleep(timeout.min(Duration::from_millis(1)));
    }

    pub fn wake_all(_: &AtomicU64) {}
}
