//! Saves that a disk has let down.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{checkpoints, contents, edit_journal, report, sandbox, spawn_ball, start, words};
use crate::harness::{Sandbox, give_another_solver, skip};

/// A save with a joint in it and checkpoints at ticks 0, 30 and 60, killed at tick 80. Returns the
/// hash after each tick from 61 on.
fn crashed_save(sandbox: &Sandbox) -> Vec<Value> {
    let (_sim, mut line) = start(sandbox, "sim pile.toml --paused --save save");
    line.ok(spawn_ball("bob", [0.0, 9.0, 0.0]));
    line.ok(json!({"op": "add_joint", "entity": "bob", "joint": {"hinge": {"anchor": [2, 9, 0], "axis": [0, 0, 1]}}}));
    for _ in 0..2 {
        line.step(30);
        line.op("save");
    }
    (61..=80).map(|_| line.step(1)).collect()
}

fn resume(sandbox: &Sandbox, phrases: &[&str]) -> Value {
    sandbox.run(&words("sim pile.toml --save save --ticks 0 --json")).expect(0, phrases).json()
}

fn edit(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

/// Where a checkpoint's two layers begin.
fn layers_start(bytes: &[u8]) -> usize {
    bytes.iter().position(|&byte| byte == b'\n').unwrap() + 66
}

#[test]
fn a_missing_journal_is_reported_and_begins_a_timeline() {
    let sandbox = sandbox();
    crashed_save(&sandbox);
    let newest = checkpoints(&sandbox).pop().unwrap();
    let save = newest.parent().unwrap().parent().unwrap();
    for end in ["", "-wal", "-shm"] {
        fs::remove_file(save.join(format!("journal.sqlite{end}"))).unwrap();
    }
    let resumed = resume(&sandbox, &["journal.sqlite is missing", "after tick 60"]);
    assert_eq!((&resumed["tick"], &resumed["timeline"]), (&json!(60), &json!(1)));
}

#[test]
fn a_damaged_checkpoint_falls_back_to_the_one_before_and_loses_nothing() {
    let damages: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes.clear(),
        |bytes| bytes[20] ^= 1,
        |bytes| {
            let portable = layers_start(bytes) + 40;
            bytes[portable] ^= 1;
        },
        |bytes| *bytes.last_mut().unwrap() ^= 1,
        |bytes| bytes.truncate(bytes.len() / 2),
    ];
    for damage in damages {
        let sandbox = sandbox();
        let hashes = crashed_save(&sandbox);
        let newest = checkpoints(&sandbox).pop().unwrap();
        edit(&newest, damage);
        let resumed = resume(&sandbox, &["is damaged"]);
        assert_eq!((&resumed["tick"], &resumed["timeline"], &resumed["hash"]), (&json!(80), &json!(0), &hashes[19]));
        assert!(newest.with_added_extension("damaged").exists());
        assert_eq!(report(&sandbox, "replay save --verify")["ticks_checked"], 80);
    }
}

#[test]
fn a_save_with_no_sound_checkpoint_or_scene_is_refused_untouched() {
    for folder in ["save/checkpoints", "save/store"] {
        let sandbox = sandbox();
        crashed_save(&sandbox);
        contents(&sandbox.path(folder)).keys().for_each(|file| edit(file, |bytes| bytes.truncate(10)));
        let before = contents(&sandbox.path("save"));
        sandbox.run(&words("sim --save save")).expect(2, &[folder, "none of its checkpoints"]);
        assert!(contents(&sandbox.path("save")) == before);
    }
}

#[test]
fn without_the_physics_engines_state_a_save_opens_whole_and_says_it_is_not_bit_exact() {
    let unreadable: fn(&Path) = |file| edit(file, |bytes| *bytes.last_mut().unwrap() ^= 1);
    for (damage, reason) in [(unreadable, "is damaged"), (give_another_solver, "another version")] {
        let sandbox = sandbox();
        crashed_save(&sandbox);
        let world = |phrases| {
            let (sim, mut line) = start(&sandbox, "sim --save save --paused");
            let world = [line.op("entities"), line.op("joints")];
            sim.end_with("TERM").expect(0, phrases);
            world
        };
        let before = world(&[]);
        assert_eq!(
            [before[0]["entities"].as_array().unwrap().len(), before[1]["joints"].as_array().unwrap().len()],
            [31, 1]
        );
        checkpoints(&sandbox).iter().for_each(|file| damage(file));
        let phrases = ["not bit-exact", reason];
        assert_eq!(world(&phrases), before);
        assert!(!sandbox.run(&words("sim --save save --ticks 90")).expect(0, &[]).stderr.contains("bit-exact"));
    }
}

