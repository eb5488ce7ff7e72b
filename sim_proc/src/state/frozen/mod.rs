//! Frozen entities: those that are too far from every observer to be simulated.
//!
//! Whether an entity is frozen follows from the world's state alone. Whether it is in memory doesn't affect the world: a
//! tick that needs a chunk waits for it, and so never turns out differently.

mod chunk;
mod contents;
mod index;
mod lookup;
mod spatial_queries;
mod table;

pub(crate) use chunk::FrozenChunk;
pub(crate) use contents::{ChunkContents, SMALL_CHUNK};
pub(crate) use index::{ChunkEntry, FrozenIndex, IndexPage};
pub(crate) use lookup::Holder;
pub(crate) use table::FrozenEntities;
