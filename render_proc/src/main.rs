//! The stock renderer as a program of its own. `farfield render` does the same.

use std::process::ExitCode;

use clap::Parser;
use farfield_render::{RenderArgs, run_window};

/// Opens a window on a running Farfield world.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    args: RenderArgs,
}

fn main() -> ExitCode {
    farfield_shm::process::quieten_graphics_drivers();
    run_window(Cli::parse().args)
}
