//! History: checkpoints, and a journal of every input and tick between them.
//!
//! A [`Run`] changes only through [`Run::apply`] and [`Run::tick`], whether an input comes live or from
//! the journal. So a checkpoint and the entries after it always lead to the same world, which is all
//! that recovery, replay and verification need.

mod act;
mod cellar;
mod checkpoint;
mod entry;
mod error;
mod folder;
mod given;
mod journal;
mod lookup;
mod origin;
mod playback;
mod pruning;
mod recovery;
mod run;
mod salvage;
mod save;
mod schema;
mod store;
#[cfg(test)]
mod tests;
mod verify;

pub use checkpoint::Checkpoint;
pub use entry::{Change, Entry, Input, Moment, Pace, Receipt};
pub use error::{Fault, SaveError};
pub use journal::Journal;
#[cfg(any(test, fuzzing))]
pub use journal::checksum;
pub use lookup::{find_entity, find_id, find_player, find_room, find_space, unknown_op};
pub use origin::{Origin, Stage};
pub use playback::{Headway, Playback, Played};
pub use recovery::{Recovered, recover};
pub use run::{Capture, Run, in_batch, panic_message};
pub use save::{Save, Update};
pub use verify::verify;

/// A state hash as people and JSON see it.
pub fn hash_text(hash: u64) -> String {
    format!("{hash:016x}")
}
