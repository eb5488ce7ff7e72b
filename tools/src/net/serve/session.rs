//! One client, from its welcome until it leaves.
//!
//! Nothing is queued for it. When it has acknowledged enough, it is sent the newest packet, whichever that
//! is by then. So a slow one skips packets, and a stalled one holds only its last.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use farfield_shm::wire::{MAJOR, MINOR};
use farfield_shm::{BlobStore, Version};
use tokio::sync::{mpsc, watch};
use tokio::time::{MissedTickBehavior, timeout};

use super::Gateway;
use super::channels::Channels;
use super::courier::Courier;
use super::feed::Tidings;
use super::snapshot::{Audience, Selection};
use super::tokens::Grant;
use crate::net::Breach;
use crate::net::allowance::Allowance;
use crate::net::delta::Encoder;
use crate::net::limits::{
    HEARTBEAT, MAX_CLIENT_MESSAGE_BYTES, MAX_PACKET_WORDS, PATIENCE, REQUEST_RATE, WINDOW_BYTES, WINDOW_MESSAGES,
    WINDOW_PACKETS,
};
use crate::net::message::{ACK, Delivery, Note, WANT};
use crate::net::pipe::Heard;
use crate::net::sight::Sight;

/// How long the reason for dropping a client may take to reach it.
const PARTING_TIME: Duration = Duration::from_secs(1);

enum Ending {
    Left,
    Dropped(Breach),
}

impl From<Breach> for Ending {
    fn from(breach: Breach) -> Self {
        Self::Dropped(breach)
    }
}

/// The binary messages that are sent and not yet acknowledged.
#[derive(Default)]
struct Window {
    /// The bytes in each, and whether it is a packet.
    messages: VecDeque<(usize, bool)>,
    bytes: usize,
    packets: usize,
}

impl Window {
    fn is_open(&self) -> bool {
        self.bytes < WINDOW_BYTES && self.messages.len() < WINDOW_MESSAGES
    }

    fn add(&mut self, bytes: usize, is_packet: bool) {
        self.messages.push_back((bytes, is_packet));
        (self.bytes, self.packets) = (self.bytes + bytes, self.packets + usize::from(is_packet));
    }

    fn acknowledge(&mut self) -> Result<(), Breach> {
        let (bytes, is_packet) = self.messages.pop_front().ok_or("a message was acknowledged that was never sent")?;
        (self.bytes, self.packets) = (self.bytes - bytes, self.packets - usize::from(is_packet));
        Ok(())
    }
}

struct Session {
    gateway: Arc<Gateway>,
    socket: WebSocket,
    tidings: watch::Receiver<Tidings>,
    channels: Channels,
    courier: Courier,
    encoder: Encoder,
    window: Window,
    pings: Allowance,
    /// When it last acknowledged anything.
    heard_at: Instant,
    /// The simulation that it was last told of.
    life: Option<u64>,
    /// The serial of the last packet that it was sent, and whom that was chosen for.
    shown: Option<(u64, Audience)>,
    blobs: Option<BlobStore>,
}

pub async fn run(gateway: Arc<Gateway>, grant: Grant, socket: WebSocket, peer: SocketAddr) {
    let (metrics, client) = (gateway.metrics.clone(), grant.label());
    let welcome = Note::Welcome {
        format: Version { major: MAJOR, minor: MINOR },
        world: gateway.name.to_string(),
        role: grant.role.name().into(),
        player: grant.player.clone(),
        token: gateway.key.token(&grant),
    };
    let (channels, replies) = Channels::new(gateway.clone(), grant);
    let mut session = Session {
        tidings: gateway.tidings.clone(),
        gateway,
        socket,
        channels,
        courier: Courier::new(),
        encoder: Encoder::default(),
        window: Window::default(),
        pings: Allowance::new(REQUEST_RATE),
        heard_at: Instant::now(),
        life: None,
        shown: None,
        blobs: None,
    };
    tracing::info!(%peer, %client, "connected");
    metrics.clients.add(1);
    let Err(ending) = session.converse(&welcome, replies).await;
    metrics.clients.subtract(1);
    let Ending::Dropped(Breach(reason)) = ending else { return tracing::info!(%peer, %client, "left") };
    tracing::warn!(%peer, %client, "dropped: {reason}");
    metrics.clients_dropped_total.add(1);
    let frame = CloseFrame { code: close_code::POLICY, reason: reason.into() };
    let part = async {
        let _ = session.socket.send(Message::Close(Some(frame))).await;
        // Closing a socket that has unread bytes resets it, and the client would never learn the reason.
        while let Some(Ok(_)) = session.socket.recv().await {}
    };
    let _ = timeout(PARTING_TIME, part).await;
}

impl Session {
    async fn converse(
        &mut self,
        welcome: &Note,
        mut replies: mpsc::Receiver<(u32, Heard)>,
    ) -> Result<std::convert::Infallible, Ending> {
        self.note(welcome).await?;
        let mut heartbeat = tokio::time::interval(HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            self.tell_of_life().await?;
            let (is_packet_due, is_blob_due) = (self.is_packet_due(), self.window.is_open() && self.courier.is_busy());
            // Of the branches that are ready, one is picked at random, so none starves.
            tokio::select! {
                message = self.socket.recv() => self.hear(message).await?,
                Some((channel, heard)) = replies.recv() => {
                    if let Some(text) = self.channels.relay(channel, heard) {
                        self.send(Message::text(text)).await?;
                    }
                }
                changed = self.tidings.changed() => changed.map_err(|_| Ending::Left)?,
                _ = heartbeat.tick() => self.beat().await?,
                () = async {}, if is_packet_due => self.send_packet().await?,
                () = async {}, if is_blob_due && self.blobs.is_some() => self.send_piece().await?,
            }
        }
    }

