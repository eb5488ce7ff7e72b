//! `farfield shot`: saves one picture, with the simulation in a child process and the renderer in this one.

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::ExitCode;

use farfield_render::{ShotOptions, shoot};
use farfield_shm::process::{EXIT_BAD_INPUT, Heartbeat, SCENE_VARIABLE};
use farfield_shm::{WorldName, clear_world};

use super::print::print_json;
use crate::failure::CommandFailure;
use crate::scratch::ScratchDir;
use crate::supervise::{ChildProcess, ExitCause, Program};

#[derive(clap::Args)]
pub struct ShotArgs {
    /// A scene file, a model or a built-in scene's name.
    scene: PathBuf,
    /// Where the picture goes.
    #[arg(value_name = "OUT.png")]
    out: PathBuf,
    #[command(flatten)]
    options: ShotOptions,
    /// Print what was drawn, as one JSON object.
    #[arg(long)]
    json: bool,
}

pub fn shot(args: &ShotArgs) -> Result<ExitCode, CommandFailure> {
    let heartbeat = Heartbeat::from_env();
    let _scratch = ScratchDir::create()?;
    let world: WorldName = format!("shot-{}", std::process::id()).parse().map_err(CommandFailure::other)?;
    let program = Program::stock("sim", &world)?.args(["--paused"]).env(SCENE_VARIABLE, Some(&args.scene));
    let sim = ChildProcess::spawn(&program, None)
        .map_err(|error| CommandFailure::other(format!("can't start sim: {error}")))?;

    let sim = RefCell::new(sim);
    let drawn =
        shoot(&world, &args.out, &args.options, &|| heartbeat.should_stop() || sim.borrow_mut().poll().is_some());
    let exit = sim.into_inner().poll();
    clear_world(&world);

    match (drawn, exit) {
        (Ok(report), _) if args.json => print_json(&report),
        (Ok(_), _) => Ok(ExitCode::SUCCESS),
        (Err(_), Some(exit)) if exit.cause == ExitCause::Status(EXIT_BAD_INPUT) => {
            Err(CommandFailure::already_reported())
        }
        (Err(_), Some(exit)) => Err(CommandFailure::other(format!("no picture was taken, because sim {exit}"))),
        (Err(error), None) if error.is_bad_input() => Err(CommandFailure::bad_input(error)),
        (Err(error), None) => Err(CommandFailure::other(error)),
    }
}
