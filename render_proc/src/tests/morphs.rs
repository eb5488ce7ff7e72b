//! Tests of morph targets.

use farfield_shm::wire::*;
use glam::{DVec3, Mat4, Vec3, dvec3};

use super::fixtures::*;
use super::gpu_harness::GpuHarness;

/// Returns a model of one mesh with two targets, each of which offsets all vertices alike. After one second of its clip
/// their weights are 1 and −0.5. The morphed mesh follows a joint with the matrix `posed`.
fn morphing(
    store: &MemoryBlobs,
    mut shape: TestMesh,
    material: Material,
    targets: [MorphDelta; 2],
    posed: Mat4,
) -> BlobId {
    shape.morph_deltas = targets.iter().flat_map(|&delta| vec![delta; shape.positions.len()]).collect();
    let bone =
        Bone { parent: Bone::NO_PARENT, translation: Vec3::ZERO, rotation: [0.0, 0.0, 0.0, 1.0], scale: Vec3::ONE };
    let joint = |(bone, matrix): (u32, Mat4)| Joint { bone, bone_from_mesh: matrix.to_cols_array() };
    let mut rig = Rig::default();
    rig.bones = vec![bone; 3];
    rig.joints = [(0, Mat4::IDENTITY), (1, Mat4::IDENTITY), (2, Mat4::IDENTITY), (0, posed)].map(joint).into();
    rig.skins = vec![Skin { part: 0, first: 0, count: 1, reach: 6.0 }];
    rig.morphs = vec![Morph { part: 0, first_weight: 1, count: 2, first_joint: 3 }];
    rig.clips = vec![Clip { name: [0; 96], seconds: 1.0, first: 0, count: 2 }];
    rig.tracks = [0, 1].map(|index| Track { bone: 1 + index, first: 2 * index, count: 2, ..Track::default() }).into();
    let keyframe = |(time, weight)| Keyframe { time, value: [weight, 0.0, 0.0, 0.0] };
    rig.keyframes = [(0.0, 0.0), (1.0, 1.0), (0.0, 0.0), (1.0, -0.5)].map(keyframe).into();
    store.rigged(&[(&shape, material, Mat4::IDENTITY)], &rig)
}

fn moving_by(position: Vec3) -> MorphDelta {
    MorphDelta { position, normal: Vec3::ZERO }
}

#[test]
fn each_instance_is_moved_by_its_own_weights_before_its_joint_and_so_are_its_shadow_and_its_pick() {
    let Some(mut harness) = GpuHarness::open(&[]) else { return };
    // The joint turns +X to +Y and +Y to −X, so a whole clip moves the cube by (1, 0.5, 0).
    let (targets, turn) = ([Vec3::X * 0.5, Vec3::Y * 2.0].map(moving_by), Mat4::from_rotation_z(90_f32.to_radians()));
    let model = morphing(&harness.store, TestMesh::cube(), Material::default(), targets, turn);
    let wall = entity(9, harness.store.cube(), FAR - DVec3::Z * 2.0).scaled([20.0, 20.0, 1.0]);
    let lit = |moving: &[TestEntity]| TestPacket {
        lights: vec![sun(Vec3::new(0.7, 0.0, -1.0), 0.8)],
        ..TestPacket::of(moving)
    };
    let (starts, travel) = ([FAR + dvec3(-1.5, 1.0, 0.0), FAR + dvec3(-1.5, -1.5, 0.0)], dvec3(1.0, 0.5, 0.0));
    let mut morphed = lit(&[entity(1, model, starts[0]), entity(2, model, starts[1]), wall]);
    morphed.playing = vec![playing(1, 1.0, 1.0), playing(2, 0.25, 1.0)];
    let cube = harness.store.cube();
    let moved = lit(&[entity(1, cube, starts[0] + travel), entity(2, cube, starts[1] + travel / 4.0), wall]);

    let viewpoint = eye(FAR + DVec3::Z * 6.0, 0.0, 0.0);
    let picture = harness.shoot(&morphed, viewpoint);
    picture.assert_matches(&harness.shoot(&moved, viewpoint));
    assert!(picture.count([0; 3]) > 150, "the cubes cast shadows; see {}", picture.save_for_inspection("shadows"));
    // The first cube's face is centred on (−0.5, 1.5), at 5.5 m from the eye, where the picture is 6.35 m wide.
    let hit = harness.pick(&morphed, viewpoint, 0.5 - 0.5 / 6.35, 0.5 - 1.5 / 6.35);
    assert_eq!(hit.map(|hit| hit.entity), Some(EntityId(1)));
}

#[test]
fn a_target_turns_normals() {
    let Some(mut harness) = GpuHarness::open(&["shadows=off"]) else { return };
    let targets = [Vec3::X * 2.0, Vec3::X].map(|normal| MorphDelta { position: Vec3::ZERO, normal });
    let model = morphing(&harness.store, TestMesh::square(), Material::default(), targets, Mat4::IDENTITY);
    let mut packet = TestPacket { lights: vec![sun(Vec3::NEG_Z, 1.0)], ..TestPacket::of(&[entity(1, model, FAR)]) };
    packet.playing = vec![playing(1, 1.0, 1.0)];
    let viewpoint = eye(FAR + DVec3::Z * 2.0, 0.0, 0.0);
    let picture = harness.shoot(&packet, viewpoint);
    let turned = TestMesh { normals: vec![Normal(Vec3::new(1.5, 0.0, 1.0).normalize()); 4], ..TestMesh::square() };
    packet.moving[0].model = harness.store.model(&turned, Material::default());
    picture.assert_matches(&harness.shoot(&packet, viewpoint));
    // Lambert's cosine law gives 255 / √3.25.
    assert!(picture.at(0.5, 0.5)[0].abs_diff(141) < 6, "{:?}", picture.at(0.5, 0.5));
}
