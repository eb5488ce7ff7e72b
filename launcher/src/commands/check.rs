//! `farfield check`: validates and describes a scene or model.

use std::path::PathBuf;
use std::process::ExitCode;

use super::print::{print_json, print_result};
use crate::failure::{CommandFailure, print_error};

#[derive(clap::Args)]
pub struct CheckArgs {
    /// A scene file, a model or a built-in scene's name.
    file: PathBuf,
    /// Print one JSON object.
    #[arg(long)]
    json: bool,
}

pub fn check(args: &CheckArgs) -> Result<ExitCode, CommandFailure> {
    let report = farfield_sim::internals::check(&args.file).map_err(|error| {
        print_error(error.for_stderr());
        CommandFailure::already_reported()
    })?;
    if args.json { print_json(&report) } else { print_result(report.to_string().trim_end()) }
}
