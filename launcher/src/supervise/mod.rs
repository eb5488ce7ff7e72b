//! Starting, watching and restarting a simulation and its renderers.
//!
//! The supervisor runs on the main thread and never blocks on a child. Helper threads read each child's output and
//! heartbeat.

mod admin_socket;
mod child;
mod exit;
mod heartbeat_monitor;
mod hot_swap;
mod outcome;
mod output_relay;
mod program;
mod renderers;
mod restart_policy;
mod service;
mod supervisor;

pub use admin_socket::{AdminRequest, AdminSocket, RendererStatus};
#[cfg(feature = "render")]
pub use child::ChildProcess;
#[cfg(feature = "render")]
pub use exit::ExitCause;
pub use hot_swap::HotSwap;
pub use outcome::RunOutcome;
pub use program::{CommandLine, Program};
pub use supervisor::Supervisor;
