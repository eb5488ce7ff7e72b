//! A game that panics at the same tick every time. This test program, run again, is the game.

use clap::{Args, FromArgMatches};
use farfield_sim::SimArgs;
use farfield_sim::world::{Game, World};
use serde::{Deserialize, Serialize};

use crate::harness::*;

#[derive(Default, Serialize, Deserialize)]
struct Doomed {
    ticks: u64,
}

impl Game for Doomed {
    const NAME: &str = "doomed";

    fn tick(&mut self, _: &mut World) {
        self.ticks += 1;
        assert!(self.ticks <= 20 || std::env::var_os("MENDED").is_some(), "the bridge is out");
    }
}

#[test]
fn it_is_given_up_after_a_few_tries_with_its_message_and_its_save() {
    if std::env::var_os("BE_THE_GAME").is_some() {
        let matches = SimArgs::augment_args(clap::Command::new("doomed")).get_matches_from(["doomed"]);
        let stopped = farfield_sim::run_game::<Doomed>(SimArgs::from_arg_matches(&matches).unwrap());
        std::process::exit((stopped != std::process::ExitCode::SUCCESS).into());
    }
    let (this_program, this_thread) = (std::env::current_exe().unwrap(), std::thread::current());
    let game =
        shell_words::join([this_program.to_str().unwrap(), "--exact", this_thread.name().unwrap(), "--nocapture"]);
    let sandbox = Sandbox::new();
    let run = |more: &[&str]| {
        let mut command = sandbox.command(&["run", "ball.toml", "--headless", "--sim", &game]);
        command.args(more).env("BE_THE_GAME", "1").env("RUST_BACKTRACE", "1");
        command
    };

    let log =
        Running::start(&mut run(&[])).finish().expect(1, &["after tick 20", "gave up on sim after 5 tries"]).stderr;
    let verdict = log.split_once("gave up").unwrap().1;
    assert!(verdict.contains("the bridge is out"), "{verdict}");

    let save = verdict.rsplit_once("--save ").unwrap().1.trim();
    let mended = Running::start(run(&["--save", save]).env("MENDED", "1"));
    let world = sandbox.wait_for_world("the mended game", |_| true);
    assert!(world.tick >= 20, "{world:?}");
    sandbox.wait_for_world("the tick that failed", |world| world.tick > 21);
    mended.end_with("INT").expect(0, &[]);
}
