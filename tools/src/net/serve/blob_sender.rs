//! Sends blobs to one client: those that it requests, and those that it is about to need.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Read};

use farfield_shm::BlobStore;
use farfield_shm::limits::MAX_BLOB_BYTES;
use farfield_shm::rate::TokenBucket;
use farfield_shm::wire::{BlobId, Child, Container};

use super::snapshot::PacketSnapshot;
use crate::net::interest::InterestFilter;
use crate::net::limits::{MAX_PUSHED_BYTES, MAX_REMEMBERED_BLOBS, MAX_WANTS, PIECE_BYTES, WANT_RATE};
use crate::net::message::BinaryMessage;
use crate::net::protocol_violation::ProtocolViolation;

/// The fewest bytes that a pushed blob counts as, which bounds the number of files opened for one packet.
const MIN_PUSH_COST_BYTES: usize = 4096;

/// A blob that is being sent. It is read one piece at a time, so a large blob takes little memory.
struct BlobTransfer {
    id: BlobId,
    file: File,
    size: u32,
    offset: u32,
}

pub struct BlobSender {
    requested: VecDeque<BlobId>,
    rate_limit: TokenBucket,
    transfer: Option<BlobTransfer>,
    /// The blobs that need not be pushed again. This is only a hint, since a client that has discarded one requests it.
    sent: HashSet<BlobId>,
    /// The blobs that the last packet named.
    named: Vec<BlobId>,
}

impl BlobSender {
    pub fn new() -> Self {
        let rate_limit = TokenBucket::new(WANT_RATE);
        Self { requested: VecDeque::new(), rate_limit, transfer: None, sent: HashSet::new(), named: Vec::new() }
    }

    /// Queues the blobs in the body of a request. A blob is named by its hash, so a request can't name any other file.
    pub fn request(&mut self, ids: &[u8]) -> Result<(), ProtocolViolation> {
        let (ids, rest) = ids.as_chunks();
        ProtocolViolation::unless(
            rest.is_empty() && !ids.is_empty(),
            "a request for blobs is a whole number of hashes",
        )?;
        let has_room = self.requested.len() + ids.len() <= MAX_WANTS && self.rate_limit.spend(ids.len() as f64);
        if !has_room {
            let rate = WANT_RATE.per_second;
            return Err(ProtocolViolation(format!(
                "too many blobs were asked for: over {MAX_WANTS} at once, or {rate} a second"
            )));
        }
        self.requested.extend(ids.iter().copied().map(BlobId));
        Ok(())
    }

    pub fn has_work(&self) -> bool {
        self.transfer.is_some() || !self.requested.is_empty()
    }

    /// Returns the next message for the requested blobs.
    pub fn next_message(&mut self, blobs: &BlobStore) -> Option<Vec<u8>> {
        let transfer = self.transfer.take();
        let id = transfer.as_ref().map(|transfer| transfer.id).or_else(|| self.requested.pop_front())?;
        let piece = transfer.map_or_else(|| BlobTransfer::open(id, blobs), Ok).and_then(|mut transfer| {
            let (size, offset, bytes) = (transfer.size, transfer.offset, transfer.read_piece()?);
            self.transfer = (transfer.offset < size).then_some(transfer);
            Ok(BinaryMessage::BlobPiece { id, size, offset, bytes: &bytes }.encode())
        });
        self.mark_sent(id);
        Some(piece.unwrap_or_else(|_| BinaryMessage::BlobMissing(id).encode()))
    }

    /// Returns the messages to push ahead of a packet, which carry the small visible blobs that the client hasn't been
    /// sent. Without them, each change to static content would cost a round trip for each level of its tree.
    pub fn push(&mut self, snapshot: &PacketSnapshot, interest: InterestFilter<'_>) -> Vec<Vec<u8>> {
        let named: Vec<BlobId> = snapshot.references.iter().copied().chain(snapshot.info.root.some()).collect();
        if named == self.named {
            return Vec::new();
        }
        let (mut queue, mut messages, mut bytes_left) = (VecDeque::from(named.clone()), Vec::new(), MAX_PUSHED_BYTES);
        self.named = named;
        while let Some(id) = queue.pop_front().filter(|_| bytes_left >= MIN_PUSH_COST_BYTES) {
            if !self.mark_sent(id) {
                continue;
            }
            let small = BlobTransfer::open(id, &snapshot.blobs)
                .ok()
                .filter(|transfer| transfer.size as usize <= PIECE_BYTES.min(bytes_left));
            let bytes = small.and_then(|mut transfer| transfer.read_piece().ok()).unwrap_or_default();
            bytes_left -= bytes.len().max(MIN_PUSH_COST_BYTES);
            let Ok(container) = Container::parse(&bytes) else { continue };
            let children = container.records::<Child>().unwrap_or_default();
            let unneeded: HashSet<BlobId> = children
                .iter()
                .map(|child| if interest.needs_node(&child, false) { child.proxy } else { child.node })
                .collect();
            queue.extend(container.references().unwrap_or_default().into_iter().filter(|id| !unneeded.contains(id)));
            messages.push(BinaryMessage::BlobPiece { id, size: bytes.len() as u32, offset: 0, bytes: &bytes }.encode());
        }
        messages
    }

    /// Records that a blob has been sent, and returns whether this is the first time.
    fn mark_sent(&mut self, id: BlobId) -> bool {
        if self.sent.len() == MAX_REMEMBERED_BLOBS {
            self.sent.clear();
        }
        self.sent.insert(id)
    }
}

impl BlobTransfer {
    fn open(id: BlobId, blobs: &BlobStore) -> io::Result<Self> {
        let path = blobs.folder().join(id.to_string());
        let found = fs::symlink_metadata(&path)?;
        if !found.is_file() || found.len() > MAX_BLOB_BYTES as u64 {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(Self { id, file: File::open(path)?, size: found.len() as u32, offset: 0 })
    }

    fn read_piece(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; PIECE_BYTES.min((self.size - self.offset) as usize)];
        self.file.read_exact(&mut bytes)?;
        self.offset += bytes.len() as u32;
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_may_ask_for_one_burst_of_blobs_and_little_more() {
        let (started, mut blob_sender, ids) = (std::time::Instant::now(), BlobSender::new(), vec![0; 32 * 1000]);
        let is_served = |_: &u32| blob_sender.request(&ids).map(|()| blob_sender.requested.clear()).is_ok();
        let served = 1000.0 * (0..1000).take_while(is_served).count() as f64;
        let earned = started.elapsed().as_secs_f64() * WANT_RATE.per_second;
        assert!((WANT_RATE.burst..=WANT_RATE.burst + earned).contains(&served), "{served}");
    }
}
