//! Farfield's simulation: a deterministic f64 world that can be programmed, saved and replayed.
//!
//! A game implements [`Game`](world::Game), works on a [`World`](world::World), and hands itself to
//! [`main`]. [`Spawn`](content::Spawn) describes entities, and [`Simulation`](world::Simulation) runs
//! a game in a test, with no clock or files. The [`prelude`] has them all.
//!
//! The items on these pages stay compatible in later releases, and hidden items may not. A type's serde form
//! is the one that saves use, which differs from that of scene files.

#![forbid(unsafe_code)]

mod commands;
pub mod content;
mod engine;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod history;
mod host;
#[doc(hidden)]
pub mod internals;
pub mod limits;
mod physics;
pub mod prelude;
mod publish;
mod state;
mod stream;
mod systems;
pub mod world;

pub use host::{main, run_game};
pub use {farfield_shm as shm, glam, libm, serde_json};

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;
