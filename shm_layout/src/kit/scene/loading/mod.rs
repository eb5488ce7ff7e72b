//! Turns a packet into a [`RenderSnapshot`], with the part of the static tree that the view needs.

mod snapshot;
mod snapshot_loader;
mod static_tree;
mod tick_data;

pub use snapshot::RenderSnapshot;
pub use snapshot_loader::{LoadMode, SnapshotLoader};
pub use static_tree::StaticTree;
pub use tick_data::TickData;
