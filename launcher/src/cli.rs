//! The command line's definition: every subcommand and its help text.

use clap::{Parser, Subcommand};

use crate::commands::{CheckArgs, CompletionsArgs, DoctorArgs, NewArgs, RenderersArgs, ReplayCommandArgs, RunArgs};

/// An engine for worlds too big for a float.
///
/// With no command, it runs the built-in scene in a window.
#[derive(Parser)]
#[command(name = "farfield", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Run a simulation and its renderers, and restart whichever dies.
    Run(RunArgs),
    /// Write a small scene to start from.
    New(NewArgs),
    /// Run the simulation alone.
    Sim(farfield_sim::internals::SimArgs),
    /// Run the stock renderer alone. It waits for a world if none runs.
    #[cfg(feature = "render")]
    Render(farfield_render::RenderArgs),
    /// Save one picture of a scene, without a display.
    #[cfg(feature = "render")]
    Shot(crate::commands::ShotArgs),
    #[cfg(not(feature = "render"))]
    #[command(hide = true)]
    Render(IgnoredArgs),
    #[cfg(not(feature = "render"))]
    #[command(hide = true)]
    Shot(IgnoredArgs),
    /// List, add, restart, replace or remove the renderers of a running launcher.
    Renderers(RenderersArgs),
    /// Show the state, rates, packets or blobs of a running world.
    Inspect(farfield_tools::inspect::InspectArgs),
    /// Validate and describe a scene or model.
    Check(CheckArgs),
    /// Drive a running world.
    Ctl(Box<farfield_tools::ctl::CtlArgs>),
    /// Play back a save's history, or check it against its recorded hashes.
    Replay(ReplayCommandArgs),
    /// Serve a running world to browsers and mirrors, and print its addresses.
    Serve(farfield_tools::net::ServeArgs),
    /// Publish a served world on this machine, so that any renderer can show and play it.
    Mirror(farfield_tools::net::MirrorArgs),
    /// Check this machine's GPU, display and shared memory, and say what to fix.
    Doctor(DoctorArgs),
    /// Print a script that completes these commands in a shell.
    Completions(CompletionsArgs),
    /// Print the JSON Schema of scene files, for editors.
    Schema,
}

/// The arguments of a command that this build lacks, taken so that it can say so.
#[cfg(not(feature = "render"))]
#[derive(clap::Args)]
pub struct IgnoredArgs {
    #[arg(allow_hyphen_values = true)]
    _ignored: Vec<std::ffi::OsString>,
}

impl Cli {
    /// Returns the arguments of `farfield run` with no flags.
    pub fn default_run_args() -> RunArgs {
        match Self::parse_from(["farfield", "run"]).command {
            Some(CliCommand::Run(args)) => args,
            _ => unreachable!("`run` parses as `Run`"),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_of_all_crates_fit_together() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
