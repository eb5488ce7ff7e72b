//! One connection to a gateway, from the welcome note until it ends.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use farfield_shm::os::{AsyncLocalListener, AsyncLocalStream};
use farfield_shm::wire::{FormatError, MAJOR};
use farfield_shm::{Version, WorldName, Writer};
use tokio::sync::mpsc;
use tokio::time::MissedTickBehavior;
use tungstenite::Message;

use super::blob_cache::MirrorBlobCache;
use super::control_proxy::ControlProxy;
use super::disconnect::{Disconnect, sanitize};
use super::gateway_socket::{GatewaySocket, timed_out};
use super::gateway_url::{GatewayUrl, is_token};
use super::ring::MirrorRing;
use crate::failure::Failure;
use crate::net::delta::DeltaDecoder;
use crate::net::limits::PATIENCE;
use crate::net::line_connection::LineEvent;
use crate::net::message::{ACK, BinaryMessage, Note, WANT};
use crate::net::protocol_violation::ProtocolViolation;

/// How often to check timeouts.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How often to delete unreachable blobs.
const COLLECTION_INTERVAL: Duration = Duration::from_secs(2);
/// The longest that messages are read before the newest packet is published.
const MAX_READ_TIME: Duration = Duration::from_millis(10);

struct MirrorSession<'a> {
    socket: GatewaySocket,
    name: &'a WorldName,
    url: &'a mut GatewayUrl,
    cache: &'a mut MirrorBlobCache,
    decoder: DeltaDecoder,
    proxy: ControlProxy,
    /// The ring and the control socket, which exist while the remote simulation is running.
    world: Option<(MirrorRing, AsyncLocalListener)>,
    received_at: Instant,
    collected_at: Instant,
}

/// Runs a connection until it ends. `url` is updated with the token that the gateway gives for reconnecting.
pub async fn run(
    socket: GatewaySocket,
    name: &WorldName,
    url: &mut GatewayUrl,
    cache: &mut MirrorBlobCache,
) -> Disconnect {
    let ((proxy, requests), now) = (ControlProxy::new(), Instant::now());
    let decoder = DeltaDecoder::default();
    let mut session =
        MirrorSession { socket, name, url, cache, decoder, proxy, world: None, received_at: now, collected_at: now };
    let Err(disconnect) = session.run_loop(requests).await;
    session.end_world();
    session.cache.cancel_transfers();
    disconnect
}

