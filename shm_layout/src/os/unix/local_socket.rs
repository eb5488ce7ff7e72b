//! Blocking stream sockets between processes of one machine, addressed by a path.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::Duration;

/// The scheme by which a manifest names a local socket.
pub(crate) const SOCKET_SCHEME: &str = "unix";
/// The longest path that every Unix system can bind. macOS has the lowest limit.
pub(crate) const MAX_SOCKET_PATH_BYTES: usize = 103;

/// The type that [`Writer::take_listener`](crate::Writer::take_listener) returns.
pub type StdListener = UnixListener;

/// A listening socket. Dropping it leaves its file behind, for the caller to remove.
#[derive(Debug)]
pub struct LocalListener(pub(super) UnixListener);

impl LocalListener {
    /// Listens at `path`, which must not exist.
    pub fn bind(path: impl AsRef<Path>) -> io::Result<Self> {
        UnixListener::bind(path).map(Self)
    }

    /// Waits for the next connection.
    pub fn accept(&self) -> io::Result<LocalStream> {
        self.0.accept().map(|(stream, _)| LocalStream(stream))
    }

    /// Returns an endless iterator that calls [`accept`](Self::accept) for each item.
    pub fn incoming(&self) -> impl Iterator<Item = io::Result<LocalStream>> {
        std::iter::repeat_with(|| self.accept())
    }
}

impl From<UnixListener> for LocalListener {
    fn from(listener: UnixListener) -> Self {
        Self(listener)
    }
}

impl From<LocalListener> for UnixListener {
    fn from(listener: LocalListener) -> Self {
        listener.0
    }
}

/// One end of a connection. A shared reference can read and write, so two threads can use it at once.
#[derive(Debug)]
pub struct LocalStream(UnixStream);

impl LocalStream {
    /// Connects to the listener at `path`.
    pub fn connect(path: impl AsRef<Path>) -> io::Result<Self> {
        UnixStream::connect(path).map(Self)
    }

    /// Limits how long a read blocks. One that times out fails with `WouldBlock`.
    pub fn set_read_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.0.set_read_timeout(timeout)
    }

    /// Limits how long a write blocks. One that times out fails with `WouldBlock`.
    pub fn set_write_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.0.set_write_timeout(timeout)
    }

    /// Chooses whether reads and writes fail with `WouldBlock` instead of waiting.
    pub fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.0.set_nonblocking(nonblocking)
    }

    /// Closes one or both directions, and wakes any thread that is blocked on them.
    pub fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.0.shutdown(how)
    }
}

impl Read for &LocalStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&self.0).read(buffer)
    }
}

impl Write for &LocalStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        (&self.0).flush()
    }
}

impl Read for LocalStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for LocalStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
