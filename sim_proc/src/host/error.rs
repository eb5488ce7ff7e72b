//! The errors that end a simulation, and their exit statuses.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use farfield_shm::TransportError;
use farfield_shm::process::{EXIT_BAD_INPUT, EXIT_FAILURE};

use crate::content::SceneError;
use crate::history::{RunError, SaveError, panic_message};
use crate::world::{Halt, WorldError};

#[derive(Debug, thiserror::Error)]
pub enum HostError {
    #[error(transparent)]
    Scene(#[from] SceneError),
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    Transport(#[from] TransportError),
    #[error("can't {doing}: {source}")]
    System { doing: &'static str, source: io::Error },
    #[error("{0}")]
    Panic(String),
}

impl From<SaveError> for HostError {
    fn from(error: SaveError) -> Self {
        Self::Run(error.into())
    }
}

impl HostError {
    /// Returns a function for `map_err`.
    pub fn system(doing: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::System { doing, source }
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Run(RunError::Scene(WorldError::Setup(_)) | RunError::Halt(Halt::Game(_))) => EXIT_FAILURE,
            Self::Scene(_)
            | Self::Run(RunError::Scene(_) | RunError::Halt(_))
            | Self::Transport(TransportError::NameTaken { .. }) => EXIT_BAD_INPUT,
            Self::Run(RunError::Save(error)) if error.is_bad_input() => EXIT_BAD_INPUT,
            _ => EXIT_FAILURE,
        }
    }
}

/// Turns a panic into an error. Whatever `work` was changing must not be saved afterwards.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T, HostError>) -> Result<T, HostError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(HostError::Panic(panic_message(&*panic).into())))
}
