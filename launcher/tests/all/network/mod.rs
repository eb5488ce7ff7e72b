//! The gateway, its mirrors and its page, all on loopback.

pub mod access;
mod browser;
mod chromium;
pub mod lying_gateway;
mod mirrors;

use std::io::{Read, Write};
use std::net::TcpStream;

use farfield_shm::endpoint::ControlClient;
use farfield_shm::wire::control::{Refusal, Request};
use farfield_shm::{Manifest, WorldName};
use serde_json::{Value, json};

use crate::harness::{DEADLINE, Running, Sandbox, wait_for};

/// A floor, a long crate ahead of where players start, and a ball that drifts for ever, far from both.
const YARD: &str = r#"
[world]
sun = { direction = [0.5, -1, -0.6] }
environment = { sky = [0.1, 0.2, 0.6], horizon = [0.1, 0.2, 0.6], ground = [0.1, 0.1, 0.1] }

[camera]
position = [40_000_000, 4, 9]
pitch = -20

[[entity]]
name = "floor"
position = [40_000_000, -1, 0]
shape = { box = [400, 2, 400] }
color = [0.05, 0.5, 0.05]

[[entity]]
name = "crate"
position = [40_000_000, 0.5, 0]
shape = { box = [8, 1, 1] }
color = [0.8, 0.02, 0.02]
body = "dynamic"
mass = 40

[[entity]]
name = "drifter"
position = [41_000_000, 100, 0]
velocity = [3, 0, 0]
spin = [40, 50, 60]
shape = { sphere = 0.5 }
body = "kinematic"

[player]
position = [40_000_000, 1, 4]
body = "character"
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("yard.toml", YARD);
    sandbox
}

/// `farfield serve`, on a port of its own.
pub struct Gateway {
    pub process: Running,
    addresses: Value,
}

impl Gateway {
    pub fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        Self::start_at(sandbox, "127.0.0.1:0", flags)
    }

    fn start_at(sandbox: &Sandbox, listen: &str, flags: &[&str]) -> Self {
        let process = sandbox.start(&[&["serve", "--json", "--listen", listen], flags].concat());
        let addresses = wait_for("the gateway's addresses", || serde_json::from_str(&process.output()).ok());
        Self { process, addresses }
    }

    /// That of a role, or of a player whom it was told of.
    fn address(&self, whose: &str) -> &str {
        self.addresses[whose].as_str().or(self.addresses["players"][whose].as_str()).unwrap()
    }

    pub fn token(&self, whose: &str) -> &str {
        self.address(whose).split_once("#token=").unwrap().1
    }

    pub fn listen(&self) -> &str {
        self.address("listen")
    }

    /// The status and the whole text of an answer. Each of `headers` ends with its own `\r\n`.
    pub fn get(&self, path: &str, headers: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(self.listen()).unwrap(), String::new());
        let host = if headers.contains("Host:") { String::new() } else { format!("Host: {}\r\n", self.listen()) };
        write!(stream, "GET {path} HTTP/1.1\r\n{host}{headers}\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer)
    }

    pub fn metric(&self, name: &str) -> u64 {
        let text = self.get("/metrics", "").1;
        text.lines().find_map(|line| line.strip_prefix(&format!("farfield_{name} "))).unwrap().parse().unwrap()
    }
}

fn world(sandbox: &Sandbox, name: &str) -> WorldName {
    name.parse::<WorldName>().unwrap().under(sandbox.path("runtime"))
}

/// A connection to the control socket of a simulation or a mirror.
struct Client(ControlClient);

impl Client {
    #[track_caller]
    fn of(sandbox: &Sandbox, name: &str) -> Self {
        let connect =
            || ControlClient::connect(Manifest::read(&world(sandbox, name)).ok()?.socket_path(), "test", DEADLINE).ok();
        Self(wait_for("the control socket", connect))
    }

    #[track_caller]
    fn ask(&mut self, request: Value) -> Result<Value, Refusal> {
        self.0.request(Request::parse(request.to_string().as_bytes()).unwrap()).unwrap().outcome
    }

    #[track_caller]
    fn ok(&mut self, request: Value) -> Value {
        self.ask(request).unwrap()
    }

    /// One coordinate of an entity.
    #[track_caller]
    fn place(&mut self, entity: &Value, axis: usize) -> f64 {
        self.ok(json!({"op": "get", "entity": entity}))["position"][axis].as_f64().unwrap()
    }

    /// The players who are here.
    fn players(&mut self) -> Vec<Value> {
        let all = self.ok(json!({"op": "players"}))["players"].take();
        all.as_array().unwrap().iter().filter(|player| player["present"] == true).cloned().collect()
    }
}
