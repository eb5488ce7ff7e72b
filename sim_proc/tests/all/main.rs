//! The simulation, through its public API.

mod content;
mod world;
