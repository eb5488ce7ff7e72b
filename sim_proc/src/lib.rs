//! Farfield's simulation: a deterministic f64 world that can be programmed, saved and replayed.
//!
//! A game implements [`Game`](world::Game), works on a [`World`](world::World), and hands itself to
//! [`main`]. [`Spawn`](content::Spawn) describes entities, and [`Simulation`](world::Simulation) runs
//! a game in a test, with no clock or files. The [`prelude`] has them all.

#![forbid(unsafe_code)]

pub mod content;
mod history;
mod host;
pub mod limits;
mod physics;
pub mod prelude;
#[doc(hidden)]
pub mod publish;
mod stream;
pub mod world;

pub use host::{ReplayArgs, RunningArgs, SimArgs, main, run_game, run_replay, run_sim};
pub use stream::MemoryBudget;
pub use {farfield_shm as shm, glam, libm, serde_json};

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;
