//! Tests of LOD selection: between proxies and nodes, and between a mesh's levels.

use farfield_shm::kit::scene::LoadMode;
use farfield_shm::wire::{BlobId, Child, DetailLevel, Material};
use glam::{DVec3, dvec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;
use super::mock_renderer::{LOD_SCALE, MockFrame, MockRenderer, SLOWEST};

const FRAME: f64 = 1.0 / 60.0;

/// Builds a quadtree of flat tiles, `256 << level` metres wide, whose ids are their level plus one. A proxy's error
/// is a 128th of its width. Only the nodes within `known` metres of [`FAR`] are encoded.
fn tile(store: &MemoryBlobs, cube: BlobId, centre: DVec3, level: u32, known: f64) -> Child {
    let width = f64::from(256 << level);
    let flat = |id| store.node(&[entity(id, cube, centre).scaled([width as f32, 1.0, width as f32])], &[]);
    let node = if level == 0 {
        flat(1)
    } else if ((centre - FAR).abs() - width / 2.0).max_element() < known {
        let quarters = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)];
        store.node(
            &[],
            &quarters.map(|(x, z)| tile(store, cube, centre + dvec3(x, 0.0, z) * width / 4.0, level - 1, known)),
        )
    } else {
        BlobId::NONE
    };
    let mut child = child(centre, width as f32 / 2.0, node);
    (child.bounds.min.y, child.bounds.max.y) = (11.5, 12.5);
    let proxy = if level == 0 { BlobId::NONE } else { flat(u64::from(level) + 1) };
    Child { level, proxy, proxy_error: width as f32 / 128.0, ..child }
}

fn tiled_ground(store: &MemoryBlobs, level: u32, known: f64) -> TestPacket {
    TestPacket::new(0, store.node(&[], &[tile(store, store.cube(), FAR, level, known)]), &[])
}

/// Returns the dither coverage of the ground at `from_eye`, in sixteenths.
fn coverage(drawn: &MockFrame, from_eye: DVec3) -> u8 {
    let over = |item: &&super::mock_renderer::MockDraw| {
        let apart = (item.from_eye - from_eye).abs();
        apart.x.max(apart.z) < f64::from(item.instance.scale.x) / 2.0
    };
    drawn.items.iter().filter(over).map(|item| item.dither_steps).sum()
}

#[test]
fn a_sudden_turn_while_streaming_finds_no_holes() {
    let mut mock = MockRenderer::new(SLOWEST);
    let packet = tiled_ground(&mock.store, 5, 1e9);
    let location = |frame: u32| FAR + dvec3(f64::from(frame.min(100)) * 10.0 + 0.3, 50.0, 0.7);
    mock.receive(&packet, eye(location(0), 0.0, 0.0), 0.0).unwrap();
    assert!(!mock.newest().settled);

    let mut most_tiles = Vec::new();
    for frame in 0..400 {
        let (now, ahead) = (f64::from(frame) * FRAME, if frame % 2 == 0 { -1.0 } else { 1.0 });
        let viewpoint = eye(location(frame), 90.0 + 90.0 * ahead, 0.0);
        let drawn = mock.frame(viewpoint, now);
        for spot in [dvec3(5.0, -50.0, 150.0), dvec3(-300.0, -50.0, 700.0), dvec3(900.0, -50.0, 3900.0)] {
            assert_eq!(coverage(&drawn, spot * dvec3(1.0, 1.0, ahead)), 16, "at frame {frame}");
        }
        most_tiles.push(drawn.items.len());
        mock.refine(viewpoint, now);
    }
    assert!(most_tiles[0] < 5 && most_tiles[399] > 50 && mock.newest().settled, "{most_tiles:?}");
}

