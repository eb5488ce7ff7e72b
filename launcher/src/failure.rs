//! How a command ends badly.

use std::fmt::Display;
use std::process::ExitCode;

use farfield_shm::TransportError;
use farfield_shm::process::{EXIT_BAD_INPUT, EXIT_FAILURE};

/// What a server build says when it is asked to draw.
#[cfg(not(feature = "render"))]
pub const NO_RENDERER: &str =
    "this is the server build, which has no renderer; build with the default features for one";

/// An exit status, and what is left to say about it.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Failure {
    status: u8,
    message: Option<String>,
}

impl Failure {
    /// The user can cure it by changing the command or a file.
    pub fn bad_input(message: impl Display) -> Self {
        Self { status: EXIT_BAD_INPUT, message: Some(message.to_string()) }
    }

    /// Bad input that has been explained already.
    pub fn explained() -> Self {
        Self { status: EXIT_BAD_INPUT, message: None }
    }

    pub fn other(message: impl Display) -> Self {
        Self { status: EXIT_FAILURE, message: Some(message.to_string()) }
    }

    /// Prints the message, whatever the log level.
    pub fn report(self) -> ExitCode {
        if let Some(message) = self.message {
            print_error(format_args!("error: {message}"));
        }
        self.status.into()
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.message.as_deref().unwrap_or_default())
    }
}

impl From<TransportError> for Failure {
    fn from(error: TransportError) -> Self {
        match error {
            TransportError::NameTaken { .. } => Self::bad_input(error),
            _ => Self::other(error),
        }
    }
}

/// As `eprintln!`, but in one write, and a closed standard error doesn't stop the clean-up with a panic.
pub fn print_error(line: impl Display) {
    farfield_shm::process::print_line(None, &line.to_string());
}
