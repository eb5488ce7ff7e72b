//! What a save keeps, and what it refuses.

use std::fs;

use serde_json::{Value, json};

use super::{Line, PILE, checkpoints, contents, report, sandbox, shown, spawn_ball, start, triangle_model, words};
use crate::harness::wait_until;

#[test]
fn sigterm_saves_and_exits_0() {
    let sandbox = sandbox();
    let (sim, mut line) = start(&sandbox, "sim pile.toml --unpaced --save save --json");
    wait_until("some ticks", || line.now().1 > 20);
    let end = sim.end_with("TERM").json();
    // Without the journal, only the last checkpoint can know the last tick.
    fs::remove_file(sandbox.path("save/journal.sqlite")).unwrap();
    let resumed = report(&sandbox, "sim --save save --ticks 0");
    assert_eq!((&resumed["tick"], &resumed["hash"]), (&end["tick"], &end["hash"]));
}

#[test]
fn a_save_taken_amid_spawning_and_removal_gives_equal_hashes_for_300_ticks() {
    let hashes = |restart: bool| -> Vec<Value> {
        let sandbox = sandbox();
        let (mut sim, mut line) = start(&sandbox, "sim pile.toml --paused --save save");
        for index in 0..12 {
            line.step(3);
            line.ok(spawn_ball(&format!("hail {index}"), [4e7 + f64::from(index) * 0.3, 5.0, 1.0]));
            line.ask(json!({"op": "remove", "entity": format!("hail {}", index - 5)}));
        }
        line.ok(json!({"op": "force", "entity": "ball", "linear": [0, 9e4, 0]}));
        if restart {
            sim.end_with("TERM").expect(0, &[]);
            (sim, line) = start(&sandbox, "sim --paused --save save");
        }
        let hashes = (0..300).map(|_| line.step(1)).collect();
        drop(sim);
        hashes
    };
    assert_eq!(hashes(true), hashes(false));
}

#[test]
fn a_moved_save_opens_resets_and_replays_without_its_files() {
    let sandbox = sandbox();
    sandbox.write("art/wall.gltf", triangle_model(4));
    sandbox.write("art/sail.gltf", triangle_model(8));
    sandbox.write("art/scene.toml", "[[entity]]\nname = 'wall'\nmodel = 'wall.gltf'\nposition = [0, 0, -5]");
    let (sim, mut line) = start(&sandbox, "sim art/scene.toml --paused --save first");
    line.ok(json!({"op": "spawn", "name": "sail", "model": "art/sail.gltf", "position": [0, 0, -9]}));
    let hash = line.step(5);
    drop(sim);
    fs::remove_dir_all(sandbox.path("art")).unwrap();
    fs::rename(sandbox.path("first"), sandbox.path("it's 100% mov\u{e9}d?")).unwrap();

    assert_eq!(sandbox.run(&["replay", "it's 100% mov\u{e9}d?", "--verify", "--json"]).json()["hash"], hash);
    let _sim = sandbox.start(&["sim", "--save", "it's 100% mov\u{e9}d?"]);
    let mut line = Line::open(&sandbox);
    let cast = |line: &mut Line, x: u32| {
        line.ok(json!({"op": "cast_ray", "origin": [x, 1, 0], "direction": [0, 0, -1], "reach": 20}))["distance"].take()
    };
    assert_eq!((line.hash(), cast(&mut line, 1), cast(&mut line, 5)), (hash, json!(5.0), json!(9.0)));
    line.op("reset");
    assert_eq!((cast(&mut line, 1), cast(&mut line, 5)), (json!(5.0), Value::Null));
}

#[test]
fn the_pause_the_timeline_and_keys_outlast_a_crash() {
    let sandbox = sandbox();
    let (sim, mut line) = start(&sandbox, "sim void.toml --save save");
    let (reset, spawn) =
        (json!({"op": "reset", "key": "a"}), json!({"op": "spawn", "shape": {"sphere": 1}, "key": "b"}));
    line.op("pause");
    line.ok(reset.clone());
    line.step(7);
    let (spawned, hash) = (line.ok(spawn.clone()), line.hash());
    drop(sim);

    let (_sim, mut line) = start(&sandbox, "sim void.toml --save save");
    line.ok(reset);
    assert_eq!((line.ok(spawn), line.hash(), line.now()), (spawned.clone(), hash, (1, 7)));
    assert_eq!((line.op("inspect")["paused"].take(), shown(&sandbox).0), (json!(true), 1));
    assert_ne!(line.ok(json!({"op": "spawn", "shape": {"sphere": 1}, "key": "c"})), spawned);
}

