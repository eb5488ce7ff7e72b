//! Entities that are made of several shapes.

use std::f64::consts::PI;

use ciborium::Value;
use farfield_sim::content::{Collider, Shape};
use farfield_sim::glam::{DMat3, DQuat};
use farfield_sim::world::{Ray, Steering};

use super::mass_properties::{box_inertia, properties};
use super::*;

/// A dumbbell of two boxes, as a template that isn't dynamic and an entity that is.
const DUMBBELL: &str = "world.gravity = [0, 0, 0]
[template.dumbbell]
parts = [{ shape.box = 1, position = [-5, 0, 0] }, { shape.box = 2, position = [4, 0, 0] }]
[[entity]]
name = 'a'
template = 'dumbbell'
body = 'dynamic'
";

/// The height of what a ray finds from above.
fn top(simulation: &mut Simulation, x: f64, z: f64) -> Option<f64> {
    let ray = Ray::new(DVec3::new(x, 50.0, z), DVec3::NEG_Y, 100.0);
    simulation.world_mut().cast_ray(ray).unwrap().map(|hit| hit.point.y)
}

#[test]
fn a_dynamic_entity_collides_and_weighs_as_its_parts() {
    let mut simulation = start::<()>(DUMBBELL);
    assert_eq!([-5.0, 0.0, 4.0].map(|x| top(&mut simulation, x, 0.0)), [Some(0.5), None, Some(1.0)]);
    let found = properties(&simulation, simulation.world().find("a").unwrap());
    assert_eq!((found.mass, found.centre_of_mass), (9000.0, DVec3::X * 3.0));
    let offsets = DMat3::from_diagonal(DVec3::new(0.0, 1.0, 1.0) * (1000.0 * 64.0 + 8000.0));
    assert_agree(
        found.inertia,
        box_inertia(1000.0, DVec3::ONE) + box_inertia(8000.0, DVec3::splat(2.0)) + offsets,
        1e-14,
    );

    let [through, struck] = [0.0, 4.0]
        .map(|x| spawn(&mut simulation, Spawn::sphere(0.2).dynamic().at([x, 3.0, 0.0]).moving([0.0, -6.0, 0.0])));
    let mut simulation = reopened::<()>(&simulation);
    run(&mut simulation, 60);
    assert_near(get(&simulation, through).position().y, -3.0, 1e-6);
    assert!(get(&simulation, struck).position().y > 1.0);
}

#[test]
fn a_collider_a_shape_or_another_model_takes_the_place_of_the_parts() {
    for (key, height) in
        [("collider = 'hull'", 0.5 + 0.5 * 5.5 / 8.5), ("collider = 'box'", 1.0), ("shape.box = 4", 2.0)]
    {
        assert_near(top(&mut start::<()>(&format!("{DUMBBELL}{key}")), 0.0, 0.0).unwrap(), height, 1e-6);
    }
    let mut simulation = weightless();
    let world = simulation.world_mut();
    let [small, large] = [1.0, 3.0].map(|size| world.add_parts(&[Spawn::cuboid([size; 3])]).unwrap());
    spawn(&mut simulation, small.drawn_as(large.blueprint.model.unwrap()).dynamic());
    assert_near(top(&mut simulation, 0.1, 0.2).unwrap(), 1.5, 1e-6);
}

#[test]
fn each_kind_of_part_has_its_own_volume_and_surface_under_any_scale() {
    let wedge = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let parts = [
        (Spawn::cuboid([1.0, 2.0, 3.0]), 6.0),
        (Spawn::sphere(1.0), PI * 4.0 / 3.0),
        (Spawn::capsule(0.5, 3.0), PI * (0.5 + 1.0 / 6.0)),
        (Spawn::cylinder(1.0, 2.0), 2.0 * PI),
        (Spawn::hull(wedge), 1.0 / 6.0),
        (Spawn::mesh(wedge, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]), 1.0 / 6.0),
    ];
    for (part, volume) in parts {
        let part = part.at([3.0, 1.0, -2.0]).turned(30.0, 20.0, 10.0);
        let inside = part.position + part.rotation * DVec3::splat(0.2);
        let mut alone = weightless();
        spawn(&mut alone, part.clone());
        let height = top(&mut alone, inside.x, inside.z).unwrap();
        // Only an uneven scale turns a round part into a hull.
        for (scale, share) in [([1.0; 3], 1e-6), ([1e-3; 3], 1e-6), ([-2.0, 2.0, 2.0], 1e-6), ([1.0, 2.0, -3.0], 0.04)]
        {
            let (mut simulation, scale) = (weightless(), DVec3::from(scale));
            let whole = simulation.world_mut().add_parts(std::slice::from_ref(&part)).unwrap();
            let id = spawn(&mut simulation, whole.scaled(scale).dynamic());
            assert_near(
                properties(&simulation, id).mass / (1000.0 * volume * scale.element_product().abs()),
                1.0,
                share,
            );
            let found = top(&mut simulation, inside.x * scale.x, inside.z * scale.z);
            assert_near(found.unwrap() / scale.y, height, share);
        }
    }
}

