//! Why the world refuses a change, why a game fails, and why a simulation can't go on.

use std::error::Error;
use std::fmt;
use std::panic::Location;

use farfield_shm::coords::TreeError;
use farfield_shm::limits::MAX_SPACES;
use farfield_shm::wire::{EntityId, PlayerId};

use crate::content::Invalid;
use crate::physics::JointId;

/// Why a call on the [`World`](crate::world::World) did nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// The entity was removed, or never existed.
    #[error("no entity has the id {0}; it was removed, or it never existed")]
    NotLive(EntityId),
    /// The joint was removed, or never existed.
    #[error("no joint has the id {0}; it was removed, or it never existed")]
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
    /// A new world's [`Game::setup`](crate::world::Game::setup) failed.
    #[error("{0}")]
    Setup(String),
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
    pub(crate) fn unless(holds: bool, rule: impl Into<String>) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Invalid(rule.into())) }
    }

    pub(crate) fn at_most(count: usize, limit: usize, what: &'static str) -> Result<(), Self> {
        if count <= limit { Ok(()) } else { Err(Self::Limit { what, limit }) }
    }
}

impl From<Invalid> for WorldError {
    fn from(invalid: Invalid) -> Self {
        Self::Invalid(invalid.to_string())
    }
}

/// What a game's own code returns.
pub type GameResult<T = ()> = Result<T, GameError>;

/// Why a game's own code failed. `?` and `into` make one from any error or from text, and it remembers
/// which line did so.
#[derive(Clone)]
pub struct GameError {
    message: String,
    location: &'static Location<'static>,
}

// It isn't an `Error` itself, or this would overlap with `From<T> for T`.
impl<E: Into<Box<dyn Error>>> From<E> for GameError {
    #[track_caller]
    fn from(error: E) -> Self {
        let error: Box<dyn Error> = error.into();
        let causes = std::iter::successors(Some(&*error), |&error| error.source());
        Self { message: Vec::from_iter(causes.map(ToString::to_string)).join(": "), location: Location::caller() }
    }
}

impl GameError {
    /// Says what failed, and on which line of the game.
    pub(crate) fn report(&self, doing: impl fmt::Display) -> String {
        format!("the game failed in {doing}, at {}: {self}", self.location)
    }
}

/// The message alone, as a client whose command is refused gets it.
impl fmt::Display for GameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for GameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self}", self.location)
    }
}

/// A tick error: why a tick stopped when it was half done. The world must be neither ticked nor saved again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[doc(alias = "TickError")]
pub enum Halt {
    /// It needed a stored cell that can't be read.
    #[error("{0}")]
    Unreadable(String),
    /// [`Game::tick`](crate::world::Game::tick) failed.
    #[error("{0}")]
    Game(String),
}

/// Why a search of the world gave no answer.
#[derive(Clone, Debug)]
pub(crate) enum QueryError {
    Refused(WorldError),
    /// It needed a stored cell that can't be read.
    Halted(Halt),
}

impl From<WorldError> for QueryError {
    fn from(error: WorldError) -> Self {
        Self::Refused(error)
    }
}

impl From<Halt> for QueryError {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

/// For a caller whose answer affects nothing, and so needn't halt the world.
impl From<QueryError> for WorldError {
    fn from(error: QueryError) -> Self {
        match error {
            QueryError::Refused(error) => error,
            QueryError::Halted(halt) => Self::Invalid(halt.to_string()),
        }
    }
}

impl From<TreeError> for WorldError {
    fn from(error: TreeError) -> Self {
        match error {
            TreeError::TooMany => Self::Limit { what: "spaces", limit: MAX_SPACES },
            other => Self::Invalid(other.to_string()),
        }
    }
}
