//! The outcome of a supervised run.

use super::exit::ChildExit;
use crate::failure::print_error;

/// Why a run is over.
pub enum RunOutcome {
    /// The run was stopped by a signal, by `ctl stop`, or by closing the last window.
    Stopped,
    /// A child refused its input, and has said why.
    BadInput,
    /// The simulation can't be kept running, or failed to stop cleanly.
    Failed {
        message: String,
        /// Whether the simulation crashed after its first tick, so that its save can reproduce the crash.
        has_ticked: bool,
    },
}

impl RunOutcome {
    /// Prints why a program couldn't be started, and returns the outcome for that.
    pub(super) fn not_started(label: &str, exit: &ChildExit) -> Self {
        print_error(format_args!("error: {label} {exit}: {}", exit.last_output.concat()));
        Self::BadInput
    }
}
