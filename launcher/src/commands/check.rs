//! `farfield check`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{answer, answer_json};
use crate::failure::{Failure, print_error};

#[derive(clap::Args)]
pub struct CheckArgs {
    /// A scene file, a model or a built-in scene's name.
    file: PathBuf,
    /// Print one JSON object.
    #[arg(long)]
    json: bool,
}

pub fn check(args: &CheckArgs) -> Result<ExitCode, Failure> {
    let report = farfield_sim::internals::check(&args.file).map_err(|error| {
        print_error(error.for_stderr());
        Failure::explained()
    })?;
    if args.json { answer_json(&report) } else { answer(report.to_string().trim_end()) }
}
