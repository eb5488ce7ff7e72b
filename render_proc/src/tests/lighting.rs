//! Tests of lights, ambient light and shadows.

use farfield_shm::kit::scene::Viewpoint;
use farfield_shm::wire::*;
use glam::{DVec3, Vec3, dvec3, vec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;
use crate::{Picture, Size};

/// Returns a matt white floor whose top is level with [`FAR`].
fn floor(store: &MemoryBlobs) -> TestEntity {
    entity(1, store.model(&TestMesh::cube(), Material { roughness: 1.0, ..Material::default() }), FAR - DVec3::Y * 0.5)
        .scaled([400.0, 1.0, 400.0])
}

/// Looks down on the 20 m of floor around [`FAR`].
fn above() -> Viewpoint {
    eye(FAR + DVec3::Y * 300_f64.sqrt(), 0.0, -90.0)
}

/// Returns the floor's brightness from 0 to 1, at an offset in metres from [`FAR`], in a picture from [`above`].
fn brightness(picture: &Picture, x: f32, z: f32) -> f32 {
    f32::from(picture.at(0.5 + x / 20.0, 0.5 + z / 20.0)[0]) / 255.0
}

#[track_caller]
fn assert_lit(picture: &Picture, x: f32, z: f32, expected: f32) {
    let found = brightness(picture, x, z);
    assert!(
        (found - expected).abs() < 0.04,
        "{found} for {expected} at ({x}, {z}); see {}",
        picture.save_for_inspection("picture")
    );
}

#[test]
fn a_matt_white_surface_takes_the_colour_of_its_lights() {
    let Some(mut harness) = GpuHarness::open(&["shadows=off"]) else { return };
    let packet = TestPacket::of(&[floor(&harness.store)]);
    let mut under = |lights: &[Light]| harness.shoot(&TestPacket { lights: lights.into(), ..packet.clone() }, above());
    assert_lit(&under(&[sun(Vec3::NEG_Y, 0.6)]), 0.0, 0.0, 0.6);
    assert_lit(&under(&[sun(Vec3::NEG_Y, 0.3), sun(vec3(0.8, -0.6, 0.0), 0.5)]), 0.0, 0.0, 0.6);

    // The light is 3 m up. Below it the falloff is 1/9, and 4 m to the side it is 1/25 times a cosine of 3/5.
    let point = point_light(2, FAR + dvec3(-5.0, 3.0, 4.0), Vec3::splat(8.1), 100.0);
    let picture = under(&[point]);
    assert_lit(&picture, -5.0, 4.0, 0.9);
    assert_lit(&picture, -1.0, 4.0, 0.194);
    assert_lit(&under(&[Light { range: 4.9, ..point }]), -1.0, 4.0, 0.0);

    let picture =
        under(&[Light { kind: LightKind::SPOT, direction: Vec3::NEG_Y, inner_cos: 0.9, outer_cos: 0.8, ..point }]);
    assert_lit(&picture, -5.0, 4.0, 0.9);
    assert_lit(&picture, -2.0, 4.0, 0.0);
}

#[test]
fn hundreds_of_lamps_each_light_their_own_spot_and_those_past_the_limit_are_counted() {
    let Some(mut harness) = GpuHarness::open(&["shadows=off"]) else { return };
    harness.size = Size([400, 400]);
    let spot = |n: u64| (n % 16) as f32 - 7.5;
    let mut packet = TestPacket::of(&[floor(&harness.store)]);
    packet.lights = (0..256)
        .map(|n| point_light(n + 2, FAR + vec3(spot(n), 0.3, spot(n / 16)).as_dvec3(), Vec3::splat(0.09), 0.6))
        .collect();
    let picture = harness.shoot(&packet, above());
    assert!(
        (0..256).all(|n| brightness(&picture, spot(n), spot(n / 16)) > 0.8),
        "see {}",
        picture.save_for_inspection("picture")
    );
    assert_lit(&picture, 0.0, 0.0, 0.0);

    packet.lights.extend_from_within(..5);
    assert_eq!((picture.stats.omitted, harness.shoot(&packet, above()).stats.omitted), (0, 5));
}

#[test]
fn the_sky_has_its_three_colours_and_lights_what_faces_it() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let mut packet = TestPacket::of(&[]);
    packet.environment = Environment { sky: Vec3::Z, horizon: Vec3::Y, ground: Vec3::X };
    harness.size = Size([129, 129]);
    for (pitch, color) in [(90.0, [0, 0, 255]), (0.0, [0, 255, 0]), (-90.0, [255, 0, 0])] {
        harness.shoot(&packet, eye(FAR, 0.0, pitch)).assert_shows(0.5, 0.5, color);
    }
    // By the integral of the gradient, a fifteenth of a floor's light is the horizon's.
    packet.moving.push(floor(&harness.store));
    harness.shoot(&packet, above()).assert_shows(0.5, 0.5, [0, 17, 238]);
}

