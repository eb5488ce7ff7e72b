//! `farfield shot`: a real simulation in a child, and the renderer in this process.

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::ExitCode;

use farfield_render::{ShotOptions, shoot};
use farfield_shm::process::{EXIT_BAD_INPUT, Lifeline, SCENE_VARIABLE};
use farfield_shm::{WorldName, clear_world};

use super::answer_json;
use crate::failure::Failure;
use crate::scratch::Scratch;
use crate::supervise::{Cause, Child, Program};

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

pub fn shot(args: &ShotArgs) -> Result<ExitCode, Failure> {
    let lifeline = Lifeline::from_env();
    let _scratch = Scratch::create()?;
    let world: WorldName = format!("shot-{}", std::process::id()).parse().map_err(Failure::other)?;
    let program = Program::stock("sim", &world)?.args(["--paused"]).setting(SCENE_VARIABLE, Some(&args.scene));
    let sim = Child::spawn(&program, None).map_err(|error| Failure::other(format!("can't start sim: {error}")))?;

    let sim = RefCell::new(sim);
    let drawn =
        shoot(&world, &args.out, &args.options, &|| lifeline.should_stop() || sim.borrow_mut().poll().is_some());
    let exit = sim.into_inner().poll();
    clear_world(&world);

    match (drawn, exit) {
        (Ok(report), _) if args.json => answer_json(&report),
        (Ok(_), _) => Ok(ExitCode::SUCCESS),
        (Err(_), Some(exit)) if exit.cause == Cause::Status(EXIT_BAD_INPUT) => Err(Failure::explained()),
        (Err(_), Some(exit)) => Err(Failure::other(format!("no picture was taken, because sim {exit}"))),
        (Err(error), None) if error.is_bad_input() => Err(Failure::bad_input(error)),
        (Err(error), None) => Err(Failure::other(error)),
    }
}
