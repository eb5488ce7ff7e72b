//! Stepping through a file whose counts can't be trusted. Nothing is copied or allocated.

use farfield_shm::coords::Convention;
use glam::DVec3;

use crate::content::Invalid;

const CURE: &str = "copy the file again, or export it again from its editor";

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// Where `rest` starts in the file.
    pub offset: usize,
    rest: &'a [u8],
}

/// Records of one size, which are known to lie within the file.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub whole: Row<'a>,
    stride: usize,
}

/// One record. Its readers take a byte offset within it.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub offset: usize,
    pub bytes: &'a [u8],
}

/// A fault of the file at `offset`. `problem` follows "it has".
pub(super) fn damaged(offset: usize, problem: impl std::fmt::Display) -> Invalid {
    Invalid::new("", format!("has {problem}, at offset {offset}"), CURE)
}

/// A file that has more `things` than the `limit`, by the count at `offset`.
pub(super) fn too_many(offset: usize, limit: usize, things: &str) -> Invalid {
    Invalid::new("", format!("has over {limit} {things}, at offset {offset}"), "split it into several levels")
}

impl<'a> Cursor<'a> {
    pub fn new(Row { offset, bytes }: Row<'a>) -> Self {
        Self { offset, rest: bytes }
    }

    pub fn row(&mut self, size: usize, what: &str) -> Result<Row<'a>, Invalid> {
        let Some((bytes, rest)) = self.rest.split_at_checked(size) else {
            let (offset, left) = (self.offset, self.rest.len());
            let problem =
                format!("is cut short at offset {offset}: {size} bytes of {what} are due, and {left} are left");
            return Err(Invalid::new("", problem, CURE));
        };
        let row = Row { offset: self.offset, bytes };
        (self.offset, self.rest) = (self.offset + size, rest);
        Ok(row)
    }

    /// `count` records of `stride` bytes, whose count was read at the offset `counted`.
    pub fn table(&mut self, count: usize, stride: usize, what: &str, counted: usize) -> Result<Table<'a>, Invalid> {
        let (size, left) = (count.saturating_mul(stride), self.rest.len());
        if size > left {
            let problem = format!(
                "is cut short or damaged: the count at offset {counted} calls for {count} {what}, which take {size} \
                 bytes, and {left} are left"
            );
            return Err(Invalid::new("", problem, CURE));
        }
        Ok(Table { whole: self.row(size, what)?, stride })
    }

    /// Records that follow a 16-bit count.
    pub fn short_list(&mut self, stride: usize, what: &str) -> Result<Table<'a>, Invalid> {
        let count = self.row(2, what)?;
        self.table(count.index(0), stride, what, count.offset)
    }

    /// Records that follow a 32-bit count.
    pub fn list(&mut self, stride: usize, what: &str) -> Result<Table<'a>, Invalid> {
        let count = self.row(4, what)?;
        self.table(count.u32(0) as usize, stride, what, count.offset)
    }
}

impl<'a> Table<'a> {
    pub fn len(self) -> usize {
        self.whole.bytes.len() / self.stride
    }

    pub fn get(self, index: usize) -> Option<Row<'a>> {
        let start = (index < self.len()).then(|| index * self.stride)?;
        Some(Row { offset: self.whole.offset + start, bytes: &self.whole.bytes[start..][..self.stride] })
    }

    /// The record that the field at `offset` names.
    pub fn named(self, index: usize, what: &str, offset: usize) -> Result<Row<'a>, Invalid> {
        self.get(index).ok_or_else(|| damaged(offset, format_args!("a use of {what} {index} of {}", self.len())))
    }

    pub fn rows(self) -> impl Iterator<Item = Row<'a>> {
        (0..self.len()).filter_map(move |index| self.get(index))
    }
}

impl Row<'_> {
    pub fn u16(self, at: usize) -> u16 {
        u16::from_le_bytes([self.bytes[at], self.bytes[at + 1]])
    }

    pub fn i16(self, at: usize) -> i16 {
        self.u16(at).cast_signed()
    }

    pub fn index(self, at: usize) -> usize {
        self.u16(at).into()
    }

    pub fn u32(self, at: usize) -> u32 {
        u32::from(self.u16(at)) | u32::from(self.u16(at + 2)) << 16
    }

    pub fn i32(self, at: usize) -> i32 {
        self.u32(at).cast_signed()
    }

    /// Three 16-bit coordinates, in native axes and metres.
    pub fn short_vector(self, at: usize) -> DVec3 {
        native([0, 2, 4].map(|field| self.i16(at + field).into()))
    }

    /// Three 32-bit coordinates, in native axes and metres.
    pub fn point(self, at: usize) -> DVec3 {
        native([0, 4, 8].map(|field| self.i32(at + field).into()))
    }
}

/// A point of the file's, in native axes and metres.
pub(super) fn native(point: [f64; 3]) -> DVec3 {
    Convention::Sector.to_native().point(point.into())
}