    async fn hear(&mut self, message: Option<Result<Message, axum::Error>>) -> Result<(), Ending> {
        match message {
            Some(Ok(Message::Binary(bytes))) => match bytes.split_first() {
                Some((&ACK, [])) => {
                    self.window.acknowledge()?;
                    self.heard_at = Instant::now();
                }
                Some((&WANT, ids)) => self.courier.want(ids)?,
                _ => return Err(Breach::from("a binary message is of no known kind").into()),
            },
            Some(Ok(Message::Text(text))) => {
                for answer in self.channels.take(&text).await? {
                    self.send(Message::text(answer)).await?;
                }
            }
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => Breach::unless(self.pings.spend(10.0), "too many pings")?,
            Some(Err(error)) => {
                return Err(match error.into_inner().downcast_ref() {
                    Some(tungstenite::Error::Capacity(_)) => {
                        Breach(format!("a message may have {MAX_CLIENT_MESSAGE_BYTES} bytes")).into()
                    }
                    _ => Ending::Left,
                });
            }
            Some(Ok(Message::Close(_))) | None => return Err(Ending::Left),
        }
        Ok(())
    }

    async fn tell_of_life(&mut self) -> Result<(), Ending> {
        let life = self.tidings.borrow().life;
        if life != self.life {
            // One that follows another at once is still an end and a start.
            let changes = [self.life.map(|_| false), life.map(|_| true)];
            (self.life, self.shown) = (life, None);
            for running in changes.into_iter().flatten() {
                self.note(&Note::World { running }).await?;
            }
        }
        Ok(())
    }

    /// A paused world publishes nothing, so a new view is shown the same packet again.
    fn is_packet_due(&self) -> bool {
        let Some(newest) = self.tidings.borrow().snapshot.as_ref().map(|snapshot| snapshot.serial) else {
            return false;
        };
        let is_news = |(serial, audience): &(u64, Audience)| *serial != newest || *audience != self.channels.audience();
        self.window.is_open() && self.window.packets < WINDOW_PACKETS && self.shown.as_ref().is_none_or(is_news)
    }

    async fn send_packet(&mut self) -> Result<(), Ending> {
        let tidings = self.tidings.borrow().clone();
        let Some(snapshot) = tidings.snapshot.filter(|_| tidings.life == self.life) else { return Ok(()) };
        let (metrics, audience) = (self.gateway.metrics.clone(), self.channels.audience());
        let Selection { sheet, left_out } = snapshot.select(&audience);
        let pushed =
            self.courier.push(&snapshot, Sight { views: &snapshot.views(&audience), spaces: &snapshot.spaces });
        if let Some((before, _)) = self.shown.replace((snapshot.serial, audience)) {
            metrics.packets_skipped_total.add(snapshot.serial.saturating_sub(before + 1) as usize);
        }
        self.blobs = Some(snapshot.blobs.clone());
        if sheet.tables.iter().map(|table| table.words.len()).sum::<usize>() > MAX_PACKET_WORDS {
            metrics.packets_too_large_total.add(1);
            return Ok(());
        }
        let packet = Delivery::Packet(&self.encoder.encode(&sheet, snapshot.info.tick)).encode();
        // A client that blocks the sending must not keep these alive.
        drop((snapshot, sheet));
        metrics.instances_left_out_total.add(left_out);
        metrics.packets_sent_total.add(1);
        metrics.packet_bytes_total.add(packet.len());
        for piece in pushed {
            metrics.blob_bytes_total.add(piece.len());
            self.deliver(piece, false).await?;
        }
        self.deliver(packet, true).await
    }

    async fn send_piece(&mut self) -> Result<(), Ending> {
        let Some(piece) = self.blobs.as_ref().and_then(|blobs| self.courier.next(blobs)) else { return Ok(()) };
        self.gateway.metrics.blob_bytes_total.add(piece.len());
        self.deliver(piece, false).await
    }

    async fn beat(&mut self) -> Result<(), Ending> {
        if self.window.messages.is_empty() {
            self.heard_at = Instant::now();
            return self.deliver(Delivery::Heartbeat.encode(), false).await;
        }
        Ok(Breach::unless(self.heard_at.elapsed() < PATIENCE, "it stopped acknowledging messages")?)
    }

    async fn note(&mut self, note: &Note) -> Result<(), Ending> {
        self.send(Message::text(serde_json::json!(note).to_string())).await
    }

    async fn deliver(&mut self, message: Vec<u8>, is_packet: bool) -> Result<(), Ending> {
        self.window.add(message.len(), is_packet);
        self.send(Message::binary(message)).await
    }

    async fn send(&mut self, message: Message) -> Result<(), Ending> {
        let sent =
            timeout(PATIENCE, self.socket.send(message)).await.map_err(|_| Breach::from("it stopped reading"))?;
        sent.map_err(|_| Ending::Left)
    }
}
