//! Encoding of packets and blobs.

use bytemuck::{bytes_of, cast_slice, cast_slice_mut};

use super::{ContainerKind, Header, MAGIC, MAJOR, MINOR, Record, SectionEntry};

const WORD: usize = size_of::<u64>();

/// Builds containers in a reused buffer, so it allocates only when a container is its largest so far.
#[derive(Debug, Default)]
pub struct Encoder {
    /// The buffer holds 8-byte words so that every record is aligned.
    buffer: Vec<u64>,
    words_used: usize,
    kind: ContainerKind,
    sections: usize,
    table_capacity: usize,
}

impl Encoder {
    /// Creates an encoder and [begins](Self::begin) its first container.
    pub fn new(kind: ContainerKind, sections: usize) -> Self {
        let mut encoder = Self::default();
        encoder.begin(kind, sections);
        encoder
    }

    /// Starts a container with room in its table for `sections` sections.
    pub fn begin(&mut self, kind: ContainerKind, sections: usize) {
        (self.kind, self.sections, self.table_capacity, self.words_used) = (kind, 0, sections, 0);
        self.allocate(size_of::<Header>() + sections * size_of::<SectionEntry>()).fill(0);
    }

    /// Adds a section with these records. An empty section is omitted.
    ///
    /// # Panics
    /// As [`reserve`](Self::reserve) does.
    pub fn section<T: Record>(&mut self, records: &[T]) -> &mut Self {
        self.reserve(records.len()).copy_from_slice(records);
        self
    }

    /// Adds a section of `count` records for the caller to fill in. Initially they hold stale bytes from earlier
    /// containers.
    ///
    /// # Panics
    /// If the table is full, or `count` doesn't fit 32 bits.
    pub fn reserve<T: Record>(&mut self, count: usize) -> &mut [T] {
        if count == 0 {
            return &mut [];
        }
        assert!(self.sections < self.table_capacity, "more sections than the container was begun with");
        let entry = SectionEntry {
            kind: T::KIND,
            scope: T::SCOPE,
            count: count.try_into().expect("a section holds fewer than 2^32 records"),
            stride: size_of::<T>() as u32,
            offset: (self.words_used * WORD) as u64,
        };
        self.write_at(size_of::<Header>() + self.sections * size_of::<SectionEntry>(), bytes_of(&entry));
        self.sections += 1;
        cast_slice_mut(self.allocate(count * size_of::<T>()))
    }

    /// Writes the header, and returns the finished container.
    pub fn finish(&mut self) -> &[u8] {
        let header = Header {
            magic: MAGIC,
            major: MAJOR,
            minor: MINOR,
            kind: self.kind,
            section_count: self.sections as u32,
            size: (self.words_used * WORD) as u64,
        };
        self.write_at(0, bytes_of(&header));
        cast_slice(&self.buffer[..self.words_used])
    }

    fn write_at(&mut self, offset: usize, bytes: &[u8]) {
        cast_slice_mut(&mut self.buffer)[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Allocates the next `bytes` bytes. The padding after them is zeroed, because a blob's id hashes every byte.
    fn allocate(&mut self, bytes: usize) -> &mut [u8] {
        let start = self.words_used;
        self.words_used += bytes.div_ceil(WORD);
        if self.buffer.len() < self.words_used {
            self.buffer.resize(self.words_used, 0);
        }
        self.buffer[self.words_used - 1] = 0;
        &mut cast_slice_mut(&mut self.buffer[start..self.words_used])[..bytes]
    }
}
