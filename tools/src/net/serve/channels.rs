//! One client's connections to the control socket. Each is the simulation's own client, so its view, its
//! player and its held keys end with it just as a local one's do.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use farfield_shm::Manifest;
use farfield_shm::limits::MAX_MESSAGE_BYTES;
use farfield_shm::wire::PlayerId;
use farfield_shm::wire::control::{ErrorCode, Refusal, VERSION, View};
use serde_json::{Map, Value, json};
use tokio::net::UnixStream;
use tokio::sync::{OwnedSemaphorePermit, mpsc};

use super::snapshot::Audience;
use super::tokens::Grant;
use super::{Gateway, policy};
use crate::net::Breach;
use crate::net::allowance::Allowance;
use crate::net::limits::{
    MAX_AWAITED_REPLIES, MAX_CHANNELS, MAX_CHANNELS_PER_CLIENT, MAX_UNREAD_REQUEST_BYTES, REQUEST_RATE,
};
use crate::net::message::{Traffic, cost, parting_line};
use crate::net::pipe::{Capacity, Heard, Pipe};
use crate::net::sight::view_in;

/// The id that a request carries to the simulation if the gateway has to see its reply.
const AWAITED_ID: &str = "gateway";

/// What to do with such a reply.
enum Then {
    Pass,
    NotePlayer,
    Redact,
    /// The request was replaced by a harmless one, so that this keeps its place among the replies.
    Refuse(Refusal),
}

struct Awaited {
    id: Value,
    quiet: bool,
    then: Then,
}

struct Channel {
    pipe: Pipe,
    /// The `kind` of its last `hello`.
    kind: Value,
    view: Option<View>,
    player: Option<PlayerId>,
    awaited: VecDeque<Awaited>,
    _place: OwnedSemaphorePermit,
}

pub struct Channels {
    gateway: Arc<Gateway>,
    grant: Grant,
    open: BTreeMap<u32, Channel>,
    heard: mpsc::Sender<(u32, Heard)>,
    allowance: Allowance,
}

impl Channels {
    /// What the simulation says comes out of the receiver, and is for [`relay`](Self::relay).
    pub fn new(gateway: Arc<Gateway>, grant: Grant) -> (Self, mpsc::Receiver<(u32, Heard)>) {
        let (heard, receiver) = mpsc::channel(1);
        (Self { gateway, grant, open: BTreeMap::new(), heard, allowance: Allowance::new(REQUEST_RATE) }, receiver)
    }

    pub fn audience(&self) -> Audience {
        Audience {
            views: self.open.values().filter_map(|channel| channel.view).collect(),
            players: self.open.values().filter_map(|channel| channel.player).collect(),
        }
    }

    /// Acts on a client's text message, and gives any that are to be sent back.
    pub async fn take(&mut self, text: &str) -> Result<Vec<String>, Breach> {
        let (number, traffic) = Traffic::decode(text)?;
        let request: Option<Map<String, Value>> =
            if let Traffic::Line(line) = traffic { serde_json::from_str(line).ok() } else { None };
        let op = request.as_ref().and_then(|request| request.get("op")?.as_str());
        if !self.allowance.spend(cost(text, op)) {
            return Err(Breach(format!("too many requests: they may cost {} a second", REQUEST_RATE.per_second)));
        }
        Ok(match traffic {
            Traffic::Open => {
                Breach::unless(!self.open.contains_key(&number), "a channel was opened twice")?;
                match self.connect(number).await {
                    Ok(()) => Vec::new(),
                    Err(line) => line
                        .map(|line| Traffic::Line(&line).encode(number))
                        .into_iter()
                        .chain([close(number)])
                        .collect(),
                }
            }
            Traffic::Line(_) if self.forward(number, request) => Vec::new(),
            Traffic::Line(_) => self.close(number).into_iter().collect(),
            Traffic::Close => {
                self.close(number);
                Vec::new()
            }
        })
    }

    /// The message for the client, if any, that something from the simulation leads to.
    pub fn relay(&mut self, number: u32, heard: Heard) -> Option<String> {
        let Heard::Line(line) = heard else { return self.close(number) };
        let channel = self.open.get_mut(&number)?;
        let awaited = |reply: &Value| reply["id"] == AWAITED_ID && reply.get("event").is_none();
        let reply = (!channel.awaited.is_empty()).then(|| serde_json::from_str(&line).ok().filter(awaited)).flatten();
        let Some(Value::Object(mut reply)) = reply else { return Some(Traffic::Line(&line).encode(number)) };

        let Awaited { id, quiet, then } = channel.awaited.pop_front()?;
        reply.insert("id".into(), id);
        match (then, reply.get_mut("result")) {
            (Then::NotePlayer, Some(joined)) => channel.player = joined["player"].as_u64().map(PlayerId),
            (Then::Redact, Some(inspection)) => policy::redact(inspection, self.grant.role),
            (Then::Refuse(refusal), _) => {
                reply.remove("result");
                reply.insert("error".into(), json!(refusal));
            }
            _ => {}
        }
        (!quiet || reply.contains_key("error")).then(|| Traffic::Line(&json!(reply).to_string()).encode(number))
    }

