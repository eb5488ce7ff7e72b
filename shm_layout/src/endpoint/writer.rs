//! The writing end of the packet ring, which the simulation uses.

use crate::limits::{FIRST_SLOT_BYTES, MAX_PACKET_BYTES, RING_SLOTS};
use crate::os::{self, LocalListener, Segment};
use crate::transport::{BlobStore, Manifest, Ring, RingLayout, TransportError, WorldLock, WorldName};
use crate::wire::{MAJOR, MINOR};

const WORD_BYTES: usize = size_of::<u64>();
/// Slots are whole cache lines, so that every packet starts on one.
const CACHE_LINE_BYTES: usize = 64;

/// Publishes one world. It never waits for a reader, and never reads what a reader could have changed.
///
/// Dropping it removes the world, except that the blobs stay while a reader is attached.
pub struct Writer {
    epoch: EpochRing,
    blobs: BlobStore,
    listener: Option<LocalListener>,
    /// This field is dropped last, so that the name is released only when the rest is gone.
    lock: WorldLock,
}

impl Writer {
    /// Takes the name, clears what a killed simulation left under it, binds the control socket and
    /// begins an epoch.
    pub fn create(name: &WorldName) -> Result<Self, TransportError> {
        let mut lock = WorldLock::acquire(name)?;
        let blobs = lock.open_blobs()?;
        let socket = name.prepare_socket_path()?;
        let listener = LocalListener::bind(&socket).map_err(TransportError::io("listen on", &socket))?;
        let epoch = EpochRing::begin(&mut lock, None, FIRST_SLOT_BYTES)?;
        epoch.write_manifest(name)?;
        Ok(Self { epoch, blobs, listener: Some(listener), lock })
    }

    /// Publishes an encoded packet. It allocates nothing, unless the packet has outgrown the ring and so begins a new
    /// epoch. After an error, readers keep the previous packet.
    pub fn publish(&mut self, packet: &[u8]) -> Result<(), TransportError> {
        let words = words_of(packet)?;
        if words.len() <= self.epoch.layout.capacity && self.epoch.segment.is_intact() {
            self.epoch.write(words);
            return Ok(());
        }
        self.publish_in_new_epoch(packet)
    }

    /// Works as [`publish`](Self::publish) does, but always begins a new epoch.
    #[doc(hidden)]
    pub fn publish_in_new_epoch(&mut self, packet: &[u8]) -> Result<(), TransportError> {
        let words = words_of(packet)?;
        let needed = packet.len().max(FIRST_SLOT_BYTES);
        let mut begin = |slot_bytes| EpochRing::begin(&mut self.lock, Some(self.epoch.number), slot_bytes);
        let mut next = begin((needed + needed / 2).min(MAX_PACKET_BYTES)).or_else(|_| begin(needed))?;
        // In this order, a reader that finds the old ring closed finds the new one with a packet in it.
        next.write(words);
        next.write_manifest(self.lock.name())?;
        self.epoch = next;
        Ok(())
    }

    /// Takes the control socket, which is bound and listening.
    ///
    /// # Panics
    /// Panics if the socket has been taken before.
    #[doc(hidden)]
    pub fn take_listener(&mut self) -> os::StdListener {
        self.listener.take().expect("the listener is taken once").into()
    }

    /// Returns the current epoch.
    pub fn epoch(&self) -> u64 {
        self.epoch.number
    }

    /// Returns the system's name for the current epoch's segment.
    #[doc(hidden)]
    pub fn segment_name(&self) -> &str {
        self.epoch.segment.name()
    }

    /// Returns the blob store. Put a blob there before publishing a packet that refers to it.
    pub fn blobs(&self) -> BlobStore {
        self.blobs.clone()
    }
}

fn words_of(packet: &[u8]) -> Result<&[[u8; WORD_BYTES]], TransportError> {
    match packet.as_chunks() {
        (words, []) if packet.len() <= MAX_PACKET_BYTES => Ok(words),
        _ => Err(TransportError::PacketSize { bytes: packet.len() }),
    }
}

/// The ring of one epoch. Dropping it closes the ring and unlinks its segment.
struct EpochRing {
    number: u64,
    segment: Segment,
    layout: RingLayout,
    published: u64,
}

impl EpochRing {
    fn begin(lock: &mut WorldLock, current: Option<u64>, slot_bytes: usize) -> Result<Self, TransportError> {
        let layout =
            RingLayout { slots: RING_SLOTS, capacity: slot_bytes.next_multiple_of(CACHE_LINE_BYTES) / WORD_BYTES };
        let bytes = layout.words().expect("the largest packet's ring fits in memory") * WORD_BYTES;
        let (number, name) = lock.begin_epoch(current)?;
        let segment = Segment::create(&name, bytes).map_err(|source| TransportError::SharedMemory { bytes, source })?;
        let epoch = Self { number, segment, layout, published: 0 };
        epoch.ring().initialise(number, MAJOR, MINOR);
        Ok(epoch)
    }

    fn write_manifest(&self, name: &WorldName) -> Result<(), TransportError> {
        Manifest::new(self.number, self.segment.name(), &name.socket_path()).write(name)
    }

    fn write(&mut self, packet: &[[u8; WORD_BYTES]]) {
        self.published += 1;
        self.ring().write(self.published, packet);
        os::wake_all(self.ring().head_word());
    }

    fn ring(&self) -> Ring<'_> {
        Ring { words: self.segment.words(), layout: self.layout }
    }
}

impl Drop for EpochRing {
    fn drop(&mut self) {
        if self.segment.is_intact() {
            self.ring().close(self.published);
            os::wake_all(self.ring().head_word());
        }
    }
}
