//! What is drawn for each shape, and which descriptions are refused.

use std::f64::consts::PI;

use farfield_shm::wire::{BlobId, Mesh, Model};
use farfield_sim::content::{Body, Light, Scene, Spawn};
use farfield_sim::internals::{Library, appearance, import_model_bytes, model_triangles};
use glam::{DQuat, DVec3, Vec3};

use super::gltf_file::GltfFile;
use super::{height_of, random, volume};

#[test]
fn each_shape_is_drawn_closed_and_outward_with_its_volume_and_size() {
    let tetrahedron = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z];
    let cases = [
        (Spawn::cuboid([1.0, 2.0, 3.0]), 6.0, [1.0, 2.0, 3.0]),
        (Spawn::sphere(2.0), 32.0 / 3.0 * PI, [4.0; 3]),
        (Spawn::cylinder(2.0, 3.0), 12.0 * PI, [4.0, 3.0, 4.0]),
        (Spawn::capsule(1.0, 5.0), 3.0 * PI + 4.0 / 3.0 * PI, [2.0, 5.0, 2.0]),
        (Spawn::hull(tetrahedron.into_iter().chain([DVec3::splat(0.1)])), 1.0 / 6.0, [1.0; 3]),
        (Spawn::mesh(tetrahedron, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]), 1.0 / 6.0, [1.0; 3]),
    ];
    let library = Library::default();
    for (spawn, expected, size) in cases {
        let drawn = appearance(&spawn.blueprint, &library).unwrap().unwrap();
        let found = volume(&model_triangles(drawn.model, &library).unwrap()) * f64::from(drawn.scale.element_product());
        assert!((0.98..1.000_001).contains(&(found / expected)), "{found} for {:?}", spawn.blueprint.shape);
        assert!((drawn.bounds.max - drawn.bounds.min).abs_diff_eq(size.into(), 1e-6));
        let part = Model::parse(&library.get(drawn.model).unwrap()).unwrap().parts.get(0).unwrap();
        let bytes = library.get(part.mesh).unwrap();
        let (mesh, inside) = (Mesh::parse(&bytes).unwrap(), Vec3::splat(0.1));
        assert!(mesh.positions.iter().zip(mesh.normals.iter()).all(|(at, normal)| (at.0 - inside).dot(normal.0) > 0.0));
    }
}

#[test]
fn boxes_of_one_surface_share_a_model() {
    let library = Library::default();
    let model = |spawn: Spawn| appearance(&spawn.blueprint, &library).unwrap().map(|drawn| drawn.model);
    assert_eq!(model(Spawn::cuboid([1.0; 3])), model(Spawn::cuboid([5.0, 0.1, 2.0]).dynamic().colored(Vec3::X)));
    assert_ne!(model(Spawn::cuboid([1.0; 3])), model(Spawn::cuboid([1.0; 3]).roughness(0.1)));
    assert_eq!((model(Spawn::sphere(1.0).invisible()), model(Spawn::light(Light::default()))), (None, None));
}

#[test]
fn a_model_is_bounded_after_a_mirroring_scale_and_must_exist() {
    let library = Library::default();
    let model = import_model_bytes(&GltfFile::tetrahedron().glb(), &library).unwrap();
    let bounds = appearance(&Spawn::model(model).scaled([-2.0, 1.0, 3.0]).blueprint, &library).unwrap().unwrap().bounds;
    assert_eq!((bounds.min, bounds.max), (Vec3::new(-2.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 3.0)));
    for not_a_model in [BlobId::of(b"absent"), library.add(b"junk")] {
        assert_eq!(appearance(&Spawn::model(not_a_model).invisible().blueprint, &library).unwrap_err().key, "model");
        assert_eq!(model_triangles(not_a_model, &library).unwrap_err().key, "model");
    }
}

#[test]
fn validation_names_the_key_at_fault() {
    let ball = || Spawn::sphere(1.0);
    assert_eq!((ball().validate(), Spawn::character().validate()), (Ok(()), Ok(())));
    let cases = [
        (ball().at(DVec3::NAN), "position"),
        (ball().rotated(DQuat::NAN), "rotation"),
        (ball().moving(DVec3::INFINITY), "velocity"),
        (ball().spinning(DVec3::NAN), "spin"),
        (ball().accelerating(DVec3::NAN), "acceleration"),
        (ball().scaled([1.0, 0.0, 1.0]), "scale"),
        (ball().asset("k".repeat(97)), "asset"),
        (ball().named(""), "name"),
        (ball().restitution(1.5), "restitution"),
        (ball().body(Body::Character), "body"),
        (ball().body(Body::None).sensor(), "sensor"),
        (Spawn::default().dynamic(), "body"),
        (Spawn::light(Light::point(Vec3::ONE, -1.0)), "light.range"),
        (Spawn::hull([DVec3::NAN; 4]), "shape.hull"),
        (Spawn::mesh([DVec3::ZERO; 3], [[0, 1, 2]]), "shape.mesh.triangles"),
    ];
    for (spawn, key) in cases {
        assert_eq!(spawn.validate().unwrap_err().key, key);
    }
}

#[test]
fn any_cloud_of_points_is_refused_or_has_a_hull_with_volume() {
    let (library, mut next, mut solid) = (Library::default(), random(3), 0);
    for round in 0..600 {
        let scale = DVec3::new([1.0, 1e-5, 1e9][round % 3], [1.0, 1e-4][round % 2], 1.0);
        let points = Vec::from_iter((0..round % 12).map(|_| DVec3::from_array([0; 3].map(|_| next(3) as f64)) * scale));
        let spawn = Spawn::hull(points);
        if spawn.validate().is_ok() {
            let drawn = appearance(&spawn.blueprint, &library).unwrap().unwrap();
            assert!(volume(&model_triangles(drawn.model, &library).unwrap()) > 0.0, "{:?}", spawn.blueprint.shape);
            solid += 1;
        }
    }
    assert!((100..500).contains(&solid), "{solid}");
}

#[test]
fn parts_make_one_model_with_each_shape_in_its_place() {
    let parts =
        "[{ shape = { box = [1, 2, 3] } }, { shape = { box = [4, 1, 1] }, position = [0, 5, 0], ypr = [90, 0, 0] }]";
    let scene = Scene::parse(&format!("[[entity]]\nparts = {parts}")).unwrap();
    let mesh = model_triangles(scene.placements[0].spawn.blueprint.model.unwrap(), &scene.library).unwrap();
    assert!((volume(&mesh) - 10.0).abs() < 1e-5);
    assert!((height_of(&mesh, 0.1, 1.9).unwrap() - 5.5).abs() < 1e-5);
    assert_eq!(height_of(&mesh, 1.9, 0.1), None);

    let error = Scene::parse("[[entity]]\nparts = [{ shape = { box = 1 }, mass = 3 }]").unwrap_err().to_string();
    assert!(error.contains("`parts[0].mass` is not a known key"), "{error}");
}
