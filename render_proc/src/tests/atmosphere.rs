//! Tests of the atmosphere: the sky and aerial perspective, from the ground and from orbit.

use farfield_shm::wire::*;
use glam::{DVec3, Vec3, dvec3, vec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;
use crate::Picture;

const EARTH: f64 = 6.371e6;

/// Returns flat ground at [`FAR`]'s height, with the sun straight ahead at an elevation in degrees.
fn day(elevation: f32) -> TestPacket {
    let (mut packet, (sine, cosine)) = (TestPacket::of(&[]), elevation.to_radians().sin_cos());
    (packet.atmospheres, packet.stars) = (vec![atmosphere(AirShape::FLAT, FAR.y)], vec![Starfield { brightness: 1.0 }]);
    packet.lights = vec![sun(vec3(0.0, -sine, cosine), 1.0)];
    packet
}

/// Counts the pixels that are far brighter than the pixel two to their right.
fn count_stars(picture: &Picture) -> usize {
    picture.pixels().windows(3).filter(|run| run[0][1] > run[2][1].saturating_add(25)).count()
}

#[test]
fn the_sky_is_blue_by_day_red_at_sunset_and_starry_at_night() {
    let Some(mut harness) = GpuHarness::open(&["output_transform=srgb"]) else { return };
    let noon = harness.shoot(&day(60.0), eye(FAR, 180.0, 25.0));
    let ([red, green, blue], low) = (noon.at(0.5, 0.05), noon.at(0.5, 0.88));
    assert!(
        red < green && green < blue && blue > red + 40,
        "{:?} overhead; see {}",
        [red, green, blue],
        noon.save_for_inspection("noon")
    );
    assert!(low[0] > red + 30 && low[2] >= low[0], "the horizon is paler, and is {low:?}");

    let [red, green, blue] = harness.shoot(&day(1.0), eye(FAR, 12.0, 0.0)).at(0.5, 0.48);
    assert!(red > green && green > blue && red > blue + 60, "{:?} beside a setting sun", [red, green, blue]);

    let night = harness.shoot(&day(-30.0), eye(FAR, 180.0, 45.0));
    assert!(
        night.count([0; 3]) > night.pixels().len() / 4 && count_stars(&night) > 30,
        "see {}",
        night.save_for_inspection("night")
    );
    assert_eq!(count_stars(&harness.shoot(&day(3.0), eye(FAR, 180.0, 45.0))), 0);
}

#[test]
fn the_suns_disc_is_where_its_light_comes_from_and_sets_behind_the_ground() {
    let Some(mut harness) = GpuHarness::open(&["exposure=0.1"]) else { return };
    let narrow = |pitch| farfield_shm::kit::scene::Viewpoint { fov: 0.1, ..eye(FAR, 0.0, pitch) };
    let picture = harness.shoot(&day(30.0), narrow(30.0));
    picture.assert_shows(0.5, 0.5, [255; 3]);
    // 0.007 radians of the picture's 0.1 are 9 of its 128 pixels.
    assert!((220..330).contains(&picture.count([255; 3])), "{} pixels", picture.count([255; 3]));
    assert!(harness.shoot(&day(-2.0), narrow(-2.0)).at(0.5, 0.5)[0] < 10);
}

#[test]
fn haze_takes_contrast_away_as_the_air_says_and_a_backdrop_takes_none() {
    let Some(mut harness) = GpuHarness::open(&["exposure=0.5"]) else { return };
    let walls = [1.0, 0.0].map(|grey| harness.store.model(&TestMesh::square(), unlit([grey, grey, grey, 1.0])));
    for (shape, metres) in
        [(AirShape::FLAT, 10.0), (AirShape::FLAT, 8e3), (AirShape::FLAT, 3e4), (AirShape::BACKDROP, 3e4)]
    {
        let [white, black] = walls.map(|wall| {
            let moving = vec![entity(1, wall, FAR - DVec3::Z * metres).scaled([metres as f32 / 10.0; 3])];
            let packet = TestPacket { moving, atmospheres: vec![atmosphere(shape, FAR.y)], ..day(50.0) };
            f64::from(harness.shoot(&packet, eye(FAR, 0.0, 0.0)).at(0.5, 0.495)[2]) / 127.5
        });
        // Beer's law, for blue. The ray climbs a little, out of the haze.
        let expected = if shape == AirShape::FLAT { (-metres * (31e-6 + 11.4e-6)).exp() } else { 1.0 };
        assert!((white - black - expected).abs() < 0.025, "{white} and {black} at {metres} m, for {expected}");
        assert_eq!(black > 0.05, expected < 0.9, "scattered light takes the place of what is lost");
    }
}

#[test]
fn from_orbit_air_is_a_thin_blue_rim_and_the_planet_has_a_night_side_and_a_shadow() {
    let Some(mut harness) = GpuHarness::open(&["output_transform=srgb"]) else { return };
    let mut packet = TestPacket {
        atmospheres: vec![atmosphere(AirShape::ROUND, EARTH)],
        lights: vec![sun(Vec3::NEG_Y, 1.0)],
        ..TestPacket::of(&[])
    };
    // From 400 km the horizon dips by 19.8°, and is 2,290 km away. This field of view spans 229 km there.
    let above = DVec3::Y * (EARTH + 4e5);
    let limb = harness.shoot(&packet, farfield_shm::kit::scene::Viewpoint { fov: 0.1, ..eye(above, 0.0, -19.8) });
    let [red, _, blue] = limb.at(0.5, 0.4);
    assert!(blue > 90 && blue > red + 30, "{red} and {blue} at 23 km; see {}", limb.save_for_inspection("limb"));
    limb.assert_shows(0.5, 0.1, [0; 3]);

    let disc = harness.shoot(&packet, eye(DVec3::Z * 3.0 * EARTH, 0.0, 0.0));
    assert!(disc.at(0.5, 0.3)[1] > 80, "see {}", disc.save_for_inspection("disc"));
    disc.assert_shows(0.5, 0.72, [0; 3]);

    for (height, is_lit) in [(above, true), (-above, false)] {
        packet.moving = vec![entity(1, harness.store.cube(), height)];
        let top = harness.shoot(&packet, eye(height + dvec3(0.0, 2.0, 2.0), 0.0, -45.0)).at(0.5, 0.42);
        assert_eq!(top[1] > 200, is_lit, "{top:?}");
        assert!(is_lit || top[1] < 10, "{top:?}");
    }
}

#[test]
fn a_great_point_light_lights_each_body_from_its_own_side() {
    let Some(mut harness) = GpuHarness::open(&["shadows=off"]) else { return };
    let cube = harness.store.cube();
    let body = |id, x: f64| entity(id, cube, dvec3(x, 0.0, -4e11)).scaled([6e10; 3]);
    let mut packet = TestPacket::of(&[body(1, -1.5e11), body(2, 1.5e11)]);
    packet.lights = vec![point_light(3, dvec3(0.0, 0.0, -4e11), Vec3::splat(0.5 * 1.2e11 * 1.2e11), 1e8)];
    let picture = harness.shoot(&packet, eye(DVec3::ZERO, 0.0, 0.0));
    for inner_face in [0.24, 0.76] {
        assert!(picture.at(inner_face, 0.5)[0].abs_diff(125) < 12, "see {}", picture.save_for_inspection("suns"));
    }
    picture.assert_shows(0.15, 0.5, [0; 3]);
}

#[test]
fn air_that_makes_no_sense_is_left_out() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let (valid, green) =
        (atmosphere(AirShape::FLAT, 0.0), Environment { sky: Vec3::Y, horizon: Vec3::Y, ground: Vec3::Y });
    let invalid = [
        Atmosphere { level: f64::NAN, ..valid },
        Atmosphere { air_height: 0.0, ..valid },
        Atmosphere { haze: -1.0, ..valid },
        Atmosphere { shape: AirShape(9), ..valid },
    ];
    let packet = TestPacket { atmospheres: invalid.into(), environment: green, ..TestPacket::of(&[]) };
    assert_eq!(harness.shoot(&packet, eye(FAR, 0.0, 0.0)).count([0, 255, 0]), 128 * 128);
}