impl MirrorSession<'_> {
    async fn run_loop(&mut self, mut requests: mpsc::Receiver<(u32, LineEvent)>) -> Result<Infallible, Disconnect> {
        let mut poll = tokio::time::interval(POLL_INTERVAL);
        poll.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut scratch = Vec::new();
        loop {
            let has_more = self.read(&mut scratch)?;
            self.publish()?;
            self.socket.flush()?;
            let may_send = self.proxy.may_send();
            let listener = self.world.as_ref().map(|(_, listener)| listener);
            let message = tokio::select! {
                () = self.socket.ready() => None,
                () = tokio::task::yield_now(), if has_more => None,
                _ = poll.tick() => None,
                stream = accept(listener), if may_send => Some(self.proxy.accept(stream)),
                Some((channel, event)) = requests.recv(), if may_send => {
                    self.proxy.forward(channel, event, self.world.as_ref().and_then(|world| world.0.published))
                }
            };
            self.send_texts(message)?;
        }
    }

    /// Handles the messages that have arrived, and returns whether it ran out of time before the last.
    fn read(&mut self, scratch: &mut Vec<u8>) -> Result<bool, Disconnect> {
        let started = Instant::now();
        while let Some(message) = self.socket.read()? {
            self.received_at = Instant::now();
            match message {
                Message::Binary(bytes) => {
                    self.receive_binary(BinaryMessage::decode(&bytes, scratch)?)?;
                    self.socket.write(Message::binary(vec![ACK]))?;
                }
                Message::Text(text) if text.starts_with('{') => {
                    self.receive_note(
                        serde_json::from_str(&text).map_err(|_| ProtocolViolation::from("a note can't be read"))?,
                    )?;
                }
                Message::Text(text) if self.world.is_some() => self.proxy.receive(&text)?,
                _ => {}
            }
            if started.elapsed() > MAX_READ_TIME {
                return Ok(true);
            }
        }
        if self.received_at.elapsed() > PATIENCE { Err(timed_out()) } else { Ok(false) }
    }

    fn receive_binary(&mut self, message: BinaryMessage<'_>) -> Result<(), Disconnect> {
        let ring = self.world.as_mut().map(|world| &mut world.0);
        match message {
            BinaryMessage::Packet(delta) => {
                let ring = ring.ok_or(ProtocolViolation::from("a packet came while no world was running"))?;
                ring.receive(self.decoder.decode(delta)?.to_bytes())?;
            }
            BinaryMessage::BlobPiece { id, size, offset, bytes } => {
                if self.cache.receive_piece(id, size, offset, bytes)? {
                    ring.into_iter().for_each(MirrorRing::invalidate_availability);
                }
            }
            BinaryMessage::BlobMissing(id) => self.cache.mark_missing(id),
            BinaryMessage::Heartbeat => {}
        }
        Ok(())
    }

    fn receive_note(&mut self, note: Note) -> Result<(), Disconnect> {
        match note {
            Note::Welcome { format: Version { major, minor }, .. } if major != MAJOR => {
                let error = FormatError::Version { major, minor };
                return Err(Failure::BadInput(format!("the world at {} is {error}", self.url)).into());
            }
            Note::Welcome { role, player, token, .. } => {
                ProtocolViolation::unless(is_token(&token), "its token isn't one")?;
                let player = player.map(|name| format!(" as {}", sanitize(&name))).unwrap_or_default();
                tracing::info!("connected to {}, to {}{player}", self.url, sanitize(&role));
                if token != self.url.token {
                    tracing::info!("to come back as that player, use {}#token={token}", self.url);
                    self.url.token = token;
                }
            }
            Note::World { running } => {
                let close_messages = self.end_world();
                self.send_texts(close_messages)?;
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
        let listener = AsyncLocalListener::new(writer.take_listener().into())?;
        self.cache.open(writer.blobs());
        self.world = Some((MirrorRing::new(writer), listener));
        Ok(())
    }

    /// Closes the ring and the control socket, and returns the messages that close their channels.
    fn end_world(&mut self) -> Vec<String> {
        self.world.take().map(|(ring, _)| self.proxy.close(&ring.writer)).unwrap_or_default()
    }

    fn publish(&mut self) -> Result<(), Disconnect> {
        let Some((ring, _)) = &mut self.world else { return Ok(()) };
        let is_collection_due = self.collected_at.elapsed() > COLLECTION_INTERVAL;
        if is_collection_due {
            self.cache.collect_garbage();
            self.collected_at = Instant::now();
        }
        if self.cache.expire_missing() || is_collection_due {
            ring.invalidate_availability();
        }
        let to_request = ring.publish(self.cache, self.proxy.views())?;
        let close_messages = self.proxy.deliver(ring.published, &ring.writer);
        if !to_request.is_empty() {
            self.socket.write(Message::binary([&[WANT], bytemuck::cast_slice(&to_request)].concat()))?;
        }
        self.send_texts(close_messages)
    }

    fn send_texts(&mut self, messages: impl IntoIterator<Item = String>) -> Result<(), Disconnect> {
        messages.into_iter().try_for_each(|text| self.socket.write(Message::text(text)))
    }
}

/// Waits for the next client. Without a listener it waits for ever.
async fn accept(listener: Option<&AsyncLocalListener>) -> AsyncLocalStream {
    match listener {
        Some(listener) if let Ok(stream) = listener.accept().await => stream,
        // After an error, the next iteration of the session's loop tries again.
        _ => std::future::pending().await,
    }
}
