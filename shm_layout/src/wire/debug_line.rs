//! The record of a debug line.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::layout::record;
use crate::coords::{Cell, SpaceId};

record! {
    /// A debug line. Both ends are relative to one cell's corner.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Line {
        /// The cell that contains the start.
        pub cell: Cell,
        /// The space that contains the cell.
        pub space: SpaceId,
        /// The start point.
        pub from: Vec3,
        /// The end point.
        pub to: Vec3,
        /// Linear RGB.
        pub color: Vec3,
    }
}
