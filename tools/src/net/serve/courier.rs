//! Sending one client its blobs: those that it asks for, and those that it is about to.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Read};

use farfield_shm::BlobStore;
use farfield_shm::limits::MAX_BLOB_BYTES;
use farfield_shm::wire::{BlobId, Child, Container};

use super::snapshot::Snapshot;
use crate::net::Breach;
use crate::net::allowance::Allowance;
use crate::net::limits::{MAX_PUSHED_BYTES, MAX_REMEMBERED_BLOBS, MAX_WANTS, PIECE_BYTES, WANT_RATE};
use crate::net::message::Delivery;
use crate::net::sight::Sight;

/// The least that a pushed blob counts for, which bounds how many files one packet opens.
const LEAST_PUSHED_BYTES: usize = 4096;

/// A blob on its way. It is read piece by piece, so a large one takes no memory.
struct Parcel {
    id: BlobId,
    file: File,
    size: u32,
    offset: u32,
}

pub struct Courier {
    wanted: VecDeque<BlobId>,
    allowance: Allowance,
    parcel: Option<Parcel>,
    /// Only a hint: a client that has let one of these go asks for it.
    sent: HashSet<BlobId>,
    /// What the last packet named.
    named: Vec<BlobId>,
}

impl Courier {
    pub fn new() -> Self {
        let allowance = Allowance::new(WANT_RATE);
        Self { wanted: VecDeque::new(), allowance, parcel: None, sent: HashSet::new(), named: Vec::new() }
    }

    /// Takes the body of a request for blobs. They are named by their hashes, so it can name no other file.
    pub fn want(&mut self, ids: &[u8]) -> Result<(), Breach> {
        let (ids, rest) = ids.as_chunks();
        Breach::unless(rest.is_empty() && !ids.is_empty(), "a request for blobs is a whole number of hashes")?;
        let has_room = self.wanted.len() + ids.len() <= MAX_WANTS && self.allowance.spend(ids.len() as f64);
        if !has_room {
            let rate = WANT_RATE.per_second;
            return Err(Breach(format!("too many blobs were asked for: over {MAX_WANTS} at once, or {rate} a second")));
        }
        self.wanted.extend(ids.iter().copied().map(BlobId));
        Ok(())
    }

    pub fn is_busy(&self) -> bool {
        self.parcel.is_some() || !self.wanted.is_empty()
    }

    /// The next message of those that were asked for.
    pub fn next(&mut self, blobs: &BlobStore) -> Option<Vec<u8>> {
        let parcel = self.parcel.take();
        let id = parcel.as_ref().map(|parcel| parcel.id).or_else(|| self.wanted.pop_front())?;
        let piece = parcel.map_or_else(|| Parcel::open(id, blobs), Ok).and_then(|mut parcel| {
            let (size, offset, bytes) = (parcel.size, parcel.offset, parcel.read()?);
            self.parcel = (parcel.offset < size).then_some(parcel);
            Ok(Delivery::Piece { id, size, offset, bytes: &bytes }.encode())
        });
        self.remember(id);
        Some(piece.unwrap_or_else(|_| Delivery::Missing(id).encode()))
    }

    /// The messages to send ahead of a packet: the small blobs in view that it is the first to lead to.
    /// Without them, each change to the still content would cost a round trip for each level of its tree.
    pub fn push(&mut self, snapshot: &Snapshot, sight: Sight<'_>) -> Vec<Vec<u8>> {
        let named: Vec<BlobId> = snapshot.references.iter().copied().chain(snapshot.info.root.some()).collect();
        if named == self.named {
            return Vec::new();
        }
        let (mut queue, mut messages, mut room) = (VecDeque::from(named.clone()), Vec::new(), MAX_PUSHED_BYTES);
        self.named = named;
        while let Some(id) = queue.pop_front().filter(|_| room >= LEAST_PUSHED_BYTES) {
            if !self.remember(id) {
                continue;
            }
            let small =
                Parcel::open(id, &snapshot.blobs).ok().filter(|parcel| parcel.size as usize <= PIECE_BYTES.min(room));
            let bytes = small.and_then(|mut parcel| parcel.read().ok()).unwrap_or_default();
            room -= bytes.len().max(LEAST_PUSHED_BYTES);
            let Ok(container) = Container::parse(&bytes) else { continue };
            let children = container.records::<Child>().unwrap_or_default();
            let unseen: HashSet<BlobId> = children
                .iter()
                .map(|child| if sight.opens(&child, false) { child.proxy } else { child.node })
                .collect();
            queue.extend(container.references().unwrap_or_default().into_iter().filter(|id| !unseen.contains(id)));
            messages.push(Delivery::Piece { id, size: bytes.len() as u32, offset: 0, bytes: &bytes }.encode());
        }
        messages
    }

    /// Says whether it is new.
    fn remember(&mut self, id: BlobId) -> bool {
        if self.sent.len() == MAX_REMEMBERED_BLOBS {
            self.sent.clear();
        }
        self.sent.insert(id)
    }
}

impl Parcel {
    fn open(id: BlobId, blobs: &BlobStore) -> io::Result<Self> {
        let path = blobs.folder().join(id.to_string());
        let found = fs::symlink_metadata(&path)?;
        if !found.is_file() || found.len() > MAX_BLOB_BYTES as u64 {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(Self { id, file: File::open(path)?, size: found.len() as u32, offset: 0 })
    }

    fn read(&mut self) -> io::Result<Vec<u8>> {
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
        let (started, mut courier, ids) = (std::time::Instant::now(), Courier::new(), vec![0; 32 * 1000]);
        let is_served = |_: &u32| courier.want(&ids).map(|()| courier.wanted.clear()).is_ok();
        let served = 1000.0 * (0..1000).take_while(is_served).count() as f64;
        let earned = started.elapsed().as_secs_f64() * WANT_RATE.per_second;
        assert!((WANT_RATE.burst..=WANT_RATE.burst + earned).contains(&served), "{served}");
    }
}
