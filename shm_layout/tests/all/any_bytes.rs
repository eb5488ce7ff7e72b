//! Whatever is in a segment, a manifest or a blob, a reader neither panics nor hangs.

use std::fs;
use std::hint::black_box;
use std::os::unix::fs::FileExt;

use farfield_shm::wire::*;
use farfield_shm::{Link, Reader, Writer};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::*;

/// Runs every parser, and walks all that one which accepts has promised. Returns how many accept.
fn parse_every_way(bytes: &[u8]) -> usize {
    let walk_contents = |contents: Contents<'_>| {
        contents.looks.iter().for_each(|look| _ = black_box(look.asset_key()));
        for group in contents.groups.iter() {
            assert_eq!(contents.instances_of(&group).iter().count(), group.count as usize);
        }
    };
    black_box(Container::parse(bytes).and_then(|container| container.references())).ok();
    let results = [
        Packet::parse(bytes).map(|packet| {
            walk_contents(packet.moving);
            packet.hud.iter().for_each(|piece| _ = black_box(piece.as_str()));
            black_box((packet.camera_for(PlayerId(1)), packet.lines.packed(), packet.spaces.iter().last()));
        }),
        Node::parse(bytes).map(|node| walk_contents(node.contents)),
        Model::parse(bytes).map(|model| _ = black_box(model.parts.iter().last())),
        Mesh::parse(bytes).map(|mesh| {
            assert!(mesh.finest_indices().iter().all(|index| mesh.positions.get(index.0 as usize).is_some()));
        }),
        RoomGraph::parse(bytes).map(|graph| _ = black_box(graph.locate(Default::default(), RoomId(1)))),
        Material::parse(bytes).map(|material| _ = black_box(material.maps())),
        Texture::parse(bytes).map(|texture| {
            texture
                .mips()
                .for_each(|(width, height, texels)| assert_eq!(texels.packed().len() as u32, width * height * 4));
        }),
    ];
    results.iter().flatten().count()
}

/// Values that sit on the edges of size checks, and any others.
fn awkward_word() -> impl Strategy<Value = u64> {
    let edges = vec![u64::MAX, u64::MAX - 1, 1 << 63, 1 << 61, 1 << 32, u32::MAX.into(), 1 << 31, 1 << 17];
    prop_oneof![0..10_u64, 0..2000_u64, select(edges), any::<u64>()]
}

#[test]
fn each_sample_is_accepted_by_one_parser_and_no_part_of_it_by_any() {
    for bytes in containers() {
        assert_eq!(parse_every_way(&bytes), 1);
        assert!((0..bytes.len()).all(|length| parse_every_way(&bytes[..length]) == 0));
    }
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn parsers_survive_mutated_containers(
        mut bytes in select(containers().to_vec()),
        edits in vec((any::<Index>(), any::<bool>(), awkward_word(), select(vec![4, 8])), 1..4),
    ) {
        for (place, in_table, word, width) in edits {
            let reach = if in_table { 240 } else { bytes.len() - 8 };
            bytes[place.index(reach / 4) * 4..][..width].copy_from_slice(&word.to_le_bytes()[..width]);
        }
        prop_assert!(parse_every_way(&bytes) <= 1);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn parsers_survive_noise_behind_a_good_header(mut bytes in select(containers().to_vec()), noise in vec(any::<u8>(), 1..64)) {
        bytes[size_of::<Header>()..].iter_mut().zip(noise.iter().cycle()).for_each(|(byte, noise)| *byte = *noise);
        prop_assert!(parse_every_way(&bytes) <= 1);
    }

    #[test]
    fn a_reader_of_a_scribbled_segment_shows_only_what_was_published(edits in vec((0..48_u64, awkward_word()), 1..6)) {
        let (_runtime, name) = private_world();
        let (mut writer, mut early) = (Writer::create(&name).unwrap(), Reader::new(&name));
        // The third packet is in the first slot, right behind the ring's header.
        (1..=3).for_each(|tick| writer.publish(&packet(tick, 2)).unwrap());
        let segment = open_segment(writer.segment_name());
        edits.iter().for_each(|(place, word)| segment.write_all_at(&word.to_le_bytes(), place * 8).unwrap());

        for reader in [&mut early, &mut Reader::new(&name)] {
            if let Some(tick) = reader.poll().map(|packet| packet.info.tick) {
                prop_assert_eq!(reader.packet_bytes().unwrap(), packet(tick, 2));
            }
        }
    }

    #[test]
    fn a_reader_survives_a_mutated_manifest(edits in vec((any::<Index>(), any::<u8>()), 1..4)) {
        let (_runtime, name) = private_world();
        let mut writer = Writer::create(&name).unwrap();
        writer.publish(&packet(1, 2)).unwrap();
        let path = name.folder().join("manifest.json");
        let mut text = fs::read(&path).unwrap();
        edits.iter().for_each(|(place, byte)| *place.get_mut(&mut text) = *byte);
        fs::write(path, text).unwrap();

        let mut reader = Reader::new(&name);
        let tick = reader.poll().map(|packet| packet.info.tick);
        prop_assert_eq!(tick == Some(1), matches!(reader.link(), Link::Attached { .. }));
    }
}

#[test]
fn a_flipped_bit_or_an_invalid_packet_is_counted_and_the_last_good_packet_stays() {
    let (_runtime, name) = private_world();
    let (mut writer, mut reader) = (Writer::create(&name).unwrap(), Reader::new(&name));
    (1..=2).for_each(|tick| writer.publish(&packet(tick, 20)).unwrap());
    assert!(reader.poll().is_some());

    writer.publish(&packet(3, 20)).unwrap();
    open_segment(writer.segment_name()).write_all_at(&[1], 1001).unwrap();
    assert!(reader.poll().is_none());
    writer.publish(&[0xff; 64]).unwrap();
    assert!(reader.poll().is_none());
    assert_eq!((reader.packet().unwrap().info.tick, reader.stats().rejected), (2, 2));
}

#[test]
fn both_ends_survive_a_truncated_segment() {
    for length in [0, 100, 4096] {
        let (_runtime, name) = private_world();
        let (mut writer, mut reader) = (Writer::create(&name).unwrap(), Reader::new(&name));
        writer.publish(&packet(1, 1000)).unwrap();
        open_segment(writer.segment_name()).set_len(length).unwrap();
        assert!(reader.poll().is_none());
        writer.publish(&packet(2, 1000)).unwrap();
        assert_eq!(reader.poll().unwrap().info.tick, 2);
    }
}
