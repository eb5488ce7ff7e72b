//! The mirror's ring, which lasts as long as one simulation is in reach. So renderers wait between two,
//! just as they do on its own machine.

use std::mem::offset_of;
use std::time::Instant;

use farfield_shm::Writer;
use farfield_shm::wire::control::View;
use farfield_shm::wire::{BlobId, Packet, PacketInfo, Record, Spaces};

use super::Ending;
use super::store::{Store, Survey};
use crate::net::limits::HOLD;
use crate::net::sight::Sight;
use crate::net::{Breach, Failure};

/// A validated packet.
struct Arrival {
    bytes: Vec<u8>,
    info: PacketInfo,
    /// Where its info lies in `bytes`.
    info_at: usize,
    named: Vec<BlobId>,
}

pub struct Stage {
    pub writer: Writer,
    newest: Option<Arrival>,
    spaces: Spaces,
    views: Vec<View>,
    /// Absent when something has happened that may change it.
    survey: Option<Survey>,
    /// Since when a packet has been held back for its still content.
    held_since: Option<Instant>,
    is_published: bool,
    /// As it was in the last packet published.
    pub shown: Option<PacketInfo>,
}

impl Stage {
    pub fn new(writer: Writer) -> Self {
        let (spaces, views) = Default::default();
        Self { writer, newest: None, spaces, views, survey: None, held_since: None, is_published: false, shown: None }
    }

    /// Takes a packet in place of any that is waiting.
    pub fn take(&mut self, bytes: Vec<u8>) -> Result<(), Breach> {
        let packet = Packet::parse(&bytes)?;
        let (info, named) = (packet.info, packet.container.references()?);
        let entry = packet.container.sections().find(|entry| entry.kind == PacketInfo::KIND);
        let info_at = entry.ok_or("a packet has no info")?.offset as usize;
        self.spaces.read(&packet);
        if !self.newest.as_ref().is_some_and(|last| last.info.root == info.root && last.named == named) {
            self.survey = None;
        }
        (self.newest, self.is_published) = (Some(Arrival { bytes, info, info_at, named }), false);
        Ok(())
    }

    /// Notes that a blob has come, or that spaces may have carried something into view.
    pub fn look_again(&mut self) {
        self.survey = None;
    }

    /// Publishes the newest packet if it is ready, and gives the blobs to ask for.
    pub fn publish(&mut self, store: &mut Store, views: Vec<View>) -> Result<Vec<BlobId>, Ending> {
        let Some(newest) = &mut self.newest else { return Ok(Vec::new()) };
        let survey = match self.survey.take() {
            Some(survey) if views == self.views => survey,
            _ => store.survey(&newest.named, newest.info.root, Sight { views: &views, spaces: &self.spaces })?,
        };
        self.views = views;
        let survey = self.survey.insert(survey);
        let wants = std::mem::take(&mut survey.wants);

        self.held_since = self.held_since.or(Some(Instant::now())).filter(|_| survey.root.is_none());
        if !survey.has_looks || self.held_since.is_some_and(|since| since.elapsed() < HOLD) {
            return Ok(wants);
        }
        // Past the hold, what moves goes on moving, over the last still content that was whole.
        let fits = |shown: &PacketInfo| {
            (shown.timeline, shown.cell_size_log2) == (newest.info.timeline, newest.info.cell_size_log2)
        };
        let root = survey.root.or(self.shown.filter(fits).map(|shown| shown.root)).unwrap_or_default();
        let flags = newest.info.flags | if survey.is_loading { PacketInfo::LOADING } else { 0 };
        let info = PacketInfo { root, flags, ..newest.info };
        if !self.is_published || self.shown != Some(info) {
            let record = &mut newest.bytes[newest.info_at..];
            record[offset_of!(PacketInfo, root)..][..size_of::<BlobId>()].copy_from_slice(&root.0);
            record[offset_of!(PacketInfo, flags)..][..size_of::<u64>()].copy_from_slice(&flags.to_le_bytes());
            self.writer.publish(&newest.bytes).map_err(Failure::from)?;
            (self.is_published, self.shown) = (true, Some(info));
        }
        Ok(wants)
    }
}
