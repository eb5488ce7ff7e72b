//! The geometry and rooms that are generated from a level's text, and from a small level file.

use farfield_shm::coords::SpaceId;
use farfield_shm::wire::{Bounds, Room};
use glam::{Vec3, dvec3, vec3};

use super::load_file;
use super::phd_file::PhdFile;
use super::*;

const HOUSE: &str = r#"
[[level]]
[[level.room]]
name = "hall"
map = """
    ..dd
    /vdd
    ^x
"""
[level.room.key]
d = { beside = "porch" }
v = { below = "cellar" }
"/" = { slant = [2, -1], ceiling_slant = [0, 1] }
"^" = { floor = 1, slant = [-2, 0] }
x = { deadly = true, trigger = 7 }

[[level.room]]
name = "porch"
at = [2, 0]
floor = 1
height = 5
map = """
    .o
    .
"""
key.o = { beside = "outdoors" }

[[level.room]]
name = "cellar"
at = [1, 1]
floor = -7
height = 5
water = 3
map = ".."
"#;

#[test]
fn portals_follow_from_the_maps_and_work_from_both_sides() {
    let graph = published(&mut start(&Scene::parse(HOUSE).unwrap()));
    let portals =
        |room| -> Vec<_> { graph.portals(RoomId(room)).iter().map(|it| (it.to.0, it.normal, it.bounds)).collect() };
    let doorway = Bounds { min: vec3(4.0, 0.5, 0.0), max: vec3(4.0, 3.0, 4.0) };
    let hatch = Bounds { min: vec3(2.0, 0.0, 2.0), max: vec3(4.0, 0.0, 4.0) };
    let front = Bounds { min: vec3(6.0, 0.5, 0.0), max: vec3(6.0, 3.0, 2.0) };
    assert_eq!(portals(1), [(2, Vec3::NEG_X, doorway), (3, Vec3::Y, hatch)]);
    assert_eq!(portals(2), [(1, Vec3::X, doorway), (0, Vec3::NEG_X, front)]);
    assert_eq!(portals(3), [(1, Vec3::NEG_Y, hatch)]);
    assert_eq!(portals(0), [(2, Vec3::X, front)]);
    assert!(graph.rooms().all(|room| graph.overlaps(room.id).is_empty() && room.flags == 0));
}

/// A closed surface that faces inward encloses the same volume wherever it is measured from.
#[test]
fn the_derived_faces_enclose_the_air_exactly() {
    let scene = Scene::parse(&HOUSE.replace("beside = \"outdoors\"", "wall = true")).unwrap();
    let faces = ["hall", "porch", "cellar"].map(|room| triangles(&scene, room, Body::Fixed)).concat();
    // In clicks, at the sectors' middles. A sector and a click make 2 m³.
    let clicks = (8.0 + 8.0) + (8.5 - 1.5 + 8.0) + (8.0 - 2.0 + 8.0) + (5.0 + 5.0) + (7.0 + 5.0);
    for from in [DVec3::ZERO, dvec3(100.0, -30.0, 7.0), dvec3(-3.0, 80.0, 55.0)] {
        let volume: f64 = faces.iter().map(|[a, b, c]| (a - from).dot((c - from).cross(b - from)) / 6.0).sum();
        assert!((volume - 2.0 * clicks).abs() < 1e-3, "{volume} m³ from {from}");
    }
}

