//! The simulation, through its public API.

mod content;
mod publish;
mod topple;
mod world;
