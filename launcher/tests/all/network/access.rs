//! Whom a gateway lets in, and what it lets them do, as seen by a client written from docs/network.md.

use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, Error, HandshakeError, Message, WebSocket};

use super::{Client, Gateway, sandbox};
use crate::harness::*;

const PACKET: u8 = 1;

pub struct Socket {
    pub socket: WebSocket<TcpStream>,
    packets: usize,
}

impl Socket {
    /// A refusal gives its status.
    pub fn try_open(gateway: &Gateway, protocols: &str, origin: Option<&str>) -> Result<Self, u16> {
        let request = ClientRequestBuilder::new(format!("ws://{}/socket", gateway.listen()).parse().unwrap());
        let request = protocols.split(' ').fold(request, ClientRequestBuilder::with_sub_protocol);
        let request = origin.into_iter().fold(request, |request, origin| request.with_header("Origin", origin));
        let stream = TcpStream::connect(gateway.listen()).unwrap();
        stream.set_read_timeout(Some(DEADLINE)).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(Self { socket, packets: 0 }),
            Err(HandshakeError::Failure(Error::Http(answer))) => Err(answer.status().as_u16()),
            Err(other) => panic!("{other}"),
        }
    }

    pub fn open(gateway: &Gateway, token: &str) -> Self {
        Self::try_open(gateway, &format!("farfield.1 token.{token}"), None).unwrap()
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.socket.send(Message::text(text.into())).unwrap();
    }

    /// Acknowledges what it reads.
    pub fn read(&mut self) -> Message {
        let message = self.socket.read().unwrap();
        if let Message::Binary(bytes) = &message {
            self.packets += usize::from(bytes[0] & 0x7f == PACKET);
            // It may have been dropped by now, and is yet to read why.
            let _ = self.socket.send(Message::binary(vec![1]));
        }
        message
    }

    /// The JSON of the next text message that starts so.
    pub fn next(&mut self, start: &str) -> Value {
        loop {
            if let Message::Text(text) = self.read()
                && text.starts_with(start)
            {
                return serde_json::from_str(&text[text.find('{').unwrap()..]).unwrap();
            }
        }
    }

    /// Why the gateway hung up, when it was sent a message so many times.
    pub fn parting_after(&mut self, message: &Message, times: usize) -> String {
        let _ = (0..times).try_for_each(|_| self.socket.write(message.clone())).and_then(|()| self.socket.flush());
        loop {
            if let Message::Close(frame) = self.read() {
                return frame.unwrap().reason.to_string();
            }
        }
    }
}

#[test]
fn only_a_true_token_from_a_known_origin_gets_in() {
    let sandbox = sandbox();
    let gateway = Gateway::start(&sandbox, &["--origin", "https://Friend.example:443"]);
    let (token, own) = (gateway.token("watch"), format!("http://{}", gateway.listen()));
    let refusal = |protocols: String, origin| Socket::try_open(&gateway, &protocols, origin).err();
    let good = || format!("farfield.1 token.{token}");
    assert_eq!(refusal("farfield.1".into(), None), Some(401));
    assert_eq!(refusal(good().replace("watch", "administer"), None), Some(401));
    assert_eq!(refusal(good().replace("farfield.1", "farfield.2"), None), Some(400));
    let origins = [&*own, "https://friend.example", "http://friend.example", "http://127.0.0.1:1", "null"];
    assert_eq!(origins.map(|origin| refusal(good(), Some(origin))), [None, None, Some(403), Some(403), Some(403)]);

    let bearer = format!("Host: example.org\r\nAuthorization: Bearer {token}\r\n");
    let strangers = ["", "Host: example.org\r\n", "X-Forwarded-For: 192.0.2.1\r\n", &bearer];
    assert_eq!(strangers.map(|headers| gateway.get("/metrics", headers).0), [200, 401, 401, 200]);
    assert_eq!(gateway.metric("connections_refused_total"), 6);
    let (status, page) = gateway.get("/", "");
    assert!(status == 200 && page.contains("<canvas") && page.contains("script-src 'self'"));
    assert_eq!(["/../yard.toml", "/src/../package.json"].map(|path| gateway.get(path, "").0), [404; 2]);

    assert_eq!(gateway.get("/healthz", "").0, 503);
    let _sim = sandbox.start(&["sim", "yard.toml"]);
    wait_until("health", || gateway.get("/healthz", "").0 == 200);
    sandbox.run(&["serve", "--listen", gateway.listen()]).expect(1, &["can't listen on", "--listen"]);
    gateway.process.end_with("TERM").expect(0, &[]);
}

