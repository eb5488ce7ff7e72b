//! Which cells are live, frozen and unloaded, for views that ask.

use bytemuck::{Pod, Zeroable};

use super::section::open_enum;
use crate::coords::{Cell, SpaceId};

open_enum! {
    /// Where a cell's entities are.
    CellState(u32) {
        /// They are simulated.
        LIVE = 0,
        /// They are frozen, and in memory.
        FROZEN = 1,
        /// They are frozen, and on disk or yet to be generated.
        UNLOADED = 2,
    }
}

/// A cell that holds entities, near a [`View`](super::control::View) that has asked for `cells`. It may
/// be a few ticks older than its packet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct CellStatus {
    /// The cell.
    pub cell: Cell,
    /// Its space.
    pub space: SpaceId,
    /// Its state.
    pub state: CellState,
}