#[test]
fn a_view_of_sixteen_million_tiles_loads_and_draws_a_few_hundred() {
    let mut mock = MockRenderer::new(LoadMode::Complete);
    // The ground is 4,096 tiles each way. Far branches have no node yet, as when the simulation hasn't needed one.
    let (packet, viewpoint) = (tiled_ground(&mock.store, 12, 8000.0), eye(FAR + DVec3::Y * 50.0, 0.0, 0.0));
    mock.receive(&packet, viewpoint, 0.0).unwrap();
    let drawn = mock.frame(viewpoint, 0.0);
    for metres in [200.0, 3000.0, 50_000.0, 500_000.0] {
        assert_eq!(coverage(&drawn, dvec3(1.0, -50.0, -metres)), 16);
    }
    let (reads, stored) = (mock.store.reads.borrow().len(), mock.store.blobs.borrow().len());
    assert!(drawn.items.len() < 400 && reads * 5 < stored, "{} drawn, {reads} of {stored} read", drawn.items.len());

    // Where the node is available, no proxy has an error of more than 1.5 pixels.
    for item in drawn.items.iter().filter(|item| item.id > 1) {
        let width = f64::from(item.instance.scale.x);
        let nearest = (item.from_eye.abs() - dvec3(width, 1.0, width) / 2.0).max(DVec3::ZERO);
        assert!(nearest.max_element() >= 8000.0 || width / 128.0 * LOD_SCALE < nearest.length(), "{item:?}");
    }
}

#[test]
fn with_lod_off_only_the_finest_is_drawn() {
    let ids = |tolerance| {
        let mut mock = MockRenderer::new(LoadMode::Complete);
        mock.tolerance = tolerance;
        let (mut packet, above) = (tiled_ground(&mock.store, 3, 1e9), eye(FAR + DVec3::Y * 30_000.0, 0.0, -90.0));
        packet.moving.push(entity(99, cube_with_two_lods(&mock.store), FAR));
        mock.receive(&packet, above, 0.0).unwrap();
        let drawn = mock.frame(above, 0.0);
        (drawn.ids(), drawn.items.iter().find(|item| item.id == 99).unwrap().indices)
    };
    assert_eq!(ids(None), ([vec![1; 64], vec![99]].concat(), 36));
    assert_eq!(ids(Some(1.5)), (vec![4, 99], 6));
}

/// Returns a cube whose coarse level, which is one face, has an error of half a metre.
fn cube_with_two_lods(store: &MemoryBlobs) -> BlobId {
    let levels = vec![DetailLevel { first: 0, count: 36, error: 0.0 }, DetailLevel { first: 0, count: 6, error: 0.5 }];
    store.model(&TestMesh { levels, ..TestMesh::cube() }, Material::default())
}

/// Returns three packets with a cube at [`FAR`] that switches to a square where half a metre is 1.5 pixels.
fn thresholds(store: &MemoryBlobs) -> [TestPacket; 3] {
    let [cube, square] = [store.cube(), store.model(&TestMesh::square(), Material::default())]
        .map(|model| store.node(&[entity(1, model, FAR)], &[]));
    let (branch, body) = (
        Child { proxy: square, proxy_error: 0.5, ..child(FAR, 0.5, cube) },
        [entity(1, cube_with_two_lods(store), FAR)],
    );
    [
        TestPacket::new(0, store.node(&[], &[branch]), &[]),
        TestPacket::new(0, store.node(&body, &[]), &[]),
        TestPacket::of(&body),
    ]
}

/// Moves the camera through distances, in multiples of the threshold, and returns the cube's coverage in sixteenths
/// for each frame.
fn dolly(case: usize, distances: impl Iterator<Item = f64>) -> Vec<u8> {
    let mut mock = MockRenderer::new(SLOWEST);
    let packet = thresholds(&mock.store)[case].clone();
    let frames = (0..).zip(distances).map(|(frame, distance)| {
        let (now, viewpoint) =
            (f64::from(frame) * FRAME, eye(FAR + DVec3::Z * (0.5 + distance * 0.5 * LOD_SCALE), 0.0, 0.0));
        if frame == 0 {
            mock.receive(&packet, viewpoint, now).unwrap()
        } else {
            mock.refine(viewpoint, now)
        }
        let drawn = mock.frame(viewpoint, now);
        assert_eq!(drawn.items.iter().map(|item| item.dither_steps).sum::<u8>(), 16, "each pixel is drawn once");
        drawn.items.iter().filter(|item| item.indices == 36).map(|item| item.dither_steps).sum()
    });
    frames.collect()
}

