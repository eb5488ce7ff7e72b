//! A renderer's end.

use std::time::{Duration, Instant};

use crate::limits::{MAX_PACKET_BYTES, MAX_READ_ATTEMPTS};
use crate::transport::{
    BLOBS_FOLDER, BlobStore, Head, Lease, Manifest, Read, Ring, RingError, Segment, Shape, TransportError, WorldName,
    os,
};
use crate::wire::{FormatError, MAJOR, Packet};

/// How often a waiting reader looks for a world to attach to.
const ATTACH_INTERVAL: Duration = Duration::from_millis(10);
/// How often a waiting reader checks on a silent simulation, since a killed one wakes nobody.
const LIVENESS_INTERVAL: Duration = Duration::from_millis(50);

/// How a reader stands with its world.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link {
    /// No simulation runs under the name.
    Waiting,
    /// One does.
    Attached {
        /// Its epoch.
        epoch: u64,
    },
    /// There is a world that this reader can't read. It keeps looking, in case that is replaced.
    Incompatible {
        /// Why not. If the versions differ, it names both.
        message: String,
    },
}

/// What a reader has done with the packets published since it first attached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReaderStats {
    /// Handed out.
    pub read: u64,
    /// Passed over, because a newer one was there.
    pub skipped: u64,
    /// Overwritten while it was copying them.
    pub lapped: u64,
    /// Refused as damaged.
    pub rejected: u64,
}

/// Follows one world, through restarts and growths of its ring.
///
/// It trusts nothing in the segment: it copies a packet out, validates the copy, and shows only that.
///
/// ```no_run
/// use std::time::Duration;
///
/// let mut reader = farfield_shm::Reader::new(&Default::default());
/// while let Some(packet) = reader.wait(Duration::from_secs(5)) {
///     println!("tick {}: {} moving", packet.info.tick, packet.moving.instances.len());
/// }
/// ```
pub struct Reader {
    name: WorldName,
    link: Link,
    attachment: Option<Attachment>,
    /// Outlasts an attachment, so that blobs stay while the simulation restarts.
    lease: Option<Lease>,
    blobs: BlobStore,
    /// The last good packet is the first `good_words` of this.
    good: Vec<u64>,
    good_words: usize,
    /// Where a copy goes until it has proved good.
    spare: Vec<u64>,
    stats: ReaderStats,
}

struct Attachment {
    manifest: Manifest,
    segment: Segment,
    shape: Shape,
    /// The head as of the last packet taken or refused.
    seen: Head,
}

impl Attachment {
    fn ring(&self) -> Ring<'_> {
        Ring { words: self.segment.words(), shape: self.shape }
    }
}

impl Reader {
    /// A reader of the world with this name, which need not be running yet.
    pub fn new(name: &WorldName) -> Self {
        let mut reader = Self {
            name: name.clone(),
            link: Link::Waiting,
            attachment: None,
            lease: None,
            blobs: BlobStore::at(&name.folder().join(BLOBS_FOLDER)),
            good: Vec::new(),
            good_words: 0,
            spare: Vec::new(),
            stats: ReaderStats::default(),
        };
        reader.attach();
        reader
    }

