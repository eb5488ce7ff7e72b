//! Why the world refuses a change, or can't go on.

use farfield_shm::wire::{EntityId, PlayerId};

use super::JointId;
use crate::content::Invalid;

/// Why a call on the [`World`](super::World) did nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// The entity was removed, never existed, or is frozen.
    #[error("no live entity has the id {0}; it was removed, or it is frozen until an observer comes near")]
    NotLive(EntityId),
    /// The joint was removed, never existed, or is frozen.
    #[error("no live joint has the id {0}; it was removed, or it is frozen with its bodies")]
    NoSuchJoint(JointId),
    /// Nobody has joined under that id.
    #[error("no player has the id {}; join first", .0.0)]
    NoSuchPlayer(PlayerId),
    /// No space has that name or id.
    #[error("there is no space `{0}`; `farfield ctl spaces` lists them")]
    NoSuchSpace(String),
    /// Another entity has the name.
    #[error("an entity is already named `{0}`; choose another name, or remove that one first")]
    NameTaken(String),
    /// An argument breaks a rule.
    #[error("{0}")]
    Invalid(String),
    /// The call would pass one of the [limits](crate::limits).
    #[error("there may be at most {limit} {what}")]
    Limit {
        /// What there would be too many of.
        what: &'static str,
        /// How many there may be.
        limit: usize,
    },
}

impl WorldError {
    pub(super) fn unless(holds: bool, rule: impl Into<String>) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Invalid(rule.into())) }
    }

    pub(super) fn at_most(count: usize, limit: usize, what: &'static str) -> Result<(), Self> {
        if count <= limit { Ok(()) } else { Err(Self::Limit { what, limit }) }
    }
}

impl From<Invalid> for WorldError {
    fn from(invalid: Invalid) -> Self {
        Self::Invalid(invalid.to_string())
    }
}

/// A tick needed a stored cell that can't be read. The tick is half done, so the world must be
/// neither ticked nor saved again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Halt(pub(crate) String);
