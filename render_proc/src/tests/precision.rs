//! Tests that a scene gives the same picture at any position and any scale.

use farfield_shm::coords::{Cell, CellSize, WorldPosition};
use farfield_shm::kit::scene::Viewpoint;
use farfield_shm::wire::*;
use glam::{DVec3, Vec3, dvec3, vec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;
use crate::Size;

/// Builds boxes on a floor, lit by a sun and a point light. `location` maps each position, and `scale` sets their
/// size.
fn test_scene(
    store: &MemoryBlobs,
    checker: f32,
    scale: f64,
    location: impl Fn(DVec3) -> DVec3,
) -> (TestPacket, Viewpoint) {
    let floor = store.model(&TestMesh::cube(), Material { checker, ..Material::default() });
    let at = |position: DVec3| location(position * scale);
    let size = Vec3::splat(scale as f32);
    let boxed = |n: u32| {
        let position = dvec3(f64::from(n % 4) * 1.75 - 3.0, 0.75, f64::from(n / 4) * -2.25);
        entity(n.into(), store.cube(), at(position)).turned(f64::from(n) * 25.0, f64::from(n) * 10.0).scaled(size)
    };
    let statics: Vec<_> = (1..6)
        .map(boxed)
        .chain([entity(99, floor, at(DVec3::Y * -0.5)).scaled(size * vec3(60.0, 1.0, 60.0))])
        .collect();
    let mut packet = TestPacket::new(0, store.node(&statics, &[]), &(6..12).map(boxed).collect::<Vec<_>>());
    packet.environment = Environment { sky: vec3(0.1, 0.2, 0.4), horizon: Vec3::splat(0.4), ground: Vec3::splat(0.1) };
    packet.lights = vec![
        sun(vec3(0.6, -0.7, -0.3), 0.7),
        point_light(50, at(dvec3(2.0, 1.0, 2.0)), size * size * Vec3::X, size.x * 6.0),
    ];
    (packet, Viewpoint { focus: size.x * 8.0, ..eye(at(dvec3(1.0, 4.0, 7.0)), -10.0, -25.0) })
}

fn harness() -> Option<GpuHarness> {
    let mut harness = GpuHarness::open(&["msaa=4", "output_transform=srgb"])?;
    harness.size = Size([320, 200]);
    Some(harness)
}

fn shoot(checker: f32, scale: f64, location: impl Fn(DVec3) -> DVec3) -> Option<crate::Picture> {
    let mut harness = harness()?;
    let (packet, viewpoint) = test_scene(&harness.store, checker, scale, location);
    Some(harness.shoot(&packet, viewpoint))
}

#[test]
fn a_scene_with_shadows_looks_the_same_forty_thousand_kilometres_out() {
    let Some(home) = shoot(0.0, 1.0, |at| at) else { return };
    shoot(0.0, 1.0, |at| at + FAR).unwrap().assert_matches(&home);
    assert!(shoot(0.0, 1.0, |at| (at + FAR).as_vec3().as_dvec3()).unwrap().difference(&home) > 0.05);
}

#[test]
fn a_scene_looks_the_same_at_a_millimetre_and_at_a_kilometre() {
    let Some(metres) = shoot(0.0, 1.0, |at| at) else { return };
    for scale in [1.0 / 1024.0, 1024.0] {
        shoot(0.0, scale, |at| at + FAR).unwrap().assert_matches(&metres);
    }
}

#[test]
fn one_pose_from_two_origins_has_the_same_shadows_and_pattern() {
    let Some(mut harness) = harness() else { return };
    let (packet, viewpoint) = test_scene(&harness.store, 0.5, 1.0, |at| at + FAR);
    let mut neighbour = viewpoint;
    neighbour.location.cell = Cell([viewpoint.location.cell.0[0] + 1, -1, viewpoint.location.cell.0[2] - 1]);
    neighbour.location.offset += dvec3(-256.0, 256.0, 256.0);
    let picture = harness.shoot(&packet, viewpoint);
    harness.shoot(&packet, neighbour).assert_matches(&picture);

    // The pattern is anchored to the world: it repeats every two squares, and not every one.
    shoot(0.5, 1.0, |at| at + FAR + DVec3::X * 1e9).unwrap().assert_matches(&picture);
    assert!(shoot(0.5, 1.0, |at| at + FAR + DVec3::X * 0.5).unwrap().difference(&picture) > 0.2);
}

#[test]
fn the_pattern_fades_to_its_mean_in_the_distance() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let wall = harness.store.model(&TestMesh::square(), Material { checker: 1.0, ..unlit([1.0; 4]) });
    let packet = TestPacket::of(&[entity(1, wall, FAR).scaled([1e5; 3])]);
    let mut range = |metres| {
        let picture = harness.shoot(&packet, eye(FAR + DVec3::Z * metres, 0.0, 0.0));
        picture.rgb.iter().max().unwrap() - picture.rgb.iter().min().unwrap()
    };
    assert!(range(5.0) > 35 && range(3000.0) <= 1);
}

#[test]
fn layers_never_fight_from_the_ground_to_orbit() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let [red, green] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]]
        .map(|color| harness.store.model(&TestMesh::square(), unlit(color)));
    for metres in [1.0, 1e3, 1e5, 4e7] {
        // The layers are a hundred-thousandth of the distance apart, in both orders.
        for (front, back, color) in [(red, green, [255, 0, 0]), (green, red, [0, 255, 0])] {
            let layer = |model, depth: f64| {
                entity(0, model, FAR - DVec3::Z * depth * metres).turned(20.0, 0.0).scaled([metres as f32 * 2.5; 3])
            };
            let picture =
                harness.shoot(&TestPacket::of(&[layer(front, 1.0), layer(back, 1.00001)]), eye(FAR, 0.0, 0.0));
            assert_eq!(picture.count(color), 128 * 128, "from {metres} m");
        }
    }
}

#[test]
fn a_line_that_crosses_cells_is_continuous() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let mut packet = TestPacket::of(&[]);
    let piece = |n: i32| {
        let from = CellSize::default().split(WorldPosition(FAR + dvec3(f64::from(n) * 100.0, 3.0, -1000.0)));
        Line {
            cell: from.cell,
            from: from.offset,
            to: from.offset + Vec3::X * 100.0,
            color: Vec3::Y,
            ..Line::default()
        }
    };
    packet.lines = (-8..8).map(piece).collect();
    let picture = harness.shoot(&packet, eye(FAR, 0.0, 0.0));
    assert!(picture.pixels().chunks(128).any(|row| row == [[0, 255, 0]; 128]) && picture.count([0, 255, 0]) == 128);
}
