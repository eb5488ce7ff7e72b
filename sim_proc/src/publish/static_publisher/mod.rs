//! The half of publishing that writes static content and completes packets, off the tick thread.
//!
//! It writes synchronously only what was live a moment ago, so its work is proportional to what has changed. Everything
//! else comes from the LOD builder, whose latest plan it links into the tree without waiting.

mod cell_nodes;
mod content_index;
mod octree;
mod publisher;
mod space_statics;

pub use publisher::StaticPublisher;
