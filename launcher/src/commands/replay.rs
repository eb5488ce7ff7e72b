//! `farfield replay`.

use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use farfield_shm::process::{Lifeline, REPLAY_VARIABLE, VERIFY_VARIABLE};

use super::session::SessionArgs;
use crate::failure::Failure;
use crate::scratch::Scratch;

#[derive(clap::Args)]
#[group(skip)]
pub struct ReplayArgs {
    #[command(flatten)]
    replay: farfield_sim::internals::ReplayArgs,
    #[command(flatten)]
    session: SessionArgs,
}

pub fn replay(args: ReplayArgs) -> Result<ExitCode, Failure> {
    let ReplayArgs { replay, session } = args;
    let world = &replay.running.name;
    let sim = session.sim_program(world)?.args(words(&replay)).setting(REPLAY_VARIABLE, Some(&replay.save));
    if replay.running.json && !replay.verify {
        Err(Failure::bad_input(
            "--json needs --verify; for a replay's final state, use `farfield sim --replay DIR --json`",
        ))
    } else if !replay.verify {
        Lifeline::from_env();
        session.supervise(world, sim, None, &Scratch::create()?)
    } else if sim.is_stock {
        Ok(farfield_sim::internals::run_replay(replay))
    } else {
        // A check needs no window and no second try, and its output and status are the answer.
        let error = sim.clone().setting(VERIFY_VARIABLE, Some("1")).command().exec();
        Err(Failure::bad_input(format!("can't run {}: {error}", sim.path.display())))
    }
}

/// Those of the user's flags that are the simulation's to act on.
fn words(replay: &farfield_sim::internals::ReplayArgs) -> impl Iterator<Item = String> {
    let running = &replay.running;
    let switches = [("--paused", running.paused), ("--unpaced", running.unpaced), ("--json", running.json)];
    let switches = switches.into_iter().filter(|(_, given)| *given).map(|(flag, _)| flag.to_owned());
    let speed = (running.speed != 1.0).then(|| format!("--speed={}", running.speed));
    let budget = format!("--memory-budget={}", running.memory_budget);
    let delay = (running.load_delay > 0).then(|| format!("--load-delay={}", running.load_delay));
    switches
        .chain(speed)
        .chain([budget])
        .chain(delay)
        .chain(running.threads.map(|threads| format!("--threads={threads}")))
}
