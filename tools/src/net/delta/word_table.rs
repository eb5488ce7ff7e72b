//! A packet represented as tables of 32-bit words, one table for each section.

use farfield_shm::wire::{
    Container, ContainerKind, Header, Instance, MAGIC, MAJOR, Record, Scope, SectionEntry, SectionKind,
};

use super::pose_quantization;

/// What identifies a table from one packet to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableFormat {
    pub kind: SectionKind,
    pub scope: Scope,
    /// Bytes in a record. It is never 0.
    pub stride: u32,
}

impl TableFormat {
    /// Returns whether the rows are instances. Those have an extra word that says how their pose is
    /// [quantized](pose_quantization).
    pub fn has_poses(self) -> bool {
        self.kind == Instance::KIND && self.stride as usize >= size_of::<Instance>()
    }

    /// Returns the number of words in a row.
    pub fn row_words(self) -> usize {
        self.stride.div_ceil(4) as usize + usize::from(self.has_poses())
    }

    /// Returns the number of leading words that form a row's key, which is its cell and space, its entity or its
    /// player.
    pub fn key_words(self) -> usize {
        let words = match self.scope {
            Scope::CELL => 7,
            Scope::ENTITY | Scope::PLAYER => 2,
            _ => 0,
        };
        words.min(self.row_words())
    }
}

/// One section of a packet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WordTable {
    pub format: TableFormat,
    /// The words, in row-major order.
    pub words: Vec<u32>,
}

impl WordTable {
    pub fn rows(&self) -> std::slice::ChunksExact<'_, u32> {
        self.words.chunks_exact(self.format.row_words())
    }

    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, u32> {
        self.words.chunks_exact_mut(self.format.row_words())
    }

    /// Returns whether the rows can be read as `T`.
    pub fn has_records<T: Record>(&self) -> bool {
        self.format.kind == T::KIND && self.format.stride as usize >= size_of::<T>()
    }

    /// Reads a `T` from the start of a row, unless the row is too short.
    pub fn read_record<T: bytemuck::Pod>(row: &[u32]) -> Option<T> {
        bytemuck::cast_slice::<u32, u8>(row).get(..size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// Overwrites the start of a row, in a table that [has records](Self::has_records) of type `T`.
    pub fn write_record<T: Record>(row: &mut [u32], record: &T) {
        bytemuck::cast_slice_mut(row)[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(record));
    }
}

/// The non-empty sections of one packet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PacketTables {
    /// The minor version of its format.
    pub minor: u16,
    pub tables: Vec<WordTable>,
}

impl PacketTables {
    /// Converts the sections of the container in `bytes`. `radius` returns an instance's bounding radius, which decides
    /// how finely its rotation is quantized.
    pub fn from_container(
        container: &Container<'_>,
        bytes: &[u8],
        radius: impl Fn(&Instance) -> f32,
        cell_log2: u32,
    ) -> Self {
        let table = |entry: SectionEntry| {
            let (format, count) =
                (TableFormat { kind: entry.kind, scope: entry.scope, stride: entry.stride }, entry.count);
            let mut table = WordTable { format, words: vec![0; count as usize * format.row_words()] };
            for (row, record) in table.rows_mut().zip(bytes[entry.offset as usize..].chunks(entry.stride as usize)) {
                bytemuck::cast_slice_mut(row)[..record.len()].copy_from_slice(record);
                if let Some(instance) = WordTable::read_record(row).filter(|_| format.has_poses()) {
                    pose_quantization::quantize(row, radius(&instance), cell_log2);
                }
            }
            table
        };
        let sections = container.sections().filter(|entry| entry.count > 0 && entry.stride > 0);
        Self { minor: container.header().minor, tables: sections.map(table).collect() }
    }

    /// Converts the tables back to a packet's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; size_of::<Header>() + self.tables.len() * size_of::<SectionEntry>()];
        let (mut entries, mut scratch) = (Vec::new(), Vec::new());
        for table in &self.tables {
            let TableFormat { kind, scope, stride } = table.format;
            entries.push(SectionEntry {
                kind,
                scope,
                count: table.rows().len() as u32,
                stride,
                offset: bytes.len() as u64,
            });
            for mut row in table.rows() {
                if table.format.has_poses() {
                    row.clone_into(&mut scratch);
                    pose_quantization::dequantize(&mut scratch);
                    row = &scratch;
                }
                bytes.extend_from_slice(&bytemuck::cast_slice(row)[..stride as usize]);
            }
            bytes.resize(bytes.len().next_multiple_of(8), 0);
        }
        let header = Header {
            magic: MAGIC,
            major: MAJOR,
            minor: self.minor,
            kind: ContainerKind::PACKET,
            section_count: entries.len() as u32,
            size: bytes.len() as u64,
        };
        let front = [bytemuck::bytes_of(&header), bytemuck::cast_slice(&entries)].concat();
        bytes[..front.len()].copy_from_slice(&front);
        bytes
    }
}
