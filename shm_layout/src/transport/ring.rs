//! The packet ring buffer, in which a seqlock guards each slot. The one writer never waits, and readers never write.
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
/// The head has a cache line of its own, which is the only one that an idle reader touches.
const HEAD: usize = 8;
const HEADER_WORDS: usize = 16;

const SEQUENCE: usize = 0;
const LENGTH: usize = 1;
const CHECKSUM: [usize; 2] = [2, 3];
const SLOT_HEADER_WORDS: usize = 8;

/// A ring's dimensions. Each side keeps its own copy, so later damage to the header can't affect it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RingLayout {
    pub slots: usize,
    /// The size of the largest packet that a slot holds, in words.
    pub capacity: usize,
}

impl RingLayout {
    /// Returns the size of the whole ring in words, or `None` on overflow.
    pub fn words(self) -> Option<usize> {
        self.capacity.checked_add(SLOT_HEADER_WORDS)?.checked_mul(self.slots)?.checked_add(HEADER_WORDS)
    }
}

/// The value of a ring's head word: the newest packet's number, and whether the ring is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Head(pub u64);

impl Head {
    /// Returns the number of the newest complete packet, or 0 if there is none.
    pub fn newest(self) -> u64 {
        self.0 >> 1
    }

    pub fn is_closed(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Why a segment doesn't hold the ring that a reader expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RingError {
    Version { major: u16, minor: u16 },
    Damaged,
}

/// The outcome of one attempt to copy a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReadOutcome {
    /// The packet is at the start of the buffer, and has this many words.
    Complete(usize),
    /// The writer has reused the slot for a later packet.
    Lapped,
    /// The sequence number didn't change, yet the length or checksum is wrong, so another process has written to the
    /// slot.
    Damaged,
}

/// A view of shared words as a ring. It holds no state: the writer counts its own packets, and never reads the ring.
#[derive(Clone, Copy)]
pub(crate) struct Ring<'a> {
    pub words: &'a [AtomicU64],
    pub layout: RingLayout,
}

impl<'a> Ring<'a> {
    /// Writes the header into zeroed memory. No reader may learn of the ring until this returns.
    pub fn initialise(self, epoch: u64, major: u16, minor: u16) {
        self.words[SIGNATURE].store(u64::from(MAGIC) | u64::from(major) << 32 | u64::from(minor) << 48, Relaxed);
        self.words[EPOCH].store(epoch, Relaxed);
        self.words[SLOTS].store(self.layout.slots as u64, Relaxed);
        self.words[CAPACITY].store(self.layout.capacity as u64, Relaxed);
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
        let layout = RingLayout { slots, capacity };
        let fits = slots > 0 && layout.words().is_some_and(|needed| needed <= words.len());
        (fits && header[EPOCH].load(Relaxed) == epoch).then_some(Self { words, layout }).ok_or(RingError::Damaged)
    }

    /// Writes packet `number`, which must follow the last one and fit a slot.
    pub fn write(self, number: u64, packet: &[[u8; 8]]) {
        let (header, body) = self.slot(number);
        header[SEQUENCE].store(2 * number - 1, Relaxed);
        // A reader that sees any store below, and then fences, also sees the odd sequence number.
        fence(Release);
        let checksum = store_words(packet, &body[..packet.len()]);
        header[LENGTH].store(packet.len() as u64, Relaxed);
        header[CHECKSUM[0]].store(checksum[0], Relaxed);
        header[CHECKSUM[1]].store(checksum[1], Relaxed);
        header[SEQUENCE].store(2 * number, Relaxed);
        // A reader that sees the new head, and then fences, also sees the whole slot.
        fence(Release);
        self.head_word().store(2 * number, Relaxed);
    }

    /// Tells readers that `newest` was the last packet of this epoch.
    pub fn close(self, newest: u64) {
        self.head_word().store(2 * newest + 1, Release);
    }

    /// Returns the word that changes with every packet, on which readers wait.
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
    pub fn read(self, head: Head, buffer: &mut Vec<u64>) -> ReadOutcome {
        let (header, body) = self.slot(head.newest());
        let copied = body.get(..header[LENGTH].load(Relaxed) as usize).map(|packet| {
            if buffer.len() < packet.len() {
                buffer.resize(packet.len(), 0);
            }
            (packet.len(), load_words(packet, &mut buffer[..packet.len()]))
        });
        let expected = CHECKSUM.map(|field| header[field].load(Relaxed));
        // The head shows that the packet was complete before the copy, so one check of the sequence afterwards is
        // enough.
        fence(Acquire);
        match copied {
            _ if header[SEQUENCE].load(Relaxed) != 2 * head.newest() => ReadOutcome::Lapped,
            Some((words, checksum)) if checksum == expected => ReadOutcome::Complete(words),
            _ => ReadOutcome::Damaged,
        }
    }

    fn slot(self, number: u64) -> (&'a [AtomicU64], &'a [AtomicU64]) {
        let stride = SLOT_HEADER_WORDS + self.layout.capacity;
        let start = HEADER_WORDS + (number % self.layout.slots as u64) as usize * stride;
        self.words[start..][..stride].split_at(SLOT_HEADER_WORDS)
    }
}