#[test]
fn with_the_journal_off_a_crash_goes_back_to_the_last_save_on_a_new_timeline() {
    let sandbox = sandbox();
    let (sim, mut line) = start(&sandbox, "sim pile.toml --paused --save save --no-journal");
    let saved = line.step(10);
    line.op("save");
    line.step(10);
    drop(sim);
    let (sim, mut line) = start(&sandbox, "sim --save save --resume");
    assert_eq!((line.hash(), line.now(), line.op("inspect")["journal"].take()), (saved, (1, 10), json!(false)));

    line.step(5);
    line.ok(json!({"op": "journal", "enabled": true}));
    let hash = line.step(6);
    drop(sim);
    let verdict = report(&sandbox, "replay save --verify");
    assert_eq!((&verdict["ticks_checked"], &verdict["tick"], &verdict["hash"]), (&json!(6), &json!(21), &hash));
}

#[test]
fn checkpoints_come_by_themselves_and_are_pruned_with_the_content_that_only_they_need() {
    let sandbox = sandbox();
    let (sim, mut line) = start(&sandbox, "sim pile.toml --unpaced --save save");
    line.op("hash");
    wait_until("a checkpoint that nobody asked for", || {
        fs::read_dir(sandbox.path("save/checkpoints")).unwrap().count() > 1
    });
    line.op("pause");
    for _ in 0..60 {
        line.step(1);
        line.op("save");
    }
    assert!((4..30).contains(&checkpoints(&sandbox).len()), "{:?}", checkpoints(&sandbox));

    sandbox.write("sail.gltf", triangle_model(8));
    let blobs = || contents(&sandbox.path("save/store")).len();
    let without = blobs();
    line.ok(json!({"op": "spawn", "name": "sail", "model": "sail.gltf"}));
    line.ok(json!({"op": "remove", "entity": "sail"}));
    let mut new_stretches = |count| {
        for enabled in [false, true].repeat(count) {
            line.ok(json!({"op": "journal", "enabled": enabled}));
        }
    };
    new_stretches(10);
    assert!(blobs() > without, "the journal still spawns it");
    new_stretches(crate::limits::count("sim::MAX_STRETCHES"));
    assert_eq!(blobs(), without);
    sim.end_with("TERM").expect(0, &[]);
    report(&sandbox, "replay save --verify");
}

#[test]
fn a_save_of_another_scene_or_a_newer_format_or_in_use_is_refused_untouched() {
    let sandbox = sandbox();
    let (sim, mut line) = start(&sandbox, "sim pile.toml --paused --save save");
    line.step(5);
    let holder = format!("in use by the simulation with process id {}", sim.pid());
    sandbox.run(&words("sim pile.toml --save save --name second")).expect(2, &[&holder]);
    sandbox.run(&words("replay save --verify")).expect(2, &[&holder]);
    drop(sim);

    let refused = |line: &str, phrase: &str| {
        let before = contents(&sandbox.path("save"));
        sandbox.run(&words(line)).expect(2, &[phrase]);
        assert!(contents(&sandbox.path("save")) == before);
    };
    refused("sim void.toml --save save", "another scene");
    refused("sim void.toml --save save --watch", "another scene");
    refused("sim void.toml --save save/store", "holds other files");
    refused("sim void.toml --save save/lock", "a save is a folder");
    sandbox.write("pile.toml", PILE.replace("[8, 0, 0]", "[9, 0, 0]"));
    refused("sim pile.toml --save save", "before an edit");
    sandbox.write("save/save.json", r#"{"format": 2, "more": true}"#);
    refused("sim --save save", "format 2");
    refused("replay save", "format 2");

    sandbox.write("save/save.json", r#"{"format": 1}"#);
    assert_eq!(report(&sandbox, "sim pile.toml --save save --resume --ticks 0")["tick"], 5);
}
