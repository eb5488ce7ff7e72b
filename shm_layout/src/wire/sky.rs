//! What lies behind everything: air and stars. A packet with neither has its
//! [`Environment`](super::Environment) for a sky.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::section::open_enum;
use crate::coords::SpaceId;

open_enum! {
    /// Where air lies.
    AirShape(u32) {
        /// Around every eye alike, with its own space's Y up. It makes a sky, and hazes nothing.
        BACKDROP = 0,
        /// Above a level of its space's Y.
        FLAT = 1,
        /// Around a ball at its space's origin.
        ROUND = 2,
    }
}

/// Air that scatters sunlight. Both its parts thin out exponentially with height.
///
/// The light of a backdrop or of flat air takes the place of the packet's environment. A ball's adds to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Atmosphere {
    /// The space that it lies in.
    pub space: SpaceId,
    /// How it lies there.
    pub shape: AirShape,
    /// Metres to the ground: its Y if it is flat, and its radius if it is round.
    pub level: f64,
    /// The share of red, green and blue light that a metre of clear air scatters at the ground.
    pub air: Vec3,
    /// Metres of height over which clear air thins by a factor of e.
    pub air_height: f32,
    /// The share of all light that a metre of haze scatters at the ground, mostly onward.
    pub haze: f32,
    /// Metres of height over which haze thins by a factor of e.
    pub haze_height: f32,
    /// The linear RGB of the ground, where nothing else is drawn.
    pub ground: Vec3,
    /// The share of the sky that clouds cover, from 0 to 1.
    pub clouds: f32,
}

/// Says that the sky is black beyond any air, with stars that keep to the root's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Starfield {
    /// 1 is usual.
    pub brightness: f32,
}
