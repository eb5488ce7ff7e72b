//! glTF's clips, from the file to a pose, and as a world plays them.

use farfield_shm::wire::{BlobId, EntityId, Model, Playing, Rig};
use farfield_sim::content::{Clip, Scene, Spawn};
use farfield_sim::internals::{Library, import_model, import_model_bytes};
use farfield_sim::world::{GameKind, Simulation};
use glam::{Vec3, vec3};
use serde_json::json;

use super::gltf_file::{FLOAT, GltfFile};

/// The tetrahedron, 10 m up under a parent. "Slide" takes the parent 4 m along X in two seconds, and an
/// unnamed clip turns the child a quarter about Y in one.
fn mover(interpolation: &str) -> GltfFile {
    let mut file = GltfFile::tetrahedron();
    let [two_seconds, one_second] = [2.0_f32, 1.0].map(|end| file.accessor(&[0.0, end], FLOAT, "SCALAR"));
    let ([start, end], slope) = ([0.0, 4.0].map(|x| vec3(x, 0.0, 0.0)), vec3(0.0, 8.0, 0.0));
    let slides =
        if interpolation == "CUBICSPLINE" { vec![start, start, slope, start, end, start] } else { vec![start, end] };
    let (slides, half) = (file.accessor(&slides, FLOAT, "VEC3"), 0.5_f32.sqrt());
    let turns = file.accessor(&[[0.0, 0.0, 0.0, 1.0], [0.0, half, 0.0, half]], FLOAT, "VEC4");
    let channels = |node, path| json!([{"sampler": 0, "target": {"node": node, "path": path}}]);
    let slide = json!([{"input": two_seconds, "output": slides, "interpolation": interpolation}]);
    file.json["nodes"] = json!([{"children": [1]}, {"mesh": 0, "translation": [0, 10, 0]}]);
    file.json["animations"] = json!([
        {"name": "Slide", "channels": channels(0, "translation"), "samplers": slide},
        {"channels": channels(1, "rotation"), "samplers": [{"input": one_second, "output": turns}]},
    ]);
    file
}

fn rig_of(model: BlobId, library: &Library) -> Rig {
    Rig::of(&Model::parse(&library.get(model).unwrap()).unwrap()).unwrap()
}

/// Returns where the tetrahedron's corner on X goes, for each clip's index, time and weight.
fn corner(file: &GltfFile, clips: &[(u32, f32, f32)]) -> Vec3 {
    let (library, mut joints) = (Library::default(), Vec::new());
    let rig = rig_of(import_model_bytes(&file.glb(), &library).unwrap(), &library);
    let play = |&(clip, time, weight)| Playing { clip, time, weight, flags: Playing::LOOPS, ..Playing::default() };
    rig.pose(clips.iter().map(play), &mut joints);
    let corner = joints[rig.skins[0].first as usize].transform_point3(Vec3::X);
    assert!(corner.length() <= rig.skins[0].reach);
    corner
}

#[test]
fn each_interpolation_gives_the_specifications_value() {
    let (sine, cosine) = 22.5_f32.to_radians().sin_cos();
    let cases = [
        ("LINEAR", &[][..], vec3(1.0, 10.0, 0.0)),
        ("LINEAR", &[(0, 0.5, 1.0)], vec3(2.0, 10.0, 0.0)),
        ("LINEAR", &[(0, 4.5, 1.0)], vec3(2.0, 10.0, 0.0)),
        ("STEP", &[(0, 1.9, 1.0)], vec3(1.0, 10.0, 0.0)),
        // At a quarter, Hermite's weights are 5/32 for the end and 9/64 for the first slope, over two seconds.
        ("CUBICSPLINE", &[(0, 0.5, 1.0)], vec3(1.625, 12.25, 0.0)),
        ("LINEAR", &[(1, 0.25, 1.0)], vec3(cosine, 10.0, -sine)),
        // Half of a slide of 2 m, and half of a turn of 45°.
        ("LINEAR", &[(0, 1.0, 0.5), (1, 0.5, 0.5)], vec3(1.0 + cosine, 10.0, -sine)),
        ("LINEAR", &[(0, 1.0, 1.0), (1, 0.5, 1.0)], vec3(1.0 + cosine, 10.0, -sine)),
    ];
    for (interpolation, clips, expected) in cases {
        let found = corner(&mover(interpolation), clips);
        assert!(found.abs_diff_eq(expected, 1e-3), "{interpolation} {clips:?}: {found}, not {expected}");
    }
}

