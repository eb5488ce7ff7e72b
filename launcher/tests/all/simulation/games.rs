//! A game's commands, its saved state, its rebuilds and its panics. This test program is the game too.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use farfield_shm::glam::DVec3;
use farfield_shm::wire::PlayerId;
use farfield_sim::run_game;
use farfield_sim::world::{Game, GameResult, Stored, World};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Line, checkpoints, contents, sandbox, words};
use crate::harness::{Running, Sandbox};

/// Holds the arguments of this program as a game.
const ARGUMENTS: &str = "TALLY_ARGUMENTS";
/// Holds the rule that stands for an edit of the game's source.
const EDIT: &str = "TALLY_EDIT";

/// Adds up what it is sent. From version 2 on it counts in hundredths.
#[derive(Default, Serialize, Deserialize)]
struct Tally<const VERSION: u32> {
    total: i64,
}

impl<const VERSION: u32> Game for Tally<VERSION> {
    const NAME: &'static str = "tally";
    const VERSION: u32 = VERSION;

    fn tick(&mut self, world: &mut World) -> GameResult {
        match std::env::var(EDIT).as_deref() {
            Ok("nudge") if world.tick_count() == 24 => {
                world.set_velocity(world.find("drifter").unwrap(), DVec3::Y).unwrap()
            }
            Ok("panic") if world.tick_count() == 24 => panic!("the well is dry"),
            Ok("error") if world.tick_count() == 24 => return Err("the well is dry".into()),
            _ => {}
        }
        Ok(())
    }

    fn command(&mut self, world: &mut World, sender: Option<PlayerId>, name: &str, args: Value) -> GameResult<Value> {
        assert_eq!(name, "add", "no such luck");
        self.total += args.as_i64().ok_or("add takes a number")?;
        let sender = sender.and_then(|sender| world.player(sender)).map(|player| player.name());
        if self.total < 0 { Err("that would be a debt".into()) } else { Ok(json!([self.total, sender])) }
    }

    fn migrate(stored: Stored, _: &mut World) -> GameResult<Self> {
        Ok(Self { total: stored.read::<Tally<1>>()?.total * 100 })
    }
}

/// Starts builds of the game in a sandbox.
struct Studio {
    sandbox: Sandbox,
}

impl Studio {
    /// In a process that a studio started, this plays the game and doesn't return.
    fn open() -> Self {
        let Ok(line) = std::env::var(ARGUMENTS) else { return Self { sandbox: sandbox() } };
        let status = match std::env::var(EDIT).as_deref() {
            Ok("version 2") => run_game::<Tally<2>>(words(&line)),
            _ => run_game::<Tally<1>>(words(&line)),
        };
        std::process::exit((0..=u8::MAX).find(|&code| status == code.into()).unwrap().into());
    }

    fn start_build(&self, program: &Path, edit: &str, line: &str) -> Running {
        let mut command = self.sandbox.program(program.to_str().unwrap());
        command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
        Running::start(command.env(ARGUMENTS, line).env(EDIT, edit))
    }

    fn start(&self, edit: &str, line: &str) -> Running {
        self.start_build(&std::env::current_exe().unwrap(), edit, line)
    }

    fn play(&self, edit: &str, line: &str) -> (Running, Line) {
        (self.start(edit, line), Line::open(&self.sandbox))
    }

