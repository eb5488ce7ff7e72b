//! Everything that leaves the tick thread: journal entries, checkpoints, packets, replies and events.
//!
//! The tick thread collects these in a batch. The I/O thread stores a batch before it publishes or sends any of it, so
//! no client ever sees something that a crash could undo.

mod batch;
mod checkpoint_writer;
mod idempotency_cache;
mod io_thread;
mod journal_buffer;
mod queue;

pub use batch::Outbound;
pub use io_thread::{IoThread, SaveWriter};
pub use journal_buffer::JournalBuffer;
pub use queue::OutputQueue;
