//! The sky: ambient light, atmospheres and stars. If a packet has neither of the last two, its [`Environment`] is the
//! sky.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::layout::{open_enum, record};
use crate::coords::SpaceId;

record! {
    /// The ambient light, as a gradient of three linear RGB colours.
    #[doc(alias = "AmbientLight")]
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
    #[repr(C)]
    pub struct Environment {
        /// The light from straight above.
        pub sky: Vec3,
        /// The light from the horizon.
        pub horizon: Vec3,
        /// The light from straight below.
        pub ground: Vec3,
    }
}

open_enum! {
    /// The shape of an atmosphere.
    #[doc(alias = "AtmosphereShape")]
    AirShape(u32) {
        /// A sky that surrounds every camera alike, with its own space's Y up. It adds no haze to objects.
        BACKDROP = 0,
        /// A flat layer above a given Y in its space.
        FLAT = 1,
        /// A shell around a sphere at its space's origin.
        ROUND = 2,
    }
}

record! {
    /// An atmosphere that scatters sunlight. The density of both its clear air (Rayleigh scattering) and its haze (Mie
    /// scattering) falls exponentially with height.
    ///
    /// The light of a backdrop or a flat atmosphere replaces the packet's environment. A round one adds to it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Atmosphere {
        /// The space that contains the atmosphere.
        pub space: SpaceId,
        /// The atmosphere's shape.
        pub shape: AirShape,
        /// The ground level in metres: its Y if the shape is flat, or its radius if the shape is round.
        pub level: f64,
        /// The scattering coefficients of clear air at the ground, per metre, for red, green and blue.
        pub air: Vec3,
        /// The scale height of clear air: the metres over which its density falls by a factor of e.
        pub air_height: f32,
        /// The scattering coefficient of haze at the ground, per metre. Haze scatters mostly forwards.
        pub haze: f32,
        /// The scale height of haze, in metres.
        pub haze_height: f32,
        /// The linear RGB of the ground, where nothing else is drawn.
        pub ground: Vec3,
        /// The fraction of the sky that clouds cover, from 0 to 1.
        pub clouds: f32,
    }
}

record! {
    /// A starry sky. It is black beyond any atmosphere, and the stars are fixed to the root space's axes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Starfield {
        /// A multiplier for the stars' brightness, normally 1.
        pub brightness: f32,
    }
}
