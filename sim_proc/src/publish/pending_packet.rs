//! A partly encoded packet, which the tick thread passes to the publishing thread.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId};
use farfield_shm::wire::control::View;
use farfield_shm::wire::{BlobId, CellStatus, Encoder, EntityId, PacketInfo};

use super::lod_builder::LodDemand;
use super::renderable::Renderable;
use super::static_tree::SpaceContext;
use crate::content::Library;
use crate::state::{CellRange, FrozenChunk};
use crate::world::PacketMutation;

/// What a packet reports about the run, in addition to the world's state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Status<'a> {
    /// See [`PacketInfo::timeline`].
    pub timeline: u64,
    /// Whether no further tick is due.
    pub paused: bool,
    /// Whether the tick is played back from history.
    pub replay: bool,
    /// See [`PacketInfo::speed`].
    pub speed: f32,
    /// A message for every screen, or nothing.
    pub notice: &'a str,
    /// Where renderers are looking from.
    pub views: &'a [View],
    /// The state of the cells around the views that ask for it.
    pub cells: &'a [CellStatus],
    /// The change that the `conformance` scene wants made to this packet as it is published, if any.
    pub mutation: Option<PacketMutation>,
}

/// A packet that still lacks its root blob, with the changes to static content that it must show. Reusing one avoids
/// allocation.
#[derive(Default)]
pub struct PendingPacket {
    pub(super) encoder: Encoder,
    pub(super) info: PacketInfo,
    /// See [`Status::mutation`].
    pub(crate) mutation: Option<PacketMutation>,
    /// The models that its inline instances name, and the blobs of its levels' rooms.
    pub(super) models: Vec<BlobId>,
    /// The asset library of a new world. When it is set, all earlier static content is dropped before `changes` apply.
    pub(super) restart: Option<Library>,
    /// The spaces that have static content for the first time in this packet.
    pub(super) opened: Vec<SpaceContext>,
    pub(super) changes: Vec<StaticChange>,
    /// The LOD demand of every opened space that still exists.
    pub(super) demands: BTreeMap<SpaceId, LodDemand>,
    /// How many entities are frozen, generated ones included.
    pub(super) frozen: u64,
}

/// One change to the static content.
pub(super) enum StaticChange {
    /// A live entity has come to rest.
    Added(Renderable),
    /// An entity that was at rest has moved, frozen or been removed.
    Removed { id: EntityId, space: SpaceId, cell: Cell },
    /// The frozen chunks of a cell range have changed, and `frozen_chunks` lists all of them. `is_instantiated` is
    /// whether the entities generated in the range's first cell have become part of the world.
    Frozen { range: CellRange, frozen_chunks: Vec<Arc<FrozenChunk>>, is_instantiated: bool },
}

impl StaticChange {
    pub fn space(&self) -> SpaceId {
        match *self {
            Self::Added(Renderable { space, .. }) | Self::Removed { space, .. } => space,
            Self::Frozen { range, .. } => range.space,
        }
    }

    /// Returns the cell whose static content changes.
    pub fn cell(&self, size: CellSize) -> Cell {
        match *self {
            Self::Added(ref renderable) => renderable.cell(size),
            Self::Frozen { range, .. } => range.min,
            Self::Removed { cell, .. } => cell,
        }
    }
}
