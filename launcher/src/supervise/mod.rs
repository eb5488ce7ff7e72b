//! Starting, watching and restarting a simulation and its renderers.
//!
//! Everything here runs on the main thread and never blocks on a child. Helper threads read each
//! child's output and lifeline.

mod child;
mod desk;
mod ending;
mod health;
mod hot_swap;
mod output;
mod program;
mod renderers;
mod restart;
mod service;
mod supervisor;

#[cfg(feature = "render")]
pub use child::{Cause, Child};
pub use desk::{Desk, Listing, Order};
pub use ending::Ending;
pub use hot_swap::HotSwap;
pub use program::{CommandLine, Program};
pub use supervisor::Supervisor;
