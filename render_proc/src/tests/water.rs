//! Tests of water: its depth, its waves, and the view from below.

use farfield_shm::coords::{CellSize, WorldPosition};
use farfield_shm::wire::*;
use glam::{DVec3, Vec3, dvec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;
use crate::limits::MAX_WATERS;

/// Grey water through which light falls by a factor of e every 5 m.
fn water(shape: WaterShape, position: DVec3) -> Water {
    let (size, rotation) = (CellSize::default(), [0.0, 0.0, 0.0, 1.0]);
    let cell = size.cell_of(WorldPosition(position));
    let offset = position - size.corner(cell).0;
    Water { shape, cell, offset, rotation, color: Vec3::splat(0.01), visibility: 10.0, ..Water::default() }
}

/// A floor that glows white, some metres below [`FAR`].
fn floor(harness: &GpuHarness, depth: f64) -> TestEntity {
    let model = harness.store.model(&TestMesh::cube(), Material { flags: Material::UNLIT, ..Material::default() });
    entity(1, model, FAR - DVec3::Y * (depth + 0.5)).scaled([400.0, 1.0, 400.0])
}

fn sky(brightness: f32) -> Environment {
    Environment { sky: Vec3::splat(brightness), horizon: Vec3::splat(brightness), ground: Vec3::ZERO }
}

#[test]
fn a_floor_fades_with_its_depth_and_what_is_above_the_water_does_not() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    for depth in [-1.0_f64, 1.0, 4.0] {
        let packet =
            TestPacket { waters: vec![water(WaterShape::FLAT, FAR)], ..TestPacket::of(&[floor(&harness, depth)]) };
        let seen = f64::from(harness.shoot(&packet, eye(FAR + DVec3::Y * 9.0, 0.0, -90.0)).at(0.5, 0.5)[0]) / 255.0;
        // Its light comes up through the depth and counts half as much for its way down. The surface reflects 2%.
        let expected = if depth < 0.0 { 1.0 } else { 0.98 * (-1.5 * depth / 5.0).exp() };
        assert!((seen - expected).abs() < 0.01, "{seen} for {expected} at {depth} m");
    }
}

#[test]
fn from_below_the_sky_shows_only_in_snells_window_and_from_above_the_sea_mirrors_it_at_the_horizon() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let packet = TestPacket {
        waters: vec![water(WaterShape::FLAT, FAR)],
        environment: sky(1.0),
        ..TestPacket::of(&[floor(&harness, 60.0)])
    };
    let mut seen =
        |height: f64, pitch| harness.shoot(&packet, eye(FAR + DVec3::Y * height, 0.0, pitch)).at(0.5, 0.5)[0];
    // The window's edge is 41.4° above the horizon.
    let (inside, outside) = (seen(-0.5, 50.0), seen(-0.5, 38.0));
    assert!(inside > 180 && outside < 15, "{inside} and {outside}");
    let (grazing, steep) = (seen(2.0, -1.0), seen(2.0, -80.0));
    assert!(grazing > 180 && steep < 12, "{grazing} and {steep}");
}

#[test]
fn waves_move_with_time_and_stay_in_place_when_the_eye_changes_cell() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let sea = Water { waves: 0.5, ..water(WaterShape::FLAT, FAR) };
    let mut shoot = |tick, x: f64| {
        let packet =
            TestPacket { waters: vec![sea], environment: sky(1.0), ..TestPacket::new(tick, BlobId::NONE, &[]) };
        harness.shoot(&packet, eye(dvec3(4e7 + x, FAR.y + 3.0, FAR.z), 0.0, -20.0))
    };
    let (first, beside, later) = (shoot(0, 1e-4), shoot(0, -1e-4), shoot(40, 1e-4));
    let changed = |other: &crate::Picture| {
        first.pixels().iter().zip(other.pixels()).filter(|(a, b)| a[0].abs_diff(b[0]) > 3).count()
    };
    assert!(changed(&beside) == 0 && changed(&later) > 1000, "{} and {}", changed(&beside), changed(&later));
}

#[test]
fn of_too_many_boxes_of_water_the_farthest_is_left_to_its_mesh() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let red = Material {
        base_color: [1.0, 0.0, 0.0, 1.0],
        alpha_mode: AlphaMode::BLEND,
        flags: Material::UNLIT | Material::WATER,
        ..Material::default()
    };
    let model = harness.store.model(&TestMesh::cube(), red);
    for count in [MAX_WATERS, MAX_WATERS + 1] {
        let places =
            (0..count).map(|index| FAR + DVec3::NEG_Z * (4.0 + 2.0 * index as f64) + DVec3::X * (index as f64 - 3.0));
        let waters =
            places.clone().map(|place| Water { half: Vec3::splat(0.5), ..water(WaterShape::BOX, place) }).collect();
        let meshes = Vec::from_iter(places.zip(1..).map(|(place, id)| entity(id, model, place)));
        let picture =
            harness.shoot(&TestPacket { waters, ..TestPacket::of(&meshes) }, eye(FAR + DVec3::Y * 3.0, 0.0, -10.0));
        let reds = picture.pixels().iter().filter(|pixel| pixel[0] > 100).count();
        assert!(if count > MAX_WATERS { (10..80).contains(&reds) } else { reds == 0 }, "{reds} of {count}");
    }
}
