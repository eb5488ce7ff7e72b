//! The thread that writes to one client, and its queue.

use std::io::{self, ErrorKind, Write};
use std::net::Shutdown;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use crossbeam::channel::{self, Sender};
use farfield_shm::limits::MAX_MESSAGE_BYTES;
use farfield_shm::os::LocalStream;
use farfield_shm::wire::control::{ErrorCode, Refusal, Reply};
use serde_json::Value;

use super::state::ServerState;
use crate::history::TickId;
use crate::limits::{MAX_BACKLOG_BYTES, MAX_STALL_SECONDS};

/// The result of a request, or why it was refused.
pub type Outcome = Result<Value, Refusal>;

/// Queues lines for a client, and never blocks. A client that lets too much pile up is disconnected.
#[derive(Clone)]
pub struct Outbox {
    /// The queue, which [`OutboxState::backlog`] bounds in bytes.
    lines: Sender<Vec<u8>>,
    state: Arc<OutboxState>,
}

struct OutboxState {
    stream: Arc<LocalStream>,
    backlog: AtomicUsize,
    dropped: AtomicBool,
    server: Arc<ServerState>,
}

impl Outbox {
    /// Starts the writing thread, which ends when every clone is dropped and the queue is empty.
    pub(super) fn start(stream: Arc<LocalStream>, server: Arc<ServerState>) -> io::Result<Self> {
        stream.set_write_timeout(Some(Duration::from_secs_f64(MAX_STALL_SECONDS)))?;
        let (lines, queue) = channel::unbounded::<Vec<u8>>();
        let state = Arc::new(OutboxState { stream, backlog: 0.into(), dropped: false.into(), server });
        let outbox = Self { lines, state: Arc::clone(&state) };
        thread::Builder::new().name("control out".into()).spawn(move || {
            for line in queue {
                // The reading thread notices a client that has disconnected.
                if (&*state.stream).write_all(&line).is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
                    state.drop_client();
                }
                state.backlog.fetch_sub(line.len(), Relaxed);
                state.server.unwritten.fetch_sub(1, Relaxed);
            }
        })?;
        Ok(outbox)
    }

    pub fn send(&self, lines: Vec<u8>) {
        if self.state.backlog.load(Relaxed) > MAX_BACKLOG_BYTES {
            return self.state.drop_client();
        }
        self.state.backlog.fetch_add(lines.len(), Relaxed);
        self.state.server.unwritten.fetch_add(1, Relaxed);
        self.lines.send(lines).expect("the writing thread outlives every outbox");
    }

    pub(super) fn is_dropped(&self) -> bool {
        self.state.dropped.load(Relaxed)
    }
}

impl OutboxState {
    fn drop_client(&self) {
        if !self.dropped.swap(true, Relaxed) {
            tracing::warn!("dropped a client of the control socket, which wasn't reading what it was sent");
            self.server.clients_dropped.fetch_add(1, Relaxed);
            // This fails only if the client has gone already.
            let _ = self.stream.shutdown(Shutdown::Both);
        }
    }
}

/// Serialises a reply as one line. A result that is too long is replaced by a refusal.
pub fn reply_line(id: Value, tick_id: TickId, outcome: Outcome) -> Vec<u8> {
    let reply = Reply { id, timeline: tick_id.timeline, tick: tick_id.tick, outcome, ..Reply::default() };
    let mut line = serde_json::to_vec(&reply).expect("a reply is plain data");
    if line.len() >= MAX_MESSAGE_BYTES {
        let message = format!("it was done, but its answer is over {MAX_MESSAGE_BYTES} bytes; ask for less at a time");
        return reply_line(reply.id, tick_id, Err(Refusal::new(ErrorCode::TooLarge, message)));
    }
    line.push(b'\n');
    line
}
