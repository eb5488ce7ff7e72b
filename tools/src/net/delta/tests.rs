use farfield_shm::coords::{Cell, SpaceId};
use farfield_shm::wire::{self, ContainerKind, EntityId, Group, Instance, Packet, PacketInfo, RoomId};
use glam::{Quat, Vec3};

use super::*;

/// A record of an unknown section, whose stride isn't a whole number of words.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Odd([u8; 11]);

impl wire::Record for Odd {
    const KIND: wire::SectionKind = wire::SectionKind(70_000);
    const SCOPE: wire::Scope = wire::Scope::ENTITY;
    const NAME: &'static str = "Odd";
}

/// Thirty bodies that fall and tumble. They share one cell, but not a space or a room, and every seventh
/// tick some come, go, or move to the next group.
fn packet(tick: u64) -> Vec<u8> {
    let (seconds, phase) = (tick as f32 / 60.0, tick / 7);
    let (mut groups, mut instances) = (Vec::new(), Vec::new());
    for (number, (space, room)) in (0..).zip([(0, 0), (0, 5), (3, 0)]) {
        let first = instances.len() as u32;
        let ids =
            (1..=30_u64).filter(|id| id % 11 != phase % 11 && (id + phase * u64::from(id % 5 == 0)) % 3 == number);
        instances.extend(ids.map(|id| Instance {
            id: EntityId(id << 31),
            offset: Vec3::new(id as f32 * 8.0 + seconds, 200.0 - 4.9 * seconds * seconds, 0.001 * seconds),
            rotation: Quat::from_axis_angle(Vec3::new(1.0, id as f32, 3.0).normalize(), 5.0 * seconds).to_array(),
            scale: Vec3::splat(id as f32),
            ..Instance::default()
        }));
        let (cell, count) = (Cell([-1, 1 << 60, 0]), instances.len() as u32 - first);
        groups.push(Group { cell, space: SpaceId(space), room: RoomId(room), first, count, ..Group::default() });
    }
    let info = PacketInfo { tick, tick_seconds: 1.0 / 60.0, cell_size_log2: 8, ..PacketInfo::default() };
    let odd = vec![Odd([tick as u8; 11]); phase as usize % 3];
    let mut encoder = wire::Encoder::new(ContainerKind::PACKET, 4);
    encoder.section(&[info]).section(&odd).section(&groups).section(&instances).finish().to_vec()
}

fn tables(bytes: &[u8]) -> PacketTables {
    PacketTables::from_container(&Packet::parse(bytes).unwrap().container, bytes, |instance| instance.scale.x, 8)
}

#[test]
fn poses_arrive_within_a_twentieth_of_a_millimetre_at_the_rim_and_all_else_exactly() {
    let (mut encoder, mut decoder) = (DeltaEncoder::default(), DeltaDecoder::default());
    // Packets are skipped and repeated, and the clock is set back.
    for tick in (0..40).chain([40, 40, 43, 49, 50, 3, 4, 5, 100]) {
        let bytes = packet(tick);
        let arrived = decoder.decode(&encoder.encode(&tables(&bytes), tick)).unwrap().to_bytes();
        let [sent, got] = [&bytes, &arrived].map(|bytes| Packet::parse(bytes).unwrap());
        assert_eq!((got.info, got.moving.instances.len()), (sent.info, sent.moving.instances.len()));
        assert!(got.moving.groups.iter().eq(sent.moving.groups.iter()));
        assert!(got.container.records::<Odd>().unwrap().iter().eq(sent.container.records().unwrap().iter()));
        for (got, sent) in got.moving.instances.iter().zip(sent.moving.instances.iter()) {
            let rim = |of: &Instance| Quat::from_array(of.rotation).as_dquat() * glam::DVec3::X * f64::from(of.scale.x);
            let error = f64::from(got.offset.distance(sent.offset)) + rim(&got).distance(rim(&sent));
            assert!(error < 5e-5, "{error} m at tick {tick}");
            assert_eq!(Instance { offset: sent.offset, rotation: sent.rotation, ..got }, sent);
        }
    }
}

#[test]
fn tumbling_bodies_cost_under_sixteen_bytes_even_undeflated_and_static_ones_nothing() {
    let mut encoder = DeltaEncoder::default();
    let sizes: Vec<_> = (0..40).map(|tick| encoder.encode(&tables(&packet(tick)), tick).len()).collect();
    let per_body = sizes[2..].iter().sum::<usize>() as f64 / 38.0 / 27.0;
    assert!(per_body < 16.0 && sizes[0] > 27 * 16, "{per_body} bytes a body, after {} at first", sizes[0]);
    let sizes = [40, 41, 42].map(|tick| encoder.encode(&tables(&packet(0)), tick).len());
    assert!(sizes[2] <= 6, "{sizes:?}");
}

#[test]
fn steady_motion_has_no_residuals_however_many_packets_are_skipped() {
    let mut encoder = DeltaEncoder::default();
    let sizes = [1, 2, 3, 9, 11, 12].map(|tick| {
        let info = PacketInfo { tick, tick_seconds: 1.0, ..PacketInfo::default() };
        let body = Instance { offset: Vec3::new(1.0, -2.0, 0.25) * tick as f32, ..Instance::default() };
        let bytes = wire::Encoder::new(ContainerKind::PACKET, 2).section(&[info]).section(&[body]).finish().to_vec();
        encoder.encode(&tables(&bytes), tick).len()
    });
    // The two numbers of the extrapolation, the flag and one run of zeroes.
    assert!(sizes[1] > 5 && sizes[2..] == [5; 4], "{sizes:?}");
}

#[test]
fn offsets_far_outside_their_cell_keep_their_size() {
    for metres in [-3e4, 7e12, 1e30] {
        let mut row = [0; 17];
        WordTable::write_record(&mut row, &Instance { offset: Vec3::X * metres, ..Instance::default() });
        pose_quantization::quantize(&mut row, 1.0, 8);
        pose_quantization::dequantize(&mut row);
        assert_eq!(WordTable::read_record::<Instance>(&row).unwrap().offset, Vec3::X * metres);
    }
}

#[test]
fn damaged_deltas_are_refused_or_give_some_packet_but_never_a_panic() {
    let mut encoder = DeltaEncoder::default();
    let [first, second] = [6, 7].map(|tick| encoder.encode(&tables(&packet(tick)), tick));
    let mut refused = 0;
    for at in 0..second.len().min(150) {
        for byte in [0, 0x7f, 0xff] {
            let (mut decoder, mut damaged) = (DeltaDecoder::default(), second.clone());
            decoder.decode(&first).unwrap();
            damaged[at] = byte;
            match decoder.decode(&damaged) {
                Ok(tables) => drop(Packet::parse(&tables.to_bytes())),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 100, "{refused}");
    // One section of 2³² − 1 records of 64 bytes.
    let huge = [0, 1, 1, 0, 1, 18, 2, 64, 0xff, 0xff, 0xff, 0xff, 0x0f];
    assert_eq!(DeltaDecoder::default().decode(&huge), Err("a packet is over the limit of 16777216 words".into()));
}
