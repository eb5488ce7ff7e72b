//! Rooms, and the portals through which one is seen from another.
//!
//! What stands in a room is published like anything else, in groups that name the room. A renderer
//! that knows nothing of rooms therefore draws a level whole.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::{BlobId, Bounds, RoomId};
use crate::coords::{Cell, SpaceId};

/// Where a level stands. A packet has one for each level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Interior {
    /// The cell that holds the level's origin.
    pub cell: Cell,
    /// Its space.
    pub space: SpaceId,
    /// Zero.
    pub reserved: u32,
    /// Metres from the cell's corner.
    pub offset: DVec3,
    /// A unit quaternion that takes the level's axes to the space's: x, y, z, w.
    pub rotation: [f64; 4],
    /// The blob of its [rooms](super::RoomGraph). It changes when alternate rooms are swapped in.
    pub rooms: BlobId,
}

/// One room of a level. The ids of a level's rooms rise by one from record to record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Room {
    /// No two rooms of a world share it.
    pub id: RoomId,
    /// [`HIDDEN`](Self::HIDDEN).
    pub flags: u32,
    /// Holds its air, in the level's axes.
    pub bounds: Bounds,
}

impl Room {
    /// It holds the state that another room is not in just now. Draw it only from inside.
    pub const HIDDEN: u32 = 1;
}

/// An opening, as seen from one side. One that works from both has two records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Portal {
    /// The room that it is seen from, which may be the outdoors.
    pub from: RoomId,
    /// The room that is seen through it, which may be the outdoors.
    pub to: RoomId,
    /// A unit vector along one of the level's axes, which points into `from`.
    pub normal: Vec3,
    /// The rectangle: a box with no thickness along the normal, in the level's axes.
    pub bounds: Bounds,
}

impl Portal {
    /// Its corners, in order round the edge.
    pub fn corners(&self) -> [Vec3; 4] {
        let (Bounds { min, max }, axis) = (self.bounds, self.normal.abs().max_position());
        let [first, second] = [1, 2].map(|next| Vec3::AXES[(axis + next) % 3] * (max - min));
        [min, min + first, min + first + second, min + second]
    }

    /// Metres from its plane to `point`, which are positive on the side of `from`.
    pub fn height_of(&self, point: DVec3) -> f64 {
        self.normal.as_dvec3().dot(point - self.bounds.min.as_dvec3())
    }
}

/// Part of a room's air. A point is in a room if it is in any of its boxes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct RoomBox {
    /// The room.
    pub room: RoomId,
    /// In the level's axes.
    pub bounds: Bounds,
}

/// Two rooms that take up some of the same space. Neither may show in the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Overlap {
    /// In either order.
    pub rooms: [RoomId; 2],
}
