//! History: checkpoints, and a journal of every input and tick between them.
//!
//! A [`Run`] changes only through [`Run::apply`] and [`Run::tick`], whether an input comes from a client or from the
//! journal. So a checkpoint and the entries after it always lead to the same world, which is all that recovery, replay
//! and verification need.
//!
//! A *stretch* is a part of history that replays without a break from the checkpoint that begins it. A new one begins
//! wherever the world doesn't follow from the journal, as after a scene is reloaded. The types that a save stores are
//! in [`format`](mod@format).

mod blob_directory;
mod checkpoint_file;
mod disk_chunk_store;
mod error;
mod format;
mod journal;
mod journal_repair;
mod pruning;
mod recovery;
mod replayer;
mod run;
mod run_config;
mod save;
mod save_folder;
mod sqlite;
#[cfg(test)]
mod tests;
mod verify;

pub use error::{RunError, SaveError};
#[cfg(any(test, fuzzing))]
pub use format::entry_checksum;
pub use format::{Checkpoint, ClockState, JournalEntry, JournalInput, ResolvedAction, StoredReply, TickId};
pub use journal::Journal;
pub use recovery::{Recovered, recover};
pub use replayer::{ReplayProgress, ReplayStep, Replayer};
pub use run::{Run, RunSnapshot, panic_message};
pub use run_config::RunConfig;
pub use save::{JournalUpdate, Save};
pub use verify::verify;
