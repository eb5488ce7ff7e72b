//! The ring in which the mirror publishes packets. It exists only while one simulation is reachable, so between
//! simulations a renderer waits just as it would on the simulation's own machine.

use std::mem::offset_of;
use std::time::Instant;

use farfield_shm::Writer;
use farfield_shm::wire::control::View;
use farfield_shm::wire::{BlobId, Packet, PacketInfo, Record, Spaces};

use super::blob_cache::{BlobAvailability, MirrorBlobCache};
use super::disconnect::Disconnect;
use crate::failure::Failure;
use crate::net::interest::InterestFilter;
use crate::net::limits::MAX_HOLD_TIME;
use crate::net::protocol_violation::ProtocolViolation;

/// A validated packet.
struct ReceivedPacket {
    bytes: Vec<u8>,
    info: PacketInfo,
    /// The offset of the [`PacketInfo`] record in `bytes`.
    info_offset: usize,
    references: Vec<BlobId>,
}

pub struct MirrorRing {
    pub writer: Writer,
    newest: Option<ReceivedPacket>,
    spaces: Spaces,
    views: Vec<View>,
    /// The cached result of the last check. It is `None` after anything that may change it.
    availability: Option<BlobAvailability>,
    /// When the mirror began delaying packets for their static content.
    held_since: Option<Instant>,
    /// Whether `newest` has been published.
    is_published: bool,
    /// The info of the last packet that was published.
    pub published: Option<PacketInfo>,
}

impl MirrorRing {
    pub fn new(writer: Writer) -> Self {
        let (spaces, views) = Default::default();
        Self {
            writer,
            newest: None,
            spaces,
            views,
            availability: None,
            held_since: None,
            is_published: false,
            published: None,
        }
    }

    /// Validates a packet, which replaces any that is waiting.
    pub fn receive(&mut self, bytes: Vec<u8>) -> Result<(), ProtocolViolation> {
        let packet = Packet::parse(&bytes)?;
        let (info, references) = (packet.info, packet.container.references()?);
        let entry = packet.container.sections().find(|entry| entry.kind == PacketInfo::KIND);
        let info_offset = entry.ok_or("a packet has no info")?.offset as usize;
        self.spaces.read(&packet);
        if !self.newest.as_ref().is_some_and(|last| last.info.root == info.root && last.references == references) {
            self.availability = None;
        }
        (self.newest, self.is_published) = (Some(ReceivedPacket { bytes, info, info_offset, references }), false);
        Ok(())
    }

    /// Forces a new check, because a blob has arrived or a moving space may have brought something into view.
    pub fn invalidate_availability(&mut self) {
        self.availability = None;
    }

    /// Publishes the newest packet if it is ready, and returns the blobs to request.
    pub fn publish(&mut self, cache: &mut MirrorBlobCache, views: Vec<View>) -> Result<Vec<BlobId>, Disconnect> {
        let Some(newest) = &mut self.newest else { return Ok(Vec::new()) };
        let interest = InterestFilter { views: &views, spaces: &self.spaces };
        let availability = match self.availability.take() {
            Some(availability) if views == self.views => availability,
            _ => cache.check_availability(&newest.references, newest.info.root, interest)?,
        };
        self.views = views;
        let availability = self.availability.insert(availability);
        let to_request = std::mem::take(&mut availability.to_request);

        self.held_since = self.held_since.or(Some(Instant::now())).filter(|_| availability.root.is_none());
        if !availability.has_direct_blobs || self.held_since.is_some_and(|since| since.elapsed() < MAX_HOLD_TIME) {
            return Ok(to_request);
        }
        // Once the delay has run out, moving instances are published with the last complete static content.
        let is_compatible = |published: &PacketInfo| {
            (published.timeline, published.cell_size_log2) == (newest.info.timeline, newest.info.cell_size_log2)
        };
        let root = availability
            .root
            .or(self.published.filter(is_compatible).map(|published| published.root))
            .unwrap_or_default();
        let flags = newest.info.flags | if availability.is_loading { PacketInfo::LOADING } else { 0 };
        let info = PacketInfo { root, flags, ..newest.info };
        if !self.is_published || self.published != Some(info) {
            let record = &mut newest.bytes[newest.info_offset..];
            record[offset_of!(PacketInfo, root)..][..size_of::<BlobId>()].copy_from_slice(&root.0);
            record[offset_of!(PacketInfo, flags)..][..size_of::<u64>()].copy_from_slice(&flags.to_le_bytes());
            self.writer.publish(&newest.bytes).map_err(Failure::from)?;
            (self.is_published, self.published) = (true, Some(info));
        }
        Ok(to_request)
    }
}
