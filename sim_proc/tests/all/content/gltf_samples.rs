//! The Khronos sample models, against figures from an independent reader.

use farfield_shm::wire::{Material, Mesh, Model, ModelLight, Texture, Topology};
use farfield_sim::content::Scene;
use farfield_sim::internals::{check, model_triangles};
use glam::DVec3;
use serde_json::{Value, json};

use super::{corners, samples};

#[test]
fn every_sample_has_its_listed_triangles_and_bounds() {
    let Some(folder) = samples("gltf") else { return };
    let facts: Value = serde_json::from_slice(&std::fs::read(folder.join("facts.json")).unwrap()).unwrap();
    for (name, facts) in facts["files"].as_object().unwrap() {
        let path = folder.join(name);
        let facts = &as_drawn(name, facts);
        let report = check(&path).unwrap();
        assert_eq!(report.triangles, facts["triangles"], "{name}");
        let [min, max] =
            ["bbox_min", "bbox_max"].map(|key| serde_json::from_value::<DVec3>(facts[key].clone()).unwrap());
        let tolerance = 1e-5 * (max - min).length() + 1e-6;
        let agrees = report.bounds.min.abs_diff_eq(min, tolerance) && report.bounds.max.abs_diff_eq(max, tolerance);
        assert!(agrees, "{name}: {:?}", report.bounds);
        assert_blobs_match(&Scene::load(&path).unwrap(), facts, name);
    }
}

/// The listed figures leave out morph weights and instancing, so those of the samples that use them are worked out here.
fn as_drawn(name: &str, listed: &Value) -> Value {
    let changes = match name.split('/').next() {
        // Its apex is at (0.5, 0.5), and takes half of each of the offsets (−1, 1) and (1, 1).
        Some("SimpleMorph") => json!({"bbox_max": [1, 1.5, 0], "surface_area": 0.75}),
        // These are from a separate script that places each of its 125 cubes.
        Some("SimpleInstancing") => json!({
            "triangles": 1500, "primitives_drawn": 125, "surface_area": 1687.5,
            "bbox_min": [-1.666667, -1.666667, -1.666667], "bbox_max": [12.731707, 12.731707, 12.731707],
        }),
        _ => json!({}),
    };
    let mut facts = listed.clone();
    changes.as_object().unwrap().iter().for_each(|(key, value)| facts[key] = value.clone());
    facts
}

#[test]
fn every_sample_of_an_extension_loads_with_its_textures() {
    let Some(folder) = samples("gltf-extensions") else { return };
    for (name, lights) in [
        ("AnisotropyBarnLamp/glTF-KTX2-Basisu/AnisotropyBarnLamp.gltf", 0),
        ("GlassVaseFlowers/glTF-Binary/GlassVaseFlowers.glb", 0),
        ("LightsPunctualLamp/glTF/LightsPunctualLamp.gltf", 5),
    ] {
        let scene = Scene::load(folder.join(name)).unwrap();
        assert!(scene.warnings.iter().all(|warning| !warning.contains("left out")), "{:?}", scene.warnings);
        let bytes = scene.library.get(scene.placements[0].spawn.blueprint.model.unwrap()).unwrap();
        let model = Model::parse(&bytes).unwrap();
        assert_eq!(model.container.records::<ModelLight>().unwrap().len(), lights, "{name}");
        let materials =
            model.parts.iter().map(|part| Material::parse(&scene.library.get(part.material).unwrap()).unwrap());
        let materials = Vec::from_iter(materials);
        assert!(materials.iter().any(|material| material.base_color_map.texture.some().is_some()), "{name}");
        assert!(materials.iter().any(|material| material.flags & Material::GLASS != 0), "{name}");
    }
}

fn assert_blobs_match(scene: &Scene, facts: &Value, name: &str) {
    let (model, blob) = (scene.placements[0].spawn.blueprint.model.unwrap(), |id| scene.library.get(id).unwrap());
    let solid = model_triangles(model, &scene.library).unwrap();
    let area: f64 = corners(&solid).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
    let listed = facts["surface_area"].as_f64().unwrap();
    assert!((area - listed).abs() <= 1e-4 * listed + 1e-6, "{name}: an area of {area}, not {listed}");

    let (model, mut points, mut lines) = (blob(model), 0, 0);
    let parts = Model::parse(&model).unwrap().parts;
    for part in parts.iter() {
        let bytes = blob(part.mesh);
        let mesh = Mesh::parse(&bytes).unwrap();
        match mesh.info.topology {
            Topology::POINTS => points += mesh.finest_indices().len(),
            Topology::LINES => lines += mesh.finest_indices().len() / 2,
            _ => assert!(mesh.normals.iter().take(100).all(|normal| normal.0.is_normalized()), "{name}"),
        }
        for map in Material::parse(&blob(part.material)).unwrap().maps().iter().filter_map(|map| map.texture.some()) {
            let bytes = blob(map);
            let (width, height, _) = Texture::parse(&bytes).unwrap().mips().last().unwrap();
            assert_eq!((width, height), (1, 1), "{name}");
        }
    }
    for (key, found) in [("points", points), ("lines", lines), ("primitives_drawn", parts.len())] {
        assert_eq!(found, facts[key], "{name}: {key}");
    }
}
