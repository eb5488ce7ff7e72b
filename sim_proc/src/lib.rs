//! Farfield's simulation: a deterministic f64 world that can be programmed, saved and replayed.
//!
//! A game implements [`Game`](world::Game), works on a [`World`](world::World), and hands itself to
//! [`main`]. [`Spawn`](content::Spawn) describes entities, and [`Simulation`](world::Simulation) runs
//! a game in a test, with no clock or files. The [`prelude`] has them all.
//!
//! What these pages show is promised to later releases, and what they hide is not. A type's serde form
//! is that of a save, and not of a scene file.

#![forbid(unsafe_code)]

pub mod content;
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
mod stream;
pub mod world;

pub use host::{main, run_game};
pub use {farfield_shm as shm, glam, libm, serde_json};

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;
