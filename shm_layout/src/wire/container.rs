//! Reading the frame that packets and blobs share. Nothing here trusts its input.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable, pod_read_unaligned};

use super::section::open_enum;
use super::{BlobId, Child, Interior, Look, Material, Part, Record, Scope, SectionKind};
use crate::limits::MAX_SECTIONS;

/// The first four bytes of every packet and blob.
pub const MAGIC: [u8; 4] = *b"FARF";
/// The format's major version. A reader of another one can't read it.
pub const MAJOR: u16 = 1;
/// The format's minor version, raised when sections or trailing fields are added.
pub const MINOR: u16 = 0;

open_enum! {
    /// What a container holds.
    ContainerKind(u32) {
        /// One tick of a world.
        PACKET = 1,
        /// A node in the tree of still content.
        NODE = 2,
        /// Meshes with their materials and places.
        MODEL = 3,
        /// Vertices and indices.
        MESH = 4,
        /// How a surface looks.
        MATERIAL = 5,
        /// An image with its mipmaps.
        TEXTURE = 6,
        /// The rooms and portals of a level.
        ROOMS = 8,
    }
}

/// The start of a packet or blob. The table of sections follows at once.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// Always [`MAGIC`].
    pub magic: [u8; 4],
    /// The writer's [`MAJOR`].
    pub major: u16,
    /// The writer's [`MINOR`].
    pub minor: u16,
    /// What it holds.
    pub kind: ContainerKind,
    /// Entries in the table.
    pub section_count: u32,
    /// Bytes in the whole container: a multiple of 8.
    pub size: u64,
}

/// One entry in the table of sections.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SectionEntry {
    /// Which record it holds.
    pub kind: SectionKind,
    /// Whom the records concern.
    pub scope: Scope,
    /// How many records there are.
    pub count: u32,
    /// Bytes from one record to the next.
    pub stride: u32,
    /// Bytes from the start of the container to the first record: a multiple of 8.
    pub offset: u64,
}

/// Why some bytes are not the packet or blob that they should be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// They don't start with [`MAGIC`].
    #[error("not a Farfield packet or blob")]
    Foreign,
    /// Another major version wrote them.
    #[error(
        "written in format {major}.{minor}, but this reader knows format {MAJOR}.{MINOR}; use a reader and a simulation of the same major version"
    )]
    Version {
        /// The writer's major version.
        major: u16,
        /// The writer's minor version.
        minor: u16,
    },
    /// They break the format's rules.
    #[error("damaged {place}: {problem}")]
    Damaged {
        /// The header or record at fault.
        place: &'static str,
        /// The rule that it breaks.
        problem: &'static str,
    },
}

/// Fails with [`FormatError::Damaged`] unless the rule `holds`.
pub(super) fn ensure(holds: bool, place: &'static str, problem: &'static str) -> Result<(), FormatError> {
    if holds { Ok(()) } else { Err(FormatError::Damaged { place, problem }) }
}

/// Whether `count` items from `first` lie within `len` items.
pub(super) fn within(first: u32, count: u32, len: usize) -> bool {
    u64::from(first) + u64::from(count) <= len as u64
}

/// A packet or blob whose sections are known to lie within its bytes.
#[derive(Clone, Copy, Debug)]
pub struct Container<'a> {
    header: Header,
    bytes: &'a [u8],
}

