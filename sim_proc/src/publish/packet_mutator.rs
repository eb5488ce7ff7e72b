//! Applies the `conformance` scene's packet mutations, which are rare cases that every reader must handle.

use bytemuck::{bytes_of, cast_slice};
use farfield_shm::wire::{Container, Header, Scope, SectionEntry, SectionKind};
use farfield_shm::{TransportError, Writer};

use crate::world::PacketMutation;

/// A section kind that no reader knows, from the range reserved for users.
const UNKNOWN: SectionKind = SectionKind(0xFA2F_1E1D);
/// Stands in for the fields of a later version. It reads as NaN or as a huge count, so a reader that uses it fails.
const TAIL: [u8; 8] = [0xFF; 8];

/// Publishes packets, mutating those that ask for it.
#[derive(Debug, Default)]
pub struct PacketMutator {
    /// The previous packet's mutation. A new epoch starts only at the first packet that asks for it.
    last: Option<PacketMutation>,
}

impl PacketMutator {
    /// Publishes a packet, applying `mutation` if there is one.
    pub fn publish(
        &mut self,
        writer: &mut Writer,
        packet: &[u8],
        mutation: Option<PacketMutation>,
    ) -> Result<(), TransportError> {
        let is_new = std::mem::replace(&mut self.last, mutation) != mutation;
        match mutation {
            Some(PacketMutation::Widen) => writer.publish(&widened(packet)),
            Some(PacketMutation::NewEpoch { .. }) if is_new => writer.publish_in_new_epoch(packet),
            _ => writer.publish(packet),
        }
    }
}

/// Returns the packet as a later minor version might write it: with a new section first, and extra bytes on every
/// record.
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
