//! Tests of how each property of a material affects the pixels.

use farfield_shm::wire::*;
use glam::{DVec3, Mat4, Vec2, Vec3, dvec3, vec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;
use crate::Picture;

const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
/// Red and green above, blue and clear white below.
const QUARTERS: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 0]];

/// Returns the viewpoint from which a unit square at [`FAR`] exactly fills the picture.
fn facing() -> farfield_shm::kit::scene::Viewpoint {
    eye(FAR + DVec3::Z * 0.75_f64.sqrt(), 0.0, 0.0)
}

fn show(
    harness: &mut GpuHarness,
    shape: &TestMesh,
    material: Material,
    configure: impl FnOnce(&mut TestPacket),
) -> Picture {
    let mut packet = TestPacket::of(&[entity(1, harness.store.model(shape, material), FAR)]);
    configure(&mut packet);
    harness.shoot(&packet, facing())
}

#[track_caller]
fn assert_quarters(picture: &Picture, colors: [[u8; 3]; 4]) {
    let middles = [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)];
    middles.into_iter().zip(colors).for_each(|((x, y), color)| picture.assert_shows(x, y, color));
}

#[test]
fn known_values_give_the_expected_pixel_under_each_output_transform() {
    for (transform, pixel) in [("none", [46, 128, 255]), ("srgb", [118, 188, 255]), ("aces", [118, 188, 250])] {
        let Some(mut harness) = GpuHarness::open(&[&format!("output_transform={transform}")]) else { return };
        show(&mut harness, &TestMesh::square(), unlit([0.18, 0.5, 4.0, 1.0]), |_| ()).assert_shows(0.5, 0.5, pixel);
    }
}

#[test]
fn a_map_follows_its_coordinates_transform_and_sampler() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let map = harness.store.texture(2, Encoding::SRGB, &QUARTERS);
    let mut square = TestMesh::square();
    square.uv1 = square.uv0.iter().map(|uv| Uv1(Vec2::ONE - uv.0)).collect();
    let one_right = [1.0, 0.0, 0.0, 1.0, 1.0, 0.0];
    for (base_color_map, colors) in [
        (map, [RED, GREEN, BLUE, WHITE]),
        (TextureUse { uv_set: 1, ..map }, [WHITE, BLUE, GREEN, RED]),
        (TextureUse { uv_transform: [0.0, 1.0, -1.0, 0.0, 1.0, 0.0], ..map }, [GREEN, WHITE, RED, BLUE]),
        (TextureUse { uv_transform: one_right, ..map }, [RED, GREEN, BLUE, WHITE]),
        (TextureUse { uv_transform: one_right, wrap: [Wrap::CLAMP; 2], ..map }, [GREEN, GREEN, WHITE, WHITE]),
        (TextureUse { uv_transform: one_right, wrap: [Wrap::MIRROR; 2], ..map }, [GREEN, RED, WHITE, BLUE]),
    ] {
        assert_quarters(&show(&mut harness, &square, Material { base_color_map, ..unlit([1.0; 4]) }, |_| ()), colors);
    }
}

#[test]
fn a_distant_map_shows_its_mipmaps_decoded_from_srgb() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let map = harness.store.texture(2, Encoding::SRGB, &[&[[255, 0, 0, 255]; 4][..], &[[0, 188, 0, 255]]].concat());
    let tiled = TextureUse { uv_transform: [500.0, 0.0, 0.0, 500.0, 0.0, 0.0], ..map };
    for (base_color_map, color) in [
        (map, RED),
        (tiled, [0, 128, 0]),
        (TextureUse { mip_filter: Filter::NONE, min_filter: Filter::NEAREST, ..tiled }, RED),
    ] {
        show(&mut harness, &TestMesh::square(), Material { base_color_map, ..unlit([1.0; 4]) }, |_| ())
            .assert_shows(0.5, 0.5, color);
    }
}

#[test]
fn material_vertex_and_instance_colours_multiply() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let square = TestMesh { colors: vec![VertexColor([65_535, 32_768, 65_535, 65_535]); 4], ..TestMesh::square() };
    let tint = |packet: &mut TestPacket| packet.moving[0].instance.color = [65_535, 65_535, 16_384, 65_535];
    show(&mut harness, &square, unlit([0.8, 1.0, 1.0, 1.0]), tint).assert_shows(0.5, 0.5, [204, 128, 64]);
}

