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

use crate::cli::{Cli, CliCommand};
use crate::failure::CommandFailure;

fn main() -> ExitCode {
    farfield_shm::process::quieten_graphics_drivers();
    farfield_shm::process::init_logging();
    let command = Cli::parse().command.unwrap_or_else(|| CliCommand::Run(Cli::default_run_args()));
    dispatch(command).unwrap_or_else(CommandFailure::report)
}

fn dispatch(command: CliCommand) -> Result<ExitCode, CommandFailure> {
    match command {
        CliCommand::Run(args) => commands::run(&args),
        CliCommand::Sim(args) => Ok(farfield_sim::internals::run_sim(args)),
        #[cfg(feature = "render")]
        CliCommand::Render(args) => Ok(farfield_render::run_window(args)),
        #[cfg(feature = "render")]
        CliCommand::Shot(args) => commands::shot(&args),
        #[cfg(not(feature = "render"))]
        CliCommand::Render(_) | CliCommand::Shot(_) => Err(CommandFailure::bad_input(failure::NO_RENDERER)),
        CliCommand::Renderers(args) => commands::renderers(&args),
        CliCommand::Inspect(args) => Ok(farfield_tools::inspect::run(args)),
        CliCommand::New(args) => commands::new(&args),
        CliCommand::Doctor(args) => commands::doctor(&args),
        CliCommand::Completions(args) => commands::completions(&args, Cli::command()),
        CliCommand::Schema => commands::schema(),
        CliCommand::Check(args) => commands::check(&args),
        CliCommand::Ctl(args) => Ok(farfield_tools::ctl::run(*args)),
        CliCommand::Replay(args) => commands::replay(args),
        CliCommand::Serve(args) => Ok(farfield_tools::net::serve(args)),
        CliCommand::Mirror(args) => Ok(farfield_tools::net::mirror(args)),
    }
}
