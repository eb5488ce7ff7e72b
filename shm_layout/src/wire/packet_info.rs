//! The header record of a packet.

use bytemuck::{Pod, Zeroable};

use super::BlobId;
use super::layout::record;

record! {
    /// The header record of a packet: its time, and the root of its static content.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct PacketInfo {
        /// A counter that a reset, a restore or a seek increases. Ticks and ids are comparable within one timeline.
        pub timeline: u64,
        /// The number of ticks simulated so far. A paused world may publish one tick more than once.
        pub tick: u64,
        /// The time step, in simulated seconds.
        pub tick_seconds: f64,
        /// The target number of simulated seconds per real second, or 0 if the simulation runs as fast as it can.
        pub speed: f32,
        /// The base-2 logarithm of a cell's width in metres.
        pub cell_size_log2: u32,
        /// Bit flags: [`PAUSED`](Self::PAUSED), [`REPLAY`](Self::REPLAY) and [`LOADING`](Self::LOADING).
        pub flags: u64,
        /// The root node of the static content, if there is any.
        pub root: BlobId,
    }
}

impl PacketInfo {
    /// The simulation is paused.
    pub const PAUSED: u64 = 1;
    /// The tick is played back from history.
    pub const REPLAY: u64 = 1 << 1;
    /// Static content is still being prepared, so a later packet of the same tick may show more.
    pub const LOADING: u64 = 1 << 2;
}
