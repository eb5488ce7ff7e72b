//! The node blob. Nodes form the tree of static content, which is a hierarchical level of detail (HLOD).
//!
//! A change creates new nodes from its cell up to the root. All other nodes keep their ids, so a renderer uploads
//! each node once.

use bytemuck::{Pod, Zeroable};

use super::layout::record;
use super::{BlobId, Bounds, Container, ContainerKind, Contents, FormatError, Records, RoomId};
use crate::coords::{Cell, SpaceId};

record! {
    /// A branch of the tree: a child node, and a low-detail proxy for it.
    #[doc(alias = "Hlod", alias = "Branch")]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Child {
        /// The minimum corner of the cube of cells that the branch covers.
        pub cell: Cell,
        /// The space that contains the cells.
        pub space: SpaceId,
        /// The room that contains the branch.
        pub room: RoomId,
        /// The cube is `2^level` cells wide.
        pub level: u32,
        /// The geometric error of the proxy, in metres.
        pub proxy_error: f32,
        /// The bounding box of all that the branch draws and lights, relative to `cell`'s corner.
        pub bounds: Bounds,
        /// The number of instances in the branch and all its descendants.
        pub instances: u64,
        /// Distinguishes branches of the same cube, such as terrain tiles. Together with the first four fields, it
        /// identifies a branch across versions of the tree.
        pub part: u64,
        /// The branch's node. It is absent while no view is near enough to need it.
        pub node: BlobId,
        /// A node to draw in place of the branch, if there is one. A reader is free not to use it.
        pub proxy: BlobId,
    }
}

/// A validated node. To draw it, draw its own contents, and each child's node or proxy.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Node<'a> {
    /// The node's own instances and lights.
    pub contents: Contents<'a>,
    /// The node's branches.
    pub children: Records<'a, Child>,
}

impl<'a> Node<'a> {
    /// Validates a node blob.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let container = Container::parse_as(bytes, ContainerKind::NODE)?;
        Ok(Self { contents: Contents::read(&container)?, children: container.records()? })
    }
}
