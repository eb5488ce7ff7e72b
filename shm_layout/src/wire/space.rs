//! A space as a packet carries it.

use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3};

use super::EntityId;
use super::instance::padded_text;
use super::section::open_enum;
use crate::coords::{Cell, GridPosition, Placement, SpaceId};
use crate::limits::MAX_SPACE_NAME_BYTES;

open_enum! {
    /// What moves a space.
    SpaceMotion(u16) {
        /// Nothing: it keeps its velocity and spin in its parent.
        FIXED = 0,
        /// It is on a Kepler orbit about its parent's origin.
        ORBIT = 1,
        /// Its siblings' gravity, and its parent's.
        GRAVITY = 2,
        /// An entity. Interpolate it like that entity's instance.
        RIDE = 3,
        /// It falls freely without turning. The engine made it for a ship, and it has no name.
        FREE = 4,
    }
}

/// One space. The root comes first and is its own parent, and other parents come before their children.
/// Within one timeline no id is used twice.
///
/// A point `p` of the space lies at `cell · cell size + offset + rotation · p` in its parent.
/// [`Spaces`](super::Spaces) composes and interpolates these records.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Space {
    /// The space.
    pub id: SpaceId,
    /// The space that it is placed in.
    pub parent: SpaceId,
    /// The parent's cell that holds its origin.
    pub cell: Cell,
    /// Metres from that cell's corner.
    pub offset: DVec3,
    /// A unit quaternion that takes its axes to the parent's: x, y, z, w.
    pub rotation: [f64; 4],
    /// Of its origin, in metres for each second of `clock`, as the parent sees it.
    pub velocity: DVec3,
    /// Radians for each second of `clock`, about the parent's axes, as the parent sees it.
    pub spin: DVec3,
    /// Seconds that spaces have moved for. A tick adds its length times the warp.
    pub clock: f64,
    /// Metres from its origin to its bounds. The root's is infinite.
    pub radius: f64,
    /// The mass at its origin, in m³/s².
    pub gm: f64,
    /// The uniform gravity in it, in m/s² along its own axes.
    pub gravity: DVec3,
    /// The gravitational parameter of its orbit about `primary`, in m³/s², or 0 if it has no orbit.
    pub orbit_gm: f64,
    /// The entity that it rides, if any.
    pub rides: EntityId,
    /// What it orbits: its parent, or a heavier sibling.
    pub primary: SpaceId,
    /// What moves it.
    pub motion: SpaceMotion,
    /// As [`Instance::discontinuity`](super::Instance::discontinuity).
    pub discontinuity: u16,
    /// UTF-8, padded with zeroes.
    pub name: [u8; MAX_SPACE_NAME_BYTES],
    /// The radius of the planet at its origin, or 0 if it has none.
    pub planet_radius: f64,
    /// Seconds that `clock` now gains in a simulated second.
    pub warp: f64,
}

impl Default for Space {
    /// The root, with no gravity.
    fn default() -> Self {
        Self { rotation: DQuat::IDENTITY.to_array(), radius: f64::INFINITY, warp: 1.0, ..Self::zeroed() }.named("root")
    }
}

impl Space {
    /// Its name, which is empty if the engine made it.
    pub fn name(&self) -> &str {
        padded_text(&self.name)
    }

    /// With as much of `name` as [`MAX_SPACE_NAME_BYTES`] hold.
    #[must_use]
    pub fn named(mut self, name: &str) -> Self {
        let length = name.floor_char_boundary(MAX_SPACE_NAME_BYTES);
        self.name = [0; MAX_SPACE_NAME_BYTES];
        self.name[..length].copy_from_slice(&name.as_bytes()[..length]);
        self
    }

    /// Where it lies in its parent.
    pub fn placement(&self) -> Placement {
        let origin = GridPosition { cell: self.cell, offset: self.offset };
        Placement { origin, rotation: DQuat::from_array(self.rotation), velocity: self.velocity, spin: self.spin }
    }

    /// Moved to `placement`.
    #[must_use]
    pub fn placed(self, placement: &Placement) -> Self {
        let Placement { origin: GridPosition { cell, offset }, rotation, velocity, spin } = *placement;
        Self { cell, offset, rotation: rotation.to_array(), velocity, spin, ..self }
    }

    /// Which way is up at `position`: away from its mass, or else against its uniform gravity, or else
    /// toward the axis that it spins about. Where nothing has weight there is no answer.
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
