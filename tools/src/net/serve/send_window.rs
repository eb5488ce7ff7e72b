//! Flow control: limits how much a client may be sent before it acknowledges.

use std::collections::VecDeque;

use crate::net::limits::{WINDOW_BYTES, WINDOW_MESSAGES, WINDOW_PACKETS};
use crate::net::protocol_violation::ProtocolViolation;

/// The binary messages that have been sent and not yet acknowledged.
#[derive(Default)]
pub struct SendWindow {
    /// Each message's size in bytes, and whether it is a packet, oldest first.
    messages: VecDeque<(usize, bool)>,
    bytes: usize,
    packets: usize,
}

impl SendWindow {
    /// Returns whether another message may be sent.
    pub fn has_room(&self) -> bool {
        self.bytes < WINDOW_BYTES && self.messages.len() < WINDOW_MESSAGES
    }

    /// Returns whether another packet may be sent.
    pub fn has_room_for_packet(&self) -> bool {
        self.has_room() && self.packets < WINDOW_PACKETS
    }

    /// Returns whether every message has been acknowledged.
    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub fn add(&mut self, bytes: usize, is_packet: bool) {
        self.messages.push_back((bytes, is_packet));
        (self.bytes, self.packets) = (self.bytes + bytes, self.packets + usize::from(is_packet));
    }

    /// Removes the oldest message.
    pub fn acknowledge(&mut self) -> Result<(), ProtocolViolation> {
        let (bytes, is_packet) = self.messages.pop_front().ok_or("a message was acknowledged that was never sent")?;
        (self.bytes, self.packets) = (self.bytes - bytes, self.packets - usize::from(is_packet));
        Ok(())
    }
}
