//! The plain types of the portable API, which are the same on every system.

/// An operation on the advisory lock of one byte of a file.
///
/// The lock belongs to the open file, so it ends with its process however that dies. Other processes can test it
/// without taking it.
#[derive(Clone, Copy)]
pub(crate) enum ByteLock {
    Exclusive,
    Shared,
    Release,
}

/// How a child process ended.
#[cfg(feature = "process")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// The process exited with this status.
    Exited(u8),
    /// Another process ended it, with the signal of this number.
    Killed(i32),
    /// The process crashed with the signal of this number, such as SIGSEGV or SIGABRT.
    Faulted(i32),
}
