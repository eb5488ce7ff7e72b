//! What the `conformance` scene does to its packets: things that readers must bear, and that are otherwise rare.

use bytemuck::{bytes_of, cast_slice};
use farfield_shm::wire::{Container, Header, Scope, SectionEntry, SectionKind};
use farfield_shm::{TransportError, Writer};

use crate::world::Drill;

/// From the range that is left to users.
const UNKNOWN: SectionKind = SectionKind(0xFA2F_1E1D);
/// Stands for the fields of a later version. As a float it is not a number, and as a count it is vast.
const TAIL: [u8; 8] = [0xFF; 8];

#[derive(Debug, Default)]
pub struct Drills {
    last: Option<Drill>,
}

impl Drills {
    /// Publishes a packet, after `drill` if there is one.
    pub fn publish(&mut self, writer: &mut Writer, packet: &[u8], drill: Option<Drill>) -> Result<(), TransportError> {
        let is_new = std::mem::replace(&mut self.last, drill) != drill;
        match drill {
            Some(Drill::Widen) => writer.publish(&widened(packet)),
            Some(Drill::NewEpoch { .. }) if is_new => writer.publish_in_new_epoch(packet),
            _ => writer.publish(packet),
        }
    }
}

/// The packet as a later minor version might write it: with a new section first, and a tail on every record.
fn widened(packet: &[u8]) -> Vec<u8> {
    let container = Container::parse(packet).expect("the encoder made it");
    let unknown = SectionEntry { kind: UNKNOWN, scope: Scope::WORLD, count: 3, stride: 5, offset: 0 };
    let mut table: Vec<_> = std::iter::once(unknown).chain(container.sections()).collect();
    let mut bytes = vec![0; size_of::<Header>() + size_of_val(&table[..])];
    for entry in &mut table {
        let (start, stride) = (std::mem::replace(&mut entry.offset, bytes.len() as u64), entry.stride as usize);
        for record in packet[start as usize..].chunks(stride).take(entry.count as usize) {
            bytes.extend(record.iter().chain(&TAIL));
        }
        entry.stride += TAIL.len() as u32;
        bytes.resize(bytes.len().next_multiple_of(8), 0);
    }
    let before = container.header();
    let header =
        Header { minor: before.minor + 1, section_count: table.len() as u32, size: bytes.len() as u64, ..before };
    let front = [bytes_of(&header), cast_slice(&table)].concat();
    bytes[..front.len()].copy_from_slice(&front);
    bytes
}
