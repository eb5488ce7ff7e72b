//! One control connection, as lines in and lines out. The gateway has one to the simulation for each
//! channel, and a mirror one from each of its own clients.

use std::sync::Arc;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::JoinHandle;

use super::limits::PATIENCE;

/// What is read from a pipe.
#[derive(Debug)]
pub enum Heard {
    Line(String),
    /// A line was over the limit, and nothing more is read.
    TooLong,
    Closed,
}

#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    /// Bytes in a line that is read.
    pub line: usize,
    /// Bytes that wait to be written.
    pub unwritten: usize,
}

/// Dropping it closes the connection, after what has been sent.
pub struct Pipe {
    lines: mpsc::UnboundedSender<(String, OwnedSemaphorePermit)>,
    /// Bounds `lines`, in bytes.
    room: Arc<Semaphore>,
    reader: JoinHandle<()>,
}

impl Pipe {
    /// What it reads goes to `heard`, under the number `channel`. It reads no more while that is full.
    pub fn start(stream: UnixStream, channel: u32, capacity: Capacity, heard: mpsc::Sender<(u32, Heard)>) -> Self {
        let (incoming, outgoing) = stream.into_split();
        let (lines, queue) = mpsc::unbounded_channel();
        tokio::spawn(write(outgoing, queue));
        let reader = tokio::spawn(read(incoming, channel, capacity.line, heard));
        Self { lines, room: Arc::new(Semaphore::new(capacity.unwritten)), reader }
    }

    /// Queues a line, and says whether there was room for it.
    #[must_use]
    pub fn send(&self, mut line: String) -> bool {
        line.push('\n');
        let room =
            u32::try_from(line.len()).ok().and_then(|bytes| self.room.clone().try_acquire_many_owned(bytes).ok());
        room.is_some_and(|room| self.lines.send((line, room)).is_ok())
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

async fn write(mut stream: OwnedWriteHalf, mut queue: mpsc::UnboundedReceiver<(String, OwnedSemaphorePermit)>) {
    while let Some((line, _room)) = queue.recv().await {
        if !matches!(tokio::time::timeout(PATIENCE, stream.write_all(line.as_bytes())).await, Ok(Ok(()))) {
            break;
        }
    }
}

async fn read(stream: OwnedReadHalf, channel: u32, limit: usize, heard: mpsc::Sender<(u32, Heard)>) {
    let mut stream = BufReader::new(stream);
    loop {
        let mut line = Vec::new();
        let news = match (&mut stream).take(limit as u64).read_until(b'\n', &mut line).await {
            Ok(0) | Err(_) => Heard::Closed,
            Ok(read) if read == limit && !line.ends_with(b"\n") => Heard::TooLong,
            Ok(_) if line.trim_ascii().is_empty() => continue,
            Ok(_) => Heard::Line(String::from_utf8_lossy(line.trim_ascii()).into_owned()),
        };
        let is_last = !matches!(news, Heard::Line(_));
        if heard.send((channel, news)).await.is_err() || is_last {
            break;
        }
    }
}
