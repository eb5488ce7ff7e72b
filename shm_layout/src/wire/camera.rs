//! The record of a camera.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::layout::{open_enum, record};
use super::{EntityId, PlayerId, RoomId};
use crate::coords::{Cell, SpaceId};

open_enum! {
    /// What controls a camera.
    CameraMode(u16) {
        /// The renderer controls the camera, and the record only gives its starting pose.
        FREE = 0,
        /// The simulation controls the camera. Interpolate it like an instance.
        DRIVEN = 1,
    }
}

record! {
    /// A camera that the world suggests. A player's own camera overrides the one for everyone.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Camera {
        /// The player that the camera is for, or [`PlayerId::EVERYONE`].
        pub player: PlayerId,
        /// The entity that the camera follows, if any.
        pub follows: EntityId,
        /// The entity that the camera is inside, if any. It should not be drawn.
        pub hides: EntityId,
        /// The cell that contains the camera.
        pub cell: Cell,
        /// The space that contains the cell.
        pub space: SpaceId,
        /// The room that contains the camera.
        pub room: RoomId,
        /// The position, in metres from the cell's corner.
        pub offset: DVec3,
        /// A unit quaternion: x, y, z, w. With the identity, the camera looks along −Z with +Y up.
        pub rotation: [f64; 4],
        /// The vertical field of view, in radians.
        pub fov: f32,
        /// The distance in metres to the subject. Use it to scale the flying speed and the near plane.
        pub focus: f32,
        /// What controls the camera.
        pub mode: CameraMode,
        /// A teleport counter, like [`Instance::discontinuity`](super::Instance::discontinuity).
        pub discontinuity: u16,
        /// Zero.
        pub reserved: u32,
    }
}