#[test]
fn a_body_casts_its_shadow_along_the_light_even_from_out_of_sight() {
    for (setting, shaded) in [("shadows=on", 0.0), ("shadows=off", 0.6)] {
        let Some(mut harness) = GpuHarness::open(&[setting]) else { return };
        let slab = |id, position| entity(id, harness.store.cube(), FAR + position).scaled([2.0, 0.1, 2.0]);
        let root = harness.store.node(&[floor(&harness.store), slab(2, dvec3(-40.0, 30.0, 5.0))], &[]);
        let mut packet = TestPacket::new(0, root, &[slab(3, dvec3(-4.0, 3.0, -5.0))]);
        packet.lights.push(sun(vec3(0.8, -0.6, 0.0), 1.0));
        let picture = harness.shoot(&packet, above());
        for (x, z, expected) in
            [(0.0, 5.0, shaded), (0.0, -5.0, shaded), (0.0, 0.0, 0.6), (1.5, 5.0, 0.6), (-1.5, -5.0, 0.6)]
        {
            assert_lit(&picture, x, z, expected);
        }
        assert_eq!(picture.stats.triangles, 24, "the far slab is not in the camera's pass");
    }
}

#[test]
fn a_bare_floor_never_shades_itself() {
    let pictures = ["shadows=on", "shadows=off"].map(|setting| {
        let mut harness = GpuHarness::open(&[setting])?;
        let packet = TestPacket::of(&[floor(&harness.store)]);
        let from =
            |height: f32| TestPacket { lights: vec![sun(vec3(0.7, -height, 0.7), 0.9 / height)], ..packet.clone() };
        Some([0.1, 0.5, 3.0].map(|height| harness.shoot(&from(height), eye(FAR + DVec3::Y * 2.0, 20.0, -20.0))))
    });
    let [Some(with), Some(without)] = pictures else { return };
    with.iter().zip(&without).for_each(|(with, without)| with.assert_matches(without));
}

#[test]
fn thin_shadows_hold_still_while_the_camera_moves() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    harness.size = Size([256, 256]);
    // The wires are above the camera, so only their shadows show.
    let wire = |n: u32| {
        entity(0, harness.store.cube(), FAR + dvec3(f64::from(n) * 0.9 - 15.0, 25.0, 0.0))
            .turned(7.0, 0.0)
            .scaled([0.06, 0.06, 60.0])
    };
    let mut packet = TestPacket::of(&(0..30).map(wire).chain([floor(&harness.store)]).collect::<Vec<_>>());
    packet.lights.push(sun(vec3(0.1, -1.0, 0.05), 0.8));

    // Moving by whole pixels, which are not whole texels, must only slide the picture.
    let from = |pixels: u32| Viewpoint {
        focus: 40.0,
        ..eye(FAR + dvec3(f64::from(pixels) * 20.0 / 256.0, 300_f64.sqrt(), 0.0), 0.0, -90.0)
    };
    let middle = |picture: Picture, slid: u32| {
        let rows = picture.pixels().chunks(256).flat_map(|row| &row[(64 - slid) as usize..][..128]);
        Picture { size: Size([128, 256]), rgb: rows.flatten().copied().collect(), ..picture }
    };
    let first = middle(harness.shoot(&packet, from(0)), 0);
    assert!(first.pixels().iter().filter(|pixel| pixel[0] < 150).count() > 1000, "there are shadows to watch");
    for pixels in 1..5 {
        middle(harness.shoot(&packet, from(pixels)), pixels).assert_matches(&first);
    }

    // The control: cascades that are placed afresh for each position do shimmer.
    let Some(mut unanchored) = GpuHarness::open(&[]) else { return };
    (unanchored.store, unanchored.size) = (harness.store, harness.size);
    assert!(middle(unanchored.shoot(&packet, from(1)), 1).difference(&first) > 0.02);
}

#[test]
fn a_picture_drawn_with_fewer_pixels_has_everything_in_the_same_place() {
    let Some(mut harness) = GpuHarness::open(&["shadows=off"]) else { return };
    let mut packet = TestPacket::of(&[floor(&harness.store)]);
    packet.lights.push(point_light(2, FAR + dvec3(5.0, 3.0, 4.0), Vec3::splat(8.1), 6.0));
    let whole = harness.shoot(&packet, above());
    harness.scale = 0.4;
    let enlarged = harness.shoot(&packet, above());
    for (x, z) in [(5.0, 4.0), (7.0, 6.0), (2.0, 4.0), (-5.0, -4.0)] {
        assert_lit(&enlarged, x, z, brightness(&whole, x, z));
    }
    assert!(enlarged.rgb != whole.rgb && brightness(&whole, 5.0, 4.0) > 0.8);
}
