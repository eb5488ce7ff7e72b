//! `farfield replay`: plays back a save's history, or verifies its hashes.

use std::process::ExitCode;

use farfield_shm::os;
use farfield_shm::process::{Heartbeat, REPLAY_VARIABLE, VERIFY_VARIABLE};

use super::supervised_run::SupervisionArgs;
use crate::failure::CommandFailure;
use crate::scratch::ScratchDir;

#[derive(clap::Args)]
#[group(skip)]
pub struct ReplayCommandArgs {
    #[command(flatten)]
    replay: farfield_sim::internals::ReplayArgs,
    #[command(flatten)]
    supervision: SupervisionArgs,
}

pub fn replay(args: ReplayCommandArgs) -> Result<ExitCode, CommandFailure> {
    let ReplayCommandArgs { replay, supervision } = args;
    let world = &replay.running.name;
    let sim = supervision.sim_program(world)?.args(sim_flags(&replay)).env(REPLAY_VARIABLE, Some(&replay.save));
    if replay.running.json && !replay.verify {
        Err(CommandFailure::bad_input(
            "--json needs --verify; for a replay's final state, use `farfield sim --replay DIR --json`",
        ))
    } else if !replay.verify {
        Heartbeat::from_env();
        supervision.supervise(world, sim, None, &ScratchDir::create()?)
    } else if sim.is_stock {
        Ok(farfield_sim::internals::run_replay(replay))
    } else {
        // Verification needs no window and no restarts, and the game's output and exit status are the result.
        let error = os::replace_process(sim.clone().env(VERIFY_VARIABLE, Some("1")).command());
        Err(CommandFailure::bad_input(format!("can't run {}: {error}", sim.path.display())))
    }
}

/// Returns the flags to pass on to the simulation.
fn sim_flags(replay: &farfield_sim::internals::ReplayArgs) -> impl Iterator<Item = String> {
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
