//! Decides when a packet is worth publishing, and keeps the notices that packets carry.

use std::time::{Duration, Instant};

use crate::limits::MAX_NOTICE_BYTES;

/// Ticks that come faster than this share packets, since no display could show them all.
const MIN_PACKET_INTERVAL: Duration = Duration::from_millis(2);

/// Tracks whether the last packet is out of date.
pub struct PacketScheduler {
    /// Whether a new packet would show something that the last one didn't.
    pub is_dirty: bool,
    pub notices: Notices,
    last_packet: Instant,
}

impl PacketScheduler {
    pub fn new() -> Self {
        Self { is_dirty: true, notices: Notices::default(), last_packet: Instant::now() }
    }

    pub fn mark_published(&mut self) {
        (self.is_dirty, self.last_packet) = (false, Instant::now());
    }

    /// Returns whether the next tick, which is `until_tick` away, comes so soon that this one needs no packet.
    pub fn can_skip(&self, until_tick: Duration) -> bool {
        self.last_packet.elapsed() + until_tick < MIN_PACKET_INTERVAL
    }
}

/// The messages that every window shows: the engine's own, and one from a client.
#[derive(Default)]
pub struct Notices {
    engine: String,
    client: String,
    joined: String,
}

impl Notices {
    pub fn engine(&self) -> &str {
        &self.engine
    }

    /// Returns both messages, as a packet carries them.
    pub fn text(&self) -> &str {
        &self.joined
    }

    /// Sets the engine's message, and returns whether the text changed.
    pub fn set_engine(&mut self, text: String) -> bool {
        self.engine = text;
        self.join()
    }

    /// Sets the clients' message, and returns whether the text changed.
    pub fn set_client(&mut self, text: String) -> bool {
        self.client = text;
        self.join()
    }

    fn join(&mut self) -> bool {
        let engine = &self.engine[..self.engine.floor_char_boundary(MAX_NOTICE_BYTES)];
        // A NUL would end a record of the packet early.
        let joined = format!("{engine}\n{}", self.client).trim_matches('\n').replace('\0', " ");
        std::mem::replace(&mut self.joined, joined) != self.joined
    }
}
