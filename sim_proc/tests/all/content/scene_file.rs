//! What the keys of a scene file mean.

use std::path::Path;

use farfield_sim::content::{Body, Gait, Light, Scene, Shape, Spawn, Sun};
use farfield_sim::internals::check;
use glam::{DQuat, DVec3, Vec3};
use serde_json::json;

use super::gltf_file::GltfFile;

fn entity(keys: &str) -> Spawn {
    Scene::parse(&format!("[[entity]]\n{keys}")).unwrap().placements.remove(0).spawn
}

const CRATES: &str = r#"format = 1
convention = "native"
[world]
gravity = [0, -1.62, 0]
tick_rate = 30
cell_size = 64
live_radius = 512
warp = 1
[camera]
position = [40_000_123.25, 18, -7_499_990.5]
pitch = -20
[[entity]]
name = "crate"
position = [40_000_123.25, 12, -7_500_000.5]
shape = { box = [1, 1, 1] }
body = "dynamic"
repeat = { count = [10, 5, 10], step = [1.25, 1, 1.25] }
"#;

#[test]
fn the_world_camera_and_repeat_are_read_exactly() {
    let Scene { settings, camera, placements, warnings, .. } = Scene::parse(CRATES).unwrap();
    assert_eq!((settings.gravity.y, settings.tick_rate, settings.cell_size.metres()), (-1.62, 30.0, 64.0));
    assert_eq!((settings.live_radius, warnings.len()), (Some(512.0), 0));
    assert_eq!((camera.position.z, camera.yaw, camera.pitch, camera.fov), (-7_499_990.5, 0.0, -20.0, 60.0));
    let (first, repeat) = (placements[0].spawn.position, placements[0].repeat.unwrap());
    assert_eq!(repeat.copies(), 500);
    assert_eq!(repeat.position(first, 0), DVec3::new(40_000_123.25, 12.0, -7_500_000.5));
    assert_eq!(repeat.position(first, 2 + 3 * 10 + 4 * 50), DVec3::new(40_000_125.75, 15.0, -7_499_995.5));
}

#[test]
fn toml_json_and_builders_describe_the_same_entity() {
    let toml = r##"name = "probe"
        position = [1, 2, 3.5]
        ypr = [10, 20, 30]
        velocity = [4, 5, 6]
        spin = [180, 0, 0]
        acceleration = [0, 1, 0]
        shape.cylinder = { radius = 1, height = 3 }
        color = "#ff0000"
        roughness = 0.25
        metallic = 1
        emissive = [0, 2, 0]
        checker = 0.5
        visible = false
        asset = "cargo/probe"
        body = "dynamic"
        mass = 7
        friction = 0.1
        restitution = 0.2
        drag = 0.3
        spin_drag = 0.4
        can_sleep = false
        sensor = true
        observer = true
        gait = { speed = 2, jump_speed = 3 }
        light = { kind = "spot", color = [1, 0.5, 0], intensity = 4, range = 9, outer_angle = 45 }"##;
    let placed = Spawn::cylinder(1.0, 3.0).named("probe").at([1.0, 2.0, 3.5]).turned(10.0, 20.0, 30.0);
    let moving = placed.moving([4.0, 5.0, 6.0]).spinning(DVec3::X * std::f64::consts::PI).accelerating(DVec3::Y);
    let drawn = moving.colored(Vec3::X).roughness(0.25).metallic(1.0).glowing([0.0, 2.0, 0.0]).checkered(0.5);
    let solid = drawn.invisible().asset("cargo/probe").dynamic().mass(7.0).friction(0.1).restitution(0.2).drag(0.3);
    let built = solid.spin_drag(0.4).sleepless().sensor().observer().gait(Gait::new(2.0, 3.0));
    let built = built.shining(Light::spot([4.0, 2.0, 0.0], 9.0, 30.0, 45.0));
    assert_eq!(entity(toml), built);
    let json: serde_json::Value = toml::from_str(toml).unwrap();
    assert_eq!(Spawn::from_json(&json, &Default::default(), &Default::default(), Path::new("")), Ok(built));
}

#[test]
fn angles_turn_right_look_up_and_lower_the_right_side() {
    let turned = |ypr: &str| entity(&format!("shape.sphere = 1\nypr = {ypr}")).rotation;
    assert!((turned("[90, 0, 0]") * DVec3::NEG_Z).abs_diff_eq(DVec3::X, 1e-12));
    assert!((turned("[0, 90, 0]") * DVec3::NEG_Z).abs_diff_eq(DVec3::Y, 1e-12));
    assert!((turned("[0, 0, 90]") * DVec3::X).abs_diff_eq(DVec3::NEG_Y, 1e-12));
    assert_eq!(entity("shape.sphere = 1\nrotation = [0, 0, 0, 2]").rotation, DQuat::IDENTITY);
    let lamp = entity("light = { kind = 'spot', direction = [3, -4, 0] }");
    assert!((lamp.rotation * DVec3::NEG_Z).abs_diff_eq(DVec3::new(0.6, -0.8, 0.0), 1e-12));
}

