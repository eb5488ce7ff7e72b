//! Scenes, entities and models in other axes and units.

use std::path::Path;

use farfield_sim::content::{Scene, Shape, Spawn};
use farfield_sim::internals::{Library, model_triangles};
use glam::{DVec3, dvec3};
use serde_json::json;
use tempfile::TempDir;

use super::gltf_file::{FLOAT, GltfFile};
use super::volume;

fn spelled_in(convention: &str) -> Scene {
    Scene::load(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/conventions/{convention}.toml"))).unwrap()
}

#[test]
fn one_scene_in_five_conventions_is_one_world() {
    let native = spelled_in("native");
    assert_eq!(native.placements[1].spawn.position, dvec3(39_999_998.0, 2.0, -1.0));
    for convention in ["direct3d", "sector", "z-up", "unreal"] {
        let scene = spelled_in(convention);
        assert_eq!(scene.placements, native.placements, "{convention}");
        assert_eq!((scene.identity(), &scene.camera), (native.identity(), &native.camera), "{convention}");
        let Some(Shape::Mesh { vertices, triangles }) = scene.placements[2].spawn.blueprint.shape.clone() else {
            panic!("the sail is a mesh");
        };
        assert_eq!(volume(&(vertices, triangles)), 0.5, "{convention}");
    }
}

#[test]
fn a_table_may_have_a_convention_of_its_own() {
    let scene = Scene::parse(
        "convention = 'unreal'
         world.gravity = [0, -1, 0]
         camera = { convention = 'z-up', position = [1, 2, 3] }
         template.plank = { convention = 'sector', shape.box = [512, 1024, 1536] }
         entity = [
             { template = 'plank', position = [100, 200, 300], repeat.count = [4, 5, 6] },
             { convention = 'native', shape.sphere = 2, position = [100, 200, 300] },
         ]",
    )
    .unwrap();
    assert_eq!((scene.settings.gravity, scene.camera.position), (DVec3::NEG_Y, dvec3(1.0, 3.0, -2.0)));
    let [plank, ball] = [&scene.placements[0], &scene.placements[1]];
    assert_eq!(plank.spawn.blueprint.shape, Some(Shape::Box(dvec3(1.0, 2.0, 3.0))));
    assert_eq!((plank.spawn.position, ball.spawn.position), (dvec3(2.0, 3.0, -1.0), dvec3(100.0, 200.0, 300.0)));
    assert_eq!(plank.repeat.map(|repeat| (repeat.count, repeat.step)), Some(([5, 6, 4], dvec3(1.0, 2.0, -3.0))));

    let command = json!({"convention": "direct3d", "shape": {"sphere": 1}, "velocity": [1, 2, 3]});
    let spawn = Spawn::from_json(&command, &scene.templates, &Library::default(), Path::new("")).unwrap();
    assert_eq!(spawn.velocity, dvec3(1.0, 2.0, -3.0));
}

#[test]
fn an_entitys_parts_and_fit_are_in_its_convention() {
    let scene = Scene::parse(
        "entity = [
             { convention = 'unreal', parts = [{ shape.box = 100, position = [300, 0, 0] }], fit = 200 },
             { parts = [{ shape.box = 1, position = [0, 0, -3] }], fit = 2 },
         ]",
    );
    let [foreign, native] = &scene.unwrap().placements[..] else { panic!("there are two") };
    assert_eq!((foreign, native.spawn.blueprint.scale), (native, DVec3::splat(2.0)));
}

#[test]
fn terrain_and_scatter_follow_the_convention() {
    let native = "
        [terrain]
        position = [10, 2, -30]
        spacing = [2, 4]
        noise = { height = 20, wavelength = 300 }
        flatten = { centre = [8, -16], size = [40, 60], height = 3, blend = 5 }
        [[scatter]]
        position = [5, 1, 7]
        area = [200, 300]
        clearing = [20, 30]
        grid = { spacing = [10, 12], block = [2, 3], street = [4, 6] }
        entity = { shape.box = [1, 2, 3], position = [0, -0.5, 0], vary.yaw = [0, 90] }";
    let unreal = "
        convention = 'unreal'
        [terrain]
        position = [3000, 1000, 200]
        spacing = [400, 200]
        noise = { height = 2000, wavelength = 30000 }
        flatten = { centre = [1600, 800], size = [6000, 4000], height = 300, blend = 500 }
        [[scatter]]
        position = [-700, 500, 100]
        area = [30000, 20000]
        clearing = [3000, 2000]
        grid = { spacing = [1200, 1000], block = [3, 2], street = [600, 400] }
        [scatter.entity]
        convention = 'sector'
        shape.box = [512, 1024, 1536]
        position = [0, 256, 0]
        vary.yaw = [0, 16384]";
    let [native, unreal] = [native, unreal].map(|text| Scene::parse(text).unwrap());
    assert_eq!((native.terrain, native.scatters), (unreal.terrain, unreal.scatters));
}

#[test]
fn a_model_is_converted_only_when_it_is_said_to_be_foreign() {
    // 1 m right, 2 m up and 3 m forward, in left-handed centimetres.
    let corners = [[0.0_f32, 0.0, 0.0], [300.0, 0.0, 0.0], [0.0, 100.0, 0.0], [0.0, 0.0, 200.0]];
    let (mut file, folder) = (GltfFile::tetrahedron(), TempDir::new().unwrap());
    file.primitive()["attributes"]["POSITION"] = file.accessor(&corners, FLOAT, "VEC3").into();
    std::fs::write(folder.path().join("wedge.glb"), file.glb()).unwrap();
    let text = "convention = 'unreal'
        entity = [{ model = 'wedge.glb', model_convention = 'unreal', scale = [2, 3, 4] }, { model = 'wedge.glb' }]";
    std::fs::write(folder.path().join("scene.toml"), text).unwrap();

    let scene = Scene::load(folder.path().join("scene.toml")).unwrap();
    let [foreign, standard] = [0, 1].map(|index| &scene.placements[index].spawn.blueprint);
    let [converted, kept] = [foreign, standard].map(|it| model_triangles(it.model.unwrap(), &scene.library).unwrap());
    for corner in [DVec3::X, DVec3::Y * 2.0, DVec3::Z * -3.0] {
        assert!(converted.0.iter().any(|vertex| vertex.distance(corner) < 1e-6), "{converted:?}");
    }
    assert!((volume(&converted) - 1.0).abs() < 1e-6, "it is inside out, or of the wrong size");
    assert_eq!((volume(&kept), foreign.scale), (1e6, dvec3(3.0, 4.0, 2.0)));
}
