//! One connection to a gateway, from its welcome until it is lost.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use farfield_shm::wire::{FormatError, MAJOR};
use farfield_shm::{Version, WorldName, Writer};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc;
use tokio::time::MissedTickBehavior;
use tungstenite::Message;

use super::address::{Address, is_token};
use super::counter::Counter;
use super::link::{Link, silent};
use super::stage::Stage;
use super::store::Store;
use super::{Ending, printable};
use crate::net::delta::Decoder;
use crate::net::limits::PATIENCE;
use crate::net::message::{ACK, Delivery, Note, WANT};
use crate::net::pipe::Heard;
use crate::net::{Breach, Failure};

/// How often to look at what waits only for time to pass.
const TURN: Duration = Duration::from_millis(20);
/// How often to collect blobs.
const CHORES: Duration = Duration::from_secs(2);
/// How long messages are read before what they brought is published.
const READING_TIME: Duration = Duration::from_millis(10);

struct Session<'a> {
    link: Link,
    name: &'a WorldName,
    address: &'a mut Address,
    store: &'a mut Store,
    decoder: Decoder,
    counter: Counter,
    /// While a simulation runs at the other end.
    world: Option<(Stage, UnixListener)>,
    heard_at: Instant,
    chores_at: Instant,
}

/// `address` takes the token that the gateway says to come back with.
pub async fn run(link: Link, name: &WorldName, address: &mut Address, store: &mut Store) -> Ending {
    let ((counter, requests), now) = (Counter::new(), Instant::now());
    let decoder = Decoder::default();
    let mut session =
        Session { link, name, address, store, decoder, counter, world: None, heard_at: now, chores_at: now };
    let Err(ending) = session.converse(requests).await;
    session.end_world();
    session.store.hang_up();
    ending
}

impl Session<'_> {
    async fn converse(&mut self, mut requests: mpsc::Receiver<(u32, Heard)>) -> Result<Infallible, Ending> {
        let mut turn = tokio::time::interval(TURN);
        turn.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut scratch = Vec::new();
        loop {
            let has_more = self.read(&mut scratch)?;
            self.publish()?;
            self.link.flush()?;
            let may_send = self.counter.may_send();
            let message = tokio::select! {
                () = self.link.ready() => None,
                () = tokio::task::yield_now(), if has_more => None,
                _ = turn.tick() => None,
                stream = accept(self.world.as_ref().map(|world| &world.1)), if may_send => Some(self.counter.accept(stream)),
                Some((channel, heard)) = requests.recv(), if may_send => {
                    self.counter.forward(channel, heard, self.world.as_ref().and_then(|world| world.0.shown))
                }
            };
            self.say(message)?;
        }
    }

    /// Takes in what has come, and says whether it had to stop before the end.
    fn read(&mut self, scratch: &mut Vec<u8>) -> Result<bool, Ending> {
        let started = Instant::now();
        while let Some(message) = self.link.read()? {
            self.heard_at = Instant::now();
            match message {
                Message::Binary(bytes) => {
                    self.take(Delivery::decode(&bytes, scratch)?)?;
                    self.link.write(Message::binary(vec![ACK]))?;
                }
                Message::Text(text) if text.starts_with('{') => {
                    self.note(serde_json::from_str(&text).map_err(|_| Breach::from("a note can't be read"))?)?;
                }
                Message::Text(text) if self.world.is_some() => self.counter.post(&text)?,
                _ => {}
            }
            if started.elapsed() > READING_TIME {
                return Ok(true);
            }
        }
        if self.heard_at.elapsed() > PATIENCE { Err(silent()) } else { Ok(false) }
    }

    fn take(&mut self, delivery: Delivery<'_>) -> Result<(), Ending> {
        let stage = self.world.as_mut().map(|world| &mut world.0);
        match delivery {
            Delivery::Packet(delta) => {
                let stage = stage.ok_or(Breach::from("a packet came while no world was running"))?;
                stage.take(self.decoder.decode(delta)?.to_bytes())?;
            }
            Delivery::Piece { id, size, offset, bytes } => {
                if self.store.take(id, size, offset, bytes)? {
                    stage.into_iter().for_each(Stage::look_again);
                }
            }
            Delivery::Missing(id) => self.store.note_missing(id),
            Delivery::Heartbeat => {}
        }
        Ok(())
    }

    fn note(&mut self, note: Note) -> Result<(), Ending> {
        match note {
            Note::Welcome { format: Version { major, minor }, .. } if major != MAJOR => {
                let error = FormatError::Version { major, minor };
                return Err(Failure::BadInput(format!("the world at {} is {error}", self.address)).into());
            }
            Note::Welcome { role, player, token, .. } => {
                Breach::unless(is_token(&token), "its token isn't one")?;
                let player = player.map(|name| format!(" as {}", printable(&name))).unwrap_or_default();
                tracing::info!("connected to {}, to {}{player}", self.address, printable(&role));
                if token != self.address.token {
                    tracing::info!("to come back as that player, use {}#token={token}", self.address);
                    self.address.token = token;
                }
            }
            Note::World { running } => {
                let closings = self.end_world();
                self.say(closings)?;
                if running {
                    self.begin_world()?;
                    tracing::info!("mirroring the world as \"{}\"", self.name);
                } else {
                    tracing::info!("waiting for the simulation to come back");
                }
            }
            Note::Other => {}
        }
        Ok(())
    }

    fn begin_world(&mut self) -> Result<(), Failure> {
        let mut writer = Writer::create(self.name)?;
        let listener = writer.take_listener();
        listener.set_nonblocking(true)?;
        self.store.open(writer.blobs());
        self.world = Some((Stage::new(writer), UnixListener::from_std(listener)?));
        Ok(())
    }

    /// Gives the messages that close its channels.
    fn end_world(&mut self) -> Vec<String> {
        self.world.take().map(|(stage, _)| self.counter.close(&stage.writer)).unwrap_or_default()
    }

    fn publish(&mut self) -> Result<(), Ending> {
        let Some((stage, _)) = &mut self.world else { return Ok(()) };
        let are_chores_due = self.chores_at.elapsed() > CHORES;
        if are_chores_due {
            self.store.collect();
            self.chores_at = Instant::now();
        }
        if self.store.has_retry() || are_chores_due {
            stage.look_again();
        }
        let wants = stage.publish(self.store, self.counter.views())?;
        let closings = self.counter.deliver(stage.shown, &stage.writer);
        if !wants.is_empty() {
            self.link.write(Message::binary([&[WANT], bytemuck::cast_slice(&wants)].concat()))?;
        }
        self.say(closings)
    }

    fn say(&mut self, messages: impl IntoIterator<Item = String>) -> Result<(), Ending> {
        messages.into_iter().try_for_each(|text| self.link.write(Message::text(text)))
    }
}

/// The next client, if there is a socket for one to call.
async fn accept(listener: Option<&UnixListener>) -> UnixStream {
    match listener {
        Some(listener) if let Ok((stream, _)) = listener.accept().await => stream,
        // The next turn tries again.
        _ => std::future::pending().await,
    }
}
