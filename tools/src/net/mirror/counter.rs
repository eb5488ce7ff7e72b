//! The mirror's control socket. Each connection to it becomes a channel to the simulation's own.

use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

use farfield_shm::Writer;
use farfield_shm::wire::PacketInfo;
use farfield_shm::wire::control::{ClientInfo, ErrorCode, Progress, Reading, View};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::net::UnixStream;
use tokio::sync::mpsc;

use crate::net::Breach;
use crate::net::allowance::{Allowance, Rate};
use crate::net::limits::{HOLD, MAX_CLIENT_MESSAGE_BYTES, MAX_UNREAD_REPLY_BYTES, REQUEST_RATE};
use crate::net::message::{MAX_COST, Traffic, cost, parting_line};
use crate::net::pipe::{Capacity, Heard, Pipe};
use crate::net::sight::view_in;

/// Bytes in a request, which leaves room for the channel's number.
const MAX_REQUEST_BYTES: usize = MAX_CLIENT_MESSAGE_BYTES - 16;
/// Well within the gateway's, since the network may bunch requests together.
const RATE: Rate = Rate { per_second: REQUEST_RATE.per_second * 0.9, burst: REQUEST_RATE.burst / 8.0 };

struct Client {
    pipe: Pipe,
    info: ClientInfo,
    /// When it last said how far it has read.
    reported: Instant,
}

impl Client {
    /// Notes what `inspect` and the mirror's own tree need of a request. The simulation judges it.
    fn overhear(&mut self, request: &Map<String, Value>, shown: PacketInfo) {
        let text = |key| request.get(key).and_then(Value::as_str);
        match text("op") {
            Some("view") => self.info.view = view_in(request).or(self.info.view),
            Some("hello") => {
                self.info.pid = request.get("pid").and_then(Value::as_u64).unwrap_or(0) as u32;
                self.info.kind = text("kind").unwrap_or("unknown").into();
            }
            Some("progress") => {
                let progress = Progress::deserialize(request).ok();
                self.info.reading = progress.map(|progress| Reading::heard(progress, shown.timeline, shown.tick));
                self.reported = Instant::now();
            }
            _ => {}
        }
    }

    fn listing(&self) -> ClientInfo {
        let reading =
            self.info.reading.map(|reading| Reading { age: self.reported.elapsed().as_secs_f64(), ..reading });
        ClientInfo { reading, ..self.info.clone() }
    }
}

/// What has come for a channel: a line, or else its closing.
struct Post {
    channel: u32,
    line: Option<Map<String, Value>>,
    bytes: usize,
    arrived: Instant,
}

pub struct Counter {
    clients: BTreeMap<u32, Client>,
    last_channel: u32,
    heard: mpsc::Sender<(u32, Heard)>,
    posts: VecDeque<Post>,
    posted_bytes: usize,
    allowance: Allowance,
}

impl Counter {
    /// What its clients say comes out of the receiver, and is for [`forward`](Self::forward).
    pub fn new() -> (Self, mpsc::Receiver<(u32, Heard)>) {
        let (heard, receiver) = mpsc::channel(1);
        let (clients, posts, allowance) = (BTreeMap::new(), VecDeque::new(), Allowance::new(RATE));
        (Self { clients, last_channel: 0, heard, posts, posted_bytes: 0, allowance }, receiver)
    }

    /// Whether the gateway would take another message now. Until it would, clients are left waiting.
    pub fn may_send(&mut self) -> bool {
        self.allowance.covers(MAX_COST)
    }

    pub fn views(&self) -> Vec<View> {
        self.clients.values().filter_map(|client| client.info.view).collect()
    }

    /// Takes a client, and gives the message for the gateway.
    pub fn accept(&mut self, stream: UnixStream) -> String {
        self.last_channel = self.last_channel.wrapping_add(1);
        let capacity = Capacity { line: MAX_REQUEST_BYTES, unwritten: MAX_UNREAD_REPLY_BYTES };
        let pipe = Pipe::start(stream, self.last_channel, capacity, self.heard.clone());
        let info = ClientInfo { kind: "unknown".into(), ..ClientInfo::default() };
        self.clients.insert(self.last_channel, Client { pipe, info, reported: Instant::now() });
        self.charge(Traffic::Open.encode(self.last_channel), None)
    }

