//! The reasons for which a mirror's connection to its gateway ends.

use crate::failure::Failure;
use crate::net::protocol_violation::ProtocolViolation;

/// Why a connection ended.
#[derive(Debug)]
pub enum Disconnect {
    /// Reconnecting may help.
    Lost(String),
    /// Reconnecting won't help, so the mirror exits.
    Fatal(Failure),
}

impl From<ProtocolViolation> for Disconnect {
    fn from(violation: ProtocolViolation) -> Self {
        Self::Lost(format!("it sent what can't be used: {violation}"))
    }
}

impl From<Failure> for Disconnect {
    fn from(failure: Failure) -> Self {
        Self::Fatal(failure)
    }
}

/// Makes untrusted text safe to print to a terminal, by truncating it and replacing its control characters.
pub fn sanitize(text: &str) -> String {
    text.trim().chars().take(300).map(|character| if character.is_control() { ' ' } else { character }).collect()
}