#[test]
fn heights_and_behaviours_are_found_through_doorways_and_openings_wherever_the_level_stands() {
    let placed = HOUSE.replace("[[level]]", "[[level]]\nposition = [4e7, 100, -8]\nyaw = 90");
    let simulation = start(&Scene::parse(&placed).unwrap());
    // A quarter turn to the right takes +X to +Z, and +Z to -X.
    let (world, at) = (simulation.world(), |x: f64, y: f64, z: f64| dvec3(4e7 - z, 100.0 + y, -8.0 + x));
    let [hall, porch, cellar] = ["hall", "porch", "cellar"].map(|name| world.find_room(name).unwrap());
    let heights = |room, point| {
        let sector = world.sector(room, point)?;
        let millimetres = |height: Option<f64>| ((height.unwrap() - 100.0) * 1e3).round();
        Some((sector.room, millimetres(sector.floor), millimetres(sector.ceiling)))
    };
    assert_eq!(heights(hall, at(0.5, 1.0, 3.5)), Some((hall, 375.0, 4375.0)));
    assert_eq!(heights(hall, at(5.0, 1.0, 1.0)), Some((porch, 500.0, 3000.0)));
    assert_eq!(heights(hall, at(3.0, 1.0, 3.0)), Some((hall, -3500.0, 4000.0)));
    assert_eq!(heights(cellar, at(3.0, -1.0, 3.0)), Some((cellar, -3500.0, 4000.0)));
    assert_eq!(heights(cellar, at(5.0, -2.0, 3.0)), Some((cellar, -3500.0, -1000.0)));
    assert_eq!(heights(hall, at(-1.0, 1.0, 1.0)), None);

    assert_eq!([-1.9, -2.1].map(|y| world.sector(cellar, at(5.0, y, 3.0)).unwrap().water), [false, true]);
    let trap = world.sector(hall, at(3.0, 1.0, 5.0)).unwrap();
    assert_eq!((trap.deadly, trap.trigger), (true, Some(7)));
    let rooms = [1.0, -2.0, 9.0].map(|y| world.room_at(SpaceId::ROOT, at(5.0, y, 3.0)));
    assert_eq!(rooms, [porch, cellar, RoomId::OUTDOORS]);
}

#[test]
fn the_built_in_scene_has_an_overlap_and_a_hidden_alternate() {
    let scene = Scene::load("rooms").unwrap();
    assert_eq!(scene.warnings, [""; 0]);
    let mut simulation = start(&scene);
    let graph = published(&mut simulation);
    let room = |name| simulation.world().find_room(name).unwrap();
    assert_eq!(graph.overlaps(room("vault")), [room("furnace")]);
    assert_eq!(Vec::from_iter(graph.rooms().filter(|it| it.flags == Room::HIDDEN).map(|it| it.id)), [room("drained")]);
}

#[test]
fn the_manuals_example_loads() {
    let example = include_str!("../../../../../docs/levels.md").split("```").find_map(|it| it.strip_prefix("toml"));
    let scene = Scene::parse(example.unwrap()).unwrap();
    assert_eq!((published(&mut start(&scene)).rooms().len(), scene.warnings.len()), (3, 0));
}

#[test]
fn a_file_brings_its_slants_behaviours_lights_static_meshes_and_start() {
    let scene = load_file(&PhdFile::new().bytes).unwrap();
    let sector = start(&scene).world().sector(room(0), dvec3(5.5, 1.0, -3.0)).unwrap();
    // The slant is -1 along X, so the floor falls from one click to none.
    assert_eq!((sector.room, sector.floor, sector.ceiling), (room(1), Some(0.125), Some(2.0)));
    assert_eq!((sector.deadly, sector.trigger), (true, Some(7)));

    let spawns = || scene.placements.iter().map(|it| &it.spawn).filter(|it| it.room.as_deref() == Some("0"));
    let middle = dvec3(3.0, 700.0 / 512.0, -3.0);
    assert_eq!(spawns().find(|it| it.blueprint.light.is_some()).unwrap().position, middle);
    // The mesh and its box reach forward from their origin, which the turn takes to +X.
    let mesh = spawns().find(|it| it.blueprint.asset == "static/9").unwrap();
    assert!((mesh.rotation * DVec3::NEG_Z).abs_diff_eq(DVec3::X, 1e-12) && mesh.position == middle);
    let solid = spawns().find(|it| it.blueprint.shape.is_some()).unwrap();
    assert!(solid.position.abs_diff_eq(middle + dvec3(0.5, 0.25, 0.0), 1e-12), "{}", solid.position);

    let player = scene.player.as_ref().unwrap();
    assert!((player.rotation * DVec3::NEG_Z).abs_diff_eq(DVec3::X, 1e-12));
    assert_eq!((player.blueprint.body, player.position.with_y(0.0)), (Body::Character, dvec3(3.0, 0.0, -3.0)));
}