    /// The message for the gateway, if any, that something from a client leads to.
    pub fn forward(&mut self, channel: u32, heard: Heard, shown: Option<PacketInfo>) -> Option<String> {
        let client = self.clients.get_mut(&channel)?;
        match heard {
            Heard::Line(line) if line.len() <= MAX_REQUEST_BYTES => {
                let request: Map<String, Value> = serde_json::from_str(&line).unwrap_or_default();
                let op = request.get("op").and_then(Value::as_str);
                client.overhear(&request, shown.unwrap_or_default());
                // So that no line can be taken for a word about the channel itself.
                let line = if line.starts_with('{') { &line } else { "null" };
                return Some(self.charge(Traffic::Line(line).encode(channel), op));
            }
            Heard::Line(_) | Heard::TooLong => {
                let message = format!("a request through a mirror may have {MAX_REQUEST_BYTES} bytes; split it");
                let _ = client.pipe.send(parting_line(ErrorCode::TooLarge, message));
            }
            Heard::Closed => {}
        }
        self.clients.remove(&channel);
        Some(self.charge(Traffic::Close.encode(channel), None))
    }

    /// Takes a message from the gateway, for the next [`deliver`](Self::deliver).
    pub fn post(&mut self, text: &str) -> Result<(), Breach> {
        let line = |line| serde_json::from_str(line).map_err(|_| Breach::from("a reply isn't a JSON object"));
        let (channel, line) = match Traffic::decode(text)? {
            (channel, Traffic::Line(text)) => (channel, Some(line(text)?)),
            (channel, Traffic::Close) => (channel, None),
            (_, Traffic::Open) => return Err("only a client opens channels".into()),
        };
        self.posted_bytes += text.len();
        self.posts.push_back(Post { channel, line, bytes: text.len(), arrived: Instant::now() });
        Ok(())
    }

    /// Hands replies on, each after a packet of its tick, as a simulation does. Gives messages for the gateway.
    pub fn deliver(&mut self, shown: Option<PacketInfo>, writer: &Writer) -> Vec<String> {
        let is_due = |post: &mut Post, posted_bytes: usize| {
            let number = |key| post.line.as_ref().and_then(|line| line.get(key)?.as_u64()).unwrap_or(0);
            let is_shown = shown.is_some_and(|info| (info.timeline, info.tick) >= (number("timeline"), number("tick")));
            is_shown || post.arrived.elapsed() >= HOLD || posted_bytes > MAX_UNREAD_REPLY_BYTES
        };
        let mut messages = Vec::new();
        while let Some(post) = self.posts.pop_front_if(|post| is_due(post, self.posted_bytes)) {
            messages.extend(self.hand_over(post, writer));
        }
        messages
    }

    /// Hands every reply on, and closes every connection. Gives messages for the gateway.
    pub fn close(&mut self, writer: &Writer) -> Vec<String> {
        while let Some(post) = self.posts.pop_front() {
            self.hand_over(post, writer);
        }
        std::mem::take(&mut self.clients).into_keys().map(|channel| Traffic::Close.encode(channel)).collect()
    }

    fn hand_over(&mut self, Post { channel, line, bytes, .. }: Post, writer: &Writer) -> Option<String> {
        self.posted_bytes -= bytes;
        let Some(mut line) = line else { return self.clients.remove(&channel).and(None) };
        // What `inspect` says of processes and rings must be true of this machine, since tools act on it.
        let names_machine = |result: &&mut Map<_, _>| {
            ["epoch", "segment", "sim_pid", "clients"].iter().any(|key| result.contains_key(*key))
        };
        if let Some(result) = line.get_mut("result").and_then(Value::as_object_mut).filter(names_machine) {
            let clients: Vec<ClientInfo> = self.clients.values().map(Client::listing).collect();
            result.extend([
                ("epoch".into(), json!(writer.epoch())),
                ("segment".into(), json!(writer.segment_name())),
                ("sim_pid".into(), json!(std::process::id())),
                ("clients".into(), json!(clients)),
            ]);
        }
        let is_reading = self.clients.get(&channel)?.pipe.send(json!(line).to_string());
        (!is_reading).then(|| self.clients.remove(&channel)).map(|_| Traffic::Close.encode(channel))
    }

    fn charge(&mut self, message: String, op: Option<&str>) -> String {
        self.allowance.spend(cost(&message, op));
        message
    }
}