    /// A failure comes with the line to say, unless there is simply no simulation.
    async fn connect(&mut self, number: u32) -> Result<(), Option<String>> {
        let place = self.gateway.channels.clone().try_acquire_owned().ok();
        let place = place.filter(|_| self.open.len() < MAX_CHANNELS_PER_CLIENT).ok_or_else(|| {
            let limits = format!("{MAX_CHANNELS_PER_CLIENT} control connections a client, and {MAX_CHANNELS} in all");
            Some(parting_line(ErrorCode::Busy, format!("a gateway takes {limits}; close one")))
        })?;
        let manifest = Manifest::read(&self.gateway.name).map_err(|_| None)?;
        let stream = UnixStream::connect(manifest.socket_path()).await.map_err(|_| None)?;
        let capacity = Capacity { line: MAX_MESSAGE_BYTES + 1, unwritten: MAX_UNREAD_REQUEST_BYTES };
        let pipe = Pipe::start(stream, number, capacity, self.heard.clone());
        let kind = json!("remote client");
        self.open
            .insert(number, Channel { pipe, kind, view: None, player: None, awaited: VecDeque::new(), _place: place });
        self.gateway.metrics.channels.add(1);
        Ok(())
    }

    /// Says whether the channel has kept up. The simulation gets what was checked, never the client's own text.
    fn forward(&mut self, number: u32, request: Option<Map<String, Value>>) -> bool {
        // It may have closed while this was on its way.
        let Some(channel) = self.open.get_mut(&number) else { return true };
        self.gateway.metrics.requests_total.add(1);
        let malformed = Refusal::new(ErrorCode::Malformed, "a request is one JSON object on one line");
        let verdict = request.is_some().then_some(()).ok_or(malformed);
        let mut request = request.unwrap_or_default();
        let verdict = verdict.and_then(|()| policy::admit(&mut request, &self.grant));
        let id = request.get("id").cloned().unwrap_or_default();
        let quiet = request.get("quiet") == Some(&Value::Bool(true));

        let then = match (verdict, request.get("op").and_then(Value::as_str)) {
            (Err(refusal), _) => {
                self.gateway.metrics.requests_refused_total.add(1);
                let hello = json!({"op": "hello", "kind": channel.kind, "pid": std::process::id(), "version": VERSION});
                request = hello.as_object().cloned().unwrap_or_default();
                Some(Then::Refuse(refusal))
            }
            (_, Some("join")) => Some(Then::NotePlayer),
            (_, Some("inspect")) => Some(Then::Redact),
            (_, Some("hello")) => {
                channel.kind = request["kind"].clone();
                None
            }
            (_, Some("view")) => {
                if let Some(view) = view_in(&request) {
                    channel.view = Some(view);
                    request.insert("detail".into(), json!(view.detail));
                }
                None
            }
            _ => None,
        };
        if let Some(then) = then.or((id == AWAITED_ID).then_some(Then::Pass)) {
            request.extend([("id".into(), json!(AWAITED_ID)), ("quiet".into(), json!(false))]);
            channel.awaited.push_back(Awaited { id: short(id), quiet, then });
        }
        channel.awaited.len() <= MAX_AWAITED_REPLIES && channel.pipe.send(json!(request).to_string())
    }

    /// Gives the message that says so, if it was open.
    fn close(&mut self, number: u32) -> Option<String> {
        self.open.remove(&number)?;
        self.gateway.metrics.channels.subtract(1);
        Some(close(number))
    }
}

impl Drop for Channels {
    fn drop(&mut self) {
        self.gateway.metrics.channels.subtract(self.open.len());
    }
}

fn close(number: u32) -> String {
    Traffic::Close.encode(number)
}

/// An id that the simulation would take, or else null.
fn short(id: Value) -> Value {
    let is_fit = id.is_number() || id.as_str().is_some_and(|id| id.len() <= farfield_shm::limits::MAX_LABEL_BYTES);
    if is_fit { id } else { Value::Null }
}
