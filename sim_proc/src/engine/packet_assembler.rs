//! The second half of making a packet, which writes blobs.

use std::io;

use crate::publish::{PendingPacket, StaticPublisher};

/// Completes an engine's packets by writing the blobs of their static content, and owns the last packet's bytes.
///
/// It is separate from the [`Engine`](super::Engine) because it writes files, which the host does on another thread.
/// Use it only with the engine that it was created with.
pub struct PacketAssembler {
    static_publisher: StaticPublisher,
    pub(super) packet: PendingPacket,
}

impl PacketAssembler {
    pub(super) fn new(static_publisher: StaticPublisher) -> Self {
        Self { static_publisher, packet: PendingPacket::default() }
    }

    /// Completes the packet that has been encoded into `packet`.
    pub(super) fn finish(&mut self) -> io::Result<&[u8]> {
        self.static_publisher.finish(&mut self.packet)
    }
}
