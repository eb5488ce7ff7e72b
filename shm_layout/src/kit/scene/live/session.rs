//! A renderer's control connection, on a thread of its own that reconnects by itself.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded};

use super::feed::lock;
use crate::endpoint::{ControlClient, ControlError};
use crate::limits::MAX_QUEUED_COMMANDS;
use crate::wire::control::{Command, EntityState, Inspection, Joined, Message, Query, Reply};
use crate::{Manifest, WorldName};

/// How often to look for a world, and to see whether it has hung up.
const POLL: Duration = Duration::from_millis(50);
/// How long the simulation may take to answer. It may be building its world.
const PATIENCE: Duration = Duration::from_secs(30);
/// How often to try again after a refused join.
const REJOIN: Duration = Duration::from_secs(1);
/// How long a refusal stays on the screen.
const REFUSAL_SHOWN: Duration = Duration::from_secs(4);

/// What the simulation has said.
#[derive(Clone, Debug, Default)]
pub struct Standing {
    /// Raised whenever the simulation may have forgotten what it was told.
    pub generation: u64,
    /// The player, who is kept while the connection is down so that their camera stays.
    pub joined: Option<Arc<Joined>>,
    /// The first and last tick, in a replay.
    pub replay: Option<[u64; 2]>,
    /// The answer to the last `get` that was posted.
    pub entity: Option<Arc<EntityState>>,
    /// The answer to the last `inspect` that was posted, or to the one that began the connection.
    pub inspection: Arc<Inspection>,
    refusal: Option<(String, Instant)>,
}

impl Standing {
    /// The last thing that the simulation refused, if that was just now.
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_ref().filter(|(_, when)| when.elapsed() < REFUSAL_SHOWN).map(|(message, _)| message.as_str())
    }
}

/// A command, and whom to tell once the simulation has carried it out.
type Errand = (Command, Option<Sender<()>>);

/// The renderer's end. Dropping it ends the thread.
pub struct Session {
    commands: Sender<Errand>,
    standing: Arc<Mutex<Standing>>,
}

impl Session {
    /// Joins as `player`, or only watches.
    pub fn start(name: &WorldName, player: Option<String>) -> Self {
        let (commands, queue) = bounded(MAX_QUEUED_COMMANDS);
        let standing = Arc::<Mutex<Standing>>::default();
        let worker = Worker { name: name.clone(), player, queue, standing: standing.clone() };
        std::thread::spawn(move || worker.run());
        Self { commands, standing }
    }

    /// Sends a command without waiting, and says whether there was room for it.
    pub fn post(&self, command: impl Into<Command>) -> bool {
        self.commands.try_send((command.into(), None)).is_ok()
    }

    /// Sends a command, and says whether the simulation carried it out within `timeout`.
    pub fn call(&self, command: Command, timeout: Duration) -> bool {
        let (done, answer) = bounded(1);
        self.commands.try_send((command, Some(done))).is_ok() && answer.recv_timeout(timeout).is_ok()
    }

    pub fn standing(&self) -> Standing {
        lock(&self.standing).clone()
    }
}

struct Worker {
    name: WorldName,
    player: Option<String>,
    queue: Receiver<Errand>,
    standing: Arc<Mutex<Standing>>,
}

impl Worker {
    fn run(&self) {
        while Arc::strong_count(&self.standing) > 1 {
            match Manifest::read(&self.name).map(|manifest| self.serve(&manifest)) {
                Ok(Err(ControlError::Refused(refusal))) => self.refused(refusal.message),
                Ok(Err(error)) => tracing::debug!("{error}"),
                Ok(Ok(())) | Err(_) => {}
            }
            std::thread::sleep(POLL);
        }
    }

    /// One connection, until it fails or the session is dropped.
    fn serve(&self, manifest: &Manifest) -> Result<(), ControlError> {
        let mut client = ControlClient::connect(manifest.socket_path(), "renderer", PATIENCE)?;
        let first: Arc<Inspection> = Arc::new(client.call(Command::Inspect)?);
        let replay = first.replay;
        lock(&self.standing).inspection = first.clone();
        let player = self.player.as_ref().filter(|_| replay.is_none());
        let mut join_at = player.map(|_| Instant::now());
        // What was pressed for a simulation that has gone means nothing to this one.
        self.queue.try_iter().for_each(drop);
        self.tell(|standing| (standing.replay, standing.joined) = (replay, player.and(standing.joined.take())));
        loop {
            if let Some(player) = player.filter(|_| join_at.is_some_and(|at| at <= Instant::now())) {
                join_at = (!self.join(&mut client, player)?).then(|| Instant::now() + REJOIN);
            }
            match self.queue.recv_timeout(POLL) {
                Ok((command, Some(done))) => match client.request(command)?.outcome {
                    Ok(_) => _ = done.send(()),
                    Err(refusal) => self.refused(refusal.message),
                },
                Ok((Command::Inspect, None)) => {
                    let inspection: Inspection = client.call(Command::Inspect)?;
                    // Another scene may have other controls, which only joining again tells.
                    if inspection.scene != first.scene {
                        return Ok(());
                    }
                    lock(&self.standing).inspection = inspection.into();
                }
                // What is only posted gets no reply unless it is refused.
                Ok((get @ Command::Ask(Query::Get { .. }), None)) => match client.call::<EntityState>(get) {
                    Ok(entity) => lock(&self.standing).entity = Some(entity.into()),
                    Err(ControlError::Refused(refusal)) => self.refused(refusal.message),
                    Err(error) => return Err(error),
                },
                Ok((command, None)) => client.post(command)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            while let Some(message) = client.receive(Duration::ZERO)? {
                if let Message::Reply(Reply { outcome: Err(refusal), .. }) = message {
                    self.refused(refusal.message);
                }
            }
        }
    }

    fn join(&self, client: &mut ControlClient, player: &str) -> Result<bool, ControlError> {
        let joined = match client.call::<Joined>(Command::Join { player: player.into(), stay: false }) {
            Ok(joined) => Some(Arc::new(joined)),
            Err(ControlError::Refused(refusal)) => {
                self.refused(format!("Watching only: {refusal}"));
                None
            }
            Err(error) => return Err(error),
        };
        let accepted = joined.is_some();
        self.tell(|standing| standing.joined = joined);
        Ok(accepted)
    }

    fn tell(&self, change: impl FnOnce(&mut Standing)) {
        let mut standing = lock(&self.standing);
        standing.generation += 1;
        change(&mut standing);
    }

    fn refused(&self, message: String) {
        lock(&self.standing).refusal = Some((message, Instant::now()));
    }
}
