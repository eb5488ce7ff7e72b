//! The stock renderer on its own. `farfield render` is the same program.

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
    run_window(Cli::parse().args)
}
