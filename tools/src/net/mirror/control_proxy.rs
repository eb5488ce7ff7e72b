//! The mirror's control socket. It proxies each connection to the simulation, over a channel of the WebSocket.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use farfield_shm::Writer;
use farfield_shm::os::AsyncLocalStream;
use farfield_shm::rate::{Rate, TokenBucket};
use farfield_shm::wire::PacketInfo;
use farfield_shm::wire::control::{ClientInfo, ErrorCode, Progress, Reading, View};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;

use crate::net::interest::parse_view;
use crate::net::limits::{MAX_CLIENT_MESSAGE_BYTES, MAX_HOLD_TIME, MAX_UNREAD_REPLY_BYTES, REQUEST_RATE};
use crate::net::line_connection::{BufferLimits, LineConnection, LineEvent};
use crate::net::message::{ChannelMessage, MAX_REQUEST_COST, refusal_line, request_cost};
use crate::net::protocol_violation::ProtocolViolation;

/// The most bytes in a request. It leaves room for the channel's number.
const MAX_REQUEST_BYTES: usize = MAX_CLIENT_MESSAGE_BYTES - 16;
/// The mirror's own rate limit. It is well within the gateway's, because the network may bunch requests together.
const SEND_RATE: Rate = Rate { per_second: REQUEST_RATE.per_second * 0.9, burst: REQUEST_RATE.burst / 8.0 };

struct LocalClient {
    connection: LineConnection,
    info: ClientInfo,
    /// When the client last reported its progress.
    reported_at: Instant,
}

impl LocalClient {
    /// Records the parts of a request that `inspect` and the mirror's blob tree need. Validation is left to the
    /// simulation.
    fn record_request(&mut self, request: &Map<String, Value>, published: PacketInfo) {
        let text = |key| request.get(key).and_then(Value::as_str);
        match text("op") {
            Some("view") => self.info.view = parse_view(request).or(self.info.view),
            Some("hello") => {
                self.info.pid = request.get("pid").and_then(Value::as_u64).unwrap_or(0) as u32;
                self.info.kind = text("kind").unwrap_or("unknown").into();
            }
            Some("progress") => {
                let progress = Progress::deserialize(request).ok();
                self.info.reading =
                    progress.map(|progress| Reading::heard(progress, published.timeline, published.tick));
                self.reported_at = Instant::now();
            }
            _ => {}
        }
    }

    fn current_info(&self) -> ClientInfo {
        let reading =
            self.info.reading.map(|reading| Reading { age: self.reported_at.elapsed().as_secs_f64(), ..reading });
        ClientInfo { reading, ..self.info.clone() }
    }
}

/// A line from the gateway that awaits delivery. If `line` is `None`, the channel has closed.
struct PendingReply {
    channel: u32,
    line: Option<Map<String, Value>>,
    bytes: usize,
    arrived: Instant,
}

/// The mirror's local clients, by channel, and the replies that wait for them.
pub struct ControlProxy {
    clients: BTreeMap<u32, LocalClient>,
    last_channel: u32,
    events: mpsc::Sender<(u32, LineEvent)>,
    pending: VecDeque<PendingReply>,
    pending_bytes: usize,
    rate_limit: TokenBucket,
}

impl ControlProxy {
    /// Also returns a receiver of the clients' lines. Pass each to [`forward`](Self::forward).
    pub fn new() -> (Self, mpsc::Receiver<(u32, LineEvent)>) {
        let (events, receiver) = mpsc::channel(1);
        let (clients, pending, rate_limit) = (BTreeMap::new(), VecDeque::new(), TokenBucket::new(SEND_RATE));
        (Self { clients, last_channel: 0, events, pending, pending_bytes: 0, rate_limit }, receiver)
    }

    /// Returns whether the rate limit allows another message. Until it does, clients aren't read.
    pub fn may_send(&mut self) -> bool {
        self.rate_limit.covers(MAX_REQUEST_COST)
    }

    pub fn views(&self) -> Vec<View> {
        self.clients.values().filter_map(|client| client.info.view).collect()
    }

    /// Adds a client, and returns the message that opens its channel.
    pub fn accept(&mut self, stream: AsyncLocalStream) -> String {
        self.last_channel = self.last_channel.wrapping_add(1);
        let limits = BufferLimits { line: MAX_REQUEST_BYTES, unwritten: MAX_UNREAD_REPLY_BYTES };
        let connection = LineConnection::start(stream, self.last_channel, limits, self.events.clone());
        let info = ClientInfo { kind: "unknown".into(), ..ClientInfo::default() };
        self.clients.insert(self.last_channel, LocalClient { connection, info, reported_at: Instant::now() });
        self.charge(ChannelMessage::Open.encode(self.last_channel), None)
    }

