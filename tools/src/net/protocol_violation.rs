//! The error for a peer that breaks the network protocol or exceeds one of its limits.

use farfield_shm::wire::FormatError;

/// What the peer did wrong. The connection is closed, and this text is the reason that it is given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ProtocolViolation(pub String);

impl ProtocolViolation {
    /// Fails with `problem` unless `condition` holds.
    pub fn unless(condition: bool, problem: &str) -> Result<(), Self> {
        if condition { Ok(()) } else { Err(problem.into()) }
    }
}

impl From<&str> for ProtocolViolation {
    fn from(problem: &str) -> Self {
        Self(problem.to_owned())
    }
}

impl From<FormatError> for ProtocolViolation {
    fn from(error: FormatError) -> Self {
        Self(error.to_string())
    }
}
