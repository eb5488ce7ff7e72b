//! A parent's reference to a node of the static tree, and to that node's proxy.

use farfield_shm::coords::{Cell, CellSize, SpaceId, WorldPosition};
use farfield_shm::wire::{BlobId, Bounds, Child};

use super::BlobHandle;
use crate::content::Extent;

/// The in-memory form of a [`Child`] record. It keeps its blobs alive.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Branch {
    pub cell: Cell,
    pub level: u32,
    pub part: u64,
    pub extent: Extent,
    pub instances: u64,
    pub node: Option<BlobHandle>,
    /// The proxy node, and its geometric error in metres.
    pub proxy: Option<(BlobHandle, f32)>,
}

impl Branch {
    pub const EMPTY: Self =
        Self { cell: Cell([0; 3]), level: 0, part: 0, extent: Extent::EMPTY, instances: 0, node: None, proxy: None };

    pub(super) fn to_record(&self, space: SpaceId, size: CellSize) -> Child {
        Child {
            space,
            cell: self.cell,
            level: self.level,
            part: self.part,
            bounds: bounds_from(size.corner(self.cell), self.extent),
            instances: self.instances,
            node: self.node.as_ref().map_or(BlobId::NONE, BlobHandle::id),
            proxy: self.proxy.as_ref().map_or(BlobId::NONE, |(proxy, _)| proxy.id()),
            proxy_error: self.proxy.as_ref().map_or(0.0, |&(_, error)| error),
            ..Child::default()
        }
    }
}

/// Returns `extent` relative to `corner`. The bounds are rounded outward, since narrowing to f32 could shrink them.
pub(super) fn bounds_from(corner: WorldPosition, extent: Extent) -> Bounds {
    Bounds {
        min: WorldPosition(extent.min).offset_from(corner).map(f32::next_down),
        max: WorldPosition(extent.max).offset_from(corner).map(f32::next_up),
    }
}
