//! A bounds-checked cursor over a `.phd` file, whose counts can't be trusted. Nothing is copied or allocated.

use farfield_shm::coords::Convention;
use glam::DVec3;

use crate::content::Invalid;

const HELP: &str = "copy the file again, or export it again from its editor";

#[derive(Clone, Copy)]
pub(super) struct PhdCursor<'a> {
    /// The offset of `rest` in the file.
    pub offset: usize,
    rest: &'a [u8],
}

/// An array of fixed-size records that is known to lie within the file.
#[derive(Clone, Copy)]
pub(super) struct PhdTable<'a> {
    pub whole: PhdRecord<'a>,
    stride: usize,
}

/// One record. Its methods take a byte offset within it.
#[derive(Clone, Copy)]
pub(super) struct PhdRecord<'a> {
    pub offset: usize,
    pub bytes: &'a [u8],
}

/// Returns an error at `offset` in the file. `problem` completes a sentence that starts "it has".
pub(super) fn damaged(offset: usize, problem: impl std::fmt::Display) -> Invalid {
    Invalid::new("", format!("has {problem}, at offset {offset}"), HELP)
}

/// Returns the error for a count at `offset` that exceeds `limit`.
pub(super) fn too_many(offset: usize, limit: usize, things: &str) -> Invalid {
    Invalid::new("", format!("has over {limit} {things}, at offset {offset}"), "split it into several levels")
}

impl<'a> PhdCursor<'a> {
    pub fn new(PhdRecord { offset, bytes }: PhdRecord<'a>) -> Self {
        Self { offset, rest: bytes }
    }

    pub fn row(&mut self, size: usize, what: &str) -> Result<PhdRecord<'a>, Invalid> {
        let Some((bytes, rest)) = self.rest.split_at_checked(size) else {
            let (offset, left) = (self.offset, self.rest.len());
            let problem =
                format!("is cut short at offset {offset}: {size} bytes of {what} are due, and {left} are left");
            return Err(Invalid::new("", problem, HELP));
        };
        let row = PhdRecord { offset: self.offset, bytes };
        (self.offset, self.rest) = (self.offset + size, rest);
        Ok(row)
    }

    /// Reads `count` records of `stride` bytes. `counted` is the offset of the count, for errors.
    pub fn table(&mut self, count: usize, stride: usize, what: &str, counted: usize) -> Result<PhdTable<'a>, Invalid> {
        let (size, left) = (count.saturating_mul(stride), self.rest.len());
        if size > left {
            let problem = format!(
                "is cut short or damaged: the count at offset {counted} calls for {count} {what}, which take {size} \
                 bytes, and {left} are left"
            );
            return Err(Invalid::new("", problem, HELP));
        }
        Ok(PhdTable { whole: self.row(size, what)?, stride })
    }

    /// Reads a 16-bit count, and that many records.
    pub fn short_list(&mut self, stride: usize, what: &str) -> Result<PhdTable<'a>, Invalid> {
        let count = self.row(2, what)?;
        self.table(count.index(0), stride, what, count.offset)
    }

    /// Reads a 32-bit count, and that many records.
    pub fn list(&mut self, stride: usize, what: &str) -> Result<PhdTable<'a>, Invalid> {
        let count = self.row(4, what)?;
        self.table(count.u32(0) as usize, stride, what, count.offset)
    }
}

impl<'a> PhdTable<'a> {
    pub fn len(self) -> usize {
        self.whole.bytes.len() / self.stride
    }

    pub fn get(self, index: usize) -> Option<PhdRecord<'a>> {
        let start = (index < self.len()).then(|| index * self.stride)?;
        Some(PhdRecord { offset: self.whole.offset + start, bytes: &self.whole.bytes[start..][..self.stride] })
    }

    /// Returns the record with this index, which was read from the field at `offset`.
    pub fn named(self, index: usize, what: &str, offset: usize) -> Result<PhdRecord<'a>, Invalid> {
        self.get(index).ok_or_else(|| damaged(offset, format_args!("a use of {what} {index} of {}", self.len())))
    }

    pub fn rows(self) -> impl Iterator<Item = PhdRecord<'a>> {
        (0..self.len()).filter_map(move |index| self.get(index))
    }
}

impl PhdRecord<'_> {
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

    /// Reads three 16-bit coordinates, and converts them to native axes and metres.
    pub fn short_vector(self, at: usize) -> DVec3 {
        native([0, 2, 4].map(|field| self.i16(at + field).into()))
    }

    /// Reads three 32-bit coordinates, and converts them to native axes and metres.
    pub fn point(self, at: usize) -> DVec3 {
        native([0, 4, 8].map(|field| self.i32(at + field).into()))
    }
}

/// Converts a point from the file's axes and units to native axes and metres.
pub(super) fn native(point: [f64; 3]) -> DVec3 {
    Convention::Sector.to_native().point(point.into())
}