#[test]
fn a_mask_cuts_holes_and_blended_surfaces_are_sorted() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let base_color_map = harness.store.texture(2, Encoding::SRGB, &QUARTERS);
    let masked = Material { base_color_map, alpha_mode: AlphaMode::MASK, ..unlit([1.0; 4]) };
    assert_quarters(&show(&mut harness, &TestMesh::square(), masked, |_| ()), [RED, GREEN, BLUE, BLACK]);

    // Red is nearest, then green, then red again, before a blue sky.
    let glass =
        |color| harness.store.model(&TestMesh::square(), Material { alpha_mode: AlphaMode::BLEND, ..unlit(color) });
    let (red, green) = (glass([1.0, 0.0, 0.0, 0.5]), glass([0.0, 1.0, 0.0, 0.5]));
    let root = harness.store.node(&[entity(1, red, FAR), entity(2, red, FAR - DVec3::Z * 2.0)], &[]);
    let mut packet = TestPacket::new(0, root, &[entity(3, green, FAR - DVec3::Z)]);
    packet.environment = Environment { sky: Vec3::Z, horizon: Vec3::Z, ground: Vec3::Z };
    harness.shoot(&packet, facing()).assert_shows(0.5, 0.5, [159, 64, 32]);
}

#[test]
fn back_faces_show_only_if_double_sided_and_are_lit_as_fronts() {
    let Some(mut harness) = GpuHarness::open(&["shadows=off"]) else { return };
    let mut lit = |flags, yaw| {
        let configure = |packet: &mut TestPacket| {
            (packet.moving[0], packet.lights) = (packet.moving[0].turned(yaw, 0.0), vec![sun(Vec3::NEG_Z, 0.5)])
        };
        show(&mut harness, &TestMesh::square(), Material { flags, ..Material::default() }, configure)
    };
    let front = lit(0, 0.0);
    assert!(front.at(0.5, 0.5)[0] > 100);
    lit(Material::DOUBLE_SIDED, 180.0).assert_matches(&front);
    lit(0, 180.0).assert_shows(0.5, 0.5, BLACK);
}

#[test]
fn mirrored_parts_and_instances_keep_their_fronts_and_their_light() {
    let Some(mut harness) = GpuHarness::open(&["shadows=off"]) else { return };
    let mut draw = |part: Vec3, instance: Vec3, is_static: bool| {
        let model = harness.store.model_of(&[(&TestMesh::cube(), Material::default(), Mat4::from_scale(part))]);
        let cube = [entity(1, model, FAR - DVec3::Z).turned(30.0, 20.0).scaled(instance)];
        let mut packet =
            if is_static { TestPacket::new(0, harness.store.node(&cube, &[]), &[]) } else { TestPacket::of(&cube) };
        packet.lights.push(sun(vec3(0.5, -0.3, -1.0), 0.9));
        harness.shoot(&packet, facing())
    };
    let (plain, flip) = (draw(Vec3::ONE, Vec3::ONE, false), vec3(-1.0, 1.0, 1.0));
    assert!(plain.at(0.5, 0.5)[0] > 100);
    for (part, instance, is_static) in
        [(flip, Vec3::ONE, false), (Vec3::ONE, flip, false), (Vec3::ONE, flip, true), (flip, -Vec3::ONE, true)]
    {
        draw(part, instance, is_static).assert_matches(&plain);
    }
}