#[test]
fn damaged_animations_and_skins_are_refused_by_their_place() {
    type Damage = fn(&mut GltfFile);
    let damages: [(Damage, &str); 7] = [
        (|file| file.json["animations"][0]["channels"][0]["target"]["node"] = 9.into(), "nodes[9]"),
        (|file| file.json["animations"][0]["channels"][0]["sampler"] = 3.into(), "animations[0].channels[0]"),
        (
            |file| file.json["animations"][1]["samplers"][0]["interpolation"] = "CUBICSPLINE".into(),
            "2 times, and 2 values",
        ),
        (|file| file.json["animations"][1]["samplers"][0]["output"] = 0.into(), "doesn't suit it"),
        (
            |file| {
                file.json["animations"][0]["samplers"][0]["input"] =
                    file.accessor(&[2.0_f32, 1.0], FLOAT, "SCALAR").into()
            },
            "out of order",
        ),
        (
            |file| {
                let endless = |kind| json!({"count": 1_u64 << 40, "componentType": FLOAT, "type": kind});
                (file.json["accessors"][2], file.json["accessors"][4]) = (endless("SCALAR"), endless("VEC3"));
            },
            "keyframes",
        ),
        (
            |file| {
                file.primitive()["attributes"]["JOINTS_0"] = file.accessor(&[[5_u8, 0, 0, 0]; 4], 5121, "VEC4").into();
                file.primitive()["attributes"]["WEIGHTS_0"] = file.accessor(&[[1.0_f32; 4]; 4], FLOAT, "VEC4").into();
                (file.json["skins"], file.json["nodes"][1]["skin"]) = (json!([{"joints": [0]}]), 0.into());
            },
            "joints[5]",
        ),
    ];
    for (damage, told) in damages {
        let mut file = mover("LINEAR");
        damage(&mut file);
        let refusal = file.refusal().to_string();
        assert!(refusal.contains(told), "{told}: {refusal}");
    }
}

#[test]
fn the_fox_has_its_three_clips_and_stands_on_its_joints_as_it_was_made() {
    let Some(folder) = super::samples("gltf") else { return };
    let (library, mut joints) = (Library::default(), Vec::new());
    let model = import_model(folder.join("Fox/glTF-Binary/Fox.glb"), &library).unwrap();
    let rig = rig_of(model, &library);
    assert_eq!(rig.clips.iter().map(|clip| clip.name()).collect::<Vec<_>>(), ["Survey", "Walk", "Run"]);
    rig.pose([], &mut joints);
    assert!(joints.len() == 24 && joints.iter().all(|joint| joint.abs_diff_eq(glam::Mat4::IDENTITY, 0.01)));
}

/// Returns each clip's name, time and weight, to three places.
fn heard(simulation: &Simulation, id: EntityId) -> String {
    let describe = |clip: &Clip| format!("{} {:.3} {:.3}", clip.name, clip.start.unwrap(), clip.weight);
    simulation.world().playing(id).iter().map(describe).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_game_starts_blends_and_stops_clips_by_name() {
    let scene = Scene::parse("[world]\ntick_rate = 10").unwrap();
    let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap();
    let run = |simulation: &mut Simulation, ticks| (0..ticks).for_each(|_| simulation.tick().unwrap());
    run(&mut simulation, 7);
    let mut spawn = Spawn::model(simulation.world_mut().add_model(&mover("LINEAR").glb()).unwrap());
    spawn.blueprint.animation = vec![Clip::named("Slide")];
    let id = simulation.world_mut().spawn(spawn).unwrap();
    assert_eq!(simulation.world().entity(id).unwrap().clips().collect::<Vec<_>>(), [("Slide", 2.0), ("1", 1.0)]);
    run(&mut simulation, 25);
    assert_eq!(heard(&simulation, id), "Slide 0.500 1.000");

    let before = simulation.hash();
    let refusal = simulation.world_mut().animate(id, &[Clip::named("Slid")], 0.0).unwrap_err().to_string();
    assert!(refusal.contains("did you mean `Slide`?") && simulation.hash() == before, "{refusal}");
    simulation.world_mut().animate(id, &[Clip::named("1").once().speed(2.0)], 1.0).unwrap();
    assert_ne!(simulation.hash(), before);
    run(&mut simulation, 2);
    assert_eq!(heard(&simulation, id), "1 0.400 0.200, Slide 0.700 0.800");
    run(&mut simulation, 20);
    assert_eq!(heard(&simulation, id), "1 1.000 1.000");

    for _ in 0..100 {
        simulation.world_mut().animate(id, &[Clip::named("Slide").starting_at(0.0)], 60.0).unwrap();
        run(&mut simulation, 1);
    }
    assert!(simulation.world().playing(id).len() <= 17);
    simulation.world_mut().animate(id, &[], 0.0).unwrap();
    assert_eq!(heard(&simulation, id), "");
}

#[test]
fn a_scene_names_clips_and_fits_a_model_to_a_size() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.glb"), mover("LINEAR").glb()).unwrap();
    let load = |keys: &str| {
        std::fs::write(folder.path().join("s.toml"), format!("[[entity]]\nmodel = \"m.glb\"\n{keys}")).unwrap();
        Scene::load(folder.path().join("s.toml")).map(|scene| scene.placements[0].spawn.blueprint.clone())
    };
    assert_eq!(load("animation = true").unwrap().animation, [Clip::named("Slide")]);
    let blend = load("animation = [\"1\", { clip = \"Slide\", speed = -1, weight = 0.5, loop = false }]").unwrap();
    assert_eq!(blend.animation, [Clip::named("1"), Clip::named("Slide").speed(-1.0).weight(0.5).once()]);
    let refusal = load("animation = \"Walk\"").unwrap_err().to_string();
    assert!(refusal.contains("s.toml:3") && refusal.contains("`Slide`, `1`"), "{refusal}");
    for (fit, scale) in [("4", 4.0), ("[0.5, 3]", 1.0), ("[0.1, 0.25]", 0.25)] {
        assert_eq!(load(&format!("fit = {fit}")).unwrap().scale.x, scale);
    }
}
