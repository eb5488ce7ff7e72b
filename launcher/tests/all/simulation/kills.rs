//! A busy world, killed over and over.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

use farfield_shm::Reader;
use serde_json::{Value, json};

use super::{Line, report, sandbox, words};
use crate::harness::{Sandbox, SeededRandom, wait_for, wait_until};

const KILLS: u32 = 50;

/// Ends the other threads when the test does, however it does.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

#[test]
fn fifty_kills_lose_no_command_repeat_none_and_never_turn_a_tick_back() {
    let sandbox = sandbox();
    let (ended, acknowledged) = (AtomicBool::new(false), AtomicU64::new(0));
    let start = || sandbox.start(&words("sim pile.toml --save save --speed 4 --json"));
    let end = thread::scope(|scope| {
        let ending = Ending(&ended);
        let clients =
            [scope.spawn(|| command(&sandbox, &ended, &acknowledged)), scope.spawn(|| save(&sandbox, &ended))];
        let renderer = scope.spawn(|| watch(&sandbox, &ended));

        let (mut random, mut mid_checkpoint) = (SeededRandom(1), 0);
        for kill in 0..KILLS {
            let (sim, before) = (start(), acknowledged.load(Relaxed));
            // One kill in five falls somewhere in start-up and recovery.
            if kill % 5 != 0 {
                wait_until("a command to get through", || acknowledged.load(Relaxed) > before);
            }
            // This is the random moment itself, and no wait for anything.
            thread::sleep(Duration::from_micros(random.below(60_000)));
            if kill % 5 == 1 {
                let started = Instant::now();
                while !is_writing_checkpoint(&sandbox) && started.elapsed() < Duration::from_secs(5) {}
            }
            drop(sim);
            mid_checkpoint += u32::from(kill % 5 != 0 && is_writing_checkpoint(&sandbox));
        }
        assert!(mid_checkpoint > 0, "no kill fell in the middle of a checkpoint");

        let sim = start();
        drop(ending);
        clients.into_iter().for_each(|client| client.join().unwrap());
        assert!(renderer.join().unwrap() >= 20, "the renderer saw too few restarts to tell");
        wait_for("the last simulation", || sandbox.connect());
        sim.end_with("TERM").json()
    });

    // Each command made a nameless entity, so a lost one or a repeated one shows in the count.
    // The scene has 30, and the player one.
    assert_eq!(end["counts"]["entities"], 31 + acknowledged.load(Relaxed));
    let verdict = report(&sandbox, "replay save --verify");
    assert_eq!(
        (&verdict["hash"], &verdict["ticks_checked"], &end["timeline"]),
        (&end["hash"], &end["tick"], &json!(0))
    );
    // A resume that wasn't exact would have pinned a checkpoint, where the replay would start afresh.
    let headers = super::checkpoints(&sandbox).into_iter().map(|file| {
        let bytes = std::fs::read(file).unwrap();
        serde_json::from_slice::<Value>(bytes.split(|&byte| byte == b'\n').next().unwrap()).unwrap()
    });
    assert_eq!(headers.filter(|header| !header["begins"].is_null()).count(), 1);
}

fn is_writing_checkpoint(sandbox: &Sandbox) -> bool {
    let files = std::fs::read_dir(sandbox.path("save/checkpoints")).into_iter().flatten().flatten();
    files.map(|file| file.path()).any(|file| file.extension().is_some_and(|end| end == "partial"))
}

/// Sends a request until some simulation answers it.
fn insist(sandbox: &Sandbox, line: &mut Option<Line>, request: &Value) -> Value {
    let reply = wait_for("a reply", || {
        let reply = line.as_mut().and_then(|line| line.try_ask(request));
        if reply.is_none() {
            *line = Line::try_open(sandbox);
        }
        reply
    });
    assert!(reply.get("result").is_some(), "{request}: {reply}");
    reply
}

fn command(sandbox: &Sandbox, ended: &AtomicBool, acknowledged: &AtomicU64) {
    let mut line = None;
    let mut insist = |request| insist(sandbox, &mut line, &request);
    insist(json!({"op": "join", "player": "ada", "stay": true}));
    let mut last_tick = 0;
    for number in (0_u32..).take_while(|_| !ended.load(Relaxed)) {
        let sway = f64::from(number % 7) - 3.0;
        insist(json!({"op": "input", "player": "ada", "axes": {"move_y": 1, "look_x": 25.0 + sway}}));
        insist(json!({"op": "set", "entity": "ball", "position": [4e7 + sway, 4, 1], "velocity": [sway, -5, 0]}));
        let marker = json!({"op": "spawn", "key": number.to_string(), "shape": {"sphere": 1}, "body": "none"});
        let tick = insist(marker)["tick"].as_u64().unwrap();
        assert!(std::mem::replace(&mut last_tick, tick) <= tick);
        acknowledged.fetch_add(1, Relaxed);
    }
}

fn save(sandbox: &Sandbox, ended: &AtomicBool) {
    let mut line = None;
    while !ended.load(Relaxed) {
        insist(sandbox, &mut line, &json!({"op": "save"}));
    }
}

/// Returns how many simulations it saw.
fn watch(sandbox: &Sandbox, ended: &AtomicBool) -> usize {
    let (mut reader, mut last_tick) = (Reader::new(&sandbox.world()), 0);
    let mut simulations = std::collections::BTreeSet::new();
    while !ended.load(Relaxed) {
        if let Some(info) = reader.wait(Duration::from_millis(20)).map(|packet| packet.info) {
            assert!(info.timeline == 0 && info.tick >= last_tick, "tick {last_tick}, then {info:?}");
            last_tick = info.tick;
            simulations.extend(reader.manifest().map(|manifest| manifest.sim_pid));
        }
    }
    simulations.len()
}
