//! What it costs to hand a packet from a simulation to a renderer, beside the least that two copies
//! can cost and beside sending the same bytes through `ipc-channel`.
//!
//! The ring's figure is all of `Writer::publish` and `Reader::poll`: copies, checksums, system calls and
//! validation. Both ends run on one thread, as the two plain copies do.

mod measure;

use std::hint::black_box;

use farfield_shm::coords::Cell;
use farfield_shm::wire::{ContainerKind, Encoder, EntityId, Group, Instance, PacketInfo};
use farfield_shm::{Reader, WorldName, Writer};
use ipc_channel::ipc;

const INSTANCES_PER_CELL: u32 = 500;

fn main() {
    let (sizes, turns): (&[u32], _) =
        if measure::is_full_run() { (&[1000, 100_000, 1_000_000], 15) } else { (&[1000, 20_000], 1) };
    let rows: Vec<_> = sizes.iter().map(|&instances| compare(instances, turns)).collect();
    let header = ["Instances", "Two memcpys", "Ring", "Ring / memcpys", "ipc-channel", "ipc-channel / ring"];
    measure::print_table(header, &rows);
}

fn compare(instances: u32, turns: usize) -> [String; 6] {
    let packet = &packet(instances)[..];

    let (mut shared, mut private) = (packet.to_vec(), packet.to_vec());
    let mut two_memcpys = || {
        black_box(&mut shared).copy_from_slice(packet);
        black_box(&mut private).copy_from_slice(&shared);
    };

    let runtime = tempfile::tempdir().expect("a temporary folder");
    let name = WorldName::default().under(&runtime);
    let (mut writer, mut reader) = (Writer::create(&name).expect("a world"), Reader::new(&name));
    let mut ring = || {
        writer.publish(packet).expect("room for the ring");
        assert_eq!(reader.poll().expect("the packet").moving.instances.len(), instances as usize);
    };

    // Its `send` blocks until the other end has read, so that end needs a thread.
    let (sender, receiver) = ipc::bytes_channel().expect("a channel");
    let (ask, asked) = std::sync::mpsc::channel();
    let [memcpys, ring, channel] = std::thread::scope(|scope| {
        scope.spawn(move || asked.iter().for_each(|()| sender.send(packet).expect("a receiver")));
        let mut channel = move || {
            ask.send(()).expect("a sender");
            assert_eq!(receiver.recv().expect("the packet").len(), packet.len());
        };
        measure::medians(turns, 4, 6, [&mut two_memcpys, &mut ring, &mut channel])
    });
    assert!(reader.packet_bytes() == Some(packet));

    [
        instances.to_string(),
        format!("{memcpys:.1?}"),
        format!("{ring:.1?}"),
        format!("{:.2}", ring.div_duration_f64(memcpys)),
        format!("{channel:.1?}"),
        format!("{:.1}", channel.div_duration_f64(ring)),
    ]
}

fn packet(instances: u32) -> Vec<u8> {
    let info = PacketInfo { tick_seconds: 1.0 / 60.0, cell_size_log2: 8, ..PacketInfo::default() };
    let group = |cell: u32| Group {
        cell: Cell([cell.into(), 0, 0]),
        first: cell * INSTANCES_PER_CELL,
        count: INSTANCES_PER_CELL,
        ..Group::default()
    };
    let groups: Vec<_> = (0..instances / INSTANCES_PER_CELL).map(group).collect();
    let instances: Vec<_> =
        (1..=instances).map(|id| Instance { id: EntityId(id.into()), ..Instance::default() }).collect();
    Encoder::new(ContainerKind::PACKET, 3).section(&[info]).section(&groups).section(&instances).finish().to_vec()
}
