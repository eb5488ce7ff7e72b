//! The simulation, through its public API.

mod content;
mod engine;
mod example_game;
mod hash_traces;
mod publish;
mod world;
