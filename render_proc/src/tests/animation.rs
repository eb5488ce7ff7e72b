//! Tests of skinning and animation playback.

use farfield_shm::coords::Cell;
use farfield_shm::kit::scene::LoadMode;
use farfield_shm::wire::*;
use glam::{DVec3, Vec3, dvec3, vec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;
use crate::{Picture, Size};

const RED: [u8; 3] = [255, 0, 0];

/// Returns the centre of the red pixels at height `y`. Both are in metres, on a plane 5 m from the eye.
fn middle_at(picture: &Picture, y: f32) -> f32 {
    let metres = 10.0 * 30_f32.to_radians().tan();
    let red: Vec<f32> =
        (0..128).map(|x| (x as f32 + 0.5) / 128.0).filter(|&x| picture.at(x, 0.5 - y / metres) == RED).collect();
    (red.iter().sum::<f32>() / red.len() as f32 - 0.5) * metres
}

#[test]
fn each_instance_takes_its_own_time_and_weight_and_one_that_plays_nothing_rests() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let model = leaning_cube(&harness.store, unlit([1.0, 0.0, 0.0, 1.0]));
    let heights = [1.5, 0.0, -1.5];
    let flat = |(id, y)| entity(id, model, FAR + DVec3::Y * y).scaled([1.0, 1.0, 1e-3]);
    let mut packet = TestPacket::of(&[1, 2, 3].into_iter().zip(heights).map(flat).collect::<Vec<_>>());
    packet.playing = vec![playing(3, 2.0, 0.5), playing(1, 9.0, 1.0)];
    let picture = harness.shoot(&packet, eye(FAR + DVec3::Z * 5.0, 0.0, 0.0));
    // Halfway up, the cube has moved half as far as its top.
    for (y, lean) in heights.into_iter().zip([1.0, 0.0, 0.5]) {
        let found = middle_at(&picture, y as f32 - 0.02);
        assert!((found - lean).abs() < 0.1, "{found} for {lean}; see {}", picture.save_for_inspection("leans"));
    }
    assert_eq!(picture.stats.draw_calls, 1);
}

#[test]
fn a_pose_that_reaches_into_view_is_not_culled() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let model = leaning_cube(&harness.store, unlit([1.0, 0.0, 0.0, 1.0]));
    let mut packet = TestPacket::of(&[entity(1, model, FAR - DVec3::X * 4.5)]);
    assert_eq!(harness.shoot(&packet, eye(FAR + DVec3::Z * 5.0, 0.0, 0.0)).count(RED), 0);
    packet.playing = vec![playing(1, 2.0, 1.0)];
    assert!(harness.shoot(&packet, eye(FAR + DVec3::Z * 5.0, 0.0, 0.0)).count(RED) > 30);
}

#[test]
fn a_clip_runs_evenly_between_ticks() {
    let mut mock = super::mock_renderer::MockRenderer::new(LoadMode::Complete);
    let (viewpoint, model) = (eye(FAR, 0.0, 0.0), mock.store.cube());
    let mut times = Vec::new();
    for frame in 0..60 {
        let (now, tick) = (f64::from(frame) / 60.0, frame as u64 / 6);
        let mut packet = TestPacket::new(tick, BlobId::NONE, &[entity(1, model, FAR)]);
        (packet.info.tick_seconds, packet.playing) = (0.1, vec![playing(1, tick as f32 / 10.0, 1.0)]);
        if frame % 6 == 0 {
            mock.receive(&packet, viewpoint, now).unwrap();
        }
        times.push(mock.playback.as_mut().unwrap().scene_at(now).playing(EntityId(1)).next().unwrap().time);
    }
    assert!(times[30..].windows(2).all(|pair| (pair[1] - pair[0] - 1.0 / 60.0).abs() < 0.004), "{times:?}");
}

#[test]
fn with_every_effect_on_a_skinned_model_far_out_is_the_same_from_two_origins() {
    let Some(mut harness) = GpuHarness::open(&["preset=high", "msaa=4", "output_transform=aces"]) else { return };
    harness.size = Size([320, 200]);
    let floor = harness.store.model(&TestMesh::cube(), Material { checker: 0.5, ..Material::default() });
    let floor = harness.store.node(&[entity(9, floor, FAR - DVec3::Y).scaled([4e3, 1.0, 4e3])], &[]);
    let dancer = entity(1, leaning_cube(&harness.store, Material::default()), FAR).turned(25.0, 0.0);
    let glass = Material { base_color: [0.2, 0.5, 1.0, 0.4], alpha_mode: AlphaMode::BLEND, ..Material::default() };
    let pane = entity(2, harness.store.model(&TestMesh::cube(), glass), FAR + dvec3(-1.5, 0.0, 1.0));
    let mut packet = TestPacket::new(0, floor, &[dancer, pane]);
    packet.atmospheres = vec![Atmosphere { clouds: 0.5, ..atmosphere(AirShape::FLAT, FAR.y - 0.5) }];
    packet.lights = vec![sun(vec3(0.6, -0.4, 0.3), 1.5), point_light(5, FAR + dvec3(1.0, 0.0, 1.5), Vec3::X, 6.0)];
    (packet.stars, packet.playing) = (vec![Starfield { brightness: 1.0 }], vec![playing(1, 0.8, 1.0)]);

    let viewpoint = eye(FAR + dvec3(0.5, 1.2, 4.0), 0.0, -10.0);
    let mut neighbour = viewpoint;
    neighbour.location.cell =
        Cell([viewpoint.location.cell.0[0] + 1, viewpoint.location.cell.0[1], viewpoint.location.cell.0[2] - 1]);
    neighbour.location.offset += dvec3(-256.0, 0.0, 256.0);
    let picture = harness.shoot(&packet, viewpoint);
    harness.shoot(&packet, neighbour).assert_matches(&picture);

    packet.playing = vec![playing(1, 0.9, 1.0)];
    assert!(harness.shoot(&packet, viewpoint).difference(&picture) > 0.003, "a tenth of a second shows");
}
