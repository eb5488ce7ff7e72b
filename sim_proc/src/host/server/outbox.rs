//! Writing to one client.

use std::io::{self, ErrorKind, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use crossbeam::channel::{self, Sender};
use farfield_shm::limits::MAX_MESSAGE_BYTES;
use farfield_shm::wire::control::{ErrorCode, Refusal, Reply};
use serde_json::Value;

use super::Shared;
use crate::history::Moment;
use crate::limits::{MAX_BACKLOG_BYTES, MAX_STALL_SECONDS};

/// Queues lines for a client, and never waits. A client that lets too much pile up is dropped.
#[derive(Clone)]
pub struct Outbox {
    /// Bounded by [`Wire::backlog`], in bytes.
    lines: Sender<Vec<u8>>,
    wire: Arc<Wire>,
}

struct Wire {
    stream: Arc<UnixStream>,
    backlog: AtomicUsize,
    dropped: AtomicBool,
    shared: Arc<Shared>,
}

impl Outbox {
    /// Starts the thread that writes, which ends when every clone is gone and all is written.
    pub(super) fn start(stream: Arc<UnixStream>, shared: Arc<Shared>) -> io::Result<Self> {
        stream.set_write_timeout(Some(Duration::from_secs_f64(MAX_STALL_SECONDS)))?;
        let (lines, queue) = channel::unbounded::<Vec<u8>>();
        let wire = Arc::new(Wire { stream, backlog: 0.into(), dropped: false.into(), shared });
        let outbox = Self { lines, wire: Arc::clone(&wire) };
        thread::Builder::new().name("control out".into()).spawn(move || {
            for line in queue {
                // A client that has hung up is noticed by the thread that reads it.
                if (&*wire.stream).write_all(&line).is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
                    wire.drop_client();
                }
                wire.backlog.fetch_sub(line.len(), Relaxed);
                wire.shared.unwritten.fetch_sub(1, Relaxed);
            }
        })?;
        Ok(outbox)
    }

    pub fn send(&self, lines: Vec<u8>) {
        if self.wire.backlog.load(Relaxed) > MAX_BACKLOG_BYTES {
            return self.wire.drop_client();
        }
        self.wire.backlog.fetch_add(lines.len(), Relaxed);
        self.wire.shared.unwritten.fetch_add(1, Relaxed);
        self.lines.send(lines).expect("the writing thread outlives every outbox");
    }

    pub(super) fn is_dropped(&self) -> bool {
        self.wire.dropped.load(Relaxed)
    }
}

impl Wire {
    fn drop_client(&self) {
        if !self.dropped.swap(true, Relaxed) {
            tracing::warn!("dropped a client of the control socket, which wasn't reading what it was sent");
            self.shared.clients_dropped.fetch_add(1, Relaxed);
            // It fails only if the client has gone already.
            let _ = self.stream.shutdown(Shutdown::Both);
        }
    }
}

/// A reply as it travels.
pub fn reply_line(id: Value, moment: Moment, outcome: Result<Value, Refusal>) -> Vec<u8> {
    let reply = Reply { id, timeline: moment.timeline, tick: moment.tick, outcome, ..Reply::default() };
    let mut line = serde_json::to_vec(&reply).expect("a reply is plain data");
    if line.len() >= MAX_MESSAGE_BYTES {
        let message = format!("it was done, but its answer is over {MAX_MESSAGE_BYTES} bytes; ask for less at a time");
        return reply_line(reply.id, moment, Err(Refusal::new(ErrorCode::TooLarge, message)));
    }
    line.push(b'\n');
    line
}
