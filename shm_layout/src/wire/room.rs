//! Rooms, and the portals through which one is seen from another.
//!
//! The contents of a room are published like anything else, in groups that carry the room's id. A renderer that
//! ignores rooms therefore draws the whole level.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::layout::record;
use super::{BlobId, Bounds, RoomId};
use crate::coords::{Cell, SpaceId};

record! {
    /// The placement of an indoor level. A packet has one for each level.
    #[doc(alias = "LevelPlacement")]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Interior {
        /// The cell that contains the level's origin.
        pub cell: Cell,
        /// The space that contains the cell.
        pub space: SpaceId,
        /// Zero.
        pub reserved: u32,
        /// The position of the origin, in metres from the cell's corner.
        pub offset: DVec3,
        /// A unit quaternion from the level's axes to the space's: x, y, z, w.
        pub rotation: [f64; 4],
        /// The blob with the level's [rooms](super::RoomGraph). It changes when alternate rooms are swapped in.
        pub rooms: BlobId,
    }
}

record! {
    /// A room of a level. The rooms of a level have consecutive ids.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Room {
        /// The id, which is unique within the world.
        pub id: RoomId,
        /// Bit flags: [`HIDDEN`](Self::HIDDEN).
        pub flags: u32,
        /// The bounding box of the room's volume, in the level's axes.
        pub bounds: Bounds,
    }
}

impl Room {
    /// The room is the inactive alternate of another room. Draw it only when the camera is inside it.
    pub const HIDDEN: u32 = 1;
}

record! {
    /// A one-way opening between two rooms. A two-way opening has two records.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Portal {
        /// The room that the portal is seen from, which may be the outdoors.
        pub from: RoomId,
        /// The room that is seen through the portal, which may be the outdoors.
        pub to: RoomId,
        /// A unit vector along one of the level's axes, which points into `from`.
        pub normal: Vec3,
        /// The rectangle: a box with no thickness along the normal, in the level's axes.
        pub bounds: Bounds,
    }
}

impl Portal {
    /// Returns the four corners, in order around the edge.
    pub fn corners(&self) -> [Vec3; 4] {
        let (Bounds { min, max }, axis) = (self.bounds, self.normal.abs().max_position());
        let [first, second] = [1, 2].map(|next| Vec3::AXES[(axis + next) % 3] * (max - min));
        [min, min + first, min + first + second, min + second]
    }

    /// Returns the signed distance in metres from the portal's plane to `point`. It is positive on the side of
    /// `from`.
    #[doc(alias = "signed_distance")]
    pub fn height_of(&self, point: DVec3) -> f64 {
        self.normal.as_dvec3().dot(point - self.bounds.min.as_dvec3())
    }
}

record! {
    /// A box that is part of a room's volume. A point is in a room if it is in any of the room's boxes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct RoomBox {
        /// The room.
        pub room: RoomId,
        /// The box, in the level's axes.
        pub bounds: Bounds,
    }
}

record! {
    /// Two rooms whose volumes overlap. Neither may be drawn inside the other.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Overlap {
        /// The two rooms, in either order.
        pub rooms: [RoomId; 2],
    }
}
