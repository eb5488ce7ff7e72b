//! Morph targets and posed skins, at rest and as a renderer deforms them.

use std::f32::consts::FRAC_1_SQRT_2;

use farfield_shm::wire::{Mesh, Model, Playing, Rig};
use farfield_sim::content::Spawn;
use farfield_sim::internals::{Library, appearance, import_model_bytes, model_triangles};
use glam::{Mat4, Vec3, vec3};
use serde_json::json;

use super::bad_models::pointers;
use super::gltf_file::{FLOAT, GltfFile};
use super::{random, volume};

/// The tetrahedron, with one target that lifts its corner on Y by 2 and one that moves it along X by 1.
fn morphing() -> GltfFile {
    let mut file = GltfFile::tetrahedron();
    let targets = [2.0 * Vec3::Y, Vec3::X]
        .map(|offset| file.accessor(&[Vec3::ZERO, Vec3::ZERO, offset, Vec3::ZERO], FLOAT, "VEC3"));
    file.primitive()["targets"] = targets.iter().map(|target| json!({"POSITION": target})).collect();
    file.json["meshes"][0]["weights"] = json!([0.25, 0]);
    file
}

/// A strip 0.2 m wide and 2 m tall, whose upper half is turned a quarter toward +X about its middle. The two vertices
/// there follow both joints equally.
fn elbow() -> GltfFile {
    let mut file = GltfFile::tetrahedron();
    let positions = [0.0, 1.0, 2.0].map(|y| [vec3(-0.1, y, 0.0), vec3(0.1, y, 0.0)]);
    let weights = [0.0_f32, 0.5, 1.0].map(|upper| [[1.0 - upper, upper, 0.0, 0.0]; 2]);
    *file.primitive() = json!({"mode": 5, "attributes": {
        "POSITION": file.accessor(positions.as_flattened(), FLOAT, "VEC3"),
        "JOINTS_0": file.accessor(&[[0_u8, 1, 0, 0]; 6], 5121, "VEC4"),
        "WEIGHTS_0": file.accessor(weights.as_flattened(), FLOAT, "VEC4"),
    }});
    let matrices = file.accessor(&[Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)], FLOAT, "MAT4");
    file.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": matrices}]);
    let bent = json!({"translation": [0, 1, 0], "rotation": [0, 0, -FRAC_1_SQRT_2, FRAC_1_SQRT_2]});
    file.json["nodes"] = json!([{"mesh": 0, "skin": 0}, {"children": [2]}, bent]);
    file.json["scenes"] = json!([{"nodes": [0, 1]}]);
    file
}

/// Gives the file one clip, of two seconds.
fn animate(file: &mut GltfFile, (node, path): (usize, &str), output: usize, interpolation: &str) {
    let input = file.accessor(&[0.0_f32, 2.0], FLOAT, "SCALAR");
    file.json["animations"] = json!([{
        "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
        "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
    }]);
}

/// Returns the vertices of the drawn model at a time in its clip, for a reader that knows morphs or for one that doesn't.
fn deformed(file: &GltfFile, time: Option<f32>, knows_morphs: bool) -> Vec<Vec3> {
    let ((model, library), mut joints) = (file.import(), Vec::new());
    let drawn = library.get(appearance(&Spawn::model(model).blueprint, &library).unwrap().unwrap().model).unwrap();
    let model = Model::parse(&drawn).unwrap();
    let (rig, bytes) = (Rig::of(&model).unwrap(), library.get(model.parts.get(0).unwrap().mesh).unwrap());
    let (mesh, skin, morph) = (Mesh::parse(&bytes).unwrap(), rig.skins[0], rig.morph_of(0).filter(|_| knows_morphs));
    rig.pose(time.map(|time| Playing { time, weight: 1.0, ..Playing::default() }), &mut joints);
    let own = &joints[morph.map_or(skin.first, |morph| morph.first_joint) as usize..];
    let weights = morph.map_or(&[][..], |morph| &joints[morph.first_weight as usize..][..morph.count as usize]);
    let place = |(vertex, position): (usize, farfield_shm::wire::Position)| {
        let delta = |target: usize| mesh.morph_deltas.get(target * mesh.positions.len() + vertex).unwrap().position;
        let at = position.0 + weights.iter().enumerate().map(|(target, it)| delta(target) * it.w_axis.x).sum::<Vec3>();
        let Some(influence) = mesh.influences.get(vertex) else { return own[0].transform_point3(at) };
        let shares = influence.joints.into_iter().zip(influence.weights);
        shares.map(|(joint, weight)| own[usize::from(joint)].transform_point3(at) * f32::from(weight) / 65_535.0).sum()
    };
    let vertices = Vec::from_iter(mesh.positions.iter().enumerate().map(place));
    assert!(vertices.iter().all(|vertex| vertex.length() <= skin.reach + 1e-4));
    vertices
}

