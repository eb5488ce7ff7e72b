//! One client's channels, which are its connections to the control socket. The simulation sees each as an ordinary
//! client, so a channel's view, player and held keys are released when it closes.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use farfield_shm::Manifest;
use farfield_shm::limits::MAX_MESSAGE_BYTES;
use farfield_shm::os::AsyncLocalStream;
use farfield_shm::rate::TokenBucket;
use farfield_shm::wire::PlayerId;
use farfield_shm::wire::control::{ErrorCode, Refusal, VERSION, View};
use serde_json::{Map, Value, json};
use tokio::sync::{OwnedSemaphorePermit, mpsc};

use super::policy;
use super::shared_state::GatewayState;
use super::snapshot::Recipient;
use super::tokens::Grant;
use crate::net::interest::parse_view;
use crate::net::limits::{
    MAX_AWAITED_REPLIES, MAX_CHANNELS, MAX_CHANNELS_PER_CLIENT, MAX_UNREAD_REQUEST_BYTES, REQUEST_RATE,
};
use crate::net::line_connection::{BufferLimits, LineConnection, LineEvent};
use crate::net::message::{ChannelMessage, refusal_line, request_cost};
use crate::net::protocol_violation::ProtocolViolation;

/// The id given to a forwarded request whose reply the gateway must intercept.
const AWAITED_ID: &str = "gateway";

/// What to do with an intercepted reply.
enum ReplyAction {
    Pass,
    RecordPlayer,
    Redact,
    /// Replaces the result with this refusal. A harmless request was forwarded instead of the refused one, so that the
    /// refusal keeps its place among the replies.
    Refuse(Refusal),
}

/// A reply to intercept, with the `id` and `quiet` of the client's original request.
struct AwaitedReply {
    id: Value,
    quiet: bool,
    action: ReplyAction,
}

struct Channel {
    connection: LineConnection,
    /// The `kind` of the channel's last `hello`.
    kind: Value,
    view: Option<View>,
    player: Option<PlayerId>,
    awaited: VecDeque<AwaitedReply>,
    _permit: OwnedSemaphorePermit,
}

/// The open channels of one client, by number.
pub struct Channels {
    gateway: Arc<GatewayState>,
    grant: Grant,
    open: BTreeMap<u32, Channel>,
    events: mpsc::Sender<(u32, LineEvent)>,
    rate_limit: TokenBucket,
}

impl Channels {
    /// Also returns a receiver of the simulation's lines. Pass each to [`relay`](Self::relay).
    pub fn new(gateway: Arc<GatewayState>, grant: Grant) -> (Self, mpsc::Receiver<(u32, LineEvent)>) {
        let (events, receiver) = mpsc::channel(1);
        (Self { gateway, grant, open: BTreeMap::new(), events, rate_limit: TokenBucket::new(REQUEST_RATE) }, receiver)
    }

    /// Returns the views and players of the open channels.
    pub fn recipient(&self) -> Recipient {
        Recipient {
            views: self.open.values().filter_map(|channel| channel.view).collect(),
            players: self.open.values().filter_map(|channel| channel.player).collect(),
        }
    }

    /// Handles a client's text message, and returns the messages to send back.
    pub async fn receive(&mut self, text: &str) -> Result<Vec<String>, ProtocolViolation> {
        let (number, message) = ChannelMessage::decode(text)?;
        let request: Option<Map<String, Value>> =
            if let ChannelMessage::Line(line) = message { serde_json::from_str(line).ok() } else { None };
        let op = request.as_ref().and_then(|request| request.get("op")?.as_str());
        if !self.rate_limit.spend(request_cost(text, op)) {
            return Err(ProtocolViolation(format!(
                "too many requests: they may cost {} a second",
                REQUEST_RATE.per_second
            )));
        }
        Ok(match message {
            ChannelMessage::Open => {
                ProtocolViolation::unless(!self.open.contains_key(&number), "a channel was opened twice")?;
                match self.connect(number).await {
                    Ok(()) => Vec::new(),
                    Err(line) => line
                        .map(|line| ChannelMessage::Line(&line).encode(number))
                        .into_iter()
                        .chain([close_message(number)])
                        .collect(),
                }
            }
            ChannelMessage::Line(_) if self.forward(number, request) => Vec::new(),
            ChannelMessage::Line(_) => self.close(number).into_iter().collect(),
            ChannelMessage::Close => {
                self.close(number);
                Vec::new()
            }
        })
    }

