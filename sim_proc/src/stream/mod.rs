//! Streaming: keeps a world within its memory budget.
//!
//! The tick thread tells a loader thread where the observers and views are heading. The loader evicts frozen cells to a
//! chunk store, starting with those needed last, and prefetches or generates the cells on the way, starting with those
//! needed first. None of this affects the simulation: a tick that needs a cell that isn't in memory waits for it.

mod budget;
mod cell_status;
mod eviction;
mod loader;
mod observer_prediction;
mod prefetch;
mod progress_bar;
mod streamer;
mod temp_store;
#[cfg(test)]
mod tests;
mod ungenerated_cells;

pub use budget::MemoryBudget;
pub(crate) use progress_bar::ProgressReporter;
pub(crate) use streamer::Streamer;
