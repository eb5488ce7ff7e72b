//! Prints a subcommand's result, as text or as JSON.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use crate::failure::CommandFailure;

/// Prints a command's result. A reader that closes the pipe early, as `head` does, isn't a failure.
pub fn print_result(text: impl std::fmt::Display) -> Result<ExitCode, CommandFailure> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(CommandFailure::other(format!("can't write the answer: {error}")))
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<ExitCode, CommandFailure> {
    print_result(serde_json::to_string(value).map_err(CommandFailure::other)?)
}
