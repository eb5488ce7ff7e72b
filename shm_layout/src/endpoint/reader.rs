//! The reading end of the packet ring, which renderers use.

use std::time::{Duration, Instant};

use crate::limits::{MAX_PACKET_BYTES, MAX_READ_ATTEMPTS};
use crate::os::{self, Segment};
use crate::transport::{
    BlobStore, Head, Lease, Manifest, ReadOutcome, Ring, RingError, RingLayout, TransportError, WorldName,
};
use crate::wire::{FormatError, MAJOR, Packet};

/// How often a waiting reader looks for a world to attach to.
const ATTACH_INTERVAL: Duration = Duration::from_millis(10);
/// How often a waiting reader checks that the simulation is alive, since a killed one can't wake it.
const LIVENESS_INTERVAL: Duration = Duration::from_millis(50);

/// The connection state of a [`Reader`].
#[doc(alias = "ConnectionState")]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link {
    /// No simulation runs under the name.
    Waiting,
    /// The reader is attached to a running simulation.
    Attached {
        /// The epoch of the simulation's ring.
        epoch: u64,
    },
    /// A world is running that this reader can't read. The reader keeps checking, in case that world is replaced.
    Incompatible {
        /// The reason. If the format versions differ, it names both.
        message: String,
    },
}

/// Counts of what a reader has done with the packets published since it first attached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReaderStats {
    /// Packets returned to the caller.
    pub read: u64,
    /// Packets skipped because a newer one was available.
    pub skipped: u64,
    /// Packets that the writer overwrote while the reader was copying them.
    pub lapped: u64,
    /// Packets rejected as damaged.
    pub rejected: u64,
}

/// Reads one world's packets, and reattaches when the simulation restarts or its ring grows.
///
/// The reader trusts nothing in shared memory: it copies each packet out, validates the copy, and returns only that.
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
    /// The lease outlives an attachment, so that the blobs stay while the simulation restarts.
    lease: Option<Lease>,
    blobs: BlobStore,
    /// The front buffer. Its first `front_words` words are the last valid packet.
    front: Vec<u64>,
    front_words: usize,
    /// The back buffer, which holds a copy until it has been validated.
    back: Vec<u64>,
    stats: ReaderStats,
}

struct Attachment {
    manifest: Manifest,
    segment: Segment,
    layout: RingLayout,
    /// The ring's head when a packet was last read or rejected.
    seen: Head,
}

impl Attachment {
    fn ring(&self) -> Ring<'_> {
        Ring { words: self.segment.words(), layout: self.layout }
    }
}

impl Reader {
    /// Creates a reader of the world with this name, which need not be running yet.
    pub fn new(name: &WorldName) -> Self {
        let mut reader = Self {
            name: name.clone(),
            link: Link::Waiting,
            attachment: None,
            lease: None,
            blobs: BlobStore::at(&name.blobs_folder()),
            front: Vec::new(),
            front_words: 0,
            back: Vec::new(),
            stats: ReaderStats::default(),
        };
        reader.attach();
        reader
    }