    /// Handles an event from the simulation, and returns the message for the client, if there is one.
    pub fn relay(&mut self, number: u32, event: LineEvent) -> Option<String> {
        let LineEvent::Line(line) = event else { return self.close(number) };
        let channel = self.open.get_mut(&number)?;
        let awaited = |reply: &Value| reply["id"] == AWAITED_ID && reply.get("event").is_none();
        let reply = (!channel.awaited.is_empty()).then(|| serde_json::from_str(&line).ok().filter(awaited)).flatten();
        let Some(Value::Object(mut reply)) = reply else { return Some(ChannelMessage::Line(&line).encode(number)) };

        let AwaitedReply { id, quiet, action } = channel.awaited.pop_front()?;
        reply.insert("id".into(), id);
        match (action, reply.get_mut("result")) {
            (ReplyAction::RecordPlayer, Some(joined)) => channel.player = joined["player"].as_u64().map(PlayerId),
            (ReplyAction::Redact, Some(inspection)) => policy::redact(inspection, self.grant.role),
            (ReplyAction::Refuse(refusal), _) => {
                reply.remove("result");
                reply.insert("error".into(), json!(refusal));
            }
            _ => {}
        }
        (!quiet || reply.contains_key("error")).then(|| ChannelMessage::Line(&json!(reply).to_string()).encode(number))
    }

    /// Connects a channel to the simulation. The error is the line to send to the client, or `None` if no simulation is
    /// running.
    async fn connect(&mut self, number: u32) -> Result<(), Option<String>> {
        let permit = self.gateway.channels.clone().try_acquire_owned().ok();
        let permit = permit.filter(|_| self.open.len() < MAX_CHANNELS_PER_CLIENT).ok_or_else(|| {
            let limits = format!("{MAX_CHANNELS_PER_CLIENT} control connections a client, and {MAX_CHANNELS} in all");
            Some(refusal_line(ErrorCode::Busy, format!("a gateway takes {limits}; close one")))
        })?;
        let manifest = Manifest::read(&self.gateway.name).map_err(|_| None)?;
        let stream = AsyncLocalStream::connect(manifest.socket_path()).await.map_err(|_| None)?;
        let limits = BufferLimits { line: MAX_MESSAGE_BYTES + 1, unwritten: MAX_UNREAD_REQUEST_BYTES };
        let connection = LineConnection::start(stream, number, limits, self.events.clone());
        let kind = json!("remote client");
        self.open.insert(
            number,
            Channel { connection, kind, view: None, player: None, awaited: VecDeque::new(), _permit: permit },
        );
        self.gateway.metrics.channels.add(1);
        Ok(())
    }

    /// Checks a request and forwards it. Returns false if the channel's backlog is over a limit. The simulation is sent
    /// the request as it was checked, never the client's own text.
    fn forward(&mut self, number: u32, request: Option<Map<String, Value>>) -> bool {
        // The channel may have closed while this request was in transit.
        let Some(channel) = self.open.get_mut(&number) else { return true };
        self.gateway.metrics.requests_total.add(1);
        let malformed = Refusal::new(ErrorCode::Malformed, "a request is one JSON object on one line");
        let verdict = request.is_some().then_some(()).ok_or(malformed);
        let mut request = request.unwrap_or_default();
        let verdict = verdict.and_then(|()| policy::admit(&mut request, &self.grant));
        let id = request.get("id").cloned().unwrap_or_default();
        let quiet = request.get("quiet") == Some(&Value::Bool(true));

        let action = match (verdict, request.get("op").and_then(Value::as_str)) {
            (Err(refusal), _) => {
                self.gateway.metrics.requests_refused_total.add(1);
                let hello = json!({"op": "hello", "kind": channel.kind, "pid": std::process::id(), "version": VERSION});
                request = hello.as_object().cloned().unwrap_or_default();
                Some(ReplyAction::Refuse(refusal))
            }
            (_, Some("join")) => Some(ReplyAction::RecordPlayer),
            (_, Some("inspect")) => Some(ReplyAction::Redact),
            (_, Some("hello")) => {
                channel.kind = request["kind"].clone();
                None
            }
            (_, Some("view")) => {
                if let Some(view) = parse_view(&request) {
                    channel.view = Some(view);
                    request.insert("detail".into(), json!(view.detail));
                }
                None
            }
            _ => None,
        };
        if let Some(action) = action.or((id == AWAITED_ID).then_some(ReplyAction::Pass)) {
            request.extend([("id".into(), json!(AWAITED_ID)), ("quiet".into(), json!(false))]);
            channel.awaited.push_back(AwaitedReply { id: valid_id(id), quiet, action });
        }
        channel.awaited.len() <= MAX_AWAITED_REPLIES && channel.connection.send(json!(request).to_string())
    }

    /// Closes a channel. If it was open, returns the message that tells the client.
    fn close(&mut self, number: u32) -> Option<String> {
        self.open.remove(&number)?;
        self.gateway.metrics.channels.subtract(1);
        Some(close_message(number))
    }
}

impl Drop for Channels {
    fn drop(&mut self) {
        self.gateway.metrics.channels.subtract(self.open.len());
    }
}

fn close_message(number: u32) -> String {
    ChannelMessage::Close.encode(number)
}

/// Returns the id if the simulation would accept it, and otherwise null.
fn valid_id(id: Value) -> Value {
    let is_valid = id.is_number() || id.as_str().is_some_and(|id| id.len() <= farfield_shm::limits::MAX_LABEL_BYTES);
    if is_valid { id } else { Value::Null }
}