    /// The newest packet, if this reader hasn't had it yet. It never blocks, and allocates only to
    /// attach or when a packet is its largest so far.
    pub fn poll(&mut self) -> Option<Packet<'_>> {
        self.advance().then(|| self.packet()).flatten()
    }

    /// As [`poll`](Self::poll), but sleeps for up to `timeout` until there is such a packet.
    pub fn wait(&mut self, timeout: Duration) -> Option<Packet<'_>> {
        let started = Instant::now();
        while !self.advance() {
            let left = timeout.checked_sub(started.elapsed())?;
            match &self.attachment {
                Some(attached) => {
                    os::wait_for_change(attached.ring().head_word(), attached.seen.0, left.min(LIVENESS_INTERVAL));
                }
                None => std::thread::sleep(left.min(ATTACH_INTERVAL)),
            }
        }
        self.packet()
    }

    /// The last good packet. It stays when its simulation dies.
    pub fn packet(&self) -> Option<Packet<'_>> {
        Packet::parse(self.packet_bytes()?).ok()
    }

    /// The bytes of [`packet`](Self::packet), aligned to 8.
    pub fn packet_bytes(&self) -> Option<&[u8]> {
        (self.good_words > 0).then(|| bytemuck::cast_slice(&self.good[..self.good_words]))
    }

    /// How things stood at the last [`poll`](Self::poll) or [`wait`](Self::wait).
    pub fn link(&self) -> &Link {
        &self.link
    }

    /// The manifest of the epoch that it is attached to.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.attachment.as_ref().map(|attached| &attached.manifest)
    }

    /// The blobs that packets lead to.
    pub fn blobs(&self) -> BlobStore {
        self.blobs.clone()
    }

    /// Counts of packets read, skipped and refused.
    pub fn stats(&self) -> ReaderStats {
        self.stats
    }

    /// Takes a new packet if there is one, moving on to the next epoch if this one is over.
    fn advance(&mut self) -> bool {
        let mut fresh = false;
        if let Some(attached) = &self.attachment {
            if attached.segment.is_whole() {
                // Closed is read first, so that the epoch's last packet can't slip in after the copy.
                let closed = attached.ring().head().is_closed();
                let epoch = attached.manifest.epoch;
                fresh = self.take_newest();
                if !closed && (fresh || self.lease.as_ref().is_some_and(|lease| lease.is_writer_alive(epoch))) {
                    return fresh;
                }
            }
            self.attachment = None;
        }
        self.attach();
        self.take_newest() || fresh
    }

    fn take_newest(&mut self) -> bool {
        let Some(attached) = &mut self.attachment else { return false };
        for _ in 0..MAX_READ_ATTEMPTS {
            let head = attached.ring().head();
            if head.newest() == attached.seen.newest() {
                return false;
            }
            let checked = match attached.ring().read(head, &mut self.spare) {
                Read::Overtaken if attached.ring().head() != head => {
                    self.stats.lapped += 1;
                    continue;
                }
                Read::Whole(words) => Some(Packet::parse(bytemuck::cast_slice(&self.spare[..words])).map(|_| words)),
                // A writer moves the head before it comes round to a slot again, so this is damage too.
                Read::Overtaken | Read::Damaged => None,
            };
            if attached.seen.newest() > 0 {
                let skipped = head.newest().saturating_sub(attached.seen.newest() + 1);
                self.stats.skipped = self.stats.skipped.saturating_add(skipped);
            }
            attached.seen = head;
            match checked {
                Some(Ok(words)) => {
                    std::mem::swap(&mut self.good, &mut self.spare);
                    self.good_words = words;
                    self.link = Link::Attached { epoch: attached.manifest.epoch };
                    self.stats.read += 1;
                    return true;
                }
                Some(Err(error @ FormatError::Version { .. })) => self.link = incompatible(&self.name, error),
                _ => {}
            }
            self.stats.rejected += 1;
            return false;
        }
        false
    }

    fn attach(&mut self) {
        self.link = match self.open_epoch() {
            Ok((attachment, lease)) => {
                let Manifest { epoch, blobs, .. } = &attachment.manifest;
                let link = Link::Attached { epoch: *epoch };
                self.blobs = BlobStore::at(&self.name.folder().join(&blobs.address));
                (self.attachment, self.lease) = (Some(attachment), Some(lease));
                link
            }
            Err(link) => link,
        };
    }

    fn open_epoch(&self) -> Result<(Attachment, Lease), Link> {
        let manifest = Manifest::read(&self.name).map_err(|error| match error {
            TransportError::NotRunning { .. } => Link::Waiting,
            TransportError::Manifest { source, .. } => incompatible(&self.name, source),
            other => incompatible(&self.name, other),
        })?;
        // Either may be gone by now, and then another manifest follows or the world has ended.
        let lease = Lease::on_existing(&self.name).ok_or(Link::Waiting)?;
        let segment = Segment::open_read_only(&manifest.segment.address).map_err(|_| Link::Waiting)?;
        let shape = match Ring::open(segment.words(), manifest.epoch, MAJOR) {
            Ok(ring) if ring.shape.capacity <= MAX_PACKET_BYTES / size_of::<u64>() => ring.shape,
            Err(RingError::Version { major, minor }) => {
                return Err(incompatible(&self.name, FormatError::Version { major, minor }));
            }
            _ => return Err(incompatible(&self.name, "its ring's header is damaged; restart the simulation")),
        };
        let attachment = Attachment { manifest, segment, shape, seen: Head(0) };
        if attachment.ring().head().is_closed() { Err(Link::Waiting) } else { Ok((attachment, lease)) }
    }
}

fn incompatible(name: &WorldName, reason: impl std::fmt::Display) -> Link {
    Link::Incompatible { message: format!("can't read the world \"{name}\": {reason}") }
}
