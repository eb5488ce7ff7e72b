//! The control socket.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::time::{Duration, Instant};

use farfield_shm::endpoint::ControlClient;
use serde_json::{Value, json};

use super::Edge::{Both, Past};
use super::{Counted, assert_names, capped, count, each, list, most, sides, start, stated};
use crate::harness::{DEADLINE, wait_until};
use crate::simulation::Line;

const PROBE: &str = "world.gravity = [0, 0, 0]\nentity = [{ name = 'probe', shape.box = 1, body = 'dynamic' }]";
/// Bytes of data on the probe, where a `get` is to have a large answer.
const BULK: usize = 1 << 19;

fn text(bytes: usize) -> String {
    "x".repeat(bytes)
}

fn set_data(data: impl Into<Value>) -> Value {
    json!({"op": "set", "entity": "probe", "data": data.into()})
}

fn queries(count: usize, query: Value) -> Value {
    json!({"op": "step", "ticks": 0, "queries": vec![query; count]})
}

/// A path that is given up before any tile is made.
fn path(mut keys: Value) -> Value {
    (keys["op"], keys["from"], keys["to"]) = (json!("find_path"), json!([0, 0, 0]), json!([1e6, 0, 0]));
    keys
}

const COUNTS: &[Counted<Value>] = &[
    ("shm::MAX_REQUEST_BYTES", Both, |n| set_data(text(n - set_data("").to_string().len()))),
    ("sim::MAX_REQUEST_DEPTH", Both, |n| set_data((1..n).fold(json!(0), |inner, _| json!([inner])))),
    ("shm::MAX_LABEL_BYTES", Both, |n| json!({"op": "hash", "id": text(n)})),
    ("shm::MAX_LABEL_BYTES", Both, |n| json!({"op": "hash", "key": text(n)})),
    ("shm::MAX_LABEL_BYTES", Both, |n| json!({"op": "hello", "kind": text(n), "pid": 1, "version": 1})),
    ("sim::MAX_NOTICE_BYTES", Both, |n| json!({"op": "notice", "text": text(n)})),
    ("shm::MAX_HUD_BYTES", Both, |n| json!({"op": "hud", "text": text(n)})),
    ("shm::MAX_DATUM_NAME_BYTES", Both, |n| json!({"op": "emit", "name": text(n)})),
    ("shm::MAX_DATUM_BYTES", Both, |n| json!({"op": "emit", "name": "boom", "value": text(n)})),
    ("sim::MAX_NAME_BYTES", Both, |n| json!({"op": "join", "player": text(n), "stay": true})),
    ("sim::MAX_STEP_PARTS", Both, |n| json!({"op": "step", "actions": vec![json!({"op": "hud", "text": ""}); n]})),
    ("sim::MAX_STEP_PARTS", Both, |n| queries(n, json!({"op": "hash"}))),
    ("sim::MAX_STEP_LISTINGS", Both, |n| queries(n, json!({"op": "players"}))),
    ("sim::MAX_STEP_PATHS", Both, |n| queries(n, path(json!({})))),
    ("sim::MAX_STEP_TICKS", Past, |n| json!({"op": "step", "ticks": n})),
    ("sim::MAX_PAGE_ENTITIES", Both, |n| json!({"op": "entities", "limit": n})),
];