#[test]
fn a_dolly_through_a_threshold_fades_and_never_pops() {
    let distance = |frame: u32| 0.5 + f64::from(frame.abs_diff(100)) * 0.01;
    for case in 0..3 {
        let shares = dolly(case, (0..220).map(distance));
        assert!(shares.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 2), "{shares:?}");
        // Detail comes in at the threshold, and goes out a quarter beyond it.
        let (first, last) = (
            shares.iter().position(|&dither_steps| dither_steps > 0),
            shares.iter().rposition(|&dither_steps| dither_steps == 16),
        );
        assert!(
            matches!((first, last, shares[219]), (Some(51..=52), Some(175..=176), 0)),
            "{first:?} {last:?} {shares:?}"
        );
    }
}

#[test]
fn hovering_at_a_threshold_changes_detail_once() {
    let changes = |case, swing: f64| {
        let shares = dolly(case, (0..400).map(|frame| 1.0 + swing * (f64::from(frame) * 0.08).cos()));
        shares
            .into_iter()
            .filter(|dither_steps| dither_steps % 16 == 0)
            .collect::<Vec<_>>()
            .chunk_by(|a, b| a == b)
            .count()
            - 1
    };
    for case in 0..3 {
        assert_eq!(changes(case, 0.1), 1);
        assert!(changes(case, 0.5) > 5, "a swing past the hysteresis does change it");
    }
}

#[test]
fn the_two_sides_of_a_fade_share_the_pixels_exactly() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    // The fine level is red and the coarse one green, and the sky is black.
    let mut shape = TestMesh::square().with_face(glam::Vec3::X, glam::Vec3::Y, 0.0);
    shape.colors = [[[u16::MAX, 0, 0, u16::MAX]; 4], [[0, u16::MAX, 0, u16::MAX]; 4]]
        .concat()
        .into_iter()
        .map(farfield_shm::wire::VertexColor)
        .collect();
    shape.levels =
        vec![DetailLevel { first: 0, count: 6, error: 0.0 }, DetailLevel { first: 6, count: 6, error: 0.001 }];
    let packet = TestPacket::of(&[entity(1, harness.store.model(&shape, unlit([1.0; 4])), FAR).scaled([100.0; 3])]);

    let mut reds = Vec::new();
    for (now, metres) in [(0.0, 20.0), (1.0, 5.0), (1.0625, 5.0), (1.125, 5.0), (1.25, 5.0)] {
        harness.now = now;
        let picture = harness.shoot(&packet, eye(FAR + DVec3::Z * metres, 0.0, 0.0));
        assert_eq!(picture.count([255, 0, 0]) + picture.count([0, 255, 0]), 128 * 128);
        reds.push(picture.count([255, 0, 0]) as f32 / (128.0 * 128.0));
    }
    assert_eq!(reds, [0.0, 0.0, 0.25, 0.5, 1.0]);
}

#[test]
fn with_cull_off_all_is_drawn_and_the_picture_is_the_same() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let cube = harness.store.cube();
    let [ahead, behind] =
        [-4.0, 600.0].map(|z| [1, 2].map(|id| entity(id, cube, FAR + dvec3(id as f64 - 1.5, 0.0, z))));
    let root = harness.store.node(&[ahead[0], behind[0]], &[]);
    let packet =
        TestPacket { lights: vec![sun(glam::Vec3::NEG_ONE, 1.0)], ..TestPacket::new(0, root, &[ahead[1], behind[1]]) };
    let [culled, whole] = ["cull=on", "cull=off"].map(|setting| {
        harness.reconfigure(&["msaa=1", setting]);
        harness.shoot(&packet, eye(FAR, 0.0, 0.0))
    });
    assert_eq!([culled.stats.triangles, whole.stats.triangles], [24, 48]);
    whole.assert_matches(&culled);
}
