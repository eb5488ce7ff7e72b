//! The options that an engine starts with, and the reasons that it may fail to.

use std::io;

use crate::stream::MemoryBudget;
use crate::world::{GameKind, WorldError};

/// How to start an [`Engine`](super::Engine).
#[derive(Clone, Copy)]
pub struct EngineOptions {
    /// The game that runs in the world. There is none by default.
    pub game: GameKind,
    /// The seed of the world's random numbers.
    pub seed: u64,
    /// The memory for the world's cells. Frozen cells beyond it go to a temporary file.
    pub memory_budget: MemoryBudget,
}

impl Default for EngineOptions {
    fn default() -> Self {
        Self { game: GameKind::of::<()>(), seed: 0, memory_budget: MemoryBudget::default() }
    }
}

/// Why an [`Engine`](super::Engine) couldn't start.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    /// The scene is invalid, or the game's set-up failed.
    #[error("the world can't be built: {0}")]
    World(#[from] WorldError),
    /// The thread that loads cells couldn't start.
    #[error("can't start a thread: {0}")]
    Thread(#[from] io::Error),
}