#[test]
fn a_flat_mesh_is_a_thin_part_and_scattered_parts_can_be_stretched() {
    let mut simulation = start::<()>(
        "[[scatter]]\narea = 40\ngrid.spacing = 20\n[scatter.entity]\nbody = 'dynamic'\nvary.height = [3, 3]\n\
         parts = [{ shape.sphere = 1 }, { position = [4, 0, 0], shape.mesh = { vertices = [[0, 0, 0], [0, 0, 1], [1, 0, 0]], \
         triangles = [[0, 1, 2]] } }]",
    );
    let DVec3 { x, y, z } = simulation.world().entities().next().unwrap().position();
    assert_near(top(&mut simulation, x, z).unwrap(), y + 3.0, 1e-6);
    assert_near(top(&mut simulation, x + 4.2, z + 0.2).unwrap(), y, 0.01);
    assert_eq!(top(&mut simulation, x + 2.0, z), None);
}

#[test]
fn a_character_and_a_cast_shape_pass_under_an_arch_of_parts_but_not_through_its_hull() {
    for (collider, passes) in [(Collider::Auto, true), (Collider::Hull, false)] {
        let mut simulation = floored();
        let post = |x| Spawn::cuboid([1.0, 3.0, 1.0]).at([x, 1.5, 0.0]);
        let parts = [post(-2.0), post(2.0), Spawn::cuboid([5.0, 1.0, 1.0]).at([0.0, 3.5, 0.0])];
        let arch = simulation.world_mut().add_parts(&parts).unwrap();
        spawn(&mut simulation, arch.dynamic().collider(collider).mass(1e6).at(FAR));
        let ray = Ray::new(at(0.0, 1.5, 3.0), DVec3::NEG_Z, 6.0);
        let hit = simulation.world_mut().cast_shape(&Shape::Sphere(1.0), DQuat::IDENTITY, ray).unwrap();
        assert_eq!(hit.is_none(), passes);
        let walker = spawn(&mut simulation, Spawn::character().at(at(0.0, 0.92, 3.0)));
        simulation.world_mut().steer(walker, Steering::new([0.0, 0.0, -4.0])).unwrap();
        run(&mut simulation, 90);
        assert_eq!(offset(&simulation, walker).z < -2.0, passes);
    }
}

#[test]
fn bad_parts_are_refused() {
    let mut simulation = weightless();
    let mut refusal = |parts: &[Spawn]| simulation.world_mut().add_parts(parts).unwrap_err().to_string();
    assert!(refusal(&[]).contains("`parts` is empty"));
    assert!(refusal(&[Spawn::default()]).contains("no `shape`"));
    assert!(refusal(&[Spawn::sphere(-1.0)]).contains("`parts.shape.sphere` is negative"));
    assert!(refusal(&vec![Spawn::sphere(1.0); 4097]).contains("at most 4096"));
}

/// CBOR as 0.1.0 wrote it, without the keys that blueprints have gained.
fn as_first_released(bytes: &[u8]) -> Vec<u8> {
    fn strip(value: &mut Value) {
        let later = ["centre_of_mass", "inertia", "layers", "collides_with", "parts"].map(Value::from);
        match value {
            Value::Map(fields) => {
                fields.retain(|(key, _)| !later.contains(key));
                fields.iter_mut().for_each(|(_, field)| strip(field));
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    let (mut value, mut stripped) = (ciborium::from_reader(bytes).unwrap(), Vec::new());
    strip(&mut value);
    ciborium::into_writer(&value, &mut stripped).unwrap();
    stripped
}

#[test]
fn a_save_from_before_parts_collided_knows_its_scene_and_keeps_its_hulls() {
    let (scene, mut bytes) = (Scene::parse(DUMBBELL).unwrap(), Vec::new());
    ciborium::into_writer(&scene, &mut bytes).unwrap();
    let stored: Scene = ciborium::from_reader(&as_first_released(&bytes)[..]).unwrap();
    assert!(stored.placements[0].spawn.blueprint.parts.is_empty());
    assert_eq!(stored.identity(), scene.identity());
    assert_ne!(Scene::parse(&DUMBBELL.replace("[4, 0", "[6, 0")).unwrap().identity(), scene.identity());

    let mut save = Save::of(&start::<()>(DUMBBELL));
    save.portable = as_first_released(&save.portable);
    assert!(top(&mut save.open::<()>().unwrap().0, 0.0, 0.0).is_some());
}
