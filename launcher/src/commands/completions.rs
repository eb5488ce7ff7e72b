//! `farfield completions` and `farfield schema`: what lets shells and editors finish a user's words.

use std::process::ExitCode;

use farfield_sim::content::Scene;

use super::answer;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell that the script is for.
    shell: clap_complete::Shell,
}

pub fn completions(args: &CompletionsArgs, mut farfield: clap::Command) -> Result<ExitCode, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut farfield, "farfield", &mut script);
    answer(String::from_utf8_lossy(&script).trim_end())
}

pub fn schema() -> Result<ExitCode, Failure> {
    answer(Scene::SCHEMA.trim_end())
}
