//! Facts about the running process: its user, its executable and its memory use.

use std::fs::{self, File};
use std::io;

pub(super) fn user_id() -> u32 {
    // SAFETY: the call takes no arguments and can't fail.
    unsafe { libc::geteuid() }
}

/// Opens the executable of this process. On Linux that is the running program even after a rebuild has replaced
/// its file.
pub fn open_current_executable() -> io::Result<File> {
    File::open("/proc/self/exe").or_else(|_| File::open(std::env::current_exe()?))
}

/// Returns the resident set size of this process, if the system reports it.
pub fn resident_bytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: u64 = status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}