    /// Returns the newest packet, unless this reader has returned it already. It never blocks, and allocates only to
    /// attach or when a packet is its largest so far.
    pub fn poll(&mut self) -> Option<Packet<'_>> {
        self.advance().then(|| self.packet()).flatten()
    }

    /// Works as [`poll`](Self::poll) does, but waits up to `timeout` for a new packet.
    pub fn wait(&mut self, timeout: Duration) -> Option<Packet<'_>> {
        let started = Instant::now();
        while !self.advance() {
            let remaining = timeout.checked_sub(started.elapsed())?;
            match &self.attachment {
                Some(attached) => {
                    os::wait_for_change(attached.ring().head_word(), attached.seen.0, remaining.min(LIVENESS_INTERVAL));
                }
                None => std::thread::sleep(remaining.min(ATTACH_INTERVAL)),
            }
        }
        self.packet()
    }

    /// Returns the last valid packet, which stays available after its simulation dies.
    pub fn packet(&self) -> Option<Packet<'_>> {
        Packet::parse(self.packet_bytes()?).ok()
    }

    /// Returns the bytes of [`packet`](Self::packet), aligned to 8.
    pub fn packet_bytes(&self) -> Option<&[u8]> {
        (self.front_words > 0).then(|| bytemuck::cast_slice(&self.front[..self.front_words]))
    }

    /// Returns the connection state as of the last [`poll`](Self::poll) or [`wait`](Self::wait).
    pub fn link(&self) -> &Link {
        &self.link
    }

    /// Returns the manifest of the epoch that the reader is attached to.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.attachment.as_ref().map(|attached| &attached.manifest)
    }

    /// Returns the store of the blobs that packets refer to.
    pub fn blobs(&self) -> BlobStore {
        self.blobs.clone()
    }

    /// Returns the counts of packets read, skipped and rejected.
    pub fn stats(&self) -> ReaderStats {
        self.stats
    }

    /// Reads a new packet if there is one, and attaches to the next epoch if this one is over. Returns whether it read
    /// one.
    fn advance(&mut self) -> bool {
        let mut has_new_packet = false;
        if let Some(attached) = &self.attachment {
            if attached.segment.is_intact() {
                // The closed flag is read before the copy, so that the epoch's last packet can't be missed.
                let closed = attached.ring().head().is_closed();
                let epoch = attached.manifest.epoch;
                has_new_packet = self.read_newest();
                if !closed && (has_new_packet || self.lease.as_ref().is_some_and(|lease| lease.is_writer_alive(epoch)))
                {
                    return has_new_packet;
                }
            }
            self.attachment = None;
        }
        self.attach();
        self.read_newest() || has_new_packet
    }

    fn read_newest(&mut self) -> bool {
        let Some(attached) = &mut self.attachment else { return false };
        for _ in 0..MAX_READ_ATTEMPTS {
            let head = attached.ring().head();
            if head.newest() == attached.seen.newest() {
                return false;
            }
            let checked = match attached.ring().read(head, &mut self.back) {
                ReadOutcome::Lapped if attached.ring().head() != head => {
                    self.stats.lapped += 1;
                    continue;
                }
                ReadOutcome::Complete(words) => {
                    Some(Packet::parse(bytemuck::cast_slice(&self.back[..words])).map(|_| words))
                }
                // A writer advances the head before it reuses a slot, so a lap with an unchanged head is damage too.
                ReadOutcome::Lapped | ReadOutcome::Damaged => None,
            };
            if attached.seen.newest() > 0 {
                let skipped = head.newest().saturating_sub(attached.seen.newest() + 1);
                self.stats.skipped = self.stats.skipped.saturating_add(skipped);
            }
            attached.seen = head;
            match checked {
                Some(Ok(words)) => {
                    std::mem::swap(&mut self.front, &mut self.back);
                    self.front_words = words;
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
        // The lock file or the segment may be gone by now. Then either a new manifest follows or the world has ended.
        let lease = Lease::on_existing(&self.name).ok_or(Link::Waiting)?;
        let segment = Segment::open_read_only(&manifest.segment.address).map_err(|_| Link::Waiting)?;
        let layout = match Ring::open(segment.words(), manifest.epoch, MAJOR) {
            Ok(ring) if ring.layout.capacity <= MAX_PACKET_BYTES / size_of::<u64>() => ring.layout,
            Err(RingError::Version { major, minor }) => {
                return Err(incompatible(&self.name, FormatError::Version { major, minor }));
            }
            _ => return Err(incompatible(&self.name, "its ring's header is damaged; restart the simulation")),
        };
        let attachment = Attachment { manifest, segment, layout, seen: Head(0) };
        if attachment.ring().head().is_closed() { Err(Link::Waiting) } else { Ok((attachment, lease)) }
    }
}

fn incompatible(name: &WorldName, reason: impl std::fmt::Display) -> Link {
    Link::Incompatible { message: format!("can't read the world \"{name}\": {reason}") }
}
