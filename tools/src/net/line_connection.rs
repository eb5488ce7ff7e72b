//! A control connection that reads and writes whole lines. The gateway has one to the simulation for each channel, and
//! a mirror has one from each of its clients.

use std::sync::Arc;

use farfield_shm::os::AsyncLocalStream;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::JoinHandle;

use super::limits::PATIENCE;

/// The result of reading from a connection.
#[derive(Debug)]
pub enum LineEvent {
    Line(String),
    /// A line was over the limit, and nothing more is read.
    TooLong,
    Closed,
}

/// The limits on a connection's buffers.
#[derive(Clone, Copy, Debug)]
pub struct BufferLimits {
    /// Bytes in a line that is read.
    pub line: usize,
    /// Bytes that wait to be written.
    pub unwritten: usize,
}

/// A connection with a reading and a writing task. Dropping it closes the connection once the queued lines are written.
pub struct LineConnection {
    lines: mpsc::UnboundedSender<(String, OwnedSemaphorePermit)>,
    /// Limits the bytes in `lines`.
    write_budget: Arc<Semaphore>,
    reader: JoinHandle<()>,
}

impl LineConnection {
    /// Starts the tasks. What is read goes to `events`, tagged with `channel`, and reading pauses while that queue is
    /// full.
    pub fn start(
        stream: AsyncLocalStream,
        channel: u32,
        limits: BufferLimits,
        events: mpsc::Sender<(u32, LineEvent)>,
    ) -> Self {
        let (read_half, write_half) = stream.into_split();
        let (lines, queue) = mpsc::unbounded_channel();
        tokio::spawn(write(write_half, queue));
        let reader = tokio::spawn(read(read_half, channel, limits.line, events));
        Self { lines, write_budget: Arc::new(Semaphore::new(limits.unwritten)), reader }
    }

    /// Queues a line, and returns whether there was room for it.
    #[must_use]
    pub fn send(&self, mut line: String) -> bool {
        line.push('\n');
        let permit = u32::try_from(line.len())
            .ok()
            .and_then(|bytes| self.write_budget.clone().try_acquire_many_owned(bytes).ok());
        permit.is_some_and(|permit| self.lines.send((line, permit)).is_ok())
    }
}

impl Drop for LineConnection {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

async fn write(
    mut stream: impl AsyncWrite + Unpin,
    mut queue: mpsc::UnboundedReceiver<(String, OwnedSemaphorePermit)>,
) {
    while let Some((line, _permit)) = queue.recv().await {
        if !matches!(tokio::time::timeout(PATIENCE, stream.write_all(line.as_bytes())).await, Ok(Ok(()))) {
            break;
        }
    }
}

async fn read(stream: impl AsyncRead + Unpin, channel: u32, limit: usize, events: mpsc::Sender<(u32, LineEvent)>) {
    let mut stream = BufReader::new(stream);
    loop {
        let mut line = Vec::new();
        let event = match (&mut stream).take(limit as u64).read_until(b'\n', &mut line).await {
            Ok(0) | Err(_) => LineEvent::Closed,
            Ok(read) if read == limit && !line.ends_with(b"\n") => LineEvent::TooLong,
            Ok(_) if line.trim_ascii().is_empty() => continue,
            Ok(_) => LineEvent::Line(String::from_utf8_lossy(line.trim_ascii()).into_owned()),
        };
        let is_last = !matches!(event, LineEvent::Line(_));
        if events.send((channel, event)).await.is_err() || is_last {
            break;
        }
    }
}
