//! The lights in a model, which are published as ordinary ones.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use farfield_sim::content::Spawn;
use farfield_sim::glam::{DQuat, DVec3, Vec3};
use farfield_sim::shm::wire::{EntityId, Light, LightKind};
use serde_json::{Value, json};

use super::{FAR, PublishedWorld};
use crate::content::gltf_file::GltfFile;

/// Returns a model with a light 1 m along X that points down.
fn lamp(light: Value) -> Vec<u8> {
    let mut file = GltfFile::tetrahedron();
    let (rotation, named) = ([-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2], json!({"KHR_lights_punctual": {"light": 0}}));
    file.json["nodes"] =
        json!([{"mesh": 0, "children": [1]}, {"translation": [1, 0, 0], "rotation": rotation, "extensions": named}]);
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [light]}});
    file.glb()
}

fn named(lights: impl IntoIterator<Item = Light>) -> Vec<Light> {
    lights.into_iter().filter(|light| light.id != EntityId::NONE).collect()
}

#[test]
fn a_lamp_is_placed_and_scaled_with_its_entity_at_rest_and_in_motion() {
    let mut fixture = PublishedWorld::of("[world]\ngravity = [0, 0, 0]\ncell_size = 64");
    fixture.observer(DVec3::ZERO);
    let spot =
        json!({"type": "spot", "color": [1, 0.5, 0], "intensity": 4.0 * PI, "spot": {"outerConeAngle": PI / 3.0}});
    let mut spawn = Spawn::model(fixture.simulation.world_mut().add_model(&lamp(spot)).unwrap()).at(DVec3::splat(10.0));
    (spawn.blueprint.scale, spawn.rotation) = (DVec3::splat(2.0), DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2));
    let id = fixture.spawn(spawn);
    let published = fixture.tick();
    assert!(named(published.packet().moving.lights.iter()).is_empty());
    let [light] = named(published.finest().lights)[..] else { panic!("it has one light") };
    assert!(light.offset.abs_diff_eq(Vec3::new(10.0, 12.0, 10.0), 1e-5) && light.direction.abs_diff_eq(Vec3::X, 1e-5));
    assert!(light.color.abs_diff_eq(Vec3::new(16.0, 8.0, 0.0), 1e-4) && (light.range - 40.0).abs() < 1e-3, "{light:?}");
    assert!(light.kind == LightKind::SPOT && (light.outer_cos - 0.5).abs() < 1e-6 && light.inner_cos == 1.0);
    assert!(light.id != id && light.id.owner() == id);

    for x in [20.0, 30.0] {
        fixture.teleport(id, DVec3::splat(x));
        let published = fixture.tick();
        let [moved] = named(published.packet().moving.lights.iter())[..] else { panic!("it has one light") };
        assert!(moved.offset.abs_diff_eq(Vec3::splat(x as f32) + 2.0 * Vec3::X, 1e-5));
        assert_eq!(named(published.finest().lights), [moved]);
    }
}

#[test]
fn a_sun_in_a_model_is_always_in_the_packet_and_its_lamp_is_in_the_tree_when_frozen() {
    let mut fixture = PublishedWorld::of("[world]\nlive_radius = 50");
    let observer = fixture.observer(FAR);
    for kind in ["directional", "point"] {
        let model = fixture.simulation.world_mut().add_model(&lamp(json!({"type": kind}))).unwrap();
        fixture.spawn(Spawn::model(model).at(FAR));
    }
    for (place, frozen) in [(FAR, 0), (DVec3::ZERO, 2), (FAR, 0)] {
        fixture.teleport(observer, place);
        let published = fixture.tick();
        let kinds = |lights: Vec<Light>| Vec::from_iter(lights.iter().map(|light| light.kind));
        assert_eq!(fixture.simulation.world().counts().frozen, frozen);
        assert_eq!(kinds(named(published.packet().moving.lights.iter())), [LightKind::DIRECTIONAL]);
        assert_eq!(kinds(named(published.finest().lights)), [LightKind::DIRECTIONAL, LightKind::POINT]);
    }
}

#[test]
fn a_scene_dims_or_puts_out_the_lights_of_repeated_models() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lamp.glb");
    std::fs::write(&path, lamp(json!({"type": "point", "intensity": PI, "range": 3}))).unwrap();
    for (setting, count, brightness) in [("true", 400, 1.0), ("0.5", 400, 0.5), ("false", 0, 0.0)] {
        let repeat = "repeat = { count = [20, 1, 20], step = [30, 0, 30] }";
        let scene = format!("[[entity]]\nmodel = {path:?}\nmodel_lights = {setting}\n{repeat}");
        let lights = named(PublishedWorld::of(&scene).load_fully().finest().lights);
        assert_eq!(lights.len(), count);
        assert!(
            lights.iter().all(|light| light.range == 3.0 && light.color.abs_diff_eq(Vec3::splat(brightness), 1e-6))
        );
    }
}
