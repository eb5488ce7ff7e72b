//! The simulation's process: its control socket, its saves and its replays.

mod bad_clients;
mod bodies;
mod commands;
mod control;
mod damage;
mod determinism;
mod games;
mod kills;
mod lockstep;
mod reload;
mod replay;
mod saves;
mod spaces;
mod vehicles;

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use farfield_shm::wire::HudText;
use farfield_shm::{Manifest, Reader};
use serde_json::{Value, json};

use crate::harness::{DEADLINE, Running, Sandbox, wait_for};

/// A collapsing pile, a ball on its way into it, and a drifter far from both.
const PILE: &str = r#"
[[entity]]
name = "ground"
position = [40_000_000, -1, 0]
shape = { box = [200, 2, 200] }

[[entity]]
position = [40_000_000, 0.8, 0]
ypr = [20, 10, 5]
shape = { box = [1, 1, 1] }
body = "dynamic"
can_sleep = false
repeat = { count = [3, 3, 3], step = [1.4, 1.4, 1.4] }

[[entity]]
name = "ball"
position = [39_999_994, 2, 1]
velocity = [8, 0, 0]
shape = { sphere = 0.5 }
body = "dynamic"

[[entity]]
name = "drifter"
position = [0, 100, 0]
velocity = [6, 0, 0]
shape = { sphere = 0.5 }
body = "kinematic"

[player]
position = [40_000_020, 1, 20]
shape = { capsule = { radius = 0.3, height = 1.8 } }
body = "character"
"#;

/// One body of 2 kg, and nothing that acts on it.
const VOID: &str = r#"
[world]
gravity = [0, 0, 0]
tick_rate = 64

[[entity]]
name = "probe"
shape = { sphere = 0.5 }
body = "dynamic"
mass = 2
"#;

/// A sandbox with the two scenes in it.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pile.toml", PILE);
    sandbox.write("void.toml", VOID);
    sandbox
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// Starts `farfield` with the words of `line`, and connects to the world that it runs.
fn start(sandbox: &Sandbox, line: &str) -> (Running, Line) {
    let process = sandbox.start(&words(line));
    (process, Line::open(sandbox))
}

/// What `farfield`, with the words of `line` and `--json`, prints.
#[track_caller]
fn report(sandbox: &Sandbox, line: &str) -> Value {
    sandbox.run(&words(&format!("{line} --json"))).json()
}

/// A connection as a program in any language would make it: lines of JSON, and none of our types.
pub struct Line {
    pub stream: BufReader<UnixStream>,
}

impl Line {
    #[track_caller]
    pub fn open(sandbox: &Sandbox) -> Self {
        wait_for("the control socket", || Self::try_open(sandbox))
    }

    fn try_open(sandbox: &Sandbox) -> Option<Self> {
        let stream = UnixStream::connect(Manifest::read(&sandbox.world()).ok()?.socket_path()).ok()?;
        stream.set_read_timeout(Some(DEADLINE)).unwrap();
        Some(Self { stream: BufReader::new(stream) })
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> std::io::Result<()> {
        self.stream.get_mut().write_all(bytes.as_ref())
    }

    pub fn read(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.stream.read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }

    /// The whole reply, unless the simulation dies first.
    pub fn try_ask(&mut self, request: &Value) -> Option<Value> {
        self.write(format!("{request}\n")).ok()?;
        self.read()
    }

    #[track_caller]
    pub fn ask(&mut self, request: Value) -> Value {
        self.try_ask(&request).expect("a reply")
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn ok(&mut self, request: Value) -> Value {
        let mut reply = self.ask(request);
        assert!(reply.get("result").is_some(), "{reply}");
        reply["result"].take()
    }

    /// Makes a request that must be refused with this code, and with this in its message.
    #[track_caller]
    fn refused(&mut self, request: Value, code: &str, phrase: &str) {
        let error = &self.ask(request)["error"];
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(phrase), "{error}");
    }

    #[track_caller]
    pub fn op(&mut self, op: &str) -> Value {
        self.ok(json!({"op": op}))
    }

    /// The hash after some more ticks.
    #[track_caller]
    pub fn step(&mut self, ticks: u64) -> Value {
        self.ok(json!({"op": "step", "ticks": ticks}))["hash"].take()
    }

    #[track_caller]
    pub fn get(&mut self, entity: &str) -> Value {
        self.ok(json!({"op": "get", "entity": entity}))
    }

    #[track_caller]
    pub fn hash(&mut self) -> Value {
        self.op("hash")["hash"].take()
    }

    /// The timeline and the tick.
    #[track_caller]
    fn now(&mut self) -> (u64, u64) {
        let reply = self.ask(json!({"op": "hash"}));
        (reply["timeline"].as_u64().unwrap(), reply["tick"].as_u64().unwrap())
    }
}

fn spawn_ball(name: &str, position: [f64; 3]) -> Value {
    json!({"op": "spawn", "name": name, "shape": {"sphere": 0.25}, "body": "dynamic", "position": position})
}

/// The timeline, tick and notice that a renderer would show now.
fn shown(sandbox: &Sandbox) -> (u64, u64, String) {
    let mut reader = Reader::new(&sandbox.world());
    let packet = reader.wait(DEADLINE).expect("a packet");
    let notice = packet.hud.iter().filter(|text| text.kind == HudText::NOTICE).map(|text| text.as_str().to_owned());
    (packet.info.timeline, packet.info.tick, notice.collect())
}

/// Every file under a folder, with its bytes.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let read =
        |path: PathBuf| if path.is_dir() { contents(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() };
    fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

/// The checkpoints of the save `save`, oldest first.
fn checkpoints(sandbox: &Sandbox) -> Vec<PathBuf> {
    let files = contents(&sandbox.path("save/checkpoints")).into_keys();
    files.filter(|file| file.extension().is_some_and(|end| end == "checkpoint")).collect()
}

/// Runs SQL on the journal of the save `save`.
fn edit_journal(sandbox: &Sandbox, statement: &str) {
    let journal = rusqlite::Connection::open(sandbox.path("save/journal.sqlite")).unwrap();
    assert!(journal.execute(statement, []).unwrap() > 0);
}

/// A glTF file of one triangle, `size` metres across.
pub fn triangle_model(size: u32) -> String {
    let corners = "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
    let model = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "scale": [size, size, size]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": format!("data:application/octet-stream;base64,{corners}")}],
    });
    model.to_string()
}
