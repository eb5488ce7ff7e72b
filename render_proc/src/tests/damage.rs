//! Any bytes in a packet or blob.

use farfield_shm::kit::scene::{Backend, Fault, Pace};
use farfield_shm::limits::MAX_BRANCHES;
use farfield_shm::wire::*;
use glam::{DVec3, Vec3};

use super::fixtures::*;
use super::ledger::Ledger;
use super::studio::Studio;
use crate::limits::MAX_BUFFER_BYTES;

fn facing() -> farfield_shm::kit::scene::Viewpoint {
    eye(FAR + DVec3::Z * 3.0, 0.0, 0.0)
}

/// What is drawn of a tree `depth` levels deep, whose nodes each name the one below `fan_out` times.
fn tower(depth: u32, fan_out: usize) -> (usize, Option<String>) {
    let mut ledger = Ledger::new(Pace::Thorough);
    let leaf = ledger.store.node(&[thing(1, ledger.store.cube(), FAR)], &[]);
    let root = (0..depth).fold(leaf, |below, _| ledger.store.node(&[], &vec![child(FAR, 1.0, below); fan_out]));
    ledger.receive(&World::new(0, root, &[]), facing(), 0.0).unwrap();
    (
        ledger.frame(facing(), 0.0).entries.len(),
        ledger.newest().unusable.as_ref().map(|(_, problem)| problem.to_string()),
    )
}

#[test]
fn a_tree_that_is_too_deep_or_fans_out_without_end_is_cut_short_and_reported() {
    assert_eq!(tower(96, 1), (1, None));
    assert_eq!(tower(3, 10), (1000, None));
    let (drawn, problem) = tower(5000, 1);
    assert!(drawn == 0 && problem.unwrap().contains("96 levels"));
    let (drawn, problem) = tower(30, 10);
    assert!((1..=MAX_BRANCHES).contains(&drawn) && problem.unwrap().contains("branches in view"));
}

#[test]
fn a_damaged_blob_is_left_out_and_named_and_the_rest_is_drawn() {
    let mut ledger = Ledger::new(Pace::Thorough);
    let (cube, rubbish) = (ledger.store.cube(), ledger.store.put(b"not a blob"));
    let root = ledger.store.node(&[thing(1, cube, FAR), thing(2, rubbish, FAR)], &[child(FAR, 1.0, cube)]);
    let lost = [thing(3, cube, FAR).scaled(Vec3::NAN), thing(4, cube, FAR), thing(5, root, FAR)];
    ledger.receive(&World::new(0, root, &lost), facing(), 0.0).unwrap();
    assert_eq!(ledger.frame(facing(), 0.0).ids(), [1, 4]);
    let (count, problem) = ledger.newest().unusable.clone().unwrap();
    assert!(count == 3 && problem.contains(&format!("{cube:.12}")), "{count}: {problem}");
}

#[test]
fn more_than_a_buffer_holds_is_refused_by_size() {
    let Some(studio) = Studio::open(&[]) else { return };
    let instances = bytemuck::zeroed_vec(MAX_BUFFER_BYTES / size_of::<Instance>() + 1);
    let refusal = crate::passes::Uploader::new(studio.gpu).instances(&instances).unwrap_err();
    assert!(matches!(refusal, Fault::Unusable(reason) if reason.contains("256 MiB")));
}

/// A little of everything.
fn sampler(store: &Store) -> World {
    let base_color_map = store.texture(2, Encoding::SRGB, &[[200; 4]; 5]);
    let levels = vec![DetailLevel { first: 0, count: 36, error: 0.0 }, DetailLevel { first: 0, count: 6, error: 0.01 }];
    let model = store
        .model(&Shape { levels, ..Shape::cube() }, Material { base_color_map, checker: 1.0, ..Material::default() });
    let leaf = |id| store.node(&[thing(id, model, FAR)], &[]);
    let root =
        store.node(&[thing(1, model, FAR)], &[Child { proxy: leaf(2), proxy_error: 1.0, ..child(FAR, 1.0, leaf(3)) }]);
    let mut world = World::new(0, root, &[thing(4, model, FAR), thing(5, model, FAR + 300.0)]);
    world.lights = vec![sun(Vec3::NEG_ONE, 1.0), lamp(6, FAR + 1.0, Vec3::ONE, 5.0)];
    world.cameras.push(camera(FAR + DVec3::Z * 3.0, 0.0, 0.0));
    world.lines.push(Line { to: Vec3::ONE, ..Line::default() });
    world
}

/// Overwrites a few words with numbers that are often at fault.
fn spoil(bytes: &mut [u8], random: &mut impl FnMut() -> f64) {
    let floats = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1.0, 1e-40].map(f32::to_bits);
    let words = [&floats[..], &[0, 1, 7, 1 << 31, u32::MAX >> 1, u32::MAX, 0x7ff0_0000, 0x7fef_ffff]].concat();
    for _ in 0..3 {
        let at = (random() * (bytes.len() / 4) as f64) as usize * 4;
        bytes[at..at + 4].copy_from_slice(&words[(random() * words.len() as f64) as usize].to_le_bytes());
    }
}

/// The sampler's packet, with either it or one of the store's blobs spoilt.
fn spoilt(store: &Store, random: &mut impl FnMut() -> f64) -> Vec<u8> {
    let mut packet = sampler(store).encode();
    let mut blobs = store.blobs.borrow_mut();
    let mut ids: Vec<_> = blobs.keys().copied().collect();
    ids.sort();
    let victim = ids.get((random() * 1.5 * ids.len() as f64) as usize);
    spoil(victim.and_then(|id| blobs.get_mut(id)).unwrap_or(&mut packet), random);
    packet
}

#[test]
fn spoilt_bytes_never_panic_the_loader_or_the_playback() {
    let (mut random, mut drawn) = (seeded(11), 0);
    for _ in 0..3000 {
        let mut ledger = Ledger::new(Pace::Thorough);
        let first = spoilt(&ledger.store, &mut random);
        let mut second =
            World { info: PacketInfo { tick: 1, ..sampler(&Store::default()).info }, ..sampler(&Store::default()) }
                .encode();
        spoil(&mut second, &mut random);
        for (now, bytes) in [(0.0, first), (0.1, second)] {
            if Packet::parse(&bytes).is_ok_and(|packet| ledger.receive_packet(&packet, facing(), now).is_ok()) {
                let driven = ledger.playback.as_mut().unwrap().moment(now).driven(PlayerId::EVERYONE);
                drawn += usize::from(!ledger.frame(driven.unwrap_or(facing()), now).entries.is_empty());
            }
        }
    }
    assert!((1000..5900).contains(&drawn), "{drawn} frames drew something");
}

#[test]
fn spoilt_bytes_never_fail_the_gpu() {
    let Some(mut studio) = Studio::open(&["shadows=off"]) else { return };
    let (mut random, mut drawn) = (seeded(12), 0);
    studio.size = crate::Size([16, 16]);
    for _ in 0..300 {
        studio.forget();
        let packet = spoilt(&studio.store, &mut random);
        drawn += usize::from(studio.shoot_bytes(&packet, facing()).is_some_and(|picture| picture.stats.triangles > 0));
    }
    assert!((50..295).contains(&drawn), "{drawn} pictures drew something");
}
