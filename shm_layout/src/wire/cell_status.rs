//! The streaming state of cells, for views that request it.

use bytemuck::{Pod, Zeroable};

use super::layout::{open_enum, record};
use crate::coords::{Cell, SpaceId};

open_enum! {
    /// Whether a cell's entities are simulated, frozen or unloaded.
    CellState(u32) {
        /// The entities are simulated.
        LIVE = 0,
        /// The entities are frozen, and in memory.
        FROZEN = 1,
        /// The entities are frozen, and either on disk or not yet generated.
        UNLOADED = 2,
    }
}

record! {
    /// The state of an occupied cell near a [`View`](super::control::View) that has requested `cells`. It may be a few
    /// ticks older than its packet.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(C)]
    pub struct CellStatus {
        /// The cell.
        pub cell: Cell,
        /// The space that contains the cell.
        pub space: SpaceId,
        /// The cell's state.
        pub state: CellState,
    }
}