    /// Handles an event from a client, and returns the message for the gateway, if there is one.
    pub fn forward(&mut self, channel: u32, event: LineEvent, published: Option<PacketInfo>) -> Option<String> {
        let client = self.clients.get_mut(&channel)?;
        match event {
            LineEvent::Line(line) if line.len() <= MAX_REQUEST_BYTES => {
                let request: Map<String, Value> = serde_json::from_str(&line).unwrap_or_default();
                let op = request.get("op").and_then(Value::as_str);
                client.record_request(&request, published.unwrap_or_default());
                // This stops a client's line from being read as the channel's `open` or `close`.
                let line = if line.starts_with('{') { &line } else { "null" };
                return Some(self.charge(ChannelMessage::Line(line).encode(channel), op));
            }
            LineEvent::Line(_) | LineEvent::TooLong => {
                let message = format!("a request through a mirror may have {MAX_REQUEST_BYTES} bytes; split it");
                let _ = client.connection.send(refusal_line(ErrorCode::TooLarge, message));
            }
            LineEvent::Closed => {}
        }
        self.clients.remove(&channel);
        Some(self.charge(ChannelMessage::Close.encode(channel), None))
    }

    /// Queues a message from the gateway for [`deliver`](Self::deliver).
    pub fn receive(&mut self, text: &str) -> Result<(), ProtocolViolation> {
        let line =
            |line| serde_json::from_str(line).map_err(|_| ProtocolViolation::from("a reply isn't a JSON object"));
        let (channel, line) = match ChannelMessage::decode(text)? {
            (channel, ChannelMessage::Line(text)) => (channel, Some(line(text)?)),
            (channel, ChannelMessage::Close) => (channel, None),
            (_, ChannelMessage::Open) => return Err("only a client opens channels".into()),
        };
        self.pending_bytes += text.len();
        self.pending.push_back(PendingReply { channel, line, bytes: text.len(), arrived: Instant::now() });
        Ok(())
    }

    /// Delivers each reply once a packet of its tick has been published, as a simulation does. Returns the messages for
    /// the gateway.
    pub fn deliver(&mut self, published: Option<PacketInfo>, writer: &Writer) -> Vec<String> {
        let is_due = |reply: &mut PendingReply, pending_bytes: usize| {
            let number = |key| reply.line.as_ref().and_then(|line| line.get(key)?.as_u64()).unwrap_or(0);
            let is_published =
                published.is_some_and(|info| (info.timeline, info.tick) >= (number("timeline"), number("tick")));
            is_published || reply.arrived.elapsed() >= MAX_HOLD_TIME || pending_bytes > MAX_UNREAD_REPLY_BYTES
        };
        let mut messages = Vec::new();
        while let Some(reply) = self.pending.pop_front_if(|reply| is_due(reply, self.pending_bytes)) {
            messages.extend(self.deliver_reply(reply, writer));
        }
        messages
    }

    /// Delivers every reply, and closes every connection. Returns the messages for the gateway.
    pub fn close(&mut self, writer: &Writer) -> Vec<String> {
        while let Some(reply) = self.pending.pop_front() {
            self.deliver_reply(reply, writer);
        }
        std::mem::take(&mut self.clients).into_keys().map(|channel| ChannelMessage::Close.encode(channel)).collect()
    }

    /// Delivers one reply. If the client has stopped reading, drops it and returns the message that closes its channel.
    fn deliver_reply(
        &mut self,
        PendingReply { channel, line, bytes, .. }: PendingReply,
        writer: &Writer,
    ) -> Option<String> {
        self.pending_bytes -= bytes;
        let Some(mut line) = line else { return self.clients.remove(&channel).and(None) };
        // Tools act on the processes and the ring that `inspect` reports, so those must be this machine's.
        let describes_machine = |result: &&mut Map<_, _>| {
            ["epoch", "segment", "sim_pid", "clients"].iter().any(|key| result.contains_key(*key))
        };
        if let Some(result) = line.get_mut("result").and_then(Value::as_object_mut).filter(describes_machine) {
            let clients: Vec<ClientInfo> = self.clients.values().map(LocalClient::current_info).collect();
            result.extend([
                ("epoch".into(), json!(writer.epoch())),
                ("segment".into(), json!(writer.segment_name())),
                ("sim_pid".into(), json!(std::process::id())),
                ("clients".into(), json!(clients)),
            ]);
        }
        let is_reading = self.clients.get(&channel)?.connection.send(json!(line).to_string());
        (!is_reading).then(|| self.clients.remove(&channel)).map(|_| ChannelMessage::Close.encode(channel))
    }

    /// Charges a message to the rate limit, and returns it.
    fn charge(&mut self, message: String, op: Option<&str>) -> String {
        self.rate_limit.spend(request_cost(&message, op));
        message
    }
}
