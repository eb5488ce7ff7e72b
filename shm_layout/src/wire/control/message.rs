//! The messages that the simulation sends: replies, errors and events.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::forward_compat::FutureFields;

/// One line that a client receives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Message {
    /// A line that has an `event`.
    Notification(Notification),
    /// A line that has a `result` or an `error`.
    Reply(Reply),
}

/// The answer to a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The request's id, or null if it had none or couldn't be read.
    pub id: Value,
    /// The timeline of `tick`.
    pub timeline: u64,
    /// The ticks that had been simulated when the request was done.
    pub tick: u64,
    /// The outcome, which JSON has as either `result` or `error`.
    #[serde(flatten, with = "ResultOrError")]
    pub outcome: Result<Value, Refusal>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

impl Default for Reply {
    fn default() -> Self {
        Self { id: Value::Null, timeline: 0, tick: 0, outcome: Ok(Value::Null), _more: FutureFields }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Result<Value, Refusal>")]
enum ResultOrError {
    #[serde(rename = "result")]
    Ok(Value),
    #[serde(rename = "error")]
    Err(Refusal),
}

/// An event that happened in a tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notification {
    /// The timeline of `tick`.
    pub timeline: u64,
    /// The ticks that had been simulated once it had happened.
    pub tick: u64,
    /// The kind of event.
    pub event: String,
    /// The fields of that kind of event.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// An error: why a request was not carried out.
#[doc(alias = "Error")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Refusal {
    /// The kind of error, for programs to match on.
    pub code: ErrorCode,
    /// An explanation for people to read.
    pub message: String,
}

impl Refusal {
    /// Creates a refusal with this code and message.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// The kinds of [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// The request isn't JSON, or a key is missing, unknown or of the wrong type.
    Malformed,
    /// No operation has that name.
    UnknownOp,
    /// The client speaks another version.
    Version,
    /// A size or count is over its limit.
    TooLarge,
    /// There are too many requests or clients. Try again later.
    Busy,
    /// There is no such entity, joint, player, space or kind of event.
    NotFound,
    /// A value is out of range, or doesn't suit what it is applied to.
    Invalid,
    /// The game refused its command.
    Refused,
    /// This simulation can't do that: a replay can't be changed, and a live world can't seek.
    Unavailable,
    /// The change couldn't be written to the save.
    Storage,
    /// The simulation failed before the request was done, and is ending.
    Crashed,
    /// A gateway refused it: the client's token doesn't allow it.
    Forbidden,
    /// A code from a later version.
    #[serde(other)]
    Other,
}