#[test]
fn roles_hold_replies_keep_their_order_and_a_players_token_brings_them_back() {
    let sandbox = sandbox();
    let (_sim, mut local) = (sandbox.start(&["sim", "yard.toml", "--save", "save"]), Client::of(&sandbox, "default"));
    let gateway = Gateway::start(&sandbox, &[]);
    let converse = |token: &str, requests: &[Value]| {
        let mut socket = Socket::open(&gateway, token);
        let welcome = socket.next("{");
        socket.say("7 open");
        requests.iter().for_each(|request| socket.say(format!("7 {request}")));
        let replies: Vec<Value> = requests.iter().map(|_| socket.next("7 ")).collect();
        assert!(replies.iter().zip(requests).all(|(reply, request)| reply["id"] == request["id"]), "{replies:?}");
        (socket, welcome, replies)
    };
    let requests = [
        json!({"id": 1, "op": "inspect"}),
        json!({"id": "gateway", "op": "join", "player": "root"}),
        json!({"id": 3, "op": "notice", "text": "hello"}),
        json!({"id": 4, "op": "spawn", "model": "yard.toml", "quiet": true}),
        json!({"id": 5, "op": "get", "entity": "crate"}),
    ];
    let forbidden =
        |replies: &[Value]| Vec::from_iter(replies.iter().map(|reply| reply["error"]["code"] == "forbidden"));

    let (_, _, replies) = converse(gateway.token("watch"), &requests);
    assert_eq!(forbidden(&replies), [false, true, true, true, false]);
    assert!(replies[0]["result"]["tick"].is_u64() && replies[0]["result"].get("save").is_none());

    let (first, welcome, replies) = converse(gateway.token("play"), &requests);
    assert_eq!(forbidden(&replies), [false, false, true, true, false]);
    let (_second, _, others) = converse(gateway.token("play"), &requests);
    assert_ne!(others[1]["result"]["entity"], replies[1]["result"]["entity"]);
    assert!(local.players().iter().all(|player| player["name"].as_str().unwrap().starts_with("guest-")));
    drop(first);
    wait_until("the first to leave", || local.players().len() == 1);
    let (_back, _, again) = converse(welcome["token"].as_str().unwrap(), &requests);
    assert_eq!(again[1]["result"], replies[1]["result"]);

    let (_, _, replies) = converse(gateway.token("administer"), &requests);
    assert_eq!(forbidden(&replies), [false, false, false, true, false]);
    assert!(replies[0]["result"]["save"].is_string() && local.ok(json!({"op": "inspect"}))["notice"] == "hello");
}

#[test]
fn a_stalled_client_is_sent_one_window_and_delays_nobody() {
    let sandbox = sandbox();
    let (_sim, gateway) = (sandbox.start(&["sim", "yard.toml", "--speed", "4"]), Gateway::start(&sandbox, &[]));
    let [mut stalled, mut lively] = [(); 2].map(|()| Socket::open(&gateway, gateway.token("watch")));
    while lively.packets < 100 {
        lively.read();
    }
    // The answer to this comes after all that it was sent while it didn't read.
    stalled.say("1 open");
    stalled.say(r#"1 {"op": "players"}"#);
    let backlog = std::iter::from_fn(|| stalled.socket.read().ok());
    let backlog: Vec<_> =
        backlog.take_while(|message| !message.to_text().is_ok_and(|text| text.starts_with("1 "))).collect();
    let binary: Vec<_> = backlog.into_iter().filter(Message::is_binary).map(Message::into_data).collect();
    assert_eq!(binary.iter().filter(|bytes| bytes[0] & 0x7f == PACKET).count(), 16);

    let skipped = gateway.metric("packets_skipped_total");
    binary.iter().for_each(|_| stalled.socket.send(Message::binary(vec![1])).unwrap());
    while stalled.packets == 0 {
        stalled.read();
    }
    assert!(gateway.metric("packets_skipped_total") > skipped + 50);
}

#[test]
fn a_client_that_breaks_the_protocol_is_dropped_with_the_reason() {
    let sandbox = sandbox();
    let gateway = Gateway::start(&sandbox, &[]);
    let breaches = [
        (Message::binary(b"\x02../manifest.json".to_vec()), 1, "whole number of hashes"),
        (Message::binary(vec![1]), 50, "never sent"),
        (Message::text("open"), 1, "channel's number"),
    ];
    for (message, times, reason) in breaches {
        let parting = Socket::open(&gateway, gateway.token("watch")).parting_after(&message, times);
        assert!(parting.contains(reason), "{parting}");
    }
}

#[test]
fn with_no_display_a_run_serves_the_viewer_and_on_request_logs_only_json() {
    let sandbox = sandbox();
    let run = Running::start(sandbox.command(&["run", "yard.toml"]).env("FARFIELD_LOG_FORMAT", "json"));
    run.wait_for_log("To administer");
    let address = run.log().split_once("http://127.0.0.1:").unwrap().1.split('"').next().unwrap().to_owned();
    let mirror = sandbox.start(&["mirror", &format!("http://127.0.0.1:{address}"), "--name", "copy"]);
    Client::of(&sandbox, "copy").ok(json!({"op": "join", "player": "ada"}));
    mirror.end_with("TERM").expect(0, &["to play as guest-"]);

    let log = run.end_with("INT").expect(0, &[]).stderr;
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    assert!(
        lines.iter().all(|line| ["timestamp", "level", "message"].iter().all(|key| line[key].is_string())),
        "{log}"
    );
    assert!(
        lines
            .iter()
            .any(|line| line["process"] == "serve" && line["message"] == "connected" && line["peer"].is_string())
    );
    sandbox.assert_no_leftovers();
}
