//! Why a simulation ends badly.

use std::io;

use farfield_shm::TransportError;
use farfield_shm::process::{EXIT_BAD_INPUT, EXIT_FAILURE};

use crate::content::SceneError;
use crate::history::{Fault, SaveError};
use crate::world::{Halt, WorldError};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Scene(#[from] SceneError),
    #[error(transparent)]
    Run(#[from] Fault),
    #[error(transparent)]
    Transport(#[from] TransportError),
    #[error("can't {doing}: {source}")]
    System { doing: &'static str, source: io::Error },
    #[error("{0}")]
    Panic(String),
}

impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Self {
        Self::Run(error.into())
    }
}

impl Failure {
    /// For `map_err`.
    pub fn system(doing: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::System { doing, source }
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Run(Fault::Scene(WorldError::Setup(_)) | Fault::Halt(Halt::Game(_))) => EXIT_FAILURE,
            Self::Scene(_)
            | Self::Run(Fault::Scene(_) | Fault::Halt(_))
            | Self::Transport(TransportError::NameTaken { .. }) => EXIT_BAD_INPUT,
            Self::Run(Fault::Save(error)) if error.is_bad_input() => EXIT_BAD_INPUT,
            _ => EXIT_FAILURE,
        }
    }
}