#[track_caller]
fn assert_has(vertices: &[Vec3], expected: Vec3) {
    assert!(vertices.iter().any(|vertex| vertex.abs_diff_eq(expected, 1e-4)), "no {expected} in {vertices:?}");
}

#[test]
fn default_weights_shape_the_mesh_and_a_node_overrides_them() {
    let mut file = morphing();
    let sixths = |(model, library)| 6.0 * volume(&model_triangles(model, &library).unwrap());
    assert!((sixths(file.import()) - 1.5).abs() < 1e-6);
    let (part, library) = file.first_part();
    assert!(Mesh::parse(&library.get(part.mesh).unwrap()).unwrap().morph_deltas.is_empty());

    file.json["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "weights": [1, 0]}]);
    assert!((sixths(file.import()) - 4.5).abs() < 1e-6);
}

#[test]
fn a_clip_plays_the_weights() {
    // At a quarter, Hermite's weights are 5/32 for the end and 9/64 for the first slope, over two seconds.
    let cubic = vec![0.0_f32, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 4.0, 0.0, 0.0];
    for (interpolation, keys, apex) in [
        ("LINEAR", vec![0.0, 0.0, 1.0, 4.0], vec3(1.0, 1.5, 0.0)),
        ("STEP", vec![0.0, 1.0, 1.0, 4.0], vec3(1.0, 1.0, 0.0)),
        ("CUBICSPLINE", cubic, vec3(0.625, 1.875, 0.0)),
    ] {
        let mut file = morphing();
        let output = file.accessor(&keys, FLOAT, "SCALAR");
        animate(&mut file, (0, "weights"), output, interpolation);
        file.json["nodes"][0]["translation"] = json!([0, 0, 5]);
        let shift = 5.0 * Vec3::Z;
        assert_has(&deformed(&file, Some(0.5), true), apex + shift);
        assert_has(&deformed(&file, Some(2.0), true), vec3(4.0, 3.0, 5.0));
        assert_has(&deformed(&file, None, true), vec3(0.0, 1.5, 5.0));
        assert_has(&deformed(&file, Some(0.5), false), vec3(0.0, 1.5, 5.0));
    }
}

#[test]
fn a_skin_is_bounded_and_collided_in_the_pose_of_its_nodes() {
    for side in [1.0, -1.0] {
        let mut file = elbow();
        file.json["nodes"][1]["scale"] = json!([side, 1, 1]);
        let (model, library) = file.import();
        let bounds = Model::parse(&library.get(model).unwrap()).unwrap().info.bounds;
        assert!((bounds.max - bounds.min).abs_diff_eq(vec3(1.1, 1.1, 0.0), 1e-5), "{bounds:?}");
        let solid = model_triangles(model, &library).unwrap();
        let vertices = Vec::from_iter(solid.0.iter().map(|vertex| vertex.as_vec3()));
        assert_has(&vertices, vec3(side, 1.1, 0.0));
        assert_has(&vertices, vec3(0.05 * side, 0.95, 0.0));
        let [a, b, c] = super::corners(&solid).next().unwrap();
        assert!((b - a).cross(c - a).z > 0.0, "a mirror in X leaves the front toward +Z");
    }
}

#[test]
fn a_clip_moves_a_posed_skin_from_its_bind_pose() {
    let mut file = elbow();
    let straight = file.accessor(&[[0.0_f32, 0.0, 0.0, 1.0]; 2], FLOAT, "VEC4");
    animate(&mut file, (2, "rotation"), straight, "LINEAR");
    for knows_morphs in [true, false] {
        assert_has(&deformed(&file, None, knows_morphs), vec3(0.05, 0.95, 0.0));
        assert_has(&deformed(&file, None, knows_morphs), vec3(1.0, 0.9, 0.0));
        assert_has(&deformed(&file, Some(1.0), knows_morphs), vec3(0.1, 2.0, 0.0));
    }
    assert_has(&deformed(&file, Some(1.0), true), vec3(0.1, 1.0, 0.0));
}

#[test]
fn a_posed_skin_is_morphed_before_it_is_bent() {
    let mut file = elbow();
    let longer = file.accessor([0.0, 0.0, 1.0].map(|y| [Vec3::Y * y; 2]).as_flattened(), FLOAT, "VEC3");
    file.primitive()["targets"] = json!([{"POSITION": longer}]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    let weights = file.accessor(&[0.0_f32, 2.0], FLOAT, "SCALAR");
    animate(&mut file, (0, "weights"), weights, "LINEAR");
    assert_has(&deformed(&file, None, true), vec3(1.5, 0.9, 0.0));
    assert_has(&deformed(&file, Some(2.0), true), vec3(3.0, 0.9, 0.0));
}

#[test]
fn mutated_rigs_instances_and_lights_are_refused_or_give_valid_blobs() {
    let (mut original, mut leaves, mut next) = (elbow(), Vec::new(), random(2));
    original.primitive()["targets"] = json!([{"POSITION": 2, "NORMAL": 2}]);
    let weights = original.accessor(&[0.0_f32, 2.0], FLOAT, "SCALAR");
    animate(&mut original, (0, "weights"), weights, "LINEAR");
    let copies = json!({"attributes": {"TRANSLATION": 2, "ROTATION": 4, "SCALE": 2}});
    original.json["nodes"][1] = json!({"children": [2], "mesh": 0, "weights": [1], "scale": [1, 1, 1],
        "extensions": {"EXT_mesh_gpu_instancing": copies, "KHR_lights_punctual": {"light": 0}}});
    let light = json!({"type": "spot", "color": [1, 1, 0], "intensity": 2, "range": 1, "spot": {"innerConeAngle": 0, "outerConeAngle": 1}});
    original.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [light]}});
    pointers(&original.json, "", &mut leaves);
    let odd = json!([0, 1, 2, 3, 4, 7, 5121, 5126, u32::MAX, u64::MAX, -1, 1e30, 1e300, null, "VEC4", []]);
    let mut accepted = 0;
    for round in 0..4_000 {
        let (mut file, library) = (original.clone(), Library::default());
        for _ in 0..round % 3 {
            *file.json.pointer_mut(&leaves[next(leaves.len())]).unwrap() = odd[next(16)].clone();
        }
        file.binary[next(original.binary.len())] = next(256) as u8;
        let Ok(model) = import_model_bytes(&file.glb(), &library) else { continue };
        accepted += 1;
        let bytes = library.get(model).unwrap();
        let model = Model::parse(&bytes).unwrap();
        assert!(Rig::of(&model).is_ok() && model.info.bounds.min.is_finite() && model.info.bounds.max.is_finite());
        assert!(model.parts.iter().all(|part| Mesh::parse(&library.get(part.mesh).unwrap()).is_ok()));
        let lights = model.container.records::<farfield_shm::wire::ModelLight>().unwrap();
        assert!(
            lights.iter().all(|light| light.color.is_finite() && light.range.is_finite() && light.position.is_finite())
        );
    }
    assert!((100..3_900).contains(&accepted), "{accepted} were accepted, so one outcome is hardly tested");
}

