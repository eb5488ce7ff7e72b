//! What the control socket's operations do.

use std::net::Shutdown;

use farfield_shm::Reader;
use farfield_shm::wire::PacketInfo;
use serde_json::{Value, json};

use super::{Line, sandbox, shown, spawn_ball, start};
use crate::harness::{DEADLINE, wait_for, wait_until};

fn near(vector: &Value, expected: [f64; 3]) -> bool {
    (0..3).all(|axis| (vector[axis].as_f64().unwrap() - expected[axis]).abs() < 1e-6)
}

#[test]
fn a_paused_world_takes_commands_without_ticking() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused");
    let position = [40_000_123.250_000_01, 0.1, -7_500_000.5];
    let id = line.ok(spawn_ball("new", position))["entity"].take();
    line.ok(json!({"op": "set", "entity": id, "color": [0.5, 0.25, 1], "data": {"score": 3}}));
    let new = line.get("new");
    assert_eq!((&new["id"], &new["space"], &new["position"]), (&id, &json!("root"), &json!(position)));
    assert_eq!((&new["color"], &new["data"]), (&json!([0.5, 0.25, 1.0]), &json!({"score": 3})));

    line.ok(json!({"op": "notice", "text": "back soon"}));
    assert_eq!(shown(&sandbox), (0, 0, "back soon".into()));
    line.ok(json!({"op": "remove", "entity": "new"}));
    line.refused(json!({"op": "get", "entity": id}), "not_found", id.as_str().unwrap());
    assert_eq!(line.now(), (0, 0));
}

#[test]
fn pausing_stops_the_ticks_and_resuming_starts_them() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --unpaced");
    wait_until("some ticks", || line.now().1 > 10);
    let tick = line.ask(json!({"op": "pause"}))["tick"].as_u64().unwrap();
    assert!((0..100).all(|_| line.now() == (0, tick)));
    assert_eq!(shown(&sandbox).1, tick);
    line.op("resume");
    wait_until("more ticks", || line.now().1 > tick);
}

#[test]
fn impulses_and_forces_follow_newton() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused");
    line.ok(json!({"op": "impulse", "entity": "probe", "linear": [6, 0, 0]}));
    line.ok(json!({"op": "force", "entity": "probe", "linear": [0, 256, 0]}));
    line.step(10);
    // On 2 kg: 6 N s, and 256 N for one tick of 1/64 s.
    assert!(near(&line.get("probe")["velocity"], [3.0, 2.0, 0.0]), "{}", line.get("probe"));
}

#[test]
fn a_refused_set_changes_none_of_its_fields() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused");
    let before = line.hash();
    line.refused(json!({"op": "set", "entity": "probe", "position": [1, 2, 3], "color": [9, 0, 0]}), "invalid", "");
    line.refused(json!({"op": "set", "entity": "probe", "space": "mars", "position": [1, 2, 3]}), "not_found", "mars");
    assert_eq!(line.hash(), before);
    line.ok(json!({"op": "set", "entity": "probe", "position": [1, 2, 3]}));
    assert_ne!(line.hash(), before);
}

#[test]
fn casts_find_the_near_side_of_a_sphere() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused");
    let ray = json!({"origin": [0, 10, 0], "direction": [0, -2, 0], "reach": 20});
    let hit = line.ok(json!({"op": "cast_ray", "origin": [0, 10, 0], "direction": [0, -2, 0], "reach": 20}));
    assert!(near(&hit["point"], [0.0, 0.5, 0.0]) && hit["entity"] == line.get("probe")["id"], "{hit}");
    let hit = line.ok(json!({"op": "cast_shape", "shape": {"sphere": 1}, "ray": ray}));
    assert!((hit["distance"].as_f64().unwrap() - 8.5).abs() < 1e-3, "{hit}");
    let through =
        json!({"op": "cast_ray", "origin": [0, 10, 0], "direction": [0, -1, 0], "reach": 20, "ignore": "probe"});
    assert_eq!(line.ok(through), Value::Null);
}

#[test]
fn a_motor_turns_a_hinge_until_the_joint_is_removed() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused");
    let hinge = json!({"hinge": {"anchor": [0, 0, 0], "axis": [0, 1, 0]}});
    let joint = line.ok(json!({"op": "add_joint", "entity": "probe", "joint": hinge}))["joint"].take();
    line.ok(json!({"op": "set_motor", "joint": joint, "motor": {"speed": {"speed": 2, "max_force": 1000}}}));
    line.step(64);
    assert!((line.get("probe")["spin"][1].as_f64().unwrap() - 2.0).abs() < 0.01);
    assert_eq!(line.op("joints")["joints"][0]["id"], joint);
    line.ok(json!({"op": "remove_joint", "joint": joint}));
    line.refused(json!({"op": "remove_joint", "joint": joint}), "not_found", "joint");
}

