//! How a child process ended, and the words that describe it in the log.

use std::time::Duration;
use std::{fmt, io};

use farfield_shm::os::Termination;

use super::program::Program;

/// Why a child is no longer running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitCause {
    /// The child exited with this status.
    Status(u8),
    /// Another process sent it this signal.
    Killed(i32),
    /// The child crashed with this signal, such as SIGSEGV or SIGABRT.
    Faulted(i32),
    /// The launcher killed the child after its heartbeat had stopped for this long.
    Hung(Duration),
    /// The system couldn't start the program.
    NotStarted,
}

impl From<Termination> for ExitCause {
    fn from(termination: Termination) -> Self {
        match termination {
            Termination::Exited(status) => Self::Status(status),
            Termination::Killed(signal) => Self::Killed(signal),
            Termination::Faulted(signal) => Self::Faulted(signal),
        }
    }
}

impl fmt::Display for ExitCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => write!(f, "exited with status {status}"),
            Self::Killed(signal) => write!(f, "was killed by signal {signal}"),
            Self::Faulted(signal) => write!(f, "crashed with signal {signal}"),
            Self::Hung(silence) => write!(f, "hung for {} s", silence.as_secs()),
            Self::NotStarted => write!(f, "couldn't be started"),
        }
    }
}

/// How a child ended.
#[derive(Clone, Debug)]
pub struct ChildExit {
    pub cause: ExitCause,
    /// Whether the child ever connected its heartbeat.
    pub connected: bool,
    /// How long the child ran after start-up, if it got that far.
    pub uptime: Option<Duration>,
    /// The last tick that the child reported.
    pub tick: u64,
    pub last_output: Vec<String>,
}

impl ChildExit {
    pub fn not_started(program: &Program, error: &io::Error) -> Self {
        let last_output = vec![format!("{}: {error}", program.path.display())];
        Self { cause: ExitCause::NotStarted, connected: false, uptime: None, tick: 0, last_output }
    }
}

impl fmt::Display for ChildExit {
    /// Continues a sentence whose subject is the child. The alternate form adds its last output.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)?;
        if self.tick > 0 {
            write!(f, " after tick {}", self.tick)?;
        }
        match &self.last_output[..] {
            _ if !f.alternate() => Ok(()),
            [] => write!(f, ", and printed nothing"),
            lines => write!(f, ". Its last output:\n    {}", lines.join("\n    ")),
        }
    }
}