#[test]
fn morph_targets_and_lights_past_their_limits_are_left_out_with_a_warning() {
    let (mut file, targets) = (GltfFile::tetrahedron(), 128);
    let positions = Vec::from_iter((0..32_769).map(|at| vec3(at as f32, (at % 2) as f32, 0.0)));
    let (base, offsets) = (file.accessor(&positions, FLOAT, "VEC3"), file.accessor(&positions, FLOAT, "VEC3"));
    *file.primitive() =
        json!({"attributes": {"POSITION": base}, "targets": vec![json!({"POSITION": offsets}); targets]});
    let keys = file.accessor(&vec![0.5_f32; 2 * targets], FLOAT, "SCALAR");
    animate(&mut file, (0, "weights"), keys, "LINEAR");
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point"}]}});
    file.json["nodes"][0]["children"] = (1..=257).collect();
    let lamp = json!({"extensions": {"KHR_lights_punctual": {"light": 0}}});
    file.json["nodes"].as_array_mut().unwrap().extend(vec![lamp; 257]);

    let saved = tempfile::Builder::new().suffix(".glb").tempfile().unwrap();
    std::fs::write(&saved, file.glb()).unwrap();
    let scene = farfield_sim::content::Scene::load(&saved).unwrap();
    let warnings = scene.warnings.concat();
    assert!(warnings.contains("brightest 256 of its 257") && warnings.contains("morph targets"), "{warnings}");
    let model = scene.placements[0].spawn.blueprint.model.unwrap();
    assert!(Mesh::parse(&super::mesh_blob(model, &scene.library)).unwrap().morph_deltas.is_empty());
}