#[test]
fn the_other_four_maps_each_change_the_light() {
    let Some(mut harness) = GpuHarness::open(&["shadows=off"]) else { return };
    let matt = Material { roughness: 1.0, ..Material::default() };
    let glow =
        Material { emissive: Vec3::ONE, emissive_map: harness.store.texture(2, Encoding::SRGB, &QUARTERS), ..matt };
    assert_quarters(&show(&mut harness, &TestMesh::square(), glow, |_| ()), [RED, GREEN, BLUE, WHITE]);

    let data = harness.store.texture(2, Encoding::LINEAR, &QUARTERS);
    let overcast = |packet: &mut TestPacket| {
        packet.environment = Environment { sky: Vec3::ONE, horizon: Vec3::ONE, ground: Vec3::ONE }
    };
    let occluded = Material { occlusion_map: data, occlusion_strength: 0.75, ..matt };
    assert_quarters(&show(&mut harness, &TestMesh::square(), occluded, overcast), [WHITE, [64; 3], [64; 3], WHITE]);

    // Only the blue quarter is smooth metal, which sends the sun elsewhere. The green one is matt.
    let sunlit = |packet: &mut TestPacket| packet.lights.push(sun(vec3(0.0, -0.8, -0.6), 1.0));
    let metal =
        show(&mut harness, &TestMesh::square(), Material { metal_rough_map: data, metallic: 1.0, ..matt }, sunlit);
    metal.assert_shows(0.25, 0.75, BLACK);
    assert!(metal.at(0.75, 0.25)[0].abs_diff(153) < 8);

    // Normals that lean up, down, right and left by 37°, under a sun that is 53° up.
    let leaning = [[128, 204, 230, 255], [128, 51, 230, 255], [204, 128, 230, 255], [51, 128, 230, 255]];
    let bumped = Material { normal_map: harness.store.texture(2, Encoding::LINEAR, &leaning), ..matt };
    let picture = show(&mut harness, &TestMesh::square(), bumped, sunlit);
    let found = [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75)].map(|(x, y)| picture.at(x, y)[0]);
    assert!(found.iter().zip([245, 0, 122]).all(|(found, cosine)| found.abs_diff(cosine) < 10), "{found:?}");
    let from_the_right =
        show(&mut harness, &TestMesh::square(), bumped, |packet| packet.lights.push(sun(vec3(-0.8, 0.0, -0.6), 1.0)));
    assert!(from_the_right.at(0.25, 0.75)[0] > 230 && from_the_right.at(0.75, 0.75)[0] < 5);
}

#[test]
fn points_and_lines_are_drawn_unlit_and_count_as_no_triangles() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let positions = vec![Position(vec3(-0.25, 0.1, 0.0)), Position(vec3(0.25, 0.1, 0.0))];
    let ends = TestMesh { positions, indices: vec![VertexIndex(0), VertexIndex(1)], ..TestMesh::default() };
    for (topology, pixels) in [(Topology::POINTS, 2..=2), (Topology::LINES, 63..=65)] {
        let nudge = |packet: &mut TestPacket| packet.moving[0].position += dvec3(0.002, 0.0, 0.0);
        let picture = show(&mut harness, &TestMesh { topology, ..ends.clone() }, Material::default(), nudge);
        assert!(pixels.contains(&picture.count(WHITE)), "{} pixels", picture.count(WHITE));
        assert_eq!((picture.stats.triangles, picture.stats.draw_calls), (0, 1));
    }
}

#[test]
fn four_samples_soften_edges() {
    let edge_pixels = |msaa| {
        let picture = show(&mut GpuHarness::open(&[msaa])?, &TestMesh::square(), unlit([1.0; 4]), |packet| {
            packet.moving[0] = packet.moving[0].turned(50.0, 20.0)
        });
        Some(128 * 128 - picture.count(WHITE) - picture.count(BLACK))
    };
    let Some((one, four)) = edge_pixels("msaa=1").zip(edge_pixels("msaa=4")) else { return };
    assert!(one == 0 && four > 100, "{one} and {four}");
}

#[test]
fn a_camera_does_not_draw_the_entity_that_it_is_inside() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let [red, green] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]]
        .map(|color| harness.store.model(&TestMesh::square(), unlit(color)));
    let packet = TestPacket::of(&[entity(7, red, FAR), entity(0, green, FAR - DVec3::Z)]);
    harness.shoot(&packet, facing()).assert_shows(0.5, 0.5, RED);
    harness
        .shoot(&packet, farfield_shm::kit::scene::Viewpoint { hides: EntityId(7), ..facing() })
        .assert_shows(0.5, 0.5, GREEN);
}
