//! Accepts connections to the control socket.

use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam::channel::{self, Receiver, Sender};
use farfield_shm::os::{LocalListener, LocalStream};
use farfield_shm::wire::control::{ErrorCode, Refusal};
use serde_json::Value;

use super::outbox::reply_line;
use super::state::ServerState;
use super::{ClientId, ClientMessage, connection};
use crate::content::Scene;
use crate::history::TickId;
use crate::limits::{MAX_CLIENTS, MAX_REQUESTS_IN_FLIGHT};

/// The tick thread's end of the control socket.
pub struct ControlServer {
    inbox: Receiver<(ClientId, ClientMessage)>,
    state: Arc<ServerState>,
}

impl ControlServer {
    pub fn start(listener: LocalListener, scene: Arc<Scene>) -> std::io::Result<Self> {
        let (sender, inbox) = channel::bounded(MAX_CLIENTS * (MAX_REQUESTS_IN_FLIGHT + 2));
        let state = Arc::new(ServerState { scene: scene.into(), ..ServerState::default() });
        let shared = Arc::clone(&state);
        thread::Builder::new().name("control".into()).spawn(move || accept(&listener, &sender, &shared))?;
        Ok(Self { inbox, state })
    }

    /// Returns the next message from any client, waiting up to `wait` for one.
    pub fn receive(&self, wait: Duration) -> Option<(ClientId, ClientMessage)> {
        if wait.is_zero() { self.inbox.try_recv().ok() } else { self.inbox.recv_timeout(wait).ok() }
    }

    /// Sets the scene that later `spawn` requests are resolved against.
    pub fn set_scene(&self, scene: Arc<Scene>) {
        *self.state.scene.write().unwrap_or_else(PoisonError::into_inner) = scene;
    }

    pub fn clients_dropped(&self) -> u64 {
        self.state.clients_dropped.load(Relaxed)
    }

    /// Waits up to a second for the last replies to be written, before the process ends.
    pub fn drain(&self) {
        let deadline = Instant::now() + Duration::from_secs(1);
        while self.state.unwritten.load(Relaxed) > 0 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

fn accept(listener: &LocalListener, inbox: &Sender<(ClientId, ClientMessage)>, server: &Arc<ServerState>) {
    for (id, stream) in (1..).zip(listener.incoming()) {
        let admitted = stream.and_then(|stream| {
            if server.clients.load(Relaxed) < MAX_CLIENTS {
                connection::start(id, stream, inbox.clone(), Arc::clone(server))
            } else {
                server.clients_dropped.fetch_add(1, Relaxed);
                reject(stream);
                Ok(())
            }
        });
        if let Err(error) = admitted {
            tracing::warn!("can't take a client of the control socket: {error}");
            // The process is out of descriptors or threads, so an immediate retry would fail too.
            thread::sleep(Duration::from_millis(250));
        }
    }
}

fn reject(mut stream: LocalStream) {
    let refusal = Refusal::new(ErrorCode::Busy, format!("there are {MAX_CLIENTS} clients already; close one"));
    // One line fits in a new socket's buffer, so this doesn't block. It fails only if the client has gone.
    let _ = stream.write_all(&reply_line(Value::Null, TickId::default(), Err(refusal)));
}
