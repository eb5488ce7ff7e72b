//! A writer that publishes as fast as it can, and readers in other processes that can't keep up.

use bytemuck::{Pod, Zeroable};
use farfield_shm::wire::{ContainerKind, Encoder, Packet, Record, Scope, SectionKind};
use farfield_shm::{Reader, WorldName, Writer};

use crate::support::{DEADLINE, Helper, info, is_helper, private_world};

const READERS: u64 = 2;
const PACKETS_READ: u64 = 1_000_000;

/// A filler section, in which every byte is the low byte of the packet's tick.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Filler([u8; 1024]);

impl Record for Filler {
    const KIND: SectionKind = SectionKind(65_536);
    const SCOPE: Scope = Scope::WORLD;
    const NAME: &str = "Filler";
}

/// Successive packets in one slot differ in their length and in every byte of filler.
fn packet(tick: u64) -> Vec<u8> {
    let fillers = vec![Filler([tick as u8; 1024]); 1 + tick as usize % 4];
    Encoder::new(ContainerKind::PACKET, 2).section(&[info(tick)]).section(&fillers).finish().to_vec()
}

fn all_packets() -> Vec<Vec<u8>> {
    (0..256).map(packet).collect()
}

fn is_whole(bytes: &[u8], tick: u64, published: &[Vec<u8>]) -> bool {
    bytes == published[tick as usize]
}

#[test]
fn a_million_packets_read_by_lapped_readers_are_all_whole() {
    if is_helper() {
        return read_a_share();
    }
    let (_runtime, name) = private_world();
    let mut writer = Writer::create(&name).unwrap();
    let mut readers: Vec<_> = (0..READERS).map(|_| Helper::start(&name)).collect();
    let packets = all_packets();
    while !readers.is_empty() {
        packets.iter().for_each(|packet| writer.publish(packet).unwrap());
        readers.retain_mut(|reader| reader.0.try_wait().unwrap().inspect(|status| assert!(status.success())).is_none());
    }
}

fn read_a_share() {
    let (mut reader, published) = (Reader::new(&WorldName::default()), all_packets());
    for _ in 0..PACKETS_READ / READERS {
        let tick = reader.wait(DEADLINE).expect("the writer goes on").info.tick;
        assert!(is_whole(reader.packet_bytes().unwrap(), tick, &published));
    }
    let stats = reader.stats();
    assert_eq!(stats.rejected, 0, "the sequence let through what the checksum then caught");
    assert!(stats.lapped > 0, "the writer never came round in mid-copy: {stats:?}");
}

#[test]
fn a_torn_packet_would_be_noticed() {
    let (mut torn, later) = (packet(4), packet(16));
    torn[600..].copy_from_slice(&later[600..]);
    assert!(!is_whole(&torn, Packet::parse(&torn).unwrap().info.tick, &all_packets()));
}
