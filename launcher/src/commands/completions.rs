//! `farfield completions` and `farfield schema`: completion data for shells and editors.

use std::process::ExitCode;

use farfield_sim::content::Scene;

use super::print::print_result;
use crate::failure::CommandFailure;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell that the script is for.
    shell: clap_complete::Shell,
}

pub fn completions(args: &CompletionsArgs, mut farfield: clap::Command) -> Result<ExitCode, CommandFailure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut farfield, "farfield", &mut script);
    print_result(String::from_utf8_lossy(&script).trim_end())
}

pub fn schema() -> Result<ExitCode, CommandFailure> {
    print_result(Scene::SCHEMA.trim_end())
}
