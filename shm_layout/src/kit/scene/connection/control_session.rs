//! A renderer's control connection, on its own thread, with automatic reconnection.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded};

use super::sync::lock;
use crate::endpoint::{ControlClient, ControlError};
use crate::limits::MAX_QUEUED_COMMANDS;
use crate::wire::control::{Command, EntityState, Inspection, Joined, Message, Query, Reply};
use crate::{Manifest, WorldName};

/// How often to look for a world, and to check whether it has disconnected.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long the simulation may take to reply. It may be building its world.
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
/// How often to try again after a refused join.
const REJOIN_INTERVAL: Duration = Duration::from_secs(1);
/// How long a refusal stays on the screen.
const REFUSAL_LIFETIME: Duration = Duration::from_secs(4);

/// The latest replies from the simulation.
#[derive(Clone, Debug, Default)]
pub struct SessionStatus {
    /// Incremented whenever the simulation may have lost the state that it was sent.
    pub generation: u64,
    /// The joined player. It is kept while the connection is down, so that the camera stays in place.
    pub joined: Option<Arc<Joined>>,
    /// The first and last tick, in a replay.
    pub replay: Option<[u64; 2]>,
    /// The reply to the last `get` that was posted.
    pub entity: Option<Arc<EntityState>>,
    /// The reply to the last `inspect` that was posted, or to the one that began the connection.
    pub inspection: Arc<Inspection>,
    refusal: Option<(String, Instant)>,
}

impl SessionStatus {
    /// Returns the message of the last refused request, if it is recent.
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_ref().filter(|(_, when)| when.elapsed() < REFUSAL_LIFETIME).map(|(message, _)| message.as_str())
    }
}

/// A command, and a channel to signal once the simulation has carried it out.
type QueuedCommand = (Command, Option<Sender<()>>);

/// The renderer's handle to the connection's thread. Dropping it ends that thread.
pub struct ControlSession {
    commands: Sender<QueuedCommand>,
    status: Arc<Mutex<SessionStatus>>,
}

impl ControlSession {
    /// Starts the thread, which joins as `player`. With `None` it only watches.
    pub fn start(name: &WorldName, player: Option<String>) -> Self {
        let (commands, queue) = bounded(MAX_QUEUED_COMMANDS);
        let status = Arc::<Mutex<SessionStatus>>::default();
        let worker = SessionWorker { name: name.clone(), player, queue, status: status.clone() };
        std::thread::spawn(move || worker.run());
        Self { commands, status }
    }

    /// Queues a command without waiting, and returns whether the queue had room.
    pub fn post(&self, command: impl Into<Command>) -> bool {
        self.commands.try_send((command.into(), None)).is_ok()
    }

    /// Sends a command, and returns whether the simulation carried it out within `timeout`.
    pub fn call(&self, command: Command, timeout: Duration) -> bool {
        let (done, answer) = bounded(1);
        self.commands.try_send((command, Some(done))).is_ok() && answer.recv_timeout(timeout).is_ok()
    }

    pub fn status(&self) -> SessionStatus {
        lock(&self.status).clone()
    }
}

struct SessionWorker {
    name: WorldName,
    player: Option<String>,
    queue: Receiver<QueuedCommand>,
    status: Arc<Mutex<SessionStatus>>,
}

impl SessionWorker {
    fn run(&self) {
        while Arc::strong_count(&self.status) > 1 {
            match Manifest::read(&self.name).map(|manifest| self.run_connection(&manifest)) {
                Ok(Err(ControlError::Refused(refusal))) => self.record_refusal(refusal.message),
                Ok(Err(error)) => tracing::debug!("{error}"),
                Ok(Ok(())) | Err(_) => {}
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    /// Runs one connection until it fails or the session is dropped.
    fn run_connection(&self, manifest: &Manifest) -> Result<(), ControlError> {
        let mut client = ControlClient::connect(manifest.socket_path(), "renderer", REPLY_TIMEOUT)?;
        let first: Arc<Inspection> = Arc::new(client.call(Command::Inspect)?);
        let replay = first.replay;
        lock(&self.status).inspection = first.clone();
        let player = self.player.as_ref().filter(|_| replay.is_none());
        let mut join_at = player.map(|_| Instant::now());
        // Input that was queued for an earlier simulation doesn't apply to this one.
        self.queue.try_iter().for_each(drop);
        self.begin_generation(|status| (status.replay, status.joined) = (replay, player.and(status.joined.take())));
        loop {
            if let Some(player) = player.filter(|_| join_at.is_some_and(|at| at <= Instant::now())) {
                join_at = (!self.join(&mut client, player)?).then(|| Instant::now() + REJOIN_INTERVAL);
            }
            match self.queue.recv_timeout(POLL_INTERVAL) {
                Ok((command, Some(done))) => match client.request(command)?.outcome {
                    Ok(_) => _ = done.send(()),
                    Err(refusal) => self.record_refusal(refusal.message),
                },
                Ok((Command::Inspect, None)) => {
                    let inspection: Inspection = client.call(Command::Inspect)?;
                    // Another scene may have other controls, and only joining again fetches them.
                    if inspection.scene != first.scene {
                        return Ok(());
                    }
                    lock(&self.status).inspection = inspection.into();
                }
                // A posted command gets no reply unless it is refused, so this one is sent as a call.
                Ok((get @ Command::Ask(Query::Get { .. }), None)) => match client.call::<EntityState>(get) {
                    Ok(entity) => lock(&self.status).entity = Some(entity.into()),
                    Err(ControlError::Refused(refusal)) => self.record_refusal(refusal.message),
                    Err(error) => return Err(error),
                },
                Ok((command, None)) => client.post(command)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            while let Some(message) = client.receive(Duration::ZERO)? {
                if let Message::Reply(Reply { outcome: Err(refusal), .. }) = message {
                    self.record_refusal(refusal.message);
                }
            }
        }
    }

    fn join(&self, client: &mut ControlClient, player: &str) -> Result<bool, ControlError> {
        let joined = match client.call::<Joined>(Command::Join { player: player.into(), stay: false }) {
            Ok(joined) => Some(Arc::new(joined)),
            Err(ControlError::Refused(refusal)) => {
                self.record_refusal(format!("Watching only: {refusal}"));
                None
            }
            Err(error) => return Err(error),
        };
        let accepted = joined.is_some();
        self.begin_generation(|status| status.joined = joined);
        Ok(accepted)
    }

    fn begin_generation(&self, change: impl FnOnce(&mut SessionStatus)) {
        let mut status = lock(&self.status);
        status.generation += 1;
        change(&mut status);
    }

    fn record_refusal(&self, message: String) {
        lock(&self.status).refusal = Some((message, Instant::now()));
    }
}
