//! The record of a part of a predicted path.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::PlayerId;
use super::layout::record;
use crate::coords::{Orbit, SpaceId};

record! {
    /// A part of a predicted path that lies on one Kepler orbit. Draw it about where its space's origin is now.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct PathLeg {
        /// The player who sees it, or [`PlayerId::EVERYONE`].
        pub player: PlayerId,
        /// The space whose origin it goes round.
        pub space: SpaceId,
        /// Bit flags: [`PLANNED`](Self::PLANNED) and [`CLOSEST`](Self::CLOSEST).
        pub flags: u32,
        /// The gravitational parameter, in m³/s². With 0 it is straight.
        pub gm: f64,
        /// Its start, in metres from that origin along the root's axes.
        pub position: DVec3,
        /// The velocity there, along the same axes.
        pub velocity: DVec3,
        /// How long it lasts.
        pub seconds: f64,
        /// The seconds into it at which it is closest to its target.
        pub closest: f64,
    }
}

impl PathLeg {
    /// A planned burn comes before it.
    pub const PLANNED: u32 = 1;
    /// The closest approach to a target lies on it.
    pub const CLOSEST: u32 = 1 << 1;

    /// Returns the orbit at its start.
    pub fn orbit(&self) -> Orbit {
        Orbit { gm: self.gm, position: self.position, velocity: self.velocity }
    }
}
