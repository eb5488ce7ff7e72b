//! The control socket. Each client has a thread that reads it and one that writes to it, so the tick
//! thread meets only queues, and all of those are bounded.

mod order;
mod outbox;
mod session;
mod ticket;

use std::io::Write;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, PoisonError, RwLock};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam::channel::{self, Receiver, Sender};
use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::Value;

pub use self::order::{Order, StepOrder, check_speed};
pub use self::outbox::Outbox;
use self::outbox::reply_line;
#[cfg(any(test, fuzzing))]
pub use self::session::parse as parse_request;
use self::ticket::Ticket;
use crate::content::Scene;
use crate::history::Moment;
use crate::limits::{MAX_CLIENTS, MAX_REQUESTS_IN_FLIGHT};

/// Numbers a connection.
pub type ClientId = u64;

/// What a connection tells the tick thread.
pub enum Post {
    Opened(Outbox),
    Request(Box<Call>),
    /// It comes after all of the client's requests.
    Closed,
}

/// A request, read and resolved.
pub struct Call {
    pub caller: Caller,
    pub key: Option<String>,
    /// Even a refusal passes through the tick thread, to keep its place among the replies.
    pub order: Result<Order, Refusal>,
}

/// Whom to answer.
pub struct Caller {
    id: Value,
    pub quiet: bool,
    /// Until it has been answered.
    outbox: Option<Outbox>,
    _ticket: Ticket,
}

impl Caller {
    pub fn answer(mut self, moment: Moment, outcome: Result<Value, Refusal>) {
        if let Some(outbox) = self.outbox.take().filter(|_| !self.quiet || outcome.is_err()) {
            outbox.send(reply_line(self.id.take(), moment, outcome));
        }
    }
}

impl Drop for Caller {
    /// A request that made the game panic must not be sent again to the simulation's successor.
    fn drop(&mut self) {
        if let Some(outbox) = self.outbox.take().filter(|_| thread::panicking()) {
            let refusal = Refusal::new(ErrorCode::Crashed, "the simulation panicked at this request; its log says why");
            outbox.send(reply_line(self.id.take(), Moment::default(), Err(refusal)));
        }
    }
}

#[derive(Default)]
struct Shared {
    /// For its templates and its library.
    scene: RwLock<Arc<Scene>>,
    clients: AtomicUsize,
    clients_dropped: AtomicU64,
    /// Lines that are queued for clients, and not yet written.
    unwritten: AtomicUsize,
}

/// The tick thread's end of the socket.
pub struct Server {
    pub inbox: Receiver<(ClientId, Post)>,
    shared: Arc<Shared>,
}

impl Server {
    pub fn start(listener: UnixListener, scene: Arc<Scene>) -> std::io::Result<Self> {
        let (posts, inbox) = channel::bounded(MAX_CLIENTS * (MAX_REQUESTS_IN_FLIGHT + 2));
        let shared = Arc::new(Shared { scene: scene.into(), ..Shared::default() });
        let theirs = Arc::clone(&shared);
        thread::Builder::new().name("control".into()).spawn(move || accept(&listener, &posts, &theirs))?;
        Ok(Self { inbox, shared })
    }

    /// Has later `spawn` requests draw on another scene.
    pub fn set_scene(&self, scene: Arc<Scene>) {
        *self.shared.scene.write().unwrap_or_else(PoisonError::into_inner) = scene;
    }

    pub fn clients_dropped(&self) -> u64 {
        self.shared.clients_dropped.load(Relaxed)
    }

    /// Gives the last replies a moment to get out before the process ends.
    pub fn drain(&self) {
        let deadline = Instant::now() + Duration::from_secs(1);
        while self.shared.unwritten.load(Relaxed) > 0 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

fn accept(listener: &UnixListener, posts: &Sender<(ClientId, Post)>, shared: &Arc<Shared>) {
    for (id, stream) in (1..).zip(listener.incoming()) {
        let admitted = stream.and_then(|stream| {
            if shared.clients.load(Relaxed) < MAX_CLIENTS {
                session::start(id, stream, posts.clone(), Arc::clone(shared))
            } else {
                shared.clients_dropped.fetch_add(1, Relaxed);
                turn_away(stream);
                Ok(())
            }
        });
        if let Err(error) = admitted {
            tracing::warn!("can't take a client of the control socket: {error}");
            // Out of descriptors or threads, which trying again at once won't cure.
            thread::sleep(Duration::from_millis(250));
        }
    }
}

fn turn_away(mut stream: UnixStream) {
    let refusal = Refusal::new(ErrorCode::Busy, format!("there are {MAX_CLIENTS} clients already; close one"));
    // One line fits a new socket's buffer, so this doesn't block. The client may have gone.
    let _ = stream.write_all(&reply_line(Value::Null, Moment::default(), Err(refusal)));
}
