//! Tests that corrupt or oversized packets and blobs are survived and reported.

use farfield_shm::kit::scene::{Backend, LoadError, LoadMode};
use farfield_shm::limits::MAX_BRANCHES;
use farfield_shm::wire::*;
use glam::{DVec3, Vec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;
use super::mock_renderer::MockRenderer;
use crate::limits::MAX_BUFFER_BYTES;

fn facing() -> farfield_shm::kit::scene::Viewpoint {
    eye(FAR + DVec3::Z * 3.0, 0.0, 0.0)
}

/// Draws a tree `depth` levels deep, whose nodes each refer to the one below `fan_out` times. Returns the number of
/// instances drawn, and any error.
fn draw_nested_tree(depth: u32, fan_out: usize) -> (usize, Option<String>) {
    let mut mock = MockRenderer::new(LoadMode::Complete);
    let leaf = mock.store.node(&[entity(1, mock.store.cube(), FAR)], &[]);
    let root = (0..depth).fold(leaf, |below, _| mock.store.node(&[], &vec![child(FAR, 1.0, below); fan_out]));
    mock.receive(&TestPacket::new(0, root, &[]), facing(), 0.0).unwrap();
    (mock.frame(facing(), 0.0).items.len(), mock.newest().unusable.as_ref().map(|(_, problem)| problem.to_string()))
}

#[test]
fn a_tree_that_is_too_deep_or_fans_out_without_end_is_cut_short_and_reported() {
    assert_eq!(draw_nested_tree(96, 1), (1, None));
    assert_eq!(draw_nested_tree(3, 10), (1000, None));
    let (drawn, problem) = draw_nested_tree(5000, 1);
    assert!(drawn == 0 && problem.unwrap().contains("96 levels"));
    let (drawn, problem) = draw_nested_tree(30, 10);
    assert!((1..=MAX_BRANCHES).contains(&drawn) && problem.unwrap().contains("branches in view"));
}

#[test]
fn a_damaged_blob_is_left_out_and_named_and_the_rest_is_drawn() {
    let mut mock = MockRenderer::new(LoadMode::Complete);
    let (cube, garbage) = (mock.store.cube(), mock.store.put(b"not a blob"));
    let root = mock.store.node(&[entity(1, cube, FAR), entity(2, garbage, FAR)], &[child(FAR, 1.0, cube)]);
    let lost = [entity(3, cube, FAR).scaled(Vec3::NAN), entity(4, cube, FAR), entity(5, root, FAR)];
    mock.receive(&TestPacket::new(0, root, &lost), facing(), 0.0).unwrap();
    assert_eq!(mock.frame(facing(), 0.0).ids(), [1, 4]);
    let (count, problem) = mock.newest().unusable.clone().unwrap();
    assert!(count == 3 && problem.contains(&format!("{cube:.12}")), "{count}: {problem}");
}

#[test]
fn more_than_a_buffer_holds_is_refused_by_size() {
    let Some(harness) = GpuHarness::open(&[]) else { return };
    let instances = bytemuck::zeroed_vec(MAX_BUFFER_BYTES / size_of::<Instance>() + 1);
    let refusal = crate::resources::Uploader::new(harness.gpu).instances(&instances).unwrap_err();
    assert!(matches!(refusal, LoadError::Unusable(reason) if reason.contains("256 MiB")));
}

/// Returns a packet that uses most kinds of record and blob.
fn sample_packet(store: &MemoryBlobs) -> TestPacket {
    let base_color_map = store.texture(2, Encoding::SRGB, &[[200; 4]; 5]);
    let levels = vec![DetailLevel { first: 0, count: 36, error: 0.0 }, DetailLevel { first: 0, count: 6, error: 0.01 }];
    let model = store.model(
        &TestMesh { levels, ..TestMesh::cube() },
        Material { base_color_map, checker: 1.0, ..Material::default() },
    );
    let leaf = |id| store.node(&[entity(id, model, FAR)], &[]);
    let root =
        store.node(&[entity(1, model, FAR)], &[Child { proxy: leaf(2), proxy_error: 1.0, ..child(FAR, 1.0, leaf(3)) }]);
    let mut packet = TestPacket::new(0, root, &[entity(4, model, FAR), entity(5, model, FAR + 300.0)]);
    packet.lights = vec![sun(Vec3::NEG_ONE, 1.0), point_light(6, FAR + 1.0, Vec3::ONE, 5.0)];
    packet.cameras.push(camera(FAR + DVec3::Z * 3.0, 0.0, 0.0));
    packet.lines.push(Line { to: Vec3::ONE, ..Line::default() });
    packet
}

/// Overwrites a few words with values that often expose bugs.
fn corrupt(bytes: &mut [u8], random: &mut impl FnMut() -> f64) {
    let floats = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1.0, 1e-40].map(f32::to_bits);
    let words = [&floats[..], &[0, 1, 7, 1 << 31, u32::MAX >> 1, u32::MAX, 0x7ff0_0000, 0x7fef_ffff]].concat();
    for _ in 0..3 {
        let at = (random() * (bytes.len() / 4) as f64) as usize * 4;
        bytes[at..at + 4].copy_from_slice(&words[(random() * words.len() as f64) as usize].to_le_bytes());
    }
}

/// Returns the sample packet, after corrupting either it or one of the store's blobs.
fn corrupted_packet(store: &MemoryBlobs, random: &mut impl FnMut() -> f64) -> Vec<u8> {
    let mut packet = sample_packet(store).encode();
    let mut blobs = store.blobs.borrow_mut();
    let mut ids: Vec<_> = blobs.keys().copied().collect();
    ids.sort();
    let chosen_blob = ids.get((random() * 1.5 * ids.len() as f64) as usize);
    corrupt(chosen_blob.and_then(|id| blobs.get_mut(id)).unwrap_or(&mut packet), random);
    packet
}

#[test]
fn corrupt_bytes_never_panic_the_loader_or_the_playback() {
    let (mut random, mut drawn) = (seeded(11), 0);
    for _ in 0..3000 {
        let mut mock = MockRenderer::new(LoadMode::Complete);
        let first = corrupted_packet(&mock.store, &mut random);
        let mut second = TestPacket {
            info: PacketInfo { tick: 1, ..sample_packet(&MemoryBlobs::default()).info },
            ..sample_packet(&MemoryBlobs::default())
        }
        .encode();
        corrupt(&mut second, &mut random);
        for (now, bytes) in [(0.0, first), (0.1, second)] {
            if Packet::parse(&bytes).is_ok_and(|packet| mock.receive_packet(&packet, facing(), now).is_ok()) {
                let driven = mock.playback.as_mut().unwrap().scene_at(now).driven_viewpoint(PlayerId::EVERYONE);
                drawn += usize::from(!mock.frame(driven.unwrap_or(facing()), now).items.is_empty());
            }
        }
    }
    assert!((1000..5900).contains(&drawn), "{drawn} frames drew something");
}

#[test]
fn corrupt_bytes_never_fail_the_gpu() {
    let Some(mut harness) = GpuHarness::open(&["shadows=off"]) else { return };
    let (mut random, mut drawn) = (seeded(12), 0);
    harness.size = crate::Size([16, 16]);
    for _ in 0..300 {
        harness.reset();
        let packet = corrupted_packet(&harness.store, &mut random);
        drawn += usize::from(harness.shoot_bytes(&packet, facing()).is_some_and(|picture| picture.stats.triangles > 0));
    }
    assert!((50..295).contains(&drawn), "{drawn} pictures drew something");
}
