//! The building blocks of the tree of static content, shared by the two threads that write it.

mod blob_ref_counts;
mod cell_content;
mod child_reference;
mod inner_node;
mod leaf_node;
mod octree_cube;
mod space_constants;

pub(super) use blob_ref_counts::{BlobHandle, RefCountedBlobStore};
pub(super) use cell_content::{InactiveChunk, InactiveChunkId, StaticCellContent};
pub(super) use child_reference::Branch;
pub(super) use inner_node::InnerNode;
pub(super) use leaf_node::LeafNodeBuilder;
pub(super) use octree_cube::OctreeCube;
pub(super) use space_constants::SpaceContext;
