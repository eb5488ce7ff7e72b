//! Frozen entities: those that are too far from every observer to be simulated.
//!
//! Whether an entity is frozen follows from the observers alone. Whether it is in memory doesn't affect the world: a
//! tick that needs a chunk waits for it, and so never turns out differently.

mod chunk;
mod index;
mod table;

pub(crate) use chunk::{ChunkContents, FrozenChunk};
pub(crate) use index::{ChunkEntry, FrozenIndex, IndexPage};
pub(crate) use table::FrozenEntities;
