//! The error with which a subcommand fails, and how it is printed.

use std::fmt::Display;
use std::process::ExitCode;

use farfield_shm::TransportError;
use farfield_shm::process::{EXIT_BAD_INPUT, EXIT_FAILURE};

/// The message that a server build prints when it is asked to draw.
#[cfg(not(feature = "render"))]
pub const NO_RENDERER: &str =
    "this is the server build, which has no renderer; build with the default features for one";

/// An exit status, with the error message if that hasn't been printed yet.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct CommandFailure {
    status: u8,
    message: Option<String>,
}

impl CommandFailure {
    /// Returns a failure that the user can fix by changing the command or a file.
    pub fn bad_input(message: impl Display) -> Self {
        Self { status: EXIT_BAD_INPUT, message: Some(message.to_string()) }
    }

    /// Returns a failure for bad input whose error has been printed already.
    pub fn already_reported() -> Self {
        Self { status: EXIT_BAD_INPUT, message: None }
    }

    pub fn other(message: impl Display) -> Self {
        Self { status: EXIT_FAILURE, message: Some(message.to_string()) }
    }

    /// Prints the message whatever the log level, and returns the exit status.
    pub fn report(self) -> ExitCode {
        if let Some(message) = self.message {
            print_error(format_args!("error: {message}"));
        }
        self.status.into()
    }
}

impl Display for CommandFailure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.message.as_deref().unwrap_or_default())
    }
}

impl From<TransportError> for CommandFailure {
    fn from(error: TransportError) -> Self {
        match error {
            TransportError::NameTaken { .. } => Self::bad_input(error),
            _ => Self::other(error),
        }
    }
}

/// Prints a line to standard error in one write. Unlike `eprintln!` it doesn't panic if that is closed, so the clean-up
/// still runs.
pub fn print_error(line: impl Display) {
    farfield_shm::process::print_line(None, &line.to_string());
}
