//! Choosing between proxies and nodes, and between a mesh's levels.

use farfield_shm::kit::scene::Pace;
use farfield_shm::wire::{BlobId, Child, DetailLevel, Material};
use glam::{DVec3, dvec3};

use super::fixtures::*;
use super::ledger::{Ledger, Page, SHARPNESS, SLOWEST};
use super::studio::Studio;

const FRAME: f64 = 1.0 / 60.0;

/// Flat tiles, `256 << level` metres wide, whose ids are their level plus one. A tile's proxy strays
/// by a 128th of its width. Only the nodes within `known` metres of [`FAR`] are ever encoded.
fn tile(store: &Store, cube: BlobId, centre: DVec3, level: u32, known: f64) -> Child {
    let width = f64::from(256 << level);
    let flat = |id| store.node(&[thing(id, cube, centre).scaled([width as f32, 1.0, width as f32])], &[]);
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

fn plain(store: &Store, level: u32, known: f64) -> World {
    World::new(0, store.node(&[], &[tile(store, store.cube(), FAR, level, known)]), &[])
}

/// The sixteenths of the pixels in which the ground at `from_eye` is drawn.
fn cover(page: &Page, from_eye: DVec3) -> u8 {
    let over = |entry: &&super::ledger::Entry| {
        let apart = (entry.from_eye - from_eye).abs();
        apart.x.max(apart.z) < f64::from(entry.instance.scale.x) / 2.0
    };
    page.entries.iter().filter(over).map(|entry| entry.share).sum()
}

#[test]
fn a_sudden_turn_while_streaming_finds_no_holes() {
    let mut ledger = Ledger::new(SLOWEST);
    let world = plain(&ledger.store, 5, 1e9);
    let place = |frame: u32| FAR + dvec3(f64::from(frame.min(100)) * 10.0 + 0.3, 50.0, 0.7);
    ledger.receive(&world, eye(place(0), 0.0, 0.0), 0.0).unwrap();
    assert!(!ledger.newest().settled);

    let mut most_tiles = Vec::new();
    for frame in 0..400 {
        let (now, ahead) = (f64::from(frame) * FRAME, if frame % 2 == 0 { -1.0 } else { 1.0 });
        let viewpoint = eye(place(frame), 90.0 + 90.0 * ahead, 0.0);
        let page = ledger.frame(viewpoint, now);
        for spot in [dvec3(5.0, -50.0, 150.0), dvec3(-300.0, -50.0, 700.0), dvec3(900.0, -50.0, 3900.0)] {
            assert_eq!(cover(&page, spot * dvec3(1.0, 1.0, ahead)), 16, "at frame {frame}");
        }
        most_tiles.push(page.entries.len());
        ledger.refine(viewpoint, now);
    }
    assert!(most_tiles[0] < 5 && most_tiles[399] > 50 && ledger.newest().settled, "{most_tiles:?}");
}

#[test]
fn a_view_of_sixteen_million_tiles_loads_and_draws_a_few_hundred() {
    let mut ledger = Ledger::new(Pace::Thorough);
    // 4,096 tiles each way. The far branches have no node yet, as when the simulation has had no need of one.
    let (world, viewpoint) = (plain(&ledger.store, 12, 8000.0), eye(FAR + DVec3::Y * 50.0, 0.0, 0.0));
    ledger.receive(&world, viewpoint, 0.0).unwrap();
    let page = ledger.frame(viewpoint, 0.0);
    for metres in [200.0, 3000.0, 50_000.0, 500_000.0] {
        assert_eq!(cover(&page, dvec3(1.0, -50.0, -metres)), 16);
    }
    let (reads, stored) = (ledger.store.reads.borrow().len(), ledger.store.blobs.borrow().len());
    assert!(page.entries.len() < 400 && reads * 5 < stored, "{} drawn, {reads} of {stored} read", page.entries.len());

    // Where the node is to be had, no proxy strays by more than 1.5 pixels.
    for entry in page.entries.iter().filter(|entry| entry.id > 1) {
        let width = f64::from(entry.instance.scale.x);
        let nearest = (entry.from_eye.abs() - dvec3(width, 1.0, width) / 2.0).max(DVec3::ZERO);
        assert!(nearest.max_element() >= 8000.0 || width / 128.0 * SHARPNESS < nearest.length(), "{entry:?}");
    }
}

#[test]
fn with_lod_off_only_the_finest_is_drawn() {
    let ids = |tolerance| {
        let mut ledger = Ledger::new(Pace::Thorough);
        ledger.tolerance = tolerance;
        let (mut world, above) = (plain(&ledger.store, 3, 1e9), eye(FAR + DVec3::Y * 30_000.0, 0.0, -90.0));
        world.moving.push(thing(99, levelled(&ledger.store), FAR));
        ledger.receive(&world, above, 0.0).unwrap();
        let page = ledger.frame(above, 0.0);
        (page.ids(), page.entries.iter().find(|entry| entry.id == 99).unwrap().indices)
    };
    assert_eq!(ids(None), ([vec![1; 64], vec![99]].concat(), 36));
    assert_eq!(ids(Some(1.5)), (vec![4, 99], 6));
}

/// A cube whose coarse level, one face, strays by half a metre.
fn levelled(store: &Store) -> BlobId {
    let levels = vec![DetailLevel { first: 0, count: 36, error: 0.0 }, DetailLevel { first: 0, count: 6, error: 0.5 }];
    store.model(&Shape { levels, ..Shape::cube() }, Material::default())
}

/// Three worlds with a cube at [`FAR`] that gives way to a square where half a metre is 1.5 pixels.
fn thresholds(store: &Store) -> [World; 3] {
    let [cube, square] = [store.cube(), store.model(&Shape::square(), Material::default())]
        .map(|model| store.node(&[thing(1, model, FAR)], &[]));
    let (branch, body) =
        (Child { proxy: square, proxy_error: 0.5, ..child(FAR, 0.5, cube) }, [thing(1, levelled(store), FAR)]);
    [World::new(0, store.node(&[], &[branch]), &[]), World::new(0, store.node(&body, &[]), &[]), World::of(&body)]
}

/// The cube's sixteenths in each frame, from these distances in multiples of the threshold.
fn dolly(case: usize, distances: impl Iterator<Item = f64>) -> Vec<u8> {
    let mut ledger = Ledger::new(SLOWEST);
    let world = thresholds(&ledger.store)[case].clone();
    let frames = (0..).zip(distances).map(|(frame, distance)| {
        let (now, viewpoint) =
            (f64::from(frame) * FRAME, eye(FAR + DVec3::Z * (0.5 + distance * 0.5 * SHARPNESS), 0.0, 0.0));
        if frame == 0 {
            ledger.receive(&world, viewpoint, now).unwrap()
        } else {
            ledger.refine(viewpoint, now)
        }
        let page = ledger.frame(viewpoint, now);
        assert_eq!(page.entries.iter().map(|entry| entry.share).sum::<u8>(), 16, "each pixel is drawn once");
        page.entries.iter().filter(|entry| entry.indices == 36).map(|entry| entry.share).sum()
    });
    frames.collect()
}

#[test]
fn a_dolly_through_a_threshold_fades_and_never_pops() {
    let distance = |frame: u32| 0.5 + f64::from(frame.abs_diff(100)) * 0.01;
    for case in 0..3 {
        let shares = dolly(case, (0..220).map(distance));
        assert!(shares.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 2), "{shares:?}");
        // In at the threshold, and out a quarter beyond it.
        let (first, last) = (shares.iter().position(|&share| share > 0), shares.iter().rposition(|&share| share == 16));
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
        shares.into_iter().filter(|share| share % 16 == 0).collect::<Vec<_>>().chunk_by(|a, b| a == b).count() - 1
    };
    for case in 0..3 {
        assert_eq!(changes(case, 0.1), 1);
        assert!(changes(case, 0.5) > 5, "a swing past the hysteresis does change it");
    }
}

