//! Process plumbing that Farfield's own programs share: exit statuses, environment variables, logging, and the
//! heartbeat from a child to the launcher. None of it is part of the contract with other renderers.

mod exit_status;
mod heartbeat;
mod logging;
mod variables;

pub use exit_status::{EXIT_BAD_INPUT, EXIT_FAILURE, EXIT_NO_GRAPHICS};
pub use heartbeat::{Handshake, Heartbeat, HeartbeatReport, LoadingGuard, StopRequest};
pub use logging::{LOG_FORMAT_VARIABLE, LOG_VARIABLE, init_logging, print_line};
pub use variables::*;

pub use crate::os::{kill, quieten_graphics_drivers};
