//! Tests of the air and the sea of a flattened planet, and of the stars over a root that spins.

use farfield_shm::coords::{Ellipsoid, Geodetic};
use farfield_shm::kit::scene::Viewpoint;
use farfield_shm::wire::*;
use glam::{DQuat, DVec3, Vec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;

const EARTH: Ellipsoid = Ellipsoid::WGS84;
const LATITUDES: [f64; 4] = [0.0, 51.5, 90.0, -45.0];

fn with_air(planet: Ellipsoid, to_sun: DVec3) -> TestPacket {
    TestPacket {
        atmospheres: vec![atmosphere(AirShape::ROUND, planet.radius)],
        lights: vec![sun(-to_sun.as_vec3(), 1.0)],
        ..TestPacket::on_planet(planet)
    }
}

#[test]
fn at_every_latitude_the_sky_is_that_of_the_height_and_the_horizon_is_level() {
    let Some(mut harness) = GpuHarness::open(&["output_transform=srgb"]) else { return };
    let mut shoot = |planet, latitude, fov, pitch| {
        let place = Geodetic::new(latitude, 30.0, 3000.0);
        harness.shoot(&with_air(planet, place.up()), Viewpoint { fov, ..eye_over(planet, place, 0.0, pitch) })
    };
    let sphere = Ellipsoid { flattening: 0.0, ..EARTH };
    // From 3 km the horizon dips by 1.76°. At 45° north, the line to the centre is ten of the narrow view's pixels off.
    for (fov, pitch) in [(1.0, 35.0), (0.04, -1.76)] {
        let expected = shoot(sphere, 0.0, fov, pitch);
        for latitude in LATITUDES {
            let difference = shoot(EARTH, latitude, fov, pitch).difference(&expected);
            assert!(difference < 0.02, "{difference} of the pixels differ at {latitude}°");
        }
    }
}

#[test]
fn from_afar_the_air_has_the_outline_of_the_ellipsoid() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let (planet, distance) = (Ellipsoid { radius: 6e7, flattening: 0.2 }, 6e9);
    let viewpoint = Viewpoint { fov: 0.025, ..eye(DVec3::Z * distance, 0.0, 0.0) };
    let picture = harness.shoot(&with_air(planet, DVec3::Z), viewpoint);
    let width = |at: &dyn Fn(f32) -> [u8; 3]| (0..128).filter(|&pixel| at(pixel as f32 / 128.0)[2] > 0).count();
    let widths = [width(&|x| picture.at(x, 0.5)), width(&|y| picture.at(0.5, y))];
    // The diameters subtend 0.02 and 0.016 radians.
    assert!(widths[0].abs_diff(102) <= 1 && widths[1].abs_diff(82) <= 1, "{widths:?}");
}

#[test]
fn the_sea_keeps_its_height_over_the_ellipsoid() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let model = harness.store.model(&TestMesh::cube(), unlit([1.0; 4]));
    let (offset, color) = (DVec3::Y * (EARTH.radius + 46.0), Vec3::splat(0.01));
    let sea = Water { shape: WaterShape::ROUND, offset, color, visibility: 10.0, ..Water::default() };
    for latitude in LATITUDES {
        let at = |height| Geodetic::new(latitude, -100.0, height);
        let mut floor = entity(1, model, EARTH.position(at(46.0 - 4.5))).scaled([40.0, 1.0, 40.0]);
        floor.instance.rotation = at(0.0).level().as_quat().to_array();
        let packet = TestPacket { waters: vec![sea], moving: vec![floor], ..TestPacket::on_planet(EARTH) };
        let seen = f64::from(harness.shoot(&packet, eye_over(EARTH, at(55.0), 0.0, -90.0)).at(0.5, 0.5)[0]) / 255.0;
        // The floor is 4 m deep. Its light falls by a factor of e every 5 m, counting half for its way down.
        let expected = 0.98 * (-1.5 * 4.0 / 5.0_f64).exp();
        assert!((seen - expected).abs() < 0.01, "{seen} for {expected} at {latitude}°");
    }
}

#[test]
fn the_stars_stay_still_for_an_eye_that_turns_against_the_roots_spin() {
    let Some(mut harness) = GpuHarness::open(&["output_transform=srgb"]) else { return };
    let mut shoot = |clock, turn| {
        let packet = TestPacket {
            spaces: vec![Space { spin: DVec3::Y * 1e-4, clock, ..Space::default() }],
            stars: vec![Starfield { brightness: 1.0 }],
            ..TestPacket::of(&[])
        };
        harness.shoot(&packet, Viewpoint { rotation: DQuat::from_rotation_y(turn), ..eye(FAR, 0.0, 0.0) })
    };
    let first = shoot(0.0, 0.0);
    shoot(5000.0, -0.5).assert_matches(&first);
    assert!(shoot(5000.0, 0.0).difference(&first) > 0.01);
}
