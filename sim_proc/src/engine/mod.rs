//! The engine: a world that applies actions, answers queries, steps and makes packets.
//!
//! It has no socket, no clock, no save and no signal handler, so its caller decides when it steps and where its packets
//! go. The host is one such caller.

mod facade;
mod options;
mod packet_assembler;

pub use facade::Engine;
pub use options::{EngineError, EngineOptions};
pub use packet_assembler::PacketAssembler;
