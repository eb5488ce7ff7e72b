//! The simulation, through its public API.

mod content;
mod hash_traces;
mod publish;
mod topple;
mod world;
