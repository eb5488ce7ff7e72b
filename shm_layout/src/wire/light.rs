//! The record of a light source.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::layout::{open_enum, record};
use super::{EntityId, RoomId};
use crate::coords::{Cell, SpaceId};

open_enum! {
    /// The type of a light.
    LightKind(u16) {
        /// Parallel rays that reach everywhere in the light's space. Such a light is always in the packet.
        DIRECTIONAL = 0,
        /// Light from a point, in all directions.
        POINT = 1,
        /// Light from a point, in a cone.
        SPOT = 2,
    }
}

record! {
    /// A light source.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Light {
        /// The entity that emits the light.
        pub id: EntityId,
        /// The cell that contains the light.
        pub cell: Cell,
        /// The space that contains the cell.
        pub space: SpaceId,
        /// The room that contains the light.
        pub room: RoomId,
        /// The position, in metres from the cell's corner.
        pub offset: Vec3,
        /// The unit direction in which the light travels.
        pub direction: Vec3,
        /// The intensity as linear RGB, which may exceed 1: the colour of a matt white surface that faces the light.
        /// For a point or spot light it is measured at one metre, and falls with the square of distance.
        pub color: Vec3,
        /// The distance in metres at which a point or spot light has faded to zero.
        pub range: f32,
        /// The cosine of a spot light's inner cone angle, within which it is at full strength.
        pub inner_cos: f32,
        /// The cosine of a spot light's outer cone angle, beyond which it gives no light.
        pub outer_cos: f32,
        /// The type of light.
        pub kind: LightKind,
        /// A teleport counter, like [`Instance::discontinuity`](super::Instance::discontinuity).
        pub discontinuity: u16,
        /// Zero.
        pub reserved: u32,
    }
}

record! {
    /// A light that is part of a model. The simulation publishes a [`Light`] for it with each entity that has the model,
    /// so a renderer ignores this record.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct ModelLight {
        /// The position, in model space.
        pub position: Vec3,
        /// The unit direction in which the light travels.
        pub direction: Vec3,
        /// The intensity, as in [`Light::color`].
        pub color: Vec3,
        /// The distance in metres at which a point or spot light has faded to zero.
        pub range: f32,
        /// A spot light's inner cone angle, in degrees.
        pub inner_angle: f32,
        /// A spot light's outer cone angle, in degrees.
        pub outer_angle: f32,
        /// The type of light.
        pub kind: LightKind,
        /// Zero.
        pub reserved: u16,
    }
}

impl Light {
    /// A point light with at least this `range` is a sun: it reaches everywhere, and is always in the packet.
    pub const SUN_RANGE: f32 = 1e8;
}
