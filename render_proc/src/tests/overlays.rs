//! Tests of what the HUD needs from the renderer: picking, debug overlays, and changing settings at run time.

use farfield_shm::wire::*;
use glam::{DVec3, Vec3, dvec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;

#[test]
fn a_pick_finds_the_nearest_entity_under_a_pixel_and_the_point_on_it() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let (cube, far_id) = (harness.store.cube(), 0xfedc_ba98_7654_3210);
    let wall = harness.store.node(&[entity(far_id, cube, FAR + dvec3(0.0, -2.0, -10.5)).scaled([20.0, 8.0, 1.0])], &[]);
    let (packet, viewpoint) = (TestPacket::new(0, wall, &[entity(7, cube, FAR - DVec3::Z * 4.5)]), eye(FAR, 0.0, 0.0));
    let near = harness.pick(&packet, viewpoint, 0.5, 0.5).unwrap();
    assert!(near.entity == EntityId(7) && near.point.abs_diff_eq(Vec3::NEG_Z * 4.0, 1e-3), "{near:?}");
    let far = harness.pick(&packet, viewpoint, 0.75, 0.75).unwrap();
    let aside = 5.0 * 30_f32.to_radians().tan();
    assert!(far.entity == EntityId(far_id) && far.point.abs_diff_eq(Vec3::new(aside, -aside, -10.0), 1e-2), "{far:?}");
    assert_eq!(harness.pick(&packet, viewpoint, 0.5, 0.05), None);
}

#[test]
fn plain_f32_changes_nothing_at_the_origin_and_distorts_what_is_far_out() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let model = harness.store.model(&TestMesh::cube(), unlit([1.0; 4]));
    let mut pictures = |at: DVec3| {
        let packet = TestPacket::of(&[entity(1, model, at).turned(30.0, 20.0)]);
        [false, true].map(|plain| {
            harness.renderer.overlays.plain_f32 = plain;
            harness.shoot(&packet, eye(at + DVec3::Z * 3.0, 0.0, 0.0))
        })
    };
    let ([exact, plain], [far, wrecked]) = (pictures(DVec3::ZERO), pictures(FAR));
    plain.assert_matches(&exact);
    far.assert_matches(&exact);
    assert!(wrecked.difference(&exact) > 0.05);
}

#[test]
fn the_edges_of_cells_lie_on_the_grid() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    harness.renderer.overlays.cell_edges = true;
    // 40,000 km is a whole number of cells, so edges run straight ahead.
    let mut in_the_middle = |x: f64| {
        let picture = harness.shoot(&TestPacket::of(&[]), eye(dvec3(4e7 + x, 100.0, 100.0), 0.0, 0.0));
        [0.497, 0.503].iter().any(|&x| picture.at(x, 0.9).contains(&255))
    };
    assert!(in_the_middle(0.0) && !in_the_middle(128.0));
}

#[test]
fn settings_change_between_frames_with_nothing_loaded_again() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    let model = harness.store.model(&TestMesh::square(), unlit([0.25, 0.25, 0.25, 1.0]));
    let (packet, viewpoint) =
        (TestPacket::of(&[entity(1, model, FAR).turned(20.0, 30.0)]), eye(FAR + DVec3::Z * 2.0, 0.0, 0.0));
    harness.shoot(&packet, viewpoint);
    let reads = harness.store.reads.borrow().len();
    let cases: [(&[&str], u8, bool); 4] = [
        (&["preset=low", "output_transform=none"], 64, false),
        (&["preset=medium", "output_transform=none", "exposure=2"], 128, true),
        (&["preset=low", "msaa=4", "output_transform=srgb"], 137, true),
        (&["preset=high", "msaa=1", "shadows=off", "output_transform=none", "exposure=16"], 255, false),
    ];
    for (settings, grey, is_soft) in cases {
        harness.reconfigure(settings);
        let picture = harness.shoot(&packet, viewpoint);
        picture.assert_shows(0.5, 0.5, [grey; 3]);
        assert_eq!(picture.count([grey; 3]) + picture.count([0; 3]) < 128 * 128, is_soft, "{settings:?}");
    }
    assert_eq!(harness.store.reads.borrow().len(), reads);
}