#[test]
fn the_two_sides_of_a_fade_share_the_pixels_exactly() {
    let Some(mut studio) = Studio::open(&[]) else { return };
    // The fine level is red and the coarse one green, and the sky is black.
    let mut shape = Shape::square().with_face(glam::Vec3::X, glam::Vec3::Y, 0.0);
    shape.colors = [[[u16::MAX, 0, 0, u16::MAX]; 4], [[0, u16::MAX, 0, u16::MAX]; 4]]
        .concat()
        .into_iter()
        .map(farfield_shm::wire::VertexColor)
        .collect();
    shape.levels =
        vec![DetailLevel { first: 0, count: 6, error: 0.0 }, DetailLevel { first: 6, count: 6, error: 0.001 }];
    let world = World::of(&[thing(1, studio.store.model(&shape, unlit([1.0; 4])), FAR).scaled([100.0; 3])]);

    let mut reds = Vec::new();
    for (now, metres) in [(0.0, 20.0), (1.0, 5.0), (1.0625, 5.0), (1.125, 5.0), (1.25, 5.0)] {
        studio.now = now;
        let picture = studio.shoot(&world, eye(FAR + DVec3::Z * metres, 0.0, 0.0));
        assert_eq!(picture.count([255, 0, 0]) + picture.count([0, 255, 0]), 128 * 128);
        reds.push(picture.count([255, 0, 0]) as f32 / (128.0 * 128.0));
    }
    assert_eq!(reds, [0.0, 0.0, 0.25, 0.5, 1.0]);
}

#[test]
fn with_cull_off_all_is_drawn_and_the_picture_is_the_same() {
    let Some(mut studio) = Studio::open(&[]) else { return };
    let cube = studio.store.cube();
    let [ahead, behind] = [-4.0, 600.0].map(|z| [1, 2].map(|id| thing(id, cube, FAR + dvec3(id as f64 - 1.5, 0.0, z))));
    let root = studio.store.node(&[ahead[0], behind[0]], &[]);
    let world = World { lights: vec![sun(glam::Vec3::NEG_ONE, 1.0)], ..World::new(0, root, &[ahead[1], behind[1]]) };
    let [culled, whole] = ["cull=on", "cull=off"].map(|setting| {
        studio.change(&["msaa=1", setting]);
        studio.shoot(&world, eye(FAR, 0.0, 0.0))
    });
    assert_eq!([culled.stats.triangles, whole.stats.triangles], [24, 48]);
    whole.assert_matches(&culled);
}
