//! Waiting on a word of shared memory, and waking its waiters. Linux has futexes for this, and other systems poll.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

/// Sleeps for at most `timeout`, while the low 32 bits of `word` equal those of `seen`. It may wake early.
#[cfg(target_os = "linux")]
pub(crate) fn wait_for_change(word: &AtomicU64, seen: u64, timeout: Duration) {
    let timeout = libc::timespec { tv_sec: timeout.as_secs() as _, tv_nsec: timeout.subsec_nanos().into() };
    // SAFETY: the kernel only reads the word and the timeout, which outlive the call.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAIT, seen as u32, &raw const timeout) };
}

/// Wakes every thread, in any process, that is waiting on `word`.
#[cfg(target_os = "linux")]
pub(crate) fn wake_all(word: &AtomicU64) {
    // SAFETY: the kernel uses the address only as a key.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAKE, libc::c_int::MAX) };
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn wait_for_change(_: &AtomicU64, _: u64, timeout: Duration) {
    std::thread::sleep(timeout.min(Duration::from_millis(1)));
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn wake_all(_: &AtomicU64) {}
