//! Farfield's simulation: a deterministic f64 world that can be programmed, saved and replayed.

#![forbid(unsafe_code)]

pub mod content;
mod history;
mod host;
pub mod limits;
mod physics;
#[doc(hidden)]
pub mod publish;
mod stream;
pub mod world;

pub use host::{ReplayArgs, RunningArgs, SimArgs, main, run_game, run_replay, run_sim};
pub use stream::MemoryBudget;
pub use {farfield_shm as shm, glam, libm, serde_json};
