//! Games that fail at the same tick every time. This test program, run again, is the game.

use std::process::{Command, ExitCode};

use farfield_sim::world::{Game, GameResult, World};
use serde::{Deserialize, Serialize};

use crate::harness::*;

/// Set only in the game: what it does after tick 20.
const FAULT: &str = "FAULT_OF_THE_GAME";

#[derive(Default, Serialize, Deserialize)]
struct Doomed {
    ticks: u64,
}

impl Game for Doomed {
    const NAME: &str = "doomed";

    fn tick(&mut self, _: &mut World) -> GameResult {
        self.ticks += 1;
        match &*std::env::var(FAULT).unwrap() {
            "panic" if self.ticks > 20 => panic!("the bridge is out"),
            "loop" if self.ticks > 20 => loop {
                std::thread::park();
            },
            _ => {}
        }
        Ok(())
    }
}

/// A run whose simulation is the calling test.
fn run_game(sandbox: &Sandbox, fault: &str) -> Command {
    let (program, test) = (std::env::current_exe().unwrap(), std::thread::current());
    let game = shell_words::join([program.to_str().unwrap(), "--exact", test.name().unwrap(), "--nocapture"]);
    let mut command = sandbox.command(&["run", "ball.toml", "--headless", "--sim", &game]);
    command.env(FAULT, fault).env("RUST_BACKTRACE", "1");
    command
}

fn be_the_game_if_asked() {
    if std::env::var_os(FAULT).is_some() {
        let status = farfield_sim::run_game::<Doomed>([""; 0]);
        std::process::exit((status != ExitCode::SUCCESS).into());
    }
}

#[test]
fn one_that_panics_is_given_up_after_a_few_tries_with_its_message_and_its_save() {
    be_the_game_if_asked();
    let sandbox = Sandbox::new();
    let doomed = Running::start(&mut run_game(&sandbox, "panic"));
    let log = doomed.finish().expect(1, &["after tick 20", "gave up on sim after 5 tries"]).stderr;
    let verdict = log.split_once("gave up").unwrap().1;
    assert!(verdict.contains("the bridge is out"), "{verdict}");

    let save = verdict.rsplit_once("--save ").unwrap().1.trim();
    let mended = Running::start(run_game(&sandbox, "none").args(["--save", save]));
    let world = sandbox.wait_for_world("the mended game", |_| true);
    assert!(world.tick >= 20, "{world:?}");
    sandbox.wait_for_world("the tick that failed", |world| world.tick > 21);
    mended.end_with("INT").expect(0, &[]);
}

#[test]
fn one_that_loops_for_ever_is_seen_to_hang_though_its_process_still_answers() {
    be_the_game_if_asked();
    let sandbox = Sandbox::new();
    let run = Running::start(run_game(&sandbox, "loop").args(["--hang-timeout", "2"]));
    run.wait_for_log("sim hung for 2 s after tick 20");
    run.wait_for_log("resumed at tick 20");
    let stuck = children_of(run.pid());
    run.end_with("KILL");
    wait_until("the stuck game to end with its launcher", || !stuck.iter().copied().any(is_running));
}