/// A limit on a number, and the request that has a given one.
type Measured = (&'static str, fn(f64) -> Value);

const NUMBERS: &[Measured] = &[
    ("sim::SPEED_RANGE", |x| json!({"op": "speed", "speed": x})),
    ("sim::MAX_REACH", |x| json!({"op": "cast_ray", "origin": [0, 9, 0], "direction": [0, 1, 0], "reach": x})),
    ("sim::MAX_PATH_METRES", |x| path(json!({"max_length": x}))),
    ("sim::AGENT_RADIUS_RANGE", |x| path(json!({"radius": x, "height": 4.0 * x}))),
    ("sim::MAX_AGENT_SLENDERNESS", |x| path(json!({"radius": 1, "height": x}))),
    ("sim::MAX_AXIS_STEP", |x| json!({"op": "input", "player": "ada", "axes": {"look_x": x}})),
    ("sim::MAX_COORDINATE", |x| json!({"op": "set", "entity": "probe", "position": [x, 0, 0]})),
    ("sim::MAX_SPEED", |x| json!({"op": "set", "entity": "probe", "velocity": [0, x, 0]})),
    ("sim::MAX_SPIN", |x| json!({"op": "set", "entity": "probe", "spin": [0, 0, x]})),
    ("sim::MAX_PUSH", |x| json!({"op": "force", "entity": "probe", "linear": [x, 0, 0]})),
    ("sim::WARP_RANGE", |x| json!({"op": "warp", "factor": x})),
];

#[track_caller]
fn assert_refused(line: &mut Line, request: Value, limit: f64) {
    let before = line.hash();
    assert_names(line.ask(request)["error"]["message"].as_str().unwrap_or("no refusal"), limit);
    assert_eq!(line.hash(), before);
}

#[test]
fn a_request_past_a_limit_is_refused_and_changes_nothing() {
    capped(256, 20, |sandbox| {
        let _world = start(sandbox, PROBE);
        each(COUNTS, |&(limit, edge, request)| {
            let line = &mut Line::open(sandbox);
            assert_refused(line, request(count(limit) + 1), most(limit));
            if edge == Both {
                line.ok(request(count(limit)));
            }
        });
    });
}

#[test]
fn a_number_is_taken_at_each_end_of_its_range_and_refused_beyond() {
    capped(256, 20, |sandbox| {
        let (_sim, mut line) = start(sandbox, PROBE);
        line.ok(json!({"op": "join", "player": "ada", "stay": true}));
        each(NUMBERS, |&(limit, request)| {
            let line = &mut Line::open(sandbox);
            for (end, outward) in stated(limit).into_iter().rev().zip([1e-9, -1e-9]) {
                assert_refused(line, request(end + outward * end.max(1.0)), end);
                line.ok(request(end));
            }
        });
        // All those extremes at once don't stop the world.
        line.step(2);
    });
}

#[test]
fn a_reply_and_those_that_are_unread_are_bounded_in_bytes() {
    capped(512, 30, |sandbox| {
        let (_sim, mut line) = start(sandbox, PROBE);
        line.ok(set_data(text(BULK)));
        let (get, limit) = (json!({"op": "get", "entity": "probe"}), "shm::MAX_MESSAGE_BYTES");
        assert_refused(&mut line, queries(count(limit) / BULK, get.clone()), most(limit));

        let room = count("sim::MAX_BACKLOG_BYTES") / BULK;
        for (asked, dropped) in [(room, 0), (room + 1, 1)] {
            let (mut deaf, last) = (Line::open(sandbox), asked.to_string());
            deaf.write(format!("{get}\n").repeat(asked)).unwrap();
            deaf.write(format!("{}\n", json!({"op": "notice", "quiet": true, "text": last}))).unwrap();
            let is_done = |state: Value| state["notice"] == last || state["clients_dropped"] == 1;
            wait_until("its requests", || is_done(line.op("inspect")));
            // Their replies were queued before the one that said so.
            assert_eq!(line.op("inspect")["clients_dropped"], dropped);
        }
    });
}

/// The number of the event that a request with the oldest key made.
fn retry_first(line: &mut Line) -> Value {
    line.ok(json!({"op": "emit", "name": "boom", "key": "first"}))["number"].take()
}

#[test]
fn the_oldest_key_is_forgotten() {
    capped(512, 30, |sandbox| {
        let (_sim, mut line) = start(sandbox, PROBE);
        let request = |key: &usize| format!(r#"{{"op": "hud", "text": "", "quiet": true, "key": "{key}"}}"#) + "\n";
        let remember = |keys: std::ops::Range<usize>| {
            // Each client stays within its burst.
            for keys in Vec::from_iter(keys).chunks(4000) {
                let mut other = Line::open(sandbox);
                other.write(String::from_iter(keys.iter().map(request))).unwrap();
                other.hash();
            }
        };
        assert_eq!(retry_first(&mut line), 1);
        remember(1..count("sim::MAX_RECEIPTS"));
        assert_eq!(retry_first(&mut line), 1);
        remember(0..1);
        assert_eq!(retry_first(&mut line), 2);
    });
}

#[test]
fn a_flood_is_told_to_wait_while_a_patient_client_is_served() {
    capped(256, 30, |sandbox| {
        let (_sim, mut patient) = start(sandbox, PROBE);
        let (burst, rate) = (count("sim::MAX_REQUEST_BURST"), most("sim::MAX_REQUEST_RATE"));
        let (started, mut flooder) = (Instant::now(), Line::open(sandbox));
        let mut socket = flooder.stream.get_ref().try_clone().unwrap();
        let flood = |from| list(1000, "\n", |at| format!(r#"{{"op": "pause", "quiet": true, "id": {}}}"#, from + at));
        std::thread::spawn(move || (0..).step_by(1000).try_for_each(|from: usize| writeln!(socket, "{}", flood(from))));
        let refusal = flooder.read().unwrap();
        assert_names(refusal["error"]["message"].as_str().unwrap(), rate);
        // A few requests may find none before them, and are free.
        let earned = (started.elapsed().as_secs_f64() * rate) as usize + 100;
        let served = refusal["id"].as_u64().unwrap() as usize;
        assert!(refusal["error"]["code"] == "busy" && (burst..burst + earned).contains(&served), "{refusal}");
        patient.step(5);
        flooder.stream.get_ref().shutdown(std::net::Shutdown::Both).unwrap();
        // More than a burst, and faster than the rate, but each after the reply to the last.
        (0..burst + burst / 2).for_each(|_| drop(patient.hash()));
    });
}

#[test]
fn one_client_too_many_is_told_so() {
    capped(1024, 10, |sandbox| {
        let (_sim, first) = start(sandbox, PROBE);
        let mut lines = vec![first];
        lines.resize_with(count("sim::MAX_CLIENTS"), || Line::open(sandbox));
        assert_eq!(Line::open(sandbox).read().unwrap()["error"]["code"], "busy");
        assert_names(&sandbox.run(&["inspect"]).expect(1, &["clients already"]).stderr, lines.len() as f64);
        lines.pop().unwrap().hash();
        wait_until("room for another", || sandbox.connect().is_some());
    });
}

#[test]
fn events_past_the_limit_of_a_step_are_counted() {
    capped(256, 20, |sandbox| {
        let limit = count("sim::MAX_STEP_EVENTS");
        let [sensors, balls] = sides(limit + 1);
        let scene = format!(
            "[[entity]]\nshape.box = 1e4\nsensor = true\nrepeat = {{ count = [{sensors}, 1, 1], step = 0 }}\n\
             [[entity]]\nshape.sphere = 1\nbody = 'dynamic'\nrepeat = {{ count = [{balls}, 1, 1], step = 3 }}"
        );
        let (_sim, mut line) = start(sandbox, &scene);
        let result = line.ok(json!({"op": "step", "ticks": 2, "events": ["sensor_entered"]}));
        assert_eq!((result["events"].as_array().unwrap().len(), &result["events_left_out"]), (limit, &json!(1)));
    });
}

#[test]
fn a_client_keeps_so_many_events_during_a_call() {
    capped(256, 20, |sandbox| {
        let (_sim, mut line) = start(sandbox, PROBE);
        let welcome = line.ask(json!({"op": "hello", "id": 1, "kind": "test", "pid": 1, "version": 1}));
        let (limit, socket) = (count("shm::MAX_UNREAD_MESSAGES"), sandbox.path("chatty.sock"));
        let listener = UnixListener::bind(&socket).unwrap();
        let server = std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).read_line(&mut String::new()).unwrap();
            let events = "{\"timeline\": 0, \"tick\": 0, \"event\": \"left\"}\n".repeat(limit + 1);
            stream.write_all(format!("{events}{welcome}\n").as_bytes()).unwrap();
            stream
        });
        let (mut client, _open) = (ControlClient::connect(&socket, "test", DEADLINE).unwrap(), server.join());
        assert_eq!(std::iter::from_fn(|| client.receive(Duration::ZERO).unwrap()).count(), limit);
    });
}
