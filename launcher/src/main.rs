//! The `farfield` command.
//!
//! It starts a simulation and its renderers by running itself with a subcommand, so this one executable
//! is the whole product.

#![forbid(unsafe_code)]

mod cli;
mod commands;
mod failure;
mod limits;
mod scratch;
mod supervise;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::cli::{Cli, Command};
use crate::failure::Failure;

fn main() -> ExitCode {
    farfield_shm::process::quieten_graphics_drivers();
    farfield_shm::process::init_logging();
    let command = Cli::parse().command.unwrap_or_else(|| Command::Run(Cli::bare_run()));
    dispatch(command).unwrap_or_else(Failure::report)
}

fn dispatch(command: Command) -> Result<ExitCode, Failure> {
    match command {
        Command::Run(args) => commands::run(&args),
        Command::Sim(args) => Ok(farfield_sim::internals::run_sim(args)),
        #[cfg(feature = "render")]
        Command::Render(args) => Ok(farfield_render::run_window(args)),
        #[cfg(feature = "render")]
        Command::Shot(args) => commands::shot(&args),
        #[cfg(not(feature = "render"))]
        Command::Render(_) | Command::Shot(_) => Err(Failure::bad_input(failure::NO_RENDERER)),
        Command::Renderers(args) => commands::renderers(&args),
        Command::Inspect(args) => Ok(farfield_tools::inspect::run(args)),
        Command::New(args) => commands::new(&args),
        Command::Doctor(args) => commands::doctor(&args),
        Command::Completions(args) => commands::completions(&args, Cli::command()),
        Command::Schema => commands::schema(),
        Command::Check(args) => commands::check(&args),
        Command::Ctl(args) => Ok(farfield_tools::ctl::run(*args)),
        Command::Replay(args) => commands::replay(args),
        Command::Serve(args) => Ok(farfield_tools::net::serve(args)),
        Command::Mirror(args) => Ok(farfield_tools::net::mirror(args)),
    }
}
