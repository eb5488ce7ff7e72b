//! One client's WebSocket session, from the welcome note until it disconnects.
//!
//! No packets are queued. Whenever the send window has room, the client is sent the newest packet. A slow client
//! therefore skips packets, and a stalled one holds only its last packet in memory.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use farfield_shm::rate::TokenBucket;
use farfield_shm::wire::{MAJOR, MINOR};
use farfield_shm::{BlobStore, Version};
use tokio::sync::{mpsc, watch};
use tokio::time::{MissedTickBehavior, timeout};

use super::blob_sender::BlobSender;
use super::channels::Channels;
use super::packet_feed::LatestPacket;
use super::send_window::SendWindow;
use super::shared_state::GatewayState;
use super::snapshot::{FilteredPacket, Recipient};
use super::tokens::Grant;
use crate::net::delta::DeltaEncoder;
use crate::net::interest::InterestFilter;
use crate::net::limits::{HEARTBEAT, MAX_CLIENT_MESSAGE_BYTES, MAX_PACKET_WORDS, PATIENCE, REQUEST_RATE};
use crate::net::line_connection::LineEvent;
use crate::net::message::{ACK, BinaryMessage, Note, WANT};
use crate::net::protocol_violation::ProtocolViolation;

/// How long the reason for dropping a client may take to reach it.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Why a session ended: the client left, or the gateway dropped it.
enum SessionEnd {
    Left,
    Dropped(ProtocolViolation),
}

impl From<ProtocolViolation> for SessionEnd {
    fn from(violation: ProtocolViolation) -> Self {
        Self::Dropped(violation)
    }
}

struct ClientSession {
    gateway: Arc<GatewayState>,
    socket: WebSocket,
    latest: watch::Receiver<LatestPacket>,
    channels: Channels,
    blob_sender: BlobSender,
    encoder: DeltaEncoder,
    window: SendWindow,
    ping_limit: TokenBucket,
    /// When the client last acknowledged a message, or had none to acknowledge.
    acknowledged_at: Instant,
    /// The simulation that the client was last told about. See [`LatestPacket::simulation`].
    simulation: Option<u64>,
    /// The serial number of the last packet sent, and the views and players for which it was filtered.
    last_sent: Option<(u64, Recipient)>,
    blobs: Option<BlobStore>,
}

/// Serves one client until it leaves or is dropped.
pub async fn run(gateway: Arc<GatewayState>, grant: Grant, socket: WebSocket, peer: SocketAddr) {
    let (metrics, client) = (gateway.metrics.clone(), grant.label());
    let welcome = Note::Welcome {
        format: Version { major: MAJOR, minor: MINOR },
        world: gateway.name.to_string(),
        role: grant.role.name().into(),
        player: grant.player.clone(),
        token: gateway.key.token(&grant),
    };
    let (channels, replies) = Channels::new(gateway.clone(), grant);
    let mut session = ClientSession {
        latest: gateway.latest.clone(),
        gateway,
        socket,
        channels,
        blob_sender: BlobSender::new(),
        encoder: DeltaEncoder::default(),
        window: SendWindow::default(),
        ping_limit: TokenBucket::new(REQUEST_RATE),
        acknowledged_at: Instant::now(),
        simulation: None,
        last_sent: None,
        blobs: None,
    };
    tracing::info!(%peer, %client, "connected");
    metrics.clients.add(1);
    let Err(end) = session.serve(&welcome, replies).await;
    metrics.clients.subtract(1);
    let SessionEnd::Dropped(ProtocolViolation(reason)) = end else { return tracing::info!(%peer, %client, "left") };
    tracing::warn!(%peer, %client, "dropped: {reason}");
    metrics.clients_dropped_total.add(1);
    let frame = CloseFrame { code: close_code::POLICY, reason: reason.into() };
    let close = async {
        let _ = session.socket.send(Message::Close(Some(frame))).await;
        // Closing a socket that has unread bytes resets it, and the client would never learn the reason.
        while let Some(Ok(_)) = session.socket.recv().await {}
    };
    let _ = timeout(CLOSE_TIMEOUT, close).await;
}

impl ClientSession {
    async fn serve(
        &mut self,
        welcome: &Note,
        mut replies: mpsc::Receiver<(u32, LineEvent)>,
    ) -> Result<std::convert::Infallible, SessionEnd> {
        self.send_note(welcome).await?;
        let mut heartbeat = tokio::time::interval(HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            self.report_simulation_change().await?;
            let (is_packet_due, is_blob_due) =
                (self.is_packet_due(), self.window.has_room() && self.blob_sender.has_work());
            // `select!` picks at random among the ready branches, so none starves.
            tokio::select! {
                message = self.socket.recv() => self.receive(message).await?,
                Some((channel, event)) = replies.recv() => {
                    if let Some(text) = self.channels.relay(channel, event) {
                        self.send(Message::text(text)).await?;
                    }
                }
                changed = self.latest.changed() => changed.map_err(|_| SessionEnd::Left)?,
                _ = heartbeat.tick() => self.send_heartbeat().await?,
                () = async {}, if is_packet_due => self.send_packet().await?,
                () = async {}, if is_blob_due && self.blobs.is_some() => self.send_piece().await?,
            }
        }
    }

