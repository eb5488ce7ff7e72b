//! Advisory locks on single bytes of a file, and on folders.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use super::errno::checked;
use crate::os::types::ByteLock;

/// Locks or releases a byte without waiting. Returns false if another open file holds a conflicting lock.
pub(crate) fn try_lock_byte(file: &File, lock: ByteLock, byte: u64) -> io::Result<bool> {
    match lock_command(file, libc::F_OFD_SETLK, lock, byte) {
        Err(error) if matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::EACCES)) => Ok(false),
        result => result.map(|_| true),
    }
}

/// Returns whether another open file holds any lock on a byte.
pub(crate) fn is_byte_locked(file: &File, byte: u64) -> bool {
    lock_command(file, libc::F_OFD_GETLK, ByteLock::Exclusive, byte)
        .is_ok_and(|found| found.l_type != libc::F_UNLCK as libc::c_short)
}

fn lock_command(file: &File, command: libc::c_int, lock: ByteLock, byte: u64) -> io::Result<libc::flock> {
    // SAFETY: `flock` holds only integers.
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

/// A handle for taking the exclusive lock of a folder. Dropping it releases this process's hold on the lock.
#[derive(Debug)]
pub struct FolderLock(File);

impl FolderLock {
    /// Opens a folder without locking it.
    pub fn open(folder: &Path) -> io::Result<Self> {
        File::open(folder).map(Self)
    }

    /// Takes the lock if it is free, and returns whether it was.
    pub fn try_lock(&self) -> bool {
        self.0.try_lock().is_ok()
    }

    /// Waits for the lock. Children that are started afterwards inherit it, so it lasts until this process and
    /// all of them have exited.
    pub fn lock_with_children(&self) -> io::Result<()> {
        self.0.lock()?;
        // SAFETY: the call takes no pointers, and the descriptor is open.
        checked(unsafe { libc::fcntl(self.0.as_raw_fd(), libc::F_SETFD, 0) }).map(drop)
    }
}