impl<'a> Container<'a> {
    /// Checks the header and the table of sections.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        if !bytes.starts_with(&MAGIC) {
            return Err(FormatError::Foreign);
        }
        ensure(bytes.len() >= size_of::<Header>(), "header", "it is cut short")?;
        let header: Header = pod_read_unaligned(&bytes[..size_of::<Header>()]);
        if header.major != MAJOR {
            return Err(FormatError::Version { major: header.major, minor: header.minor });
        }
        ensure(header.size == bytes.len() as u64, "header", "its size is not the container's")?;
        let count = header.section_count as usize;
        ensure(count <= MAX_SECTIONS, "header", "it has too many sections: over 256")?;
        let table_end = size_of::<Header>() + count * size_of::<SectionEntry>();
        ensure(table_end <= bytes.len(), "section table", "it is cut short")?;

        let container = Self { header, bytes };
        for entry in container.sections() {
            let end = entry.offset.checked_add(u64::from(entry.count) * u64::from(entry.stride));
            ensure(end.is_some_and(|end| end <= header.size), "section table", "a section runs past the end")?;
        }
        Ok(container)
    }

    pub(super) fn parse_as(bytes: &'a [u8], kind: ContainerKind) -> Result<Self, FormatError> {
        let container = Self::parse(bytes)?;
        ensure(container.header.kind == kind, "header", "it holds another kind of content")?;
        Ok(container)
    }

    /// The header.
    pub fn header(&self) -> Header {
        self.header
    }

    /// The table of sections, those of unknown kinds included.
    pub fn sections(&self) -> impl Iterator<Item = SectionEntry> + use<'a> {
        let entries = self.bytes[size_of::<Header>()..].chunks_exact(size_of::<SectionEntry>());
        entries.take(self.header.section_count as usize).map(pod_read_unaligned)
    }

    /// The records of the first section of `T`'s kind. An absent section has none.
    pub fn records<T: Record>(&self) -> Result<Records<'a, T>, FormatError> {
        let Some(entry) = self.sections().find(|entry| entry.kind == T::KIND) else {
            return Ok(Records::default());
        };
        let stride = entry.stride as usize;
        ensure(stride >= size_of::<T>(), T::NAME, "its stride is less than the record's size")?;
        let bytes = &self.bytes[entry.offset as usize..][..entry.count as usize * stride];
        Ok(Records { bytes, stride, record: PhantomData })
    }

    /// The record of a section that must be there.
    pub(super) fn required<T: Record>(&self) -> Result<T, FormatError> {
        self.records()?.get(0).ok_or(FormatError::Damaged { place: T::NAME, problem: "it is missing" })
    }

    /// The blobs that this one names directly, but for a packet's root. There may be repeats.
    pub fn references(&self) -> Result<Vec<BlobId>, FormatError> {
        let models = self.records::<Look>()?.iter().map(|look| look.model);
        let nodes = self.records::<Child>()?.iter().flat_map(|child| [child.node, child.proxy]);
        let parts = self.records::<Part>()?.iter().flat_map(|part| [part.mesh, part.material]);
        let maps = self.records::<Material>()?.iter().flat_map(|material| material.maps().map(|map| map.texture));
        let rooms = self.records::<Interior>()?.iter().map(|interior| interior.rooms);
        Ok(models.chain(nodes).chain(rooms).chain(parts).chain(maps).filter_map(BlobId::some).collect())
    }
}

/// The records of one section, read in place whatever their stride and alignment.
#[derive(Clone, Copy, Debug)]
pub struct Records<'a, T> {
    bytes: &'a [u8],
    stride: usize,
    record: PhantomData<T>,
}

impl<T: Record> Default for Records<'_, T> {
    fn default() -> Self {
        Self { bytes: &[], stride: size_of::<T>(), record: PhantomData }
    }
}

impl<'a, T: Record> Records<'a, T> {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.stride
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// A copy of the record at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        let rest = self.bytes.get(index.checked_mul(self.stride)?..)?;
        rest.get(..size_of::<T>()).map(pod_read_unaligned)
    }

    /// Copies of the records, in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + Clone + use<'a, T> {
        self.bytes.chunks_exact(self.stride).map(|record| pod_read_unaligned(&record[..size_of::<T>()]))
    }

    /// Up to `count` records, from `first` on.
    pub fn range(&self, first: u32, count: u32) -> Self {
        let first = (first as usize).min(self.len());
        let count = (count as usize).min(self.len() - first);
        Self { bytes: &self.bytes[first * self.stride..][..count * self.stride], ..*self }
    }

    /// The records packed end to end, as a GPU takes them. They are copied only if a later minor
    /// version has widened them.
    pub fn packed(&self) -> std::borrow::Cow<'a, [u8]> {
        if self.stride == size_of::<T>() {
            return self.bytes.into();
        }
        self.bytes.chunks_exact(self.stride).flat_map(|record| &record[..size_of::<T>()]).copied().collect()
    }
}
