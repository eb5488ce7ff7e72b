//! The Khronos sample models, against figures from an independent reader.

use farfield_shm::wire::{Material, Mesh, Model, Texture, Topology};
use farfield_sim::content::Scene;
use farfield_sim::internals::{check, model_triangles};
use glam::DVec3;
use serde_json::Value;

use super::{corners, samples};

#[test]
fn every_sample_has_its_listed_triangles_and_bounds_or_is_refused_for_draco() {
    let Some(folder) = samples("gltf") else { return };
    let facts: Value = serde_json::from_slice(&std::fs::read(folder.join("facts.json")).unwrap()).unwrap();
    let mut refused = 0;
    for (name, facts) in facts["files"].as_object().unwrap() {
        let path = folder.join(name);
        if name.contains("Draco") {
            assert!(check(&path).unwrap_err().problem().contains("KHR_draco_mesh_compression"), "{name}");
            refused += 1;
            continue;
        }
        let report = check(&path).unwrap();
        assert_eq!(report.triangles, facts["triangles"], "{name}");
        let [min, max] =
            ["bbox_min", "bbox_max"].map(|key| serde_json::from_value::<DVec3>(facts[key].clone()).unwrap());
        let tolerance = 1e-5 * (max - min).length() + 1e-6;
        let agrees = report.bounds.min.abs_diff_eq(min, tolerance) && report.bounds.max.abs_diff_eq(max, tolerance);
        assert!(agrees, "{name}: {:?}", report.bounds);
        assert_blobs_match(&Scene::load(&path).unwrap(), facts, name);
    }
    assert_eq!(refused, 2);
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
