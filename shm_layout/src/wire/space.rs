//! The record of a space, which is a frame of reference.

use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3};

use super::EntityId;
use super::layout::{open_enum, record};
use super::padding::padded_text;
use crate::coords::{Cell, GridPosition, Placement, SpaceId};
use crate::limits::MAX_SPACE_NAME_BYTES;

open_enum! {
    /// How a space moves relative to its parent.
    SpaceMotion(u16) {
        /// The space keeps a constant linear and angular velocity in its parent.
        FIXED = 0,
        /// The space follows a Kepler orbit about its parent's origin.
        ORBIT = 1,
        /// The space moves under the gravity of its siblings and its parent (N-body).
        GRAVITY = 2,
        /// The space is attached to an entity. Interpolate it like that entity's instance.
        RIDE = 3,
        /// The space is in free fall and doesn't rotate. The engine created it for a ship, and it has no name.
        FREE = 4,
    }
}

record! {
    /// A frame of reference. The root comes first and is its own parent, and other parents come before their children.
    /// Ids are never reused within a timeline.
    ///
    /// A point `p` of the space lies at `cell · cell size + offset + rotation · p` in its parent.
    /// [`Spaces`](super::Spaces) composes and interpolates these records.
    #[doc(alias = "ReferenceFrame")]
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Space {
        /// The space's id.
        pub id: SpaceId,
        /// The parent space.
        pub parent: SpaceId,
        /// The parent's cell that contains this space's origin.
        pub cell: Cell,
        /// The position of the origin, in metres from that cell's corner.
        pub offset: DVec3,
        /// A unit quaternion from this space's axes to the parent's: x, y, z, w.
        pub rotation: [f64; 4],
        /// The linear velocity of the origin in the parent, in metres per second of `clock`.
        pub velocity: DVec3,
        /// The angular velocity in the parent, about the parent's axes, in radians per second of `clock`. The root's
        /// is against the stars.
        #[doc(alias = "angular_velocity")]
        pub spin: DVec3,
        /// The time in seconds that drives the motion of spaces. Each tick adds its length times the time warp.
        pub clock: f64,
        /// The distance in metres from the origin to the space's boundary. The root's is infinite.
        pub radius: f64,
        /// The gravitational parameter of the mass at the origin, in m³/s².
        pub gm: f64,
        /// The uniform gravity, in m/s² along this space's axes.
        pub gravity: DVec3,
        /// The gravitational parameter of the orbit about `primary`, in m³/s², or 0 if the space has no orbit.
        pub orbit_gm: f64,
        /// The entity that the space is attached to, if any.
        pub rides: EntityId,
        /// The space that this one orbits: its parent, or a heavier sibling.
        pub primary: SpaceId,
        /// How the space moves.
        pub motion: SpaceMotion,
        /// A teleport counter, like [`Instance::discontinuity`](super::Instance::discontinuity).
        pub discontinuity: u16,
        /// The name, as zero-padded UTF-8.
        pub name: [u8; MAX_SPACE_NAME_BYTES] as Text,
        /// The equatorial radius of the planet at the origin, or 0 if there is none.
        pub planet_radius: f64,
        /// The time warp: the seconds that `clock` currently gains per simulated second.
        pub warp: f64,
    }
}

record! {
    /// The flattening of a planet that is not a sphere. Its atmosphere and its sea keep their heights above the ellipsoid.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Spheroid {
        /// The planet's space.
        pub space: SpaceId,
        /// Zero.
        pub reserved: u32,
        /// The fraction by which its radius along Y is less than the space's `planet_radius`.
        pub flattening: f64,
    }
}

impl Default for Space {
    /// Returns the root space, with no gravity.
    fn default() -> Self {
        Self { rotation: DQuat::IDENTITY.to_array(), radius: f64::INFINITY, warp: 1.0, ..Self::zeroed() }.named("root")
    }
}

impl Space {
    /// Returns the name, which is empty if the engine created the space.
    pub fn name(&self) -> &str {
        padded_text(&self.name)
    }

    /// Returns the space with its name set, truncated to [`MAX_SPACE_NAME_BYTES`].
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        let length = name.floor_char_boundary(MAX_SPACE_NAME_BYTES);
        self.name = [0; MAX_SPACE_NAME_BYTES];
        self.name[..length].copy_from_slice(&name.as_bytes()[..length]);
        self
    }

    /// Returns the space's pose and velocity in its parent.
    pub fn placement(&self) -> Placement {
        let origin = GridPosition { cell: self.cell, offset: self.offset };
        Placement { origin, rotation: DQuat::from_array(self.rotation), velocity: self.velocity, spin: self.spin }
    }

    /// Returns the space moved to `placement`.
    #[must_use]
    pub fn placed(self, placement: &Placement) -> Self {
        let Placement { origin: GridPosition { cell, offset }, rotation, velocity, spin } = *placement;
        Self { cell, offset, rotation: rotation.to_array(), velocity, spin, ..self }
    }

    /// Returns the up direction at `position`, or `None` where everything is weightless.
    ///
    /// Up is away from the space's mass, or else against its uniform gravity, or else towards its axis of rotation.
    pub fn up(&self, position: DVec3) -> Option<DVec3> {
        if self.gm > 0.0 {
            return position.try_normalize();
        }
        (-self.gravity).try_normalize().or_else(|| {
            let steady = self.motion != SpaceMotion::RIDE && self.motion != SpaceMotion::FREE;
            let axis = (DQuat::from_array(self.rotation).inverse() * self.spin).try_normalize().filter(|_| steady)?;
            (-position.reject_from_normalized(axis)).try_normalize()
        })
    }
}
