//! Local sockets for `tokio`, which the gateway and the mirror use.

use std::io;
use std::path::Path;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{UnixListener, UnixStream};

use super::local_socket::LocalListener;

/// The asynchronous form of [`LocalListener`].
#[derive(Debug)]
pub struct AsyncLocalListener(UnixListener);

impl AsyncLocalListener {
    /// Registers a bound listener with the current `tokio` runtime.
    pub fn new(listener: LocalListener) -> io::Result<Self> {
        listener.0.set_nonblocking(true)?;
        UnixListener::from_std(listener.0).map(Self)
    }

    /// Waits for the next connection. Cancelling the future loses none.
    pub async fn accept(&self) -> io::Result<AsyncLocalStream> {
        self.0.accept().await.map(|(stream, _)| AsyncLocalStream(stream))
    }
}

/// The asynchronous form of [`LocalStream`](crate::os::LocalStream).
#[derive(Debug)]
pub struct AsyncLocalStream(UnixStream);

impl AsyncLocalStream {
    /// Connects to the listener at `path`.
    pub async fn connect(path: impl AsRef<Path>) -> io::Result<Self> {
        UnixStream::connect(path).await.map(Self)
    }

    /// Splits the stream into halves for separate tasks. When the writing half is dropped, the peer reads the end of
    /// the stream.
    pub fn into_split(self) -> (impl AsyncRead + Send + Unpin, impl AsyncWrite + Send + Unpin) {
        self.0.into_split()
    }
}