    async fn receive(&mut self, message: Option<Result<Message, axum::Error>>) -> Result<(), SessionEnd> {
        match message {
            Some(Ok(Message::Binary(bytes))) => match bytes.split_first() {
                Some((&ACK, [])) => {
                    self.window.acknowledge()?;
                    self.acknowledged_at = Instant::now();
                }
                Some((&WANT, ids)) => self.blob_sender.request(ids)?,
                _ => return Err(ProtocolViolation::from("a binary message is of no known kind").into()),
            },
            Some(Ok(Message::Text(text))) => {
                for answer in self.channels.receive(&text).await? {
                    self.send(Message::text(answer)).await?;
                }
            }
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => {
                ProtocolViolation::unless(self.ping_limit.spend(10.0), "too many pings")?
            }
            Some(Err(error)) => {
                return Err(match error.into_inner().downcast_ref() {
                    Some(tungstenite::Error::Capacity(_)) => {
                        ProtocolViolation(format!("a message may have {MAX_CLIENT_MESSAGE_BYTES} bytes")).into()
                    }
                    _ => SessionEnd::Left,
                });
            }
            Some(Ok(Message::Close(_))) | None => return Err(SessionEnd::Left),
        }
        Ok(())
    }

    async fn report_simulation_change(&mut self) -> Result<(), SessionEnd> {
        let simulation = self.latest.borrow().simulation;
        if simulation != self.simulation {
            // If one simulation replaces another at once, the client is still told of an end and a start.
            let changes = [self.simulation.map(|_| false), simulation.map(|_| true)];
            (self.simulation, self.last_sent) = (simulation, None);
            for running in changes.into_iter().flatten() {
                self.send_note(&Note::World { running }).await?;
            }
        }
        Ok(())
    }

    /// Returns whether to send a packet now. A paused world publishes nothing, so when the views or players change, the
    /// same packet is filtered and sent again.
    fn is_packet_due(&self) -> bool {
        let Some(newest) = self.latest.borrow().snapshot.as_ref().map(|snapshot| snapshot.serial) else {
            return false;
        };
        let is_stale =
            |(serial, recipient): &(u64, Recipient)| *serial != newest || *recipient != self.channels.recipient();
        self.window.has_room_for_packet() && self.last_sent.as_ref().is_none_or(is_stale)
    }

    async fn send_packet(&mut self) -> Result<(), SessionEnd> {
        let latest = self.latest.borrow().clone();
        let Some(snapshot) = latest.snapshot.filter(|_| latest.simulation == self.simulation) else { return Ok(()) };
        let (metrics, recipient) = (self.gateway.metrics.clone(), self.channels.recipient());
        let FilteredPacket { tables: packet_tables, left_out } = snapshot.filter_for(&recipient);
        let interest = InterestFilter { views: &snapshot.views(&recipient), spaces: &snapshot.spaces };
        let pushed = self.blob_sender.push(&snapshot, interest);
        if let Some((before, _)) = self.last_sent.replace((snapshot.serial, recipient)) {
            metrics.packets_skipped_total.add(snapshot.serial.saturating_sub(before + 1) as usize);
        }
        self.blobs = Some(snapshot.blobs.clone());
        if packet_tables.tables.iter().map(|table| table.words.len()).sum::<usize>() > MAX_PACKET_WORDS {
            metrics.packets_too_large_total.add(1);
            return Ok(());
        }
        let packet = BinaryMessage::Packet(&self.encoder.encode(&packet_tables, snapshot.info.tick)).encode();
        // Sending may block on a slow client, which must not keep these in memory.
        drop((snapshot, packet_tables));
        metrics.instances_left_out_total.add(left_out);
        metrics.packets_sent_total.add(1);
        metrics.packet_bytes_total.add(packet.len());
        for piece in pushed {
            metrics.blob_bytes_total.add(piece.len());
            self.send_binary(piece, false).await?;
        }
        self.send_binary(packet, true).await
    }

    async fn send_piece(&mut self) -> Result<(), SessionEnd> {
        let Some(piece) = self.blobs.as_ref().and_then(|blobs| self.blob_sender.next_message(blobs)) else {
            return Ok(());
        };
        self.gateway.metrics.blob_bytes_total.add(piece.len());
        self.send_binary(piece, false).await
    }

    /// Sends a heartbeat if everything has been acknowledged, and otherwise checks the idle timeout.
    async fn send_heartbeat(&mut self) -> Result<(), SessionEnd> {
        if self.window.is_empty() {
            self.acknowledged_at = Instant::now();
            return self.send_binary(BinaryMessage::Heartbeat.encode(), false).await;
        }
        Ok(ProtocolViolation::unless(self.acknowledged_at.elapsed() < PATIENCE, "it stopped acknowledging messages")?)
    }

    async fn send_note(&mut self, note: &Note) -> Result<(), SessionEnd> {
        self.send(Message::text(serde_json::json!(note).to_string())).await
    }

    async fn send_binary(&mut self, message: Vec<u8>, is_packet: bool) -> Result<(), SessionEnd> {
        self.window.add(message.len(), is_packet);
        self.send(Message::binary(message)).await
    }

    async fn send(&mut self, message: Message) -> Result<(), SessionEnd> {
        let sent = timeout(PATIENCE, self.socket.send(message))
            .await
            .map_err(|_| ProtocolViolation::from("it stopped reading"))?;
        sent.map_err(|_| SessionEnd::Left)
    }
}