#[test]
fn templates_serve_entities_players_and_commands() {
    let text = "[template.ball]\nshape.sphere = 2\nmass = 5\n[player]\nbody = 'character'\n[[entity]]\ntemplate = 'ball'\nmass = 6";
    let scene = Scene::parse(text).unwrap();
    assert_eq!(scene.placements[0].spawn, Spawn::sphere(2.0).mass(6.0));
    assert_eq!(scene.player, Some(Spawn::character()));
    let command = |json| Spawn::from_json(&json, &scene.templates, &scene.library, Path::new(""));
    assert_eq!(command(json!({"template": "ball", "name": null})), Ok(Spawn::sphere(2.0).mass(5.0)));
    assert_eq!(command(json!({"template": "bal"})).unwrap_err().cure, "did you mean `ball`?");
    assert_eq!(command(json!({"model": "ab".repeat(32)})).unwrap_err().key, "model");
}

#[test]
fn a_character_gets_the_capsule_that_fits_its_shape() {
    let blueprint = entity("body = 'character'\nshape.box = [0.6, 2, 0.8]").blueprint;
    assert_eq!((blueprint.body, blueprint.shape), (Body::Character, Some(Shape::Capsule { radius: 0.3, height: 2.0 })));
}

#[test]
fn only_a_scene_without_lights_gets_the_sun_unasked() {
    let sun = |text: &str| Scene::parse(text).unwrap().settings.sun;
    assert_eq!(sun(CRATES), Some(Sun::default()));
    assert_eq!(sun("[[entity]]\nlight = {}"), None);
    assert_eq!(sun("world.sun = true\n[[entity]]\nlight = {}"), Some(Sun::default()));
    assert_eq!(sun("world.sun = false"), None);
}

#[test]
fn identity_follows_content_and_not_spelling_or_place() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().join("mes scènes");
    std::fs::create_dir(&folder).unwrap();
    let identity = |bytes: &[u8], model: &GltfFile| {
        std::fs::write(folder.join("modèle 1.glb"), model.glb()).unwrap();
        std::fs::write(folder.join("scène.toml"), bytes).unwrap();
        let scene = Scene::load(folder.join("scène.toml")).unwrap();
        assert_eq!(scene.sources, [folder.join("scène.toml"), folder.join("modèle 1.glb")]);
        scene.identity()
    };
    let (text, mut model) = (format!("{CRATES}[[entity]]\nmodel = 'modèle 1.glb'\n"), GltfFile::tetrahedron());
    let expected = identity(text.as_bytes(), &model);
    let windows = format!("\u{feff}# note\n{}", text.replace("pitch = -20", "pitch = -5")).replace('\n', "\r\n");
    assert_eq!(identity(windows.as_bytes(), &model), expected);
    assert_eq!(identity(&Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)), &model), expected);
    assert_ne!(identity(text.replace("12,", "12.000001,").as_bytes(), &model), expected);
    model.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    assert_ne!(identity(text.as_bytes(), &model), expected);
}

#[test]
fn check_counts_copies_and_bounds_them_in_f64() {
    let file = tempfile::NamedTempFile::with_suffix(".toml").unwrap();
    std::fs::write(&file, CRATES).unwrap();
    let bounds = json!({"min": [40_000_122.75, 11.5, -7_500_001.0], "max": [40_000_135.0, 16.5, -7_499_988.75]});
    let expected = json!({
        "entities": 500, "triangles": 6_000, "bounds": bounds, "endless": false, "spaces": 0, "clips": [], "warnings": [],
    });
    assert_eq!(serde_json::to_value(check(&file).unwrap()).unwrap(), expected);
}

#[test]
fn oddities_are_warned_of_by_line_and_counted_past_the_limit() {
    let warnings = Scene::parse(&"[[entity]]\nshape.box = 1\nvelocity = [1, 0, 0]\n".repeat(60)).unwrap().warnings;
    assert!(warnings[1].starts_with("<scene>:6:1: `velocity` does nothing"), "{}", warnings[1]);
    assert_eq!(warnings.last().unwrap(), "and 10 more warnings");
}

#[test]
fn built_in_scenes_load_without_warnings() {
    for name in Scene::built_in() {
        assert_eq!(check(name).unwrap().warnings, [""; 0], "{name}");
    }
    assert!(Scene::load(Scene::DEFAULT).unwrap().camera.position.length() > 4e7);
}

#[test]
fn the_manuals_examples_load() {
    let manual = std::fs::read_to_string("../docs/scene-file.md").unwrap();
    let examples: Vec<&str> = manual.split("```toml").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    for example in examples.iter().filter(|example| !example.contains(".png")) {
        assert_eq!(Scene::parse(example).unwrap().warnings, [""; 0]);
    }
}
