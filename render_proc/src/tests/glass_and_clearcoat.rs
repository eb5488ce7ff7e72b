//! Tests of the reflections from glass and from clear coats.

use farfield_shm::kit::scene::Viewpoint;
use farfield_shm::wire::*;
use glam::{DVec3, Vec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;

/// Returns the middle of a square that is turned some degrees from the eye. The sky is 1 in red, and behind the square
/// is a wall that glows 1 in green. A sun behind the eye has the strength `blue`.
fn seen(harness: &mut GpuHarness, material: Material, degrees: f64, blue: f32) -> Vec3 {
    let square = entity(1, harness.store.model(&TestMesh::square(), material), FAR).turned(degrees, 0.0);
    let wall = entity(2, harness.store.model(&TestMesh::square(), unlit([0.0, 1.0, 0.0, 1.0])), FAR - DVec3::Z);
    let packet = TestPacket {
        environment: Environment { sky: Vec3::X, horizon: Vec3::X, ground: Vec3::X },
        lights: vec![Light { color: Vec3::Z * blue, ..sun(Vec3::NEG_Z, 1.0) }],
        ..TestPacket::of(&[square, wall])
    };
    let picture = harness.shoot(&packet, Viewpoint { fov: 0.01, ..eye(FAR + DVec3::Z * 5.0, 0.0, 0.0) });
    Vec3::from(picture.at(0.5, 0.5).map(f32::from)) / 255.0
}

/// Schlick's approximation for a dielectric, whose reflectance at the edge falls with its roughness.
fn reflectance(degrees: f64, roughness: f32) -> f32 {
    0.04 + (0.96 - roughness) * (1.0 - degrees.to_radians().cos() as f32).powi(5)
}

/// Returns the GGX highlight of a dielectric that faces both the eye and a unit light.
fn highlight(roughness: f32) -> f32 {
    0.04 / (4.0 * roughness.powi(4))
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 0.008), "{found} for {expected:?}");
}

#[test]
fn glass_keeps_its_whole_reflection_and_passes_the_rest() {
    let Some(mut harness) = GpuHarness::open(&["shadows=off"]) else { return };
    let blended = |alpha| Material {
        base_color: [0.5, 0.5, 0.0, alpha],
        metallic: 0.0,
        roughness: 0.4,
        alpha_mode: AlphaMode::BLEND,
        ..Material::default()
    };
    for alpha in [0.0, 0.25] {
        let glass = Material { flags: Material::GLASS, ..blended(alpha) };
        for (degrees, blue) in [(0.0, 1.0), (80.0, 0.0)] {
            let (mirrored, glint) = (reflectance(degrees, 0.4), blue * highlight(0.4));
            let diffuse = 0.5 * alpha * (1.0 - mirrored);
            let expected = [mirrored + diffuse, (1.0 - mirrored) * (1.0 - alpha), glint];
            assert_near(seen(&mut harness, glass, degrees, blue), expected);
            let expected = [mirrored * alpha + diffuse, 1.0 - alpha, glint * alpha];
            assert_near(seen(&mut harness, blended(alpha), degrees, blue), expected);
        }
    }
}

#[test]
fn a_clear_coat_adds_its_own_reflection_and_dims_what_is_under_it() {
    let Some(mut harness) = GpuHarness::open(&["shadows=off"]) else { return };
    // Black metal reflects nothing, so only its glow is under the coat.
    let glowing = Material {
        base_color: [0.0, 0.0, 0.0, 1.0],
        metallic: 1.0,
        roughness: 1.0,
        emissive: Vec3::Y,
        ..Material::default()
    };
    let coated = Material { clearcoat: 1.0, clearcoat_roughness: 0.5, ..glowing };
    let metal_rough_map = harness.store.texture(1, Encoding::LINEAR, &[[153, 255, 255, 204]]);
    for (material, strength, roughness) in [
        (glowing, 0.0, 1.0),
        (coated, 1.0, 0.5),
        (Material { metal_rough_map, ..coated }, 1.0, 0.5),
        (Material { metal_rough_map, flags: Material::CLEARCOAT_MAP, ..coated }, 0.6, 0.4),
    ] {
        for (degrees, blue) in [(0.0, 1.0), (80.0, 0.0)] {
            let mirrored = strength * reflectance(degrees, roughness);
            let expected = [mirrored, 1.0 - mirrored, blue * strength * highlight(roughness)];
            assert_near(seen(&mut harness, material, degrees, blue), expected);
        }
    }
}
