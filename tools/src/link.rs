//! Reaching a running world, and reporting back to whoever asked.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use farfield_shm::endpoint::{ControlClient, ControlError};
use farfield_shm::process::{EXIT_BAD_INPUT, EXIT_FAILURE};
use farfield_shm::wire::control::ErrorCode;
use farfield_shm::{Manifest, TransportError, WorldName};

pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Why a tool didn't get its answer.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    World(#[from] TransportError),
    #[error(transparent)]
    Control(#[from] ControlError),
    #[error("can't write the answer: {0}")]
    Output(io::Error),
}

impl Failure {
    /// Whether a simulation that is restarting would fail in this way.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::World(TransportError::NotRunning { .. }) | Self::Control(ControlError::Disconnected(_)))
    }
}

/// Connects as a client of this `kind`, waiting up to `patience` for a world that isn't there.
pub fn connect(name: &WorldName, kind: &str, patience: Duration, timeout: Duration) -> Result<ControlClient, Failure> {
    let started = Instant::now();
    let attempt = || Ok::<_, Failure>(ControlClient::connect(Manifest::read(name)?.socket_path(), kind, timeout)?);
    loop {
        match attempt() {
            Err(failure) if failure.may_pass() && started.elapsed() < patience => thread::sleep(POLL_INTERVAL),
            done => return done,
        }
    }
}

/// Writes a line to standard output, which may be a pipe that has closed.
pub fn print(line: impl std::fmt::Display) -> Result<(), Failure> {
    writeln!(io::stdout(), "{line}").map_err(Failure::Output)
}

pub fn exit_code(outcome: Result<(), Failure>) -> ExitCode {
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    let code = match &failure {
        Failure::Output(error) if error.kind() == ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Failure::Usage(_) => EXIT_BAD_INPUT,
        Failure::Control(ControlError::Refused(refusal)) => match refusal.code {
            ErrorCode::Busy | ErrorCode::Storage | ErrorCode::Crashed | ErrorCode::Version => EXIT_FAILURE,
            _ => EXIT_BAD_INPUT,
        },
        _ => EXIT_FAILURE,
    };
    eprintln!("error: {failure}");
    code.into()
}
