//! A world over the network: `farfield serve`, and `farfield mirror` at the other end.
//!
//! The gateway is a reader of the ring like any renderer, so no client can hold the simulation up.
//! `docs/network.md` has every byte that crosses.

mod allowance;
mod delta;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod limits;
mod message;
mod mirror;
mod pipe;
mod serve;
mod sight;

use std::process::ExitCode;

use farfield_shm::TransportError;
use farfield_shm::process::{EXIT_BAD_INPUT, EXIT_FAILURE, print_line};
pub use mirror::{MirrorArgs, mirror};
pub use serve::{ServeArgs, serve};

/// Why a gateway or a mirror ends.
#[derive(Debug, thiserror::Error)]
enum Failure {
    /// Trying again won't cure it.
    #[error("{0}")]
    BadInput(String),
    #[error("{0}")]
    Other(String),
}

impl From<TransportError> for Failure {
    fn from(error: TransportError) -> Self {
        match error {
            TransportError::NameTaken { .. } => Self::BadInput(error.to_string()),
            _ => Self::Other(error.to_string()),
        }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Other(error.to_string())
    }
}

fn exit_code(outcome: Result<(), Failure>) -> ExitCode {
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    print_line(None, &format!("error: {failure}"));
    if matches!(failure, Failure::BadInput(_)) { EXIT_BAD_INPUT } else { EXIT_FAILURE }.into()
}

/// How the other end broke the protocol.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
struct Breach(String);

impl Breach {
    fn unless(holds: bool, problem: &str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(problem.into()) }
    }
}

impl From<&str> for Breach {
    fn from(problem: &str) -> Self {
        Self(problem.to_owned())
    }
}

impl From<farfield_shm::wire::FormatError> for Breach {
    fn from(error: farfield_shm::wire::FormatError) -> Self {
        Self(error.to_string())
    }
}
