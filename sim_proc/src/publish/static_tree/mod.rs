//! The building blocks of the tree of static content, shared by the two threads that write it.

mod blob_store;
mod branch;
mod cell_content;
mod inner_node;
mod leaf_node;
mod octree_cube;
mod space_context;

pub(super) use blob_store::{BlobHandle, RefCountedBlobStore};
pub(super) use branch::Branch;
pub(super) use cell_content::{InactiveChunk, InactiveChunkId, StaticCellContent};
pub(super) use inner_node::InnerNode;
pub(super) use leaf_node::LeafNodeBuilder;
pub(super) use octree_cube::OctreeCube;
pub(super) use space_context::SpaceContext;