#[test]
fn pages_of_entities_list_each_once() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim pile.toml --paused");
    let (mut ids, mut after) = (std::collections::BTreeSet::new(), Value::Null);
    for expected in [12, 12, 6] {
        let mut page = line.ok(json!({"op": "entities", "limit": 12, "after": after}));
        assert_eq!(page["entities"].as_array().unwrap().len(), expected);
        ids.extend(page["entities"].as_array().unwrap().iter().map(|entity| entity["id"].to_string()));
        after = page["next"].take();
    }
    assert_eq!((ids.len(), after), (30, Value::Null));
}

#[test]
fn only_subscribers_hear_of_a_contact() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused");
    let (mut subscriber, mut other) = (Line::open(&sandbox), Line::open(&sandbox));
    subscriber.ok(json!({"op": "subscribe", "events": ["contact_began"]}));
    other.ok(json!({"op": "subscribe", "events": ["joined"]}));
    other.refused(json!({"op": "subscribe", "events": ["contact"]}), "not_found", "contact_began");
    let bullet = line.ok(spawn_ball("bullet", [-2.75, 0.0, 0.0]))["entity"].take();
    line.ok(json!({"op": "set", "entity": "bullet", "velocity": [4, 0, 0]}));
    line.step(64);

    // Two metres apart at 4 m/s, they meet after half a second.
    let heard = subscriber.read().unwrap();
    assert!((31..=34).contains(&heard["tick"].as_u64().unwrap()), "{heard}");
    assert!(heard["event"] == "contact_began" && heard.to_string().contains(&bullet.to_string()), "{heard}");
    assert_eq!(other.ask(json!({"op": "hash", "id": "next"}))["id"], "next");
}

#[test]
fn replies_keep_the_order_of_requests_even_after_a_half_close() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused --save save");
    let ops = ["hash", "save", "nonsense", "step", "inspect", "save", "hash", "pause"];
    for (id, op) in ops.iter().enumerate() {
        line.write(format!("{}\r\n\n", json!({"id": id, "op": op}))).unwrap();
    }
    line.write(r#"{"id": "unanswered", "op": "pause", "quiet": true}"#).unwrap();
    line.stream.get_ref().shutdown(Shutdown::Write).unwrap();
    let ids: Value = std::iter::from_fn(|| Some(line.read()?["id"].take())).collect();
    assert_eq!(ids, json!([0, 1, 2, 3, 4, 5, 6, 7]));
}

#[test]
fn a_press_between_two_ticks_still_counts() {
    let height_after = |press: bool| {
        let sandbox = sandbox();
        let (_sim, mut line) = start(&sandbox, "sim pile.toml --paused");
        let entity = line.ok(json!({"op": "join", "player": "ada"}))["entity"].take();
        line.step(30);
        line.ok(json!({"op": "input", "buttons": {"jump": press}}));
        line.ok(json!({"op": "input", "buttons": {"jump": false}}));
        line.refused(json!({"op": "input", "buttons": {"jmup": true}}), "invalid", "jmup");
        line.step(15);
        line.get(entity.as_str().unwrap())["position"][1].as_f64().unwrap()
    };
    assert!(height_after(true) > height_after(false) + 0.5);
}

#[test]
fn a_paused_world_prepares_detail_for_a_view_that_asks_for_no_reply() {
    let sandbox = sandbox();
    sandbox.write("globe.toml", "[planet]\nradius = 600\nspacing = 8\n[camera]\nposition = [0, 0, 1e7]");
    let (_sim, mut line) = start(&sandbox, "sim globe.toml --paused");
    let mut reader = Reader::new(&sandbox.world());
    let mut settled_root = || {
        let info = reader.wait(DEADLINE).expect("a packet").info;
        (info.flags & PacketInfo::LOADING == 0).then_some(info.root)
    };
    let far = wait_for("the coarsest land", &mut settled_root);
    let view = json!({"op": "view", "position": [0, 700, 0], "detail": 300, "quiet": true});
    line.write(format!("{view}\n")).unwrap();
    wait_until("finer land", || settled_root().is_some_and(|root| root != far));
}
