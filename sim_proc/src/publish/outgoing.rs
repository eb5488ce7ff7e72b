//! What passes from the tick thread to the thread that publishes.

use std::collections::BTreeMap;
use std::sync::Arc;

use farfield_shm::coords::{Cell, CellSize, SpaceId};
use farfield_shm::wire::control::View;
use farfield_shm::wire::{BlobId, CellStatus, Encoder, EntityId, PacketInfo};

use super::builder::Demand;
use super::figure::Figure;
use super::still::Setting;
use crate::content::Library;
use crate::world::{Drill, Parcel, Span};

/// What a packet says about the run, beside the world.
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
    /// The state of the cells around those that ask.
    pub cells: &'a [CellStatus],
}

/// A packet that lacks its root, with the changes to the still content that it must show. Reuse it,
/// and it stops allocating.
#[derive(Default)]
pub struct Outgoing {
    pub(super) encoder: Encoder,
    pub(super) info: PacketInfo,
    /// What the `conformance` scene wants done to it.
    pub(crate) drill: Option<Drill>,
    /// The models that its inline instances name, and the blobs of its levels' rooms.
    pub(super) models: Vec<BlobId>,
    /// Present when another world begins, with nothing in it before the changes.
    pub(super) restart: Option<Library>,
    /// The spaces that have still content from this packet on.
    pub(super) opened: Vec<Setting>,
    pub(super) changes: Vec<Change>,
    /// For every space that has been opened, and is still there.
    pub(super) demands: BTreeMap<SpaceId, Demand>,
    /// How many entities are frozen, generated ones included.
    pub(super) frozen: u64,
}

pub(super) enum Change {
    /// A live entity has come to rest.
    Settled(Figure),
    /// One that was at rest has stirred, frozen or gone.
    Stirred { id: EntityId, space: SpaceId, cell: Cell },
    /// These are now all the parcels of a span, and this is whether what is generated in its first
    /// cell has become part of the world.
    Frozen { span: Span, parcels: Vec<Arc<Parcel>>, is_taken: bool },
}

impl Change {
    pub fn space(&self) -> SpaceId {
        match *self {
            Self::Settled(Figure { space, .. }) | Self::Stirred { space, .. } => space,
            Self::Frozen { span, .. } => span.space,
        }
    }

    /// The cell whose stock it changes.
    pub fn cell(&self, size: CellSize) -> Cell {
        match *self {
            Self::Settled(ref figure) => figure.cell(size),
            Self::Frozen { span, .. } => span.min,
            Self::Stirred { cell, .. } => cell,
        }
    }
}
