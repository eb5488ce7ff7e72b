//! The seqlocked ring: one writer that waits for nobody, and readers that never write.
//!
//! Everything is a little-endian 64-bit word.
//!
//! | Word | Header | Slot |
//! |---|---|---|
//! | 0 | `FARR`, then major and minor version as u16 | sequence: 2n − 1 while packet n is written, then 2n |
//! | 1 | epoch | words in the packet |
//! | 2 | number of slots | sum of those words |
//! | 3 | words that a slot can hold | sum of their running sums |
//! | 8 | head: 2n once packet n is whole, plus 1 when the epoch is over | the packet's first word |
//!
//! Packets count from 1, and packet n is in slot n mod slots. Slots start at word 16.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::primitives::{AtomicU64, fence, load_words, store_words};

const MAGIC: u32 = u32::from_le_bytes(*b"FARR");

const SIGNATURE: usize = 0;
const EPOCH: usize = 1;
const SLOTS: usize = 2;
const CAPACITY: usize = 3;
/// On a cache line of its own, which is the only one that an idle reader touches.
const HEAD: usize = 8;
const HEADER_WORDS: usize = 16;

const SEQUENCE: usize = 0;
const LENGTH: usize = 1;
const CHECKSUM: [usize; 2] = [2, 3];
const SLOT_HEADER_WORDS: usize = 8;

/// A ring's dimensions. Each side keeps its own copy, so later damage to the header misleads nobody.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub slots: usize,
    /// Words of packet in a slot.
    pub capacity: usize,
}

impl Shape {
    /// Words in the whole ring, if that can be counted.
    pub fn words(self) -> Option<usize> {
        self.capacity.checked_add(SLOT_HEADER_WORDS)?.checked_mul(self.slots)?.checked_add(HEADER_WORDS)
    }
}

/// How far the writer has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Head(pub u64);

impl Head {
    /// The number of the newest whole packet, or 0.
    pub fn newest(self) -> u64 {
        self.0 >> 1
    }

    pub fn is_closed(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Why some words are not the ring that a reader expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RingError {
    Version { major: u16, minor: u16 },
    Damaged,
}

/// What came of one try at copying a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Read {
    /// The buffer starts with this many words of it.
    Whole(usize),
    /// The writer has taken its slot for a later one.
    Overtaken,
    /// The sequence held still, yet the length or checksum is wrong: somebody else wrote there.
    Damaged,
}

/// A view of words as a ring. It holds no state: the writer counts its own packets, and never reads.
#[derive(Clone, Copy)]
pub(crate) struct Ring<'a> {
    pub words: &'a [AtomicU64],
    pub shape: Shape,
}

impl<'a> Ring<'a> {
    /// Writes the header over zeroes. No reader may learn of the ring until this returns.
    pub fn format(self, epoch: u64, major: u16, minor: u16) {
        self.words[SIGNATURE].store(u64::from(MAGIC) | u64::from(major) << 32 | u64::from(minor) << 48, Relaxed);
        self.words[EPOCH].store(epoch, Relaxed);
        self.words[SLOTS].store(self.shape.slots as u64, Relaxed);
        self.words[CAPACITY].store(self.shape.capacity as u64, Relaxed);
    }

    /// Checks that `words` hold a whole ring of this epoch and major version.
    pub fn open(words: &'a [AtomicU64], epoch: u64, known_major: u16) -> Result<Self, RingError> {
        let header = words.get(..HEADER_WORDS).ok_or(RingError::Damaged)?;
        let signature = header[SIGNATURE].load(Relaxed);
        let (major, minor) = ((signature >> 32) as u16, (signature >> 48) as u16);
        if signature as u32 != MAGIC {
            return Err(RingError::Damaged);
        } else if major != known_major {
            return Err(RingError::Version { major, minor });
        }
        let [slots, capacity] = [SLOTS, CAPACITY].map(|field| header[field].load(Relaxed) as usize);
        let shape = Shape { slots, capacity };
        let fits = slots > 0 && shape.words().is_some_and(|needed| needed <= words.len());
        (fits && header[EPOCH].load(Relaxed) == epoch).then_some(Self { words, shape }).ok_or(RingError::Damaged)
    }

    /// Writes packet `number`, which must follow the last one and fit a slot.
    pub fn write(self, number: u64, packet: &[[u8; 8]]) {
        let (header, body) = self.slot(number);
        header[SEQUENCE].store(2 * number - 1, Relaxed);
        // Whoever sees any store below, and then fences, also sees the odd sequence.
        fence(Release);
        let checksum = store_words(packet, &body[..packet.len()]);
        header[LENGTH].store(packet.len() as u64, Relaxed);
        header[CHECKSUM[0]].store(checksum[0], Relaxed);
        header[CHECKSUM[1]].store(checksum[1], Relaxed);
        header[SEQUENCE].store(2 * number, Relaxed);
        // Whoever sees the new head, and then fences, also sees the whole slot.
        fence(Release);
        self.head_word().store(2 * number, Relaxed);
    }

    /// Tells readers that `newest` was the last packet of this epoch.
    pub fn close(self, newest: u64) {
        self.head_word().store(2 * newest + 1, Release);
    }

    /// The word that changes with every packet, for readers to sleep on.
    pub fn head_word(self) -> &'a AtomicU64 {
        &self.words[HEAD]
    }

    pub fn head(self) -> Head {
        // An acquiring load is not sound on read-only pages. A relaxed one and a fence are.
        let head = self.head_word().load(Relaxed);
        fence(Acquire);
        Head(head)
    }

    /// Copies the packet that `head` names into `buffer`, which grows if it must but never shrinks.
    pub fn read(self, head: Head, buffer: &mut Vec<u64>) -> Read {
        let (header, body) = self.slot(head.newest());
        let copied = body.get(..header[LENGTH].load(Relaxed) as usize).map(|packet| {
            if buffer.len() < packet.len() {
                buffer.resize(packet.len(), 0);
            }
            (packet.len(), load_words(packet, &mut buffer[..packet.len()]))
        });
        let expected = CHECKSUM.map(|field| header[field].load(Relaxed));
        // The head vouched that the packet was whole before the copy, so one look afterwards is enough.
        fence(Acquire);
        match copied {
            _ if header[SEQUENCE].load(Relaxed) != 2 * head.newest() => Read::Overtaken,
            Some((words, checksum)) if checksum == expected => Read::Whole(words),
            _ => Read::Damaged,
        }
    }

    fn slot(self, number: u64) -> (&'a [AtomicU64], &'a [AtomicU64]) {
        let stride = SLOT_HEADER_WORDS + self.shape.capacity;
        let start = HEADER_WORDS + (number % self.shape.slots as u64) as usize * stride;
        self.words[start..][..stride].split_at(SLOT_HEADER_WORDS)
    }
}
