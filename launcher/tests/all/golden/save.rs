//! The save of a game that crashed, so that some of its world is only in the journal.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use farfield_sim::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{copy_folder, transcript};
use crate::harness::{Running, Sandbox, edit_checkpoint, files_under, give_another_solver};
use crate::simulation::Line;

/// Holds the arguments of this program as a game.
const ARGUMENTS: &str = "KEEPER_ARGUMENTS";
/// What the save must open as: a transcript of questions to it.
const OPENED: &str = "save.jsonl";

/// The golden saves are of this game, so it must never change.
#[derive(Default, Serialize, Deserialize)]
struct Keeper {
    ticks: u64,
    log: Vec<String>,
}

impl Game for Keeper {
    const NAME: &str = "keeper";

    fn tick(&mut self, _: &mut World) -> GameResult {
        self.ticks += 1;
        Ok(())
    }

    fn command(&mut self, _: &mut World, _: Option<PlayerId>, name: &str, _: Value) -> GameResult<Value> {
        self.log.push(format!("{name} at {}", self.ticks));
        Ok(json!(self.log))
    }
}

/// In a process that [`play`] started, this doesn't return.
pub fn be_the_game_if_asked() {
    if let Ok(arguments) = std::env::var(ARGUMENTS) {
        let status = farfield_sim::run_game::<Keeper>(arguments.split(' '));
        std::process::exit((status != ExitCode::SUCCESS).into());
    }
}

fn play(sandbox: &Sandbox, arguments: &str) -> (Running, Line) {
    let mut command = sandbox.program(std::env::current_exe().unwrap().to_str().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--include-ignored", "--nocapture"]);
    (Running::start(command.env(ARGUMENTS, arguments)), Line::open(sandbox))
}

/// Resumes a copy of a release's save, once each checkpoint has been through `change`.
fn resume(release: &Path, change: fn(&Path), talk: impl FnOnce(&mut Line)) -> String {
    let sandbox = Sandbox::new();
    copy_folder(&release.join("save"), &sandbox.path("save"));
    files_under(&sandbox.path("save/checkpoints")).iter().for_each(|file| change(file));
    let (game, mut line) = play(&sandbox, "--save save --paused");
    talk(&mut line);
    game.end_with("TERM").expect(0, &[]).stderr
}

pub fn record(release: &Path) {
    let sandbox = super::sandbox(release);
    let (game, mut line) = play(&sandbox, "scene.toml --save save --paused --seed 7");
    let hinge = json!({"hinge": {"anchor": [40_000_004, 2, 0], "axis": [0, 1, 0]}});
    for request in [
        json!({"op": "join", "player": "ada", "stay": true}),
        json!({"op": "add_joint", "entity": "door", "joint": hinge}),
        json!({"op": "set_motor", "joint": 15, "motor": {"speed": {"speed": 0.5, "max_force": 1e5}}}),
        json!({"op": "add_space", "name": "depot", "position": [0, 1e5, 0], "radius": 10}),
        json!({"op": "set", "entity": "crate", "data": {"holds": ["rope", 3]}}),
        json!({"op": "command", "name": "early"}),
        json!({"op": "emit", "name": "early"}),
        // The scout disturbs the sleeper's cell, and leaves it to freeze again.
        json!({"op": "step", "ticks": 10, "actions": [{"op": "set", "entity": "scout", "position": [40_001_000, 9, 0]}]}),
        json!({"op": "step", "ticks": 50, "actions": [{"op": "set", "entity": "scout", "position": [4e7, 9, 0]}]}),
        json!({"op": "save"}),
        json!({"op": "spawn", "key": "late", "name": "late", "model": "flag.gltf", "body": "none", "position": [4e7, 4, 4]}),
        json!({"op": "join", "player": "bob", "stay": true}),
        json!({"op": "leave", "player": "bob"}),
        json!({"op": "add_joint", "entity": "crate", "base": "floor", "joint": "fixed"}),
        json!({"op": "impulse", "entity": "probe", "linear": [0, 1000, 0]}),
        json!({"op": "step", "ticks": 5}),
        json!({"op": "command", "name": "late"}),
        json!({"op": "flip", "room": "hall", "flipped": true}),
    ] {
        line.ok(request);
    }
    assert_eq!(line.get("sleeper")["frozen"], true);
    drop(game);

    // Closing it folds the write-ahead log in, which is a tenth of the size.
    let save = sandbox.path("save");
    rusqlite::Connection::open(save.join("journal.sqlite")).unwrap().execute_batch("VACUUM").unwrap();
    fs::remove_file(save.join("lock")).unwrap();
    for file in files_under(&save.join("checkpoints")) {
        edit_checkpoint(&file, |header, _| header["origin"]["scene_source"] = "scene.toml".into());
    }
    copy_folder(&save, &release.join("save"));

    let questions = [
        json!({"op": "entities"}),
        json!({"op": "spaces"}),
        json!({"op": "joints"}),
        json!({"op": "players"}),
        json!({"op": "rooms"}),
        json!({"op": "command", "name": "opened"}),
        json!({"op": "emit", "name": "opened"}),
        // Its key is remembered, so it isn't made again.
        json!({"op": "set", "key": "late", "entity": "crate", "color": [0, 0, 0]}),
        json!({"op": "step", "ticks": 10, "actions": [{"op": "set", "entity": "scout", "position": [40_001_000, 9, 0]}]}),
        json!({"op": "entities"}),
    ];
    resume(release, |_| {}, |line| transcript::take_down(line, questions, &release.join(OPENED)));
}

#[test]
fn every_releases_save_opens_whole_with_or_without_the_solvers_own_state() {
    be_the_game_if_asked();
    for release in super::releases() {
        let is_whole = |line: &mut Line| transcript::hold_to(line, &release.join(OPENED));
        let log = resume(&release, |_| {}, is_whole);
        assert!(!log.contains("damaged") && !log.contains("dropped"), "{log}");
        let log = resume(&release, give_another_solver, is_whole);
        assert!(log.contains("of another version") && !log.contains("damaged"), "{log}");
    }
}
