//! Parsing of containers, the file format that packets and blobs share. All input is treated as untrusted.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable, pod_read_unaligned};

use super::layout::{open_enum, record};
use super::{Record, Scope, SectionKind};
use crate::limits::MAX_SECTIONS;

/// The first four bytes of every packet and blob.
pub const MAGIC: [u8; 4] = *b"FARF";
/// The format's major version. Different major versions are incompatible.
pub const MAJOR: u16 = 1;
/// The format's minor version, raised when sections or trailing fields are added.
pub const MINOR: u16 = 1;

open_enum! {
    /// What a container holds.
    ContainerKind(u32) {
        /// One tick of a world.
        PACKET = 1,
        /// A node in the tree of static content.
        NODE = 2,
        /// A model: meshes with their materials and transforms.
        MODEL = 3,
        /// Vertices and indices.
        MESH = 4,
        /// A surface material.
        MATERIAL = 5,
        /// An image with its mipmaps.
        TEXTURE = 6,
        /// The rooms and portals of a level.
        ROOMS = 8,
    }
}

impl ContainerKind {
    /// Returns the name that the protocol page and `farfield inspect` use, unless the kind is unknown.
    #[doc(hidden)]
    pub fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::PACKET => "packet",
            Self::NODE => "node",
            Self::MODEL => "model",
            Self::MESH => "mesh",
            Self::MATERIAL => "material",
            Self::TEXTURE => "texture",
            Self::ROOMS => "rooms",
            _ => return None,
        })
    }
}

record! {
    /// The header of a packet or blob. The section table follows it directly.
    #[derive(Clone, Copy, Debug, Pod, Zeroable)]
    #[repr(C)]
    pub struct Header {
        /// Always [`MAGIC`].
        pub magic: [u8; 4] as Text,
        /// The writer's [`MAJOR`].
        pub major: u16,
        /// The writer's [`MINOR`].
        pub minor: u16,
        /// What the container holds.
        pub kind: ContainerKind,
        /// The number of entries in the section table.
        pub section_count: u32,
        /// The size of the whole container in bytes, which is a multiple of 8.
        pub size: u64,
    }
}

record! {
    /// An entry in a container's section table.
    #[derive(Clone, Copy, Debug, Pod, Zeroable)]
    #[repr(C)]
    pub struct SectionEntry {
        /// The type of record that the section holds.
        pub kind: SectionKind,
        /// What the records are keyed by.
        pub scope: Scope,
        /// The number of records.
        pub count: u32,
        /// The distance in bytes from one record to the next.
        pub stride: u32,
        /// The offset in bytes of the first record from the start of the container, which is a multiple of 8.
        pub offset: u64,
    }
}

/// The reason why bytes are not a valid packet or blob.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The bytes don't start with [`MAGIC`].
    #[error("not a Farfield packet or blob")]
    Foreign,
    /// The bytes were written in another major version.
    #[error(
        "written in format {major}.{minor}, but this reader knows format {MAJOR}.{MINOR}; use a reader and a simulation of the same major version"
    )]
    Version {
        /// The writer's major version.
        major: u16,
        /// The writer's minor version.
        minor: u16,
    },
    /// The bytes break a rule of the format.
    #[error("damaged {place}: {problem}")]
    Damaged {
        /// The header or record at fault.
        place: &'static str,
        /// The rule that it breaks.
        problem: &'static str,
    },
}

/// Returns [`FormatError::Damaged`] unless `condition` is true.
pub(super) fn ensure(condition: bool, place: &'static str, problem: &'static str) -> Result<(), FormatError> {
    if condition { Ok(()) } else { Err(FormatError::Damaged { place, problem }) }
}

/// Returns whether the range of `count` items that starts at `first` lies within `len` items.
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
    /// Validates the header and the section table.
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

    /// Returns the header.
    pub fn header(&self) -> Header {
        self.header
    }

    /// Iterates over the section table, including sections of unknown kinds.
    pub fn sections(&self) -> impl Iterator<Item = SectionEntry> + use<'a> {
        let entries = self.bytes[size_of::<Header>()..].chunks_exact(size_of::<SectionEntry>());
        entries.take(self.header.section_count as usize).map(pod_read_unaligned)
    }

    /// Returns the records of the first section of `T`'s kind, or no records if there is no such section.
    pub fn records<T: Record>(&self) -> Result<Records<'a, T>, FormatError> {
        let (bytes, stride) = self.section_bytes(T::KIND, T::NAME, size_of::<T>())?;
        Ok(Records { bytes, stride, record: PhantomData })
    }

    /// Returns the bytes and the stride of the first section of a kind, whose records need `record_size` bytes each.
    #[inline]
    pub(super) fn section_bytes(
        &self,
        kind: SectionKind,
        name: &'static str,
        record_size: usize,
    ) -> Result<(&'a [u8], usize), FormatError> {
        let Some(entry) = self.sections().find(|entry| entry.kind == kind) else {
            return Ok((&[], record_size));
        };
        let stride = entry.stride as usize;
        ensure(stride >= record_size, name, "its stride is less than the record's size")?;
        Ok((&self.bytes[entry.offset as usize..][..entry.count as usize * stride], stride))
    }

    /// Returns the first record of a mandatory section.
    pub(super) fn required<T: Record>(&self) -> Result<T, FormatError> {
        self.records()?.get(0).ok_or(FormatError::Damaged { place: T::NAME, problem: "it is missing" })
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
    /// Returns the number of records.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.stride
    }

    /// Returns whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Returns a copy of the record at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        let rest = self.bytes.get(index.checked_mul(self.stride)?..)?;
        rest.get(..size_of::<T>()).map(pod_read_unaligned)
    }

    /// Iterates over copies of the records, in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + Clone + use<'a, T> {
        self.bytes.chunks_exact(self.stride).map(|record| pod_read_unaligned(&record[..size_of::<T>()]))
    }

    /// Returns up to `count` records, starting at `first`.
    pub fn range(&self, first: u32, count: u32) -> Self {
        let first = (first as usize).min(self.len());
        let count = (count as usize).min(self.len() - first);
        Self { bytes: &self.bytes[first * self.stride..][..count * self.stride], ..*self }
    }

    /// Returns the records tightly packed, for upload to a GPU. They are copied only if a later minor version has
    /// made them wider.
    pub fn packed(&self) -> std::borrow::Cow<'a, [u8]> {
        if self.stride == size_of::<T>() {
            return self.bytes.into();
        }
        self.bytes.chunks_exact(self.stride).flat_map(|record| &record[..size_of::<T>()]).copied().collect()
    }
}
