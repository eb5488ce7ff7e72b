//! What it costs to hand a packet from a simulation to a renderer, beside the least that two copies can cost.
//!
//! The ring's figure is all of `Writer::publish` and `Reader::poll`: copies, checksums, system calls and
//! validation. Both ends run on one thread, as the two plain copies do.

mod measure;
mod packet;

use std::hint::black_box;

use farfield_shm::{Reader, WorldName, Writer};

fn main() {
    let (sizes, turns): (&[u32], _) =
        if measure::is_full_run() { (&[1000, 100_000, 1_000_000], 15) } else { (&[1000, 20_000], 1) };
    let rows: Vec<_> = sizes.iter().map(|&instances| compare(instances, turns)).collect();
    measure::print_table(["Instances", "Two memcpys", "Ring", "Ring / memcpys"], &rows);
}

fn compare(instances: u32, turns: usize) -> [String; 4] {
    let packet = &packet::packet(instances)[..];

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

    let [memcpys, ring] = measure::medians(turns, 4, 6, [&mut two_memcpys, &mut ring]);
    assert!(reader.packet_bytes() == Some(packet));
    let ratio = ring.div_duration_f64(memcpys);
    [instances.to_string(), format!("{memcpys:.1?}"), format!("{ring:.1?}"), format!("{ratio:.2}")]
}
