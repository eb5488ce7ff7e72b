//! What passes from the tick thread to the thread that publishes.

use farfield_shm::coords::{Cell, CellSize};
use farfield_shm::wire::control::View;
use farfield_shm::wire::{BlobId, CellStatus, Encoder, EntityId, PacketInfo};

use super::figure::Figure;
use crate::content::Library;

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
    /// The models that its inline instances name.
    pub(super) models: Vec<BlobId>,
    pub(super) changes: Vec<Change>,
}

pub(super) enum Change {
    /// Another world begins, with nothing in it.
    Restart { cell_size: CellSize, library: Library },
    /// An entity has come to rest.
    Settled(Figure),
    /// An entity that was at rest has stirred, or is gone.
    Stirred { id: EntityId, cell: Cell },
}
