//! A client's mistakes, and its death, harm nobody else.

use farfield_shm::limits::MAX_REQUEST_BYTES;
use serde_json::{Value, json};

use super::{Line, sandbox, start};
use crate::harness::wait_until;

#[test]
fn malformed_requests_are_refused_and_the_connection_goes_on() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused --save save");
    let before = line.hash();
    let deep = format!(r#"{{"op": "set", "entity": "probe", "data": {}{}}}"#, "[".repeat(100), "]".repeat(100));
    let long = format!(r#"{{"op": "notice", "text": "{}"}}"#, "x".repeat(3 * MAX_REQUEST_BYTES));
    let cases: [(&[u8], &str, &str); 15] = [
        (b"pause", "malformed", "JSON object"),
        (b"\xff\xfe{}", "malformed", "JSON object"),
        (b"[1, 2]", "malformed", "JSON object"),
        (b"{}", "malformed", "`op`"),
        (br#"{"op": "puase"}"#, "unknown_op", "pause"),
        (br#"{"op": "step", "tiks": 3}"#, "malformed", "tiks"),
        (br#"{"op": "step", "ticks": -3}"#, "malformed", "-3"),
        (br#"{"op": "step", "actions": [{"op": "stop"}]}"#, "malformed", "stop"),
        (br#"{"op": "speed", "speed": -1}"#, "invalid", "speed"),
        (br#"{"op": "spawn", "shape": {"sphere": -1}}"#, "invalid", "negative"),
        (br#"{"op": "spawn", "model": "missing.glb"}"#, "invalid", "missing.glb"),
        (br#"{"op": "set", "entity": "probe", "position": [1e300, 0, 0]}"#, "invalid", "position"),
        (br#"{"op": "hello", "kind": "test", "pid": 1, "version": 99}"#, "version", "99"),
        (deep.as_bytes(), "too_large", "nest"),
        (long.as_bytes(), "too_large", "bytes"),
    ];
    for (request, code, phrase) in cases {
        line.write([request, b"\n"].concat()).unwrap();
        let error = &line.read().unwrap()["error"];
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(phrase), "{code}: {error}");
    }
    line.refused(json!({"op": "seek", "tick": 0}), "unavailable", "replay");
    assert_eq!((line.hash(), line.op("inspect")["requests_refused"].take()), (before, json!(16)));
}

#[test]
fn a_client_that_never_reads_is_dropped_and_nothing_waits_for_it() {
    let sandbox = sandbox();
    let (sim, mut other) = start(&sandbox, "sim pile.toml");
    let mut deaf = Line::open(&sandbox);
    deaf.ok(json!({"op": "hello", "kind": "deaf", "pid": 1, "version": 1}));
    let is_listed = |other: &mut Line| other.op("inspect")["clients"].to_string().contains("deaf");
    assert!(is_listed(&mut other));
    // The answers are megabytes, which no socket holds.
    deaf.write("{\"op\": \"entities\"}\n".repeat(500)).unwrap();
    let tick = other.now().1;
    wait_until("ticks while it is stuck", || other.now().1 > tick + 5);
    wait_until("it to be dropped", || !is_listed(&mut other));
    assert_eq!(other.op("inspect")["clients_dropped"], 1);
    sim.wait_for_log("wasn't reading");
}

/// Whether the player's entity moves along the ground in a few ticks, once it has had time to stop.
fn walks(line: &mut Line, entity: &Value) -> bool {
    let mut place = |ticks| {
        line.step(ticks);
        line.get(entity.as_str().unwrap())["position"][2].as_f64().unwrap()
    };
    (place(40) - place(10)).abs() > 0.1
}

#[test]
fn a_dead_clients_key_is_released_and_its_player_leaves() {
    let sandbox = sandbox();
    let (_sim, mut watcher) = start(&sandbox, "sim pile.toml --paused");
    let (mut holder, mut twin) = (Line::open(&sandbox), Line::open(&sandbox));
    let joined = holder.ok(json!({"op": "join", "player": "ada"}));
    assert_eq!(twin.ok(json!({"op": "join", "player": "ada"})), joined);
    holder.ok(json!({"op": "input", "axes": {"move_y": 1}}));
    assert!(walks(&mut watcher, &joined["entity"]));

    let mut hang_up = |line: Line, left: usize| {
        drop(line);
        wait_until("the hang-up", || watcher.op("inspect")["clients"].as_array().unwrap().len() == left);
        (watcher.op("players")["players"][0]["present"] == true).then(|| walks(&mut watcher, &joined["entity"]))
    };
    assert_eq!(hang_up(holder, 2), Some(false));
    assert_eq!(hang_up(twin, 1), None);
    assert_eq!(watcher.ok(json!({"op": "join", "player": "ada"}))["player"], joined["player"]);
}

#[test]
fn after_a_crash_keys_are_released_and_players_who_dont_return_leave() {
    let sandbox = sandbox();
    let (sim, mut ada) = start(&sandbox, "sim pile.toml --paused --save save");
    let mut bob = Line::open(&sandbox);
    let entity = ada.ok(json!({"op": "join", "player": "ada"}))["entity"].take();
    bob.ok(json!({"op": "join", "player": "bob"}));
    bob.ok(json!({"op": "join", "player": "bot", "stay": true}));
    ada.ok(json!({"op": "input", "axes": {"move_y": 1}}));
    assert!(walks(&mut ada, &entity));
    drop(sim);

    let (_sim, mut ada) = start(&sandbox, "sim --save save");
    assert_eq!(ada.ok(json!({"op": "join", "player": "ada"}))["entity"], entity);
    assert!(!walks(&mut ada, &entity));
    let mut present = || {
        let players = ada.op("players")["players"].take();
        let present = players.as_array().unwrap().iter().filter(|player| player["present"] == true);
        present.map(|player| player["name"].as_str().unwrap().to_owned()).collect::<std::collections::BTreeSet<_>>()
    };
    wait_until("bob to leave", || !present().contains("bob"));
    assert_eq!(present(), ["ada".into(), "bot".into()].into());
}
