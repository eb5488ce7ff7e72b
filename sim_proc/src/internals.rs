//! What Farfield's own command, tests, benchmarks and fuzzers reach into. Any release may change it,
//! and so too any field or method that is hidden from the documentation.

pub use crate::content::internals::*;
pub use crate::host::{ReplayArgs, RunningArgs, SimArgs, run_replay, run_sim};
pub use crate::stream::MemoryBudget;
pub use crate::world::internals::*;

/// Packets and blobs from a world, without a ring.
pub mod publish {
    pub use crate::publish::*;
}
