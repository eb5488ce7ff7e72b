//! Items that only Farfield's own command, tests, benchmarks and fuzzers use. Any release may change them,
//! as it may any field or method that is hidden from the documentation.

pub use crate::content::internals::*;
pub use crate::engine::{Engine, EngineError, EngineOptions, PacketAssembler};
pub use crate::host::{ReplayArgs, RunningArgs, SimArgs, run_replay, run_sim};
pub use crate::stream::MemoryBudget;
pub use crate::world::internals::*;

/// Makes packets and blobs from a world, without a ring.
pub mod publish {
    pub use crate::publish::*;
}
