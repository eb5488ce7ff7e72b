//! Networking: the gateway (`farfield serve`), and the mirror (`farfield mirror`) that connects to it.
//!
//! The gateway reads the ring like any renderer, so no client can delay the simulation. `docs/network.md` specifies
//! the protocol.

mod delta;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod interest;
mod limits;
mod line_connection;
mod message;
mod mirror;
mod protocol_violation;
mod serve;

pub use mirror::{MirrorArgs, mirror};
pub use serve::{ServeArgs, serve};
