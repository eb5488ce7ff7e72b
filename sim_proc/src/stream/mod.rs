//! Keeping a world within a memory budget.
//!
//! The tick thread tells a loader where the observers and views are going. The loader puts frozen
//! cells in a vault, least soon needed first, and reads or generates those on the way, soonest needed
//! first. None of it changes what happens: a tick that needs a cell that isn't in yet waits for it.

mod budget;
mod loader;
mod outlook;
mod prediction;
mod progress;
mod residency;
mod scratch;
mod streamer;
mod survey;
#[cfg(test)]
mod tests;

pub use budget::MemoryBudget;
pub(crate) use progress::Progress;
pub(crate) use streamer::Streamer;
