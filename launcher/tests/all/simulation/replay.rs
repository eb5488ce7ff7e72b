//! Playing history again.

use serde_json::{Value, json};

use super::{contents, edit_journal, report, sandbox, shown, spawn_ball, start, words};
use crate::harness::{Sandbox, wait_until};

/// Records 60 ticks with a spawn at tick 20, then a reset and 10 ticks more. Returns the hash after
/// each of the 60, and the last.
fn record(sandbox: &Sandbox) -> (Vec<Value>, Value) {
    let (sim, mut line) = start(sandbox, "sim pile.toml --paused --save save");
    let mut hashes = vec![line.hash()];
    for tick in 1..=60 {
        hashes.push(line.step(1));
        match tick {
            20 => drop(line.ok(spawn_ball("late", [4e7, 6.0, 1.0]))),
            40 => drop(line.op("save")),
            _ => {}
        }
    }
    line.ok(json!({"op": "reset", "seed": 9}));
    let last = line.step(10);
    sim.end_with("TERM").expect(0, &[]);
    (hashes, last)
}

#[test]
fn a_replay_seeks_steps_and_plays_but_changes_nothing() {
    let sandbox = sandbox();
    let (hashes, last) = record(&sandbox);
    let before = contents(&sandbox.path("save"));
    let (replay, mut line) = start(&sandbox, "replay save --paused");
    for (timeline, tick) in (1..).zip([55, 40, 5, 20, 0, 41, 60]) {
        line.ok(json!({"op": "seek", "tick": tick}));
        assert_eq!((line.hash(), shown(&sandbox)), (hashes[tick as usize].clone(), (timeline, tick, String::new())));
    }
    line.ok(json!({"op": "seek", "tick": 15}));
    assert_eq!(line.step(10), hashes[25]);
    line.refused(json!({"op": "seek", "tick": 61}), "invalid", "ticks 0 to 60");
    line.refused(json!({"op": "remove", "entity": "ball"}), "unavailable", "replay");
    line.refused(json!({"op": "join", "player": "ada"}), "unavailable", "replay");
    line.ok(json!({"op": "seek", "tick": 10, "timeline": 1}));
    assert_eq!(line.hash(), last);

    line.ok(json!({"op": "seek", "tick": 30}));
    line.ok(json!({"op": "speed", "speed": 10}));
    line.op("resume");
    wait_until("the end", || shown(&sandbox).2.contains("ends here"));
    assert_eq!((line.hash(), line.op("inspect")["paused"].take()), (last, json!(true)));
    sandbox.run(&words("sim --save save --name other")).expect(2, &["in use by a replay"]);
    line.op("stop");
    replay.finish().expect(0, &[]);
    assert!(contents(&sandbox.path("save")) == before);
}

#[test]
fn a_replay_that_nobody_attends_ends_with_its_history() {
    let sandbox = sandbox();
    let (_, last) = record(&sandbox);
    assert_eq!(report(&sandbox, "sim --replay save --unpaced")["hash"], last);
    sandbox.run(&words("replay save --unpaced --headless")).expect(0, &[last.as_str().unwrap()]);
}

#[test]
fn verifying_names_the_first_tick_whose_hash_differs() {
    let sandbox = sandbox();
    let (_, last) = record(&sandbox);
    let verdict = report(&sandbox, "replay save --verify");
    assert_eq!((&verdict["verified"], &verdict["ticks_checked"], &verdict["hash"]), (&json!(true), &json!(70), &last));
    edit_journal(&sandbox, "UPDATE entries SET hash = 1 WHERE tick IN (33, 50)");
    let verdict = sandbox.run(&words("replay save --verify")).expect(1, &[]).stdout;
    assert!(verdict.contains("tick 33 is the first") && verdict.contains("tick 40, no entity differs"), "{verdict}");
}
