//! Driving a world turn by turn, as training and testing do.

use serde_json::{Value, json};

use super::{Line, report, sandbox, shown, spawn_ball, start};
use crate::harness::wait_until;

#[test]
fn a_step_acts_then_ticks_then_answers() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused");
    let actions = [spawn_ball("new", [0.0, 8.0, 0.0]), json!({"op": "set", "entity": "new", "velocity": [2, 0, 0]})];
    let queries = [json!({"op": "get", "entity": "new"}), json!({"op": "get", "entity": "nobody"})];
    let reply = line.ask(json!({"op": "step", "ticks": 32, "actions": actions, "queries": queries}));
    let result = &reply["result"];
    assert_eq!((&reply["tick"], &result["queries"][0]["position"]), (&json!(32), &json!([1.0, 8.0, 0.0])));
    assert_eq!((&result["actions"][0]["entity"], &result["queries"][1]), (&result["queries"][0]["id"], &Value::Null));
    assert_eq!(shown(&sandbox).1, 32);
}

#[test]
fn a_step_with_one_bad_action_does_nothing() {
    let sandbox = sandbox();
    let untouched = report(&sandbox, "sim pile.toml --ticks 90 --unpaced")["hash"].take();
    let (_sim, mut line) = start(&sandbox, "sim pile.toml --paused --save save");
    line.step(45);
    let (kick, missing) = (
        json!({"op": "impulse", "entity": "ball", "linear": [0, 900, 0]}),
        json!({"op": "remove", "entity": "nobody"}),
    );
    let remove = json!({"op": "remove", "entity": "ball"});
    let batches = [
        json!([kick, {"op": "set", "entity": "nobody"}]),
        json!([spawn_ball("new", [0.0; 3]), missing]),
        json!([remove, kick]),
    ];
    for actions in batches {
        line.refused(json!({"op": "step", "actions": actions}), "not_found", "action 1");
    }
    assert_eq!((line.step(45), line.now()), (untouched, (0, 90)));
}

#[test]
fn a_step_gathers_the_events_asked_for() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim pile.toml --paused");
    let events = line.ok(json!({"op": "step", "ticks": 60, "events": ["contact_began"]}))["events"].take();
    let events = events.as_array().unwrap();
    // At the least, the nine lowest boxes land.
    assert!(events.len() >= 9 && events.iter().all(|event| event["event"] == "contact_began"), "{events:?}");
    assert_eq!(line.ok(json!({"op": "step", "ticks": 60}))["events"], json!([]));
}

#[test]
fn a_reset_is_a_fresh_start_on_a_new_timeline() {
    let sandbox = sandbox();
    let fresh = |seed| report(&sandbox, &format!("sim pile.toml --ticks 40 --unpaced --seed {seed}"))["hash"].take();
    let (seed_1, seed_2) = (fresh(1), fresh(2));
    assert_ne!(seed_1, seed_2);
    let (_sim, mut line) = start(&sandbox, "sim pile.toml --paused --seed 1");
    line.ok(spawn_ball("gone", [0.0; 3]));
    line.step(17);
    line.op("reset");
    assert_eq!((shown(&sandbox), line.step(40)), ((1, 0, String::new()), seed_1));
    line.ok(json!({"op": "reset", "seed": 2}));
    assert_eq!((line.step(40), line.now()), (seed_2, (2, 40)));
}

#[test]
fn a_player_is_still_playing_after_a_reset() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim pile.toml --paused");
    let id = line.ok(json!({"op": "join", "player": "ada"}))["player"].take();
    line.op("reset");
    line.ok(json!({"op": "input", "axes": {"move_y": 1}}));
    assert_eq!(line.op("players")["players"][0]["id"], id);
}

#[test]
fn others_may_inspect_and_pause_a_long_step_but_their_changes_wait() {
    let sandbox = sandbox();
    let (_sim, mut stepper) = start(&sandbox, "sim void.toml --paused");
    let (mut watcher, mut meddler) = (Line::open(&sandbox), Line::open(&sandbox));
    let step = json!({"op": "step", "ticks": 1_000_000_000, "queries": [{"op": "get", "entity": "probe"}]});
    stepper.write(format!("{step}\n")).unwrap();
    wait_until("the step to begin", || watcher.op("inspect")["tick"].as_u64() > Some(0));
    meddler.write("{\"op\": \"remove\", \"entity\": \"probe\"}\n").unwrap();
    let tick = watcher.op("inspect")["tick"].as_u64().unwrap();
    wait_until("the step to go on", || watcher.op("inspect")["tick"].as_u64() > Some(tick + 1_000));

    let paused = watcher.ask(json!({"op": "pause"}));
    let (stepped, removed) = (stepper.read().unwrap(), meddler.read().unwrap());
    assert_eq!((&stepped["tick"], &removed["tick"]), (&paused["tick"], &paused["tick"]));
    assert_eq!(stepped["result"]["queries"][0]["name"], "probe");
}
