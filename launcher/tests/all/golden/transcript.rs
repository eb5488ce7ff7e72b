//! A conversation on the control socket: a line for each request, with its events and its reply.

use std::fs;
use std::path::Path;

use farfield_sim::glam::DVec3;
use serde_json::{Value, json};

use super::comparison::difference;
use crate::simulation::Line;

const FILE: &str = "control.jsonl";
/// How far another solver may put a body, in metres, or in metres a second.
const TOLERANCE: f64 = 0.03;
/// Fields that follow the machine, the moment or the release. Only their form is promised.
const VARIABLE_FIELDS: [&str; 18] = [
    "hash",
    "message",
    "epoch",
    "segment",
    "sim_pid",
    "scene",
    "save",
    "tick_ms",
    "stages",
    "ticks_late",
    "streaming",
    "age",
    "clients_dropped",
    "requests_refused",
    "instructions",
    "points",
    "length",
    "shortfall",
];

/// Keeps only the form of a value: its keys, and the types of what they hold.
fn blank(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(blank),
        Value::Array(items) => {
            items.truncate(1);
            items.iter_mut().for_each(blank);
        }
        Value::Number(_) => *value = "(a number)".into(),
        Value::String(_) => *value = "(text)".into(),
        Value::Bool(_) => *value = "(a flag)".into(),
        Value::Null => {}
    }
}

fn blank_fleeting(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                if VARIABLE_FIELDS.contains(&key.as_str()) { blank(field) } else { blank_fleeting(field) }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(blank_fleeting),
        _ => {}
    }
}

fn exchange(line: &mut Line, request: &Value) -> Value {
    line.write(format!("{request}\n")).unwrap();
    let mut heard = Vec::new();
    while heard.last().is_none_or(|last: &Value| last.get("event").is_some()) {
        heard.push(line.read().unwrap_or_else(|| panic!("no reply to {request}")));
    }
    heard.iter_mut().for_each(blank_fleeting);
    if request["op"] == "stop" {
        // It alone is sent while the clock runs.
        blank(&mut heard[0]["tick"]);
    }
    json!({"ask": request, "hear": heard})
}

fn lines_of(text: &str) -> impl Iterator<Item = Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap())
}

/// Makes the requests, and writes down how it went.
pub fn take_down(line: &mut Line, requests: impl IntoIterator<Item = Value>, file: &Path) {
    let lines = requests.into_iter().map(|request| format!("{}\n", exchange(line, &request)));
    fs::write(file, String::from_iter(lines)).unwrap();
}

/// Allows for two changes that the changelog lists. 0.1.0 left frozen entities that have no name out of `entities`, and
/// put a player who joined inside another, so that both were pushed aside.
fn allow_for_changes(golden: &Value, today: &mut Value) {
    const JOINED_TOGETHER: [&str; 2] = ["#14", "#17"];
    const LIST: &str = "/hear/0/result/entities";
    if let (Some(Value::Array(then)), Some(Value::Array(now))) = (golden.pointer(LIST), today.pointer_mut(LIST)) {
        now.retain(|it| it["frozen"] == false || !it["name"].is_null() || then.iter().any(|old| old["id"] == it["id"]));
        let position = |entity: &Value| serde_json::from_value::<DVec3>(entity["position"].clone()).unwrap();
        for (old, new) in then.iter().zip(now).filter(|(old, _)| JOINED_TOGETHER.contains(&old["id"].as_str().unwrap()))
        {
            assert!(position(old).distance(position(new)) < 2.0, "{new} is far from {old}");
            new["position"] = old["position"].clone();
        }
    }
}

/// Makes the requests of a transcript again, and holds the answers to it.
pub fn hold_to(line: &mut Line, file: &Path) {
    for (number, golden) in (1..).zip(lines_of(&fs::read_to_string(file).unwrap())) {
        let mut today = exchange(line, &golden["ask"]);
        allow_for_changes(&golden, &mut today);
        if let Some(difference) = difference(&golden, &today, TOLERANCE) {
            panic!("{}:{number}: for {}, {difference}", file.display(), golden["ask"]);
        }
    }
}

fn converse(release: &Path, talk: impl FnOnce(&mut Line)) {
    let sandbox = super::sandbox(release);
    let sim = sandbox.start(&["sim", "scene.toml", "--paused", "--save", "save"]);
    talk(&mut Line::open(&sandbox));
    sim.finish().expect(0, &[]);
}

pub fn record(release: &Path) {
    let requests = Vec::from_iter(lines_of(include_str!("requests.jsonl")));
    let (_, refusal) = farfield_shm::wire::control::Request::parse(br#"{"op": ""}"#).unwrap_err();
    for op in refusal.message.split_once("the ops are ").unwrap().1.split(", ") {
        assert!(requests.iter().any(|request| request["op"] == op), "add a `{op}` to requests.jsonl");
    }
    converse(release, |line| take_down(line, requests, &release.join(FILE)));
}

pub fn check(release: &Path) {
    converse(release, |line| hold_to(line, &release.join(FILE)));
}

#[test]
fn every_releases_requests_get_the_answers_that_they_got_then() {
    super::releases().iter().for_each(|release| check(release));
}
