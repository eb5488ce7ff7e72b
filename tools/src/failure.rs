//! The commands' error type, standard output and exit codes.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use farfield_shm::TransportError;
use farfield_shm::endpoint::ControlError;
use farfield_shm::process::{EXIT_BAD_INPUT, EXIT_FAILURE, print_line};
use farfield_shm::wire::control::ErrorCode;

/// The reason why a command failed.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The input is at fault, so retrying won't help.
    #[error("{0}")]
    BadInput(String),
    #[error(transparent)]
    World(#[from] TransportError),
    #[error(transparent)]
    Control(#[from] ControlError),
    #[error("can't write the answer: {0}")]
    Output(io::Error),
    #[error("{0}")]
    Other(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Other(error.to_string())
    }
}

/// Writes a line to standard output, which may be a pipe that has closed.
pub fn print(line: impl std::fmt::Display) -> Result<(), Failure> {
    writeln!(io::stdout(), "{line}").map_err(Failure::Output)
}

/// Prints the error, if there is one, and returns the process's exit code.
pub fn exit_code(outcome: Result<(), Failure>) -> ExitCode {
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    let code = match &failure {
        Failure::Output(error) if error.kind() == ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Failure::BadInput(_) | Failure::World(TransportError::NameTaken { .. }) => EXIT_BAD_INPUT,
        Failure::Control(ControlError::Refused(refusal)) => match refusal.code {
            ErrorCode::Busy | ErrorCode::Storage | ErrorCode::Crashed | ErrorCode::Version => EXIT_FAILURE,
            _ => EXIT_BAD_INPUT,
        },
        _ => EXIT_FAILURE,
    };
    print_line(None, &format!("error: {failure}"));
    code.into()
}