    /// A program that differs from this one.
    fn rebuild(&self) -> PathBuf {
        // Written by another process, so that no child of this one inherits it open, and makes it busy.
        let mut copy = self.sandbox.program("sh");
        copy.args(["-c", r#"cp "$0" rebuilt && echo >> rebuilt"#]).arg(std::env::current_exe().unwrap());
        assert!(copy.status().unwrap().success());
        self.sandbox.path("rebuilt")
    }
}

fn add(amount: i64) -> Value {
    json!({"op": "command", "name": "add", "args": amount})
}

#[test]
fn a_games_commands_carry_their_sender_may_be_refused_and_outlast_a_crash() {
    let studio = Studio::open();
    let (game, mut line) = studio.play("", "--paused --save save");
    assert_eq!(line.ok(add(5)), json!([5, null]));
    line.ok(json!({"op": "join", "player": "ada"}));
    assert_eq!(line.ok(add(2)), json!([7, "ada"]));
    line.refused(add(-8), "refused", "debt");
    line.refused(json!({"op": "step", "actions": [add(1), add(-9)]}), "refused", "action 1");
    drop(game);
    let (game, mut line) = studio.play("", "--save save");
    assert_eq!(line.ok(add(0)), json!([7, null]));
    game.end_with("TERM").expect(0, &[]);
    studio.sandbox.run(&words("sim --save save")).expect(2, &["of the game \"tally\""]);
}

#[test]
fn a_games_state_outlasts_the_physics_engines_and_migrates() {
    let studio = Studio::open();
    let (game, mut line) = studio.play("", "pile.toml --paused --save save");
    line.ok(add(7));
    line.step(30);
    game.end_with("TERM").expect(0, &[]);
    for file in checkpoints(&studio.sandbox) {
        let mut file = fs::File::options().append(true).open(file).unwrap();
        file.set_len(file.metadata().unwrap().len() - 4).and_then(|()| file.write_all(b"lost")).unwrap();
    }
    let (game, mut line) = studio.play("version 2", "--paused --save save");
    assert_eq!((line.ok(add(0)), line.now()), (json!([700, null]), (0, 30)));
    game.end_with("TERM").expect(0, &["not bit-exact"]);

    let before = contents(&studio.sandbox.path("save"));
    studio.start("", "--save save").finish().expect(2, &["version 2"]);
    assert!(contents(&studio.sandbox.path("save")) == before);
}

#[test]
fn verifying_with_changed_rules_names_the_tick_and_the_entity() {
    let studio = Studio::open();
    studio.start("", "pile.toml --unpaced --ticks 40 --save save").finish().expect(0, &[]);
    studio.start("", "--replay save --verify").finish().expect(0, &[]);
    let verdict = studio.start("nudge", "--replay save --verify").finish().expect(1, &[]).stdout;
    assert!(
        verdict.contains("tick 25 is the first")
            && verdict.trim_end().ends_with("tick 40, these differ: drifter (#30)"),
        "{verdict}"
    );
}

#[test]
fn a_rebuilt_game_takes_over_in_a_new_stretch() {
    let studio = Studio::open();
    let rebuilt = studio.rebuild();
    studio.start("", "pile.toml --unpaced --ticks 30 --save save").finish().expect(0, &[]);
    studio
        .start_build(&rebuilt, "nudge", "--unpaced --ticks 50 --save save")
        .finish()
        .expect(0, &["resumed at tick 30"]);
    let verdict = studio.start_build(&rebuilt, "nudge", "--replay save --verify").finish().expect(0, &[]).stdout;
    assert!(
        verdict.contains("verified 44 ticks, to tick 50 of timeline 0") && verdict.contains("skipped 1"),
        "{verdict}"
    );
}

#[test]
fn an_error_in_a_tick_is_reported_with_its_line_and_leaves_the_save_before_that_tick() {
    let studio = Studio::open();
    let (game, mut line) = studio.play("error", "pile.toml --paused --save save");
    line.step(24);
    line.refused(json!({"op": "step", "ticks": 9}), "crashed", "the well is dry");
    game.finish().expect(1, &["failed in tick 24, at ", file!(), "the well is dry"]);
    studio.start("", "--save save --resume --ticks 24").finish().expect(0, &["resumed at tick 24"]);
    let verdict = studio.start("", "--replay save --verify").finish().expect(0, &[]).stdout;
    assert!(verdict.contains("verified 24 ticks"), "{verdict}");
}

#[test]
fn a_panic_is_reported_with_its_tick_and_leaves_the_save_sound() {
    let studio = Studio::open();
    let (game, mut line) = studio.play("panic", "pile.toml --paused --save save");
    line.ok(add(3));
    line.step(20);
    line.refused(json!({"op": "step", "ticks": 9}), "crashed", "the well is dry");
    game.finish().expect(1, &["panicked in tick 24: the well is dry"]);

    let (game, mut line) = studio.play("", "--save save");
    line.refused(json!({"op": "command", "name": "multiply"}), "crashed", "panicked");
    game.finish().expect(1, &["panicked in a command", "no such luck"]);

    let (game, mut line) = studio.play("", "--save save");
    assert_eq!(line.ok(add(0)), json!([3, null]));
    line.step(20);
    game.end_with("TERM").expect(0, &[]);
    studio.start("", "--replay save --verify").finish().expect(0, &[]);
}