#[test]
fn a_torn_write_drops_the_journals_tail_with_a_message() {
    let sandbox = sandbox();
    let hashes = crashed_save(&sandbox);
    edit(&sandbox.path("save/journal.sqlite-wal"), |log| log.extend([7; 1000]));
    assert_eq!(resume(&sandbox, &["torn tail"])["hash"], hashes[19]);
    assert!(!sandbox.run(&words("sim --save save --ticks 0")).stderr.contains("torn"));
}

#[test]
fn a_garbled_entry_ends_history_there_on_a_new_timeline() {
    let sandbox = sandbox();
    let hashes = crashed_save(&sandbox);
    edit_journal(&sandbox, "UPDATE entries SET inputs = '[]' WHERE tick = 75");
    let verdict = sandbox.run(&words("replay save --verify")).expect(1, &[]).stdout;
    assert!(verdict.contains("past tick 74") && verdict.contains("checksum"), "{verdict}");
    let resumed = resume(&sandbox, &["torn tail: 6 entries"]);
    assert_eq!((&resumed["tick"], &resumed["timeline"], &resumed["hash"]), (&json!(74), &json!(1), &hashes[13]));
    assert_eq!(report(&sandbox, "sim --save save --ticks 80")["hash"], hashes[19]);
    assert_eq!(report(&sandbox, "replay save --verify")["ticks_checked"], 80);
}

#[test]
fn a_truncated_or_overwritten_journal_is_set_aside_and_the_world_goes_on() {
    let damages: [fn(&mut Vec<u8>); 2] = [|bytes| bytes.truncate(bytes.len() - 5_000), |bytes| bytes.fill(0xa5)];
    for damage in damages {
        let sandbox = sandbox();
        let straight = report(&sandbox, "sim void.toml --unpaced --ticks 1010")["hash"].take();
        report(&sandbox, "sim void.toml --unpaced --ticks 1000 --save save");
        edit(&sandbox.path("save/journal.sqlite"), damage);
        let resumed = sandbox.run(&words("sim --save save --unpaced --ticks 1010 --json"));
        assert_eq!(resumed.expect(0, &["torn tail", "resumed at tick 1000"]).json()["hash"], straight);
        assert!(sandbox.path("save/journal.sqlite.damaged").exists());
    }
}

#[test]
fn a_full_disk_is_reported_and_nothing_unstored_is_acknowledged() {
    let sandbox = sandbox();
    if sandbox.program("prlimit").arg("--version").output().is_err() {
        return skip("prlimit, from util-linux");
    }
    // With the signal ignored, a write past the limit on a file's size fails as one to a full disk does.
    sandbox.script("sim.sh", "trap '' XFSZ\nexec \"$FARFIELD\" sim pile.toml --paused --save save");
    let sim = crate::harness::Running::start(sandbox.program("sh").arg("sim.sh"));
    let mut line = super::Line::open(&sandbox);
    let limit_files_to = |bytes: u32| {
        let limit =
            sandbox.program("prlimit").args([format!("--pid={}", sim.pid()), format!("--fsize={bytes}:")]).status();
        assert!(limit.unwrap().success());
    };
    line.step(30);
    limit_files_to(1_000);
    line.refused(json!({"op": "save"}), "storage", "Make room");
    assert_eq!(contents(&sandbox.path("save/checkpoints")).len(), 1);

    limit_files_to(200_000);
    let mut spawn = |index: &u32| {
        let mut request = spawn_ball(&format!("ball {index}"), [0.0, f64::from(*index), 0.0]);
        request["key"] = index.to_string().into();
        line.ask(request).get("error").inspect(|error| assert_eq!(error["code"], "storage")).is_some()
    };
    let acknowledged = (0..2_000).find(&mut spawn).expect("the disk fills");
    sim.finish().expect(1, &["journal.sqlite", "room"]);
    assert!(acknowledged > 0);
    assert_eq!(resume(&sandbox, &[])["counts"]["entities"], 30 + acknowledged);
}
