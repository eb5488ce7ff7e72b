//! A packet as tables of words.

use farfield_shm::wire::{
    Container, ContainerKind, Header, Instance, MAGIC, MAJOR, Record, Scope, SectionEntry, SectionKind,
};

use super::pose;

/// What a table keeps from one packet to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub kind: SectionKind,
    pub scope: Scope,
    /// Bytes in a record. Never 0.
    pub stride: u32,
}

impl Shape {
    /// Whether its rows are instances, which end with a word that says how their [pose] is rounded.
    pub fn has_poses(self) -> bool {
        self.kind == Instance::KIND && self.stride as usize >= size_of::<Instance>()
    }

    /// Words in a row.
    pub fn width(self) -> usize {
        self.stride.div_ceil(4) as usize + usize::from(self.has_poses())
    }

    /// The first words of a row, which say whom it concerns.
    pub fn key_words(self) -> usize {
        let words = match self.scope {
            Scope::CELL => 7,
            Scope::ENTITY | Scope::PLAYER => 2,
            _ => 0,
        };
        words.min(self.width())
    }
}

/// One section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub shape: Shape,
    /// Row after row.
    pub words: Vec<u32>,
}

impl Table {
    pub fn rows(&self) -> std::slice::ChunksExact<'_, u32> {
        self.words.chunks_exact(self.shape.width())
    }

    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, u32> {
        self.words.chunks_exact_mut(self.shape.width())
    }

    /// Whether its rows can be read as `T`.
    pub fn holds<T: Record>(&self) -> bool {
        self.shape.kind == T::KIND && self.shape.stride as usize >= size_of::<T>()
    }

    /// What a row starts with, unless it is too short.
    pub fn start<T: bytemuck::Pod>(row: &[u32]) -> Option<T> {
        bytemuck::cast_slice::<u32, u8>(row).get(..size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// Replaces the start of a row that [holds](Self::holds) a `T`.
    pub fn set<T: Record>(row: &mut [u32], record: &T) {
        bytemuck::cast_slice_mut(row)[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(record));
    }
}

/// One packet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sheet {
    /// The minor version of its format.
    pub minor: u16,
    pub tables: Vec<Table>,
}

impl Sheet {
    /// The sections of the container in `bytes`. `radius` gives the reach of an instance from its
    /// position, by which its pose is rounded.
    pub fn of(container: &Container<'_>, bytes: &[u8], radius: impl Fn(&Instance) -> f32, cell_log2: u32) -> Self {
        let table = |entry: SectionEntry| {
            let (shape, count) = (Shape { kind: entry.kind, scope: entry.scope, stride: entry.stride }, entry.count);
            let mut table = Table { shape, words: vec![0; count as usize * shape.width()] };
            for (row, record) in table.rows_mut().zip(bytes[entry.offset as usize..].chunks(entry.stride as usize)) {
                bytemuck::cast_slice_mut(row)[..record.len()].copy_from_slice(record);
                if let Some(instance) = Table::start(row).filter(|_| shape.has_poses()) {
                    pose::round(row, radius(&instance), cell_log2);
                }
            }
            table
        };
        let sections = container.sections().filter(|entry| entry.count > 0 && entry.stride > 0);
        Self { minor: container.header().minor, tables: sections.map(table).collect() }
    }

    /// As a container again.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; size_of::<Header>() + self.tables.len() * size_of::<SectionEntry>()];
        let (mut entries, mut spare) = (Vec::new(), Vec::new());
        for table in &self.tables {
            let Shape { kind, scope, stride } = table.shape;
            entries.push(SectionEntry {
                kind,
                scope,
                count: table.rows().len() as u32,
                stride,
                offset: bytes.len() as u64,
            });
            for mut row in table.rows() {
                if table.shape.has_poses() {
                    row.clone_into(&mut spare);
                    pose::restore(&mut spare);
                    row = &spare;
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
