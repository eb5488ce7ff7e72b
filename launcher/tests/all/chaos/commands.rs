//! Continuous input, and the proof that each command was carried out once.
//!
//! The world numbers its `emit`s from 1, and each reply has that number. So one that was carried out twice
//! leaves a gap among the numbers that the clients hold, and after one that was lost a number comes again.

use std::time::Duration;

use farfield_shm::endpoint::{ControlClient, ControlError};
use farfield_shm::wire::control::Request;
use farfield_shm::{Manifest, WorldName};
use serde_json::{Value, json};

use super::worker::Worker;
use crate::harness::{DEADLINE, Sandbox, files_under, wait_for};

/// A client's pause between two turns.
const REST: Duration = Duration::from_millis(100);

/// A client that sends each request until it is answered, and what it has been told.
pub struct CommandLog {
    world: WorldName,
    player: &'static str,
    client: Option<ControlClient>,
    /// The number of each `emit`.
    numbers: Vec<u64>,
    sent: u64,
    /// Requests whose connection broke before their reply came.
    cut_off: u64,
    /// The tick of the last reply.
    tick: u64,
}

impl CommandLog {
    fn new(world: WorldName, player: &'static str) -> Self {
        Self { world, player, client: None, numbers: Vec::new(), sent: 0, cut_off: 0, tick: 0 }
    }

    fn insist(&mut self, request: &Value) -> Value {
        self.sent += 1;
        wait_for(&format!("a reply to {request}"), || {
            let mut client = self.client.take().or_else(|| self.connect())?;
            let Some(result) = self.ask(&mut client, request) else {
                self.cut_off += 1;
                return None;
            };
            self.client = Some(client);
            Some(result)
        })
    }

    fn connect(&mut self) -> Option<ControlClient> {
        let connected = ControlClient::connect(Manifest::read(&self.world).ok()?.socket_path(), "chaos", DEADLINE);
        let mut client = unless_cut_off(connected)?;
        self.ask(&mut client, &json!({"op": "join", "player": self.player}))?;
        Some(client)
    }

    fn ask(&mut self, client: &mut ControlClient, request: &Value) -> Option<Value> {
        let reply = unless_cut_off(client.request(Request::parse(request.to_string().as_bytes()).unwrap()))?;
        assert!(reply.timeline == 0 && reply.tick >= self.tick, "after tick {}, {reply:?}", self.tick);
        self.tick = reply.tick;
        Some(reply.outcome.unwrap_or_else(|refusal| panic!("{request} was refused: {refusal}")))
    }

    /// A change that must be made exactly once.
    fn change(&mut self, mut request: Value) -> Value {
        request["key"] = format!("{} {}", self.player, self.sent).into();
        self.insist(&request)
    }

    fn emit(&mut self) {
        let number = self.change(json!({"op": "emit", "name": self.player}))["number"].as_u64().unwrap();
        self.numbers.push(number);
    }

    /// Walks in a small circle, and counts.
    fn play(&mut self) {
        std::thread::sleep(REST);
        self.insist(&json!({"op": "input", "axes": {"move_y": 0.2, "look_x": 60}}));
        self.emit();
    }
}

fn unless_cut_off<T>(outcome: Result<T, ControlError>) -> Option<T> {
    match outcome {
        Err(ControlError::Disconnected(_)) => None,
        outcome => Some(outcome.unwrap()),
    }
}

/// A client of the simulation's own socket, which also keeps bodies, cells, blobs and checkpoints changing.
pub fn owner(world: WorldName) -> Worker<CommandLog> {
    Worker::start(CommandLog::new(world, "owner"), |log| {
        log.play();
        let turn = log.numbers.len() as u64;
        let sway = (turn % 997) as f64 / 997.0;
        let request = match turn % 12 {
            // Were either of these two lost or doubled, it or the other would be refused.
            1 => json!({"op": "spawn", "name": "post", "shape": {"box": 1}, "position": [4e7 + sway, 0.5, -9]}),
            7 => json!({"op": "remove", "entity": "post"}),
            3 => json!({"op": "set", "entity": "ball", "position": [4e7 + sway, 5, 0], "velocity": [0, -3, 0]}),
            4 => json!({"op": "set", "entity": "scout", "position": [40_001_000, 20, 0]}),
            9 => json!({"op": "set", "entity": "scout", "position": [40_000_000, 20, 0]}),
            11 => json!({"op": "save"}),
            _ => return true,
        };
        log.change(request);
        true
    })
}

/// A client of the mirror, and so through the gateway.
pub fn visitor(world: WorldName) -> Worker<CommandLog> {
    Worker::start(CommandLog::new(world, "visitor"), |log| {
        log.play();
        true
    })
}

/// Begins the save with as many keys as a simulation remembers, so that it has no room left to grow into.
/// Their results are as large as those that will take their place.
pub fn fill_keys(sandbox: &Sandbox) -> CommandLog {
    const REMEMBERED: usize = 16_384;

    let sim = sandbox.start(&["sim", "chaos.toml", "--save", "save", "--paused", "--threads", "1"]);
    let mut log = CommandLog::new(sandbox.world(), "forerunner");
    while log.numbers.len() < REMEMBERED {
        (0..256).for_each(|_| log.emit());
        // Packets repeat each event for two seconds.
        log.insist(&json!({"op": "step", "ticks": 66}));
    }
    sim.end_with("TERM").expect(0, &[]);
    log
}

/// The number of one more `emit`.
pub fn conclude(world: &WorldName) -> u64 {
    let mut log = CommandLog::new(world.clone(), "last");
    log.emit();
    log.numbers[0]
}

pub fn audit(ledgers: &[CommandLog], last: u64) -> Result<String, String> {
    let mut numbers: Vec<u64> = ledgers.iter().flat_map(|log| log.numbers.clone()).chain([last]).collect();
    numbers.sort_unstable();
    match (1..).zip(numbers).find(|(expected, number)| number != expected) {
        Some((expected, number)) if number > expected => Err(format!("command {expected} was doubled")),
        Some((_, number)) => Err(format!("command {number} was lost")),
        None => {
            let account = |CommandLog { player, sent, cut_off, .. }: &CommandLog| {
                format!("{sent} from the {player}, with {cut_off} sent again")
            };
            Ok(format!(
                "{}; {last} counted, none lost or doubled",
                Vec::from_iter(ledgers.iter().map(account)).join("; ")
            ))
        }
    }
}

#[test]
fn the_audit_notices_a_retry_without_its_key_and_a_journal_that_has_gone_back() {
    let sandbox = super::sandbox();
    let start = || sandbox.start(&["sim", "ball.toml", "--save", "save", "--paused"]);
    let unkeyed = || {
        let reply = CommandLog::new(sandbox.world(), "last").insist(&json!({"op": "emit", "name": "last"}));
        reply["number"].as_u64().unwrap()
    };
    let (sim, mut ledgers) = (start(), [CommandLog::new(sandbox.world(), "owner")]);
    ledgers[0].emit();
    ledgers[0].emit();
    assert!(audit(&ledgers, 3).is_ok());
    unkeyed();
    assert_eq!(audit(&ledgers, unkeyed()), Err("command 3 was doubled".into()));

    drop(sim);
    let is_journal = |file: &std::path::PathBuf| file.to_string_lossy().contains("journal.sqlite");
    files_under(&sandbox.path("save")).into_iter().filter(is_journal).for_each(|it| std::fs::remove_file(it).unwrap());
    let _sim = start();
    assert_eq!(audit(&ledgers, unkeyed()), Err("command 1 was lost".into()));
}
