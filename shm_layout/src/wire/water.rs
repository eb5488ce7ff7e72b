//! The record of a sea, or of a box of water.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::EntityId;
use super::layout::{open_enum, record};
use crate::coords::{Cell, SpaceId};

open_enum! {
    /// The shape of a body of water.
    WaterShape(u32) {
        /// All that is below its position's Y.
        FLAT = 0,
        /// A ball about its space's origin, whose radius is the distance to its position.
        ROUND = 1,
        /// A box about its position, whose top is the surface.
        BOX = 2,
    }
}

record! {
    /// A body of water. Its surface is among the instances too, with a [marked](super::Material::WATER) material, so a
    /// renderer needs this only to draw waves, depth and the view from below.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Water {
        /// The entity of a box.
        pub id: EntityId,
        /// The cell that contains its position.
        pub cell: Cell,
        /// The space that contains the cell.
        pub space: SpaceId,
        /// Its shape.
        pub shape: WaterShape,
        /// Its position, in metres from the cell's corner.
        pub offset: DVec3,
        /// A box's rotation, as a unit quaternion: x, y, z, w.
        pub rotation: [f32; 4],
        /// Half of a box's size.
        pub half: Vec3,
        /// The colour of deep water, in linear RGB.
        pub color: Vec3,
        /// The metres of it through which things can be seen.
        pub visibility: f32,
        /// The height of its waves, in metres.
        pub waves: f32,
    }
}
