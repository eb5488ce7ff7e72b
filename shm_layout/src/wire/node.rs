//! The tree of still content. A change makes new nodes from its cell up to the root, and leaves
//! every other name as it was, so a renderer uploads each node once.

use bytemuck::{Pod, Zeroable};

use super::{BlobId, Bounds, Container, ContainerKind, Contents, FormatError, Records, RoomId};
use crate::coords::{Cell, SpaceId};

/// A branch of the tree, and a coarse stand-in for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Child {
    /// The least cell of the cube of cells that the branch covers.
    pub cell: Cell,
    /// Their space.
    pub space: SpaceId,
    /// Their room.
    pub room: RoomId,
    /// The cube is `2^level` cells wide.
    pub level: u32,
    /// How far the proxy strays from the real thing, in metres.
    pub proxy_error: f32,
    /// Holds all that the branch draws and lights, from `cell`'s corner.
    pub bounds: Bounds,
    /// How many instances the branch has, all the way down.
    pub instances: u64,
    /// Tells apart the branches of one cube, such as tiles of terrain. With the four fields that
    /// come first, it names a branch from one version of the tree to the next.
    pub part: u64,
    /// The branch's node. It is absent while no view is near enough to need it.
    pub node: BlobId,
    /// A node to draw in place of the branch, if there is one. A reader may decline it.
    pub proxy: BlobId,
}

/// A validated node: draw its own contents, and each child's node or proxy.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Node<'a> {
    /// Its own instances and lights.
    pub contents: Contents<'a>,
    /// Its branches.
    pub children: Records<'a, Child>,
}

impl<'a> Node<'a> {
    /// Validates a node blob.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let container = Container::parse_as(bytes, ContainerKind::NODE)?;
        Ok(Self { contents: Contents::read(&container)?, children: container.records()? })
    }
}
