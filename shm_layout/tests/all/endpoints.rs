//! A writer and its readers, through growth, restarts and deaths.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use farfield_shm::{Link, Manifest, Reader, TransportError, WorldName, Writer};

use crate::support::*;

fn polled_tick(reader: &mut Reader) -> Option<u64> {
    reader.poll().map(|packet| packet.info.tick)
}

#[test]
fn a_reader_gets_the_newest_packet_once() {
    let (_runtime, name) = private_world();
    let mut reader = Reader::new(&name);
    assert_eq!((polled_tick(&mut reader), reader.link()), (None, &Link::Waiting));

    let mut writer = Writer::create(&name).unwrap();
    writer.publish(&packet(1, 3)).unwrap();
    assert_eq!(polled_tick(&mut reader), Some(1));
    assert_eq!(reader.link(), &Link::Attached { epoch: writer.epoch() });
    (2..=9).for_each(|tick| writer.publish(&packet(tick, 3)).unwrap());
    assert_eq!([polled_tick(&mut reader), polled_tick(&mut reader)], [Some(9), None]);
    assert_eq!(reader.packet_bytes(), Some(&packet(9, 3)[..]));
    assert_eq!((reader.stats().read, reader.stats().skipped), (2, 7));
    assert_eq!(polled_tick(&mut Reader::new(&name)), Some(9), "a latecomer needs no further packet");
}

#[test]
fn a_waiting_reader_is_handed_each_packet_of_another_thread() {
    let (_runtime, name) = private_world();
    let (mut writer, mut reader) = (Writer::create(&name).unwrap(), Reader::new(&name));
    let (ask, asked) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || asked.iter().for_each(|tick| writer.publish(&packet(tick, 1)).unwrap()));
        for tick in 1..=200 {
            ask.send(tick).unwrap();
            assert_eq!(reader.wait(DEADLINE).unwrap().info.tick, tick);
        }
        drop(ask);
    });
}

#[test]
fn a_packet_that_outgrows_the_ring_arrives_whole_in_a_new_epoch() {
    let (_runtime, name) = private_world();
    let (mut writer, mut reader) = (Writer::create(&name).unwrap(), Reader::new(&name));
    let (first_epoch, first_segment) = (writer.epoch(), segment_path(writer.segment_name()));
    writer.publish(&packet(1, 10)).unwrap();
    writer.publish(&packet(2, 100_000)).unwrap();

    assert_eq!(reader.poll().unwrap().moving.instances.len(), 100_000);
    assert_eq!(reader.packet_bytes(), Some(&packet(2, 100_000)[..]));
    assert!(writer.epoch() > first_epoch && writer.segment_name().len() <= 31);
    assert_eq!(reader.link(), &Link::Attached { epoch: writer.epoch() });
    assert!(!Path::new(&first_segment).exists());

    let segment = fs::metadata(segment_path(writer.segment_name())).unwrap();
    assert!(segment.blocks() * 512 >= segment.len(), "its pages should be reserved");
    assert!(segment.len() < 32 << 20, "two such rings should fit Docker's 64 MiB");
}

#[test]
fn a_reader_gets_the_last_packet_of_a_world_that_has_ended_and_keeps_it() {
    let (_runtime, name) = private_world();
    let (mut writer, mut reader) = (Writer::create(&name).unwrap(), Reader::new(&name));
    writer.publish(&packet(5, 1)).unwrap();
    drop(writer);
    assert_eq!([polled_tick(&mut reader), polled_tick(&mut reader)], [Some(5), None]);
    assert_eq!((reader.packet().unwrap().info.tick, reader.link()), (5, &Link::Waiting));
}

#[test]
fn a_reader_follows_a_world_through_kills_and_nothing_piles_up() {
    if is_helper() {
        let mut writer = Writer::create(&WorldName::default()).unwrap();
        loop {
            writer.publish(&packet(std::process::id().into(), 100)).unwrap();
        }
    }
    let (_runtime, name) = private_world();
    let (mut reader, mut epochs, mut segments) = (Reader::new(&name), Vec::new(), Vec::new());
    for round in 0..10 {
        let helper = Helper::start(&name);
        while reader.wait(DEADLINE).unwrap().info.tick != u64::from(helper.0.id()) {}
        let manifest = reader.manifest().unwrap().clone();
        assert!(manifest.is_alive(&name) && manifest.sim_pid == helper.0.id());
        drop(helper);

        assert!(!manifest.is_alive(&name));
        assert!(matches!(Manifest::read(&name), Err(TransportError::NotRunning { .. })));
        // In the other rounds the reader sleeps through the gap between two writers.
        if round % 2 == 0 {
            wait_until("the death is noticed", || reader.poll().is_none() && reader.link() == &Link::Waiting);
        }
        epochs.push(manifest.epoch);
        segments.push(segment_path(&manifest.segment.address));
        assert_eq!(segments.iter().filter(|segment| Path::new(segment).exists()).count(), 1);
    }
    assert!(epochs.is_sorted_by(|earlier, later| earlier < later));
    assert_eq!(reader.stats().rejected, 0);

    // Starting a world of another name removes this one, once no reader holds a lease on it.
    drop(reader);
    drop(Writer::create(&"other".parse::<WorldName>().unwrap().under(name.runtime_dir())).unwrap());
    assert!(!segments.iter().any(|segment| Path::new(segment).exists()));
    assert_eq!(fs::read_dir(name.runtime_dir()).unwrap().count(), 0);
}

#[test]
fn a_reader_maps_the_segment_read_only() {
    let (_runtime, name) = private_world();
    let (writer, _reader) = (Writer::create(&name).unwrap(), Reader::new(&name));
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let mappings = maps.lines().filter(|line| line.ends_with(writer.segment_name()));
    let mut modes: Vec<_> = mappings.filter_map(|line| line.split(' ').nth(1)).collect();
    modes.sort_unstable();
    assert_eq!(modes, ["r--s", "rw-s"]);
}

#[test]
fn bytes_that_cannot_be_a_packet_are_refused() {
    let (_runtime, name) = private_world();
    let refusal = Writer::create(&name).unwrap().publish(&[0; 13]);
    assert!(matches!(refusal, Err(TransportError::PacketSize { bytes: 13 })));
}
