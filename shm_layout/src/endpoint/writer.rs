//! The simulation's end.

use std::os::unix::net::UnixListener;

use crate::limits::{FIRST_SLOT_BYTES, MAX_PACKET_BYTES, RING_SLOTS};
use crate::transport::{BlobStore, Manifest, Ring, Segment, Shape, TransportError, WorldLock, WorldName, os};
use crate::wire::{MAJOR, MINOR};

const WORD: usize = size_of::<u64>();
/// Slots are whole cache lines, so that every packet starts on one.
const CACHE_LINE: usize = 64;

/// Publishes one world. It never waits for a reader, and never reads what a reader could have changed.
///
/// Dropping it removes the world, but for its blobs while a reader is attached.
pub struct Writer {
    epoch: Epoch,
    blobs: BlobStore,
    listener: Option<UnixListener>,
    /// Last, so that the name is released only when the rest is gone.
    lock: WorldLock,
}

impl Writer {
    /// Takes the name, clears what a killed simulation left under it, binds the control socket and
    /// begins an epoch.
    pub fn create(name: &WorldName) -> Result<Self, TransportError> {
        let mut lock = WorldLock::acquire(name)?;
        let blobs = lock.open_blobs()?;
        let socket = name.prepare_socket_path()?;
        let listener = UnixListener::bind(&socket).map_err(TransportError::io("listen on", &socket))?;
        let epoch = Epoch::begin(&mut lock, None, FIRST_SLOT_BYTES)?;
        epoch.announce(name)?;
        Ok(Self { epoch, blobs, listener: Some(listener), lock })
    }

    /// Publishes an encoded packet. It allocates nothing, unless the packet has outgrown the ring and
    /// so begins a new epoch. After an error readers keep the packet before.
    pub fn publish(&mut self, packet: &[u8]) -> Result<(), TransportError> {
        let words = words_of(packet)?;
        if words.len() <= self.epoch.shape.capacity && self.epoch.segment.is_whole() {
            self.epoch.write(words);
            return Ok(());
        }
        self.publish_in_new_epoch(packet)
    }

    /// As [`publish`](Self::publish), but in a new ring whether or not it needs one.
    #[doc(hidden)]
    pub fn publish_in_new_epoch(&mut self, packet: &[u8]) -> Result<(), TransportError> {
        let words = words_of(packet)?;
        let needed = packet.len().max(FIRST_SLOT_BYTES);
        let mut begin = |slot_bytes| Epoch::begin(&mut self.lock, Some(self.epoch.number), slot_bytes);
        let mut next = begin((needed + needed / 2).min(MAX_PACKET_BYTES)).or_else(|_| begin(needed))?;
        // In this order, a reader that finds the old ring closed finds the new one with a packet in it.
        next.write(words);
        next.announce(self.lock.name())?;
        self.epoch = next;
        Ok(())
    }

    /// The control socket, bound and listening.
    ///
    /// # Panics
    /// If it has been taken before.
    #[doc(hidden)]
    pub fn take_listener(&mut self) -> UnixListener {
        self.listener.take().expect("the listener is taken once")
    }

    /// The current epoch.
    pub fn epoch(&self) -> u64 {
        self.epoch.number
    }

    /// The system's name for the current epoch's segment.
    #[doc(hidden)]
    pub fn segment_name(&self) -> &str {
        self.epoch.segment.name()
    }

    /// Where to put a blob before publishing a packet that leads to it.
    pub fn blobs(&self) -> BlobStore {
        self.blobs.clone()
    }
}

fn words_of(packet: &[u8]) -> Result<&[[u8; WORD]], TransportError> {
    match packet.as_chunks() {
        (words, []) if packet.len() <= MAX_PACKET_BYTES => Ok(words),
        _ => Err(TransportError::PacketSize { bytes: packet.len() }),
    }
}

/// One ring, from its creation until it is closed and unlinked by being dropped.
struct Epoch {
    number: u64,
    segment: Segment,
    shape: Shape,
    published: u64,
}

impl Epoch {
    fn begin(lock: &mut WorldLock, current: Option<u64>, slot_bytes: usize) -> Result<Self, TransportError> {
        let shape = Shape { slots: RING_SLOTS, capacity: slot_bytes.next_multiple_of(CACHE_LINE) / WORD };
        let bytes = shape.words().expect("the largest packet's ring fits in memory") * WORD;
        let (number, name) = lock.begin_epoch(current)?;
        let segment = Segment::create(&name, bytes).map_err(|source| TransportError::SharedMemory { bytes, source })?;
        let epoch = Self { number, segment, shape, published: 0 };
        epoch.ring().format(number, MAJOR, MINOR);
        Ok(epoch)
    }

    fn announce(&self, name: &WorldName) -> Result<(), TransportError> {
        Manifest::new(self.number, self.segment.name(), &name.socket_path()).write(name)
    }

    fn write(&mut self, packet: &[[u8; WORD]]) {
        self.published += 1;
        self.ring().write(self.published, packet);
        os::wake_all(self.ring().head_word());
    }

    fn ring(&self) -> Ring<'_> {
        Ring { words: self.segment.words(), shape: self.shape }
    }
}

impl Drop for Epoch {
    fn drop(&mut self) {
        if self.segment.is_whole() {
            self.ring().close(self.published);
            os::wake_all(self.ring().head_word());
        }
    }
}
