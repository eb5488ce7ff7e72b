//! The streaming statistics that `inspect` reports.

use serde::{Deserialize, Serialize};

use super::forward_compat::FutureFields;

/// A world's use of its memory budget. The counters restart with each process and timeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Streaming {
    /// The cells that hold entities.
    pub cells: CellCounts,
    /// The memory budget.
    pub budget_bytes: u64,
    /// The approximate memory of the live entities.
    pub live_bytes: u64,
    /// The approximate memory of the frozen cells and terrain that are loaded.
    pub frozen_bytes: u64,
    /// Whether the live cells need more than the budget gives them.
    pub over_budget: bool,
    /// The number of cells and terrain tiles that were read or generated.
    pub loads: u64,
    /// The number that were evicted from memory to make room.
    pub evictions: u64,
    /// The number of times that a tick waited for a load or an eviction.
    pub stalls: u64,
    /// How long those waits took in all, in milliseconds.
    pub stall_ms: f64,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// Cells by their [state](crate::wire::CellState). A cell whose entities froze at different times
/// counts once for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CellCounts {
    /// Those that are simulated.
    pub live: u64,
    /// Those that are frozen and in memory.
    pub frozen: u64,
    /// Those that are frozen, and on disk or yet to be generated. Sources without bounds add nothing.
    pub unloaded: u64,
    /// Whether more are unloaded than have been counted.
    pub at_least: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub _more: FutureFields,
}

/// Formats a number of bytes for people, as in `64 MiB` or `1.5 GiB`.
#[doc(hidden)]
pub fn size_text(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(5);
    let amount = (bytes as f64 / (1_u64 << (10 * power)) as f64 * 10.0).round() / 10.0;
    format!("{amount} {}", ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"][power as usize])
}
