//! How a run ends.

use super::child::Exit;
use crate::failure::print_error;

/// Why a run is over.
pub enum Ending {
    /// A signal, `ctl stop`, or the last window's closing.
    Asked,
    /// A child refused its input, and has said why.
    BadInput,
    /// The simulation can't be kept running, or failed to stop cleanly.
    Failed {
        message: String,
        /// Whether it crashed in mid-history, so that its save leads to the crash.
        mid_history: bool,
    },
}

impl Ending {
    /// For a program that the system wouldn't run. It says so.
    pub(super) fn refusing(label: &str, exit: &Exit) -> Self {
        print_error(format_args!("error: {label} {exit}: {}", exit.last_output.concat()));
        Self::BadInput
    }
}
