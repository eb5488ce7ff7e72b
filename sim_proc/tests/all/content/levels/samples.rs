//! Checks the sample level files against what was measured in them independently.

use std::path::PathBuf;

use farfield_shm::wire::{EntityId, Room};
use farfield_sim::content::{Extent, Spawn};
use farfield_sim::internals::check;
use farfield_sim::world::{Event, Ray, Steering};
use glam::{Vec3Swizzles, dvec3};
use serde_json::Value;

use super::*;
use crate::content::{random, samples};

/// Returns each file's path and its measured facts.
fn files() -> Vec<(PathBuf, Value)> {
    let Some(folder) = samples("levels") else { return Vec::new() };
    let facts: Value = serde_json::from_slice(&std::fs::read(folder.join("facts.json")).unwrap()).unwrap();
    let files = facts["files"].as_object().unwrap();
    assert!(files.len() >= 3);
    files.iter().map(|(name, facts)| (folder.join(name), facts.clone())).collect()
}

fn sample(name: &str) -> Option<Scene> {
    Some(Scene::load(samples("levels")?.join(name)).unwrap())
}

fn native(units: &Value) -> DVec3 {
    let [x, y, z] = [0, 1, 2].map(|axis| units[axis].as_f64().unwrap());
    dvec3(x, -y, -z) / 512.0
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

#[test]
fn each_has_the_rooms_portals_and_start_of_its_facts() {
    for (path, facts) in files() {
        let report = serde_json::to_value(check(&path).unwrap()).unwrap();
        assert_eq!([&report["rooms"], &report["portals"]], [&facts["rooms"], &facts["portals"]]);
        assert_eq!(report["start"]["room"], facts["player"]["room"]);
        assert_eq!(report["start"]["position"], serde_json::json!(native(&facts["player"]["position"]) + 0.0));

        let scene = Scene::load(&path).unwrap();
        let graph = published(&mut start(&scene));
        for (number, facts) in (0..).zip(list(&facts["room_list"])) {
            let drawn = triangles(&scene, &number.to_string(), Body::None);
            assert_eq!(drawn.len() as u64, 2 * facts["quads"].as_u64().unwrap() + facts["triangles"].as_u64().unwrap());
            assert_eq!(Extent::of(drawn.concat()), Extent::of(["bbox_min", "bbox_max"].map(|key| native(&facts[key]))));

            assert_eq!(graph.portals(room(number)).len(), list(&facts["portals"]).count());
            for (portal, facts) in graph.portals(room(number)).iter().zip(list(&facts["portals"])) {
                assert_eq!(portal.to, room(facts["to"].as_u64().unwrap()));
                assert_eq!(portal.normal.as_dvec3(), native(&facts["normal"]) * 512.0);
                let (found, given) = (Extent::from(portal.bounds), Extent::of(list(&facts["corners"]).map(native)));
                assert!(found.min.abs_diff_eq(given.min, 1.0 / 512.0) && found.max.abs_diff_eq(given.max, 1.0 / 512.0));
            }
        }
    }
}

#[test]
fn floors_and_ceilings_are_where_they_are_drawn_and_where_they_are_solid() {
    let (files, mut slanted) = (files(), [0; 2]);
    for (path, facts) in &files {
        let (scene, mut checked) = (Scene::load(path).unwrap(), 0);
        let mut simulation = start(&scene);
        let graph = published(&mut simulation);
        for number in 0..facts["rooms"].as_u64().unwrap() {
            for [a, b, c] in triangles(&scene, &number.to_string(), Body::None) {
                let (middle, normal) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize());
                let in_portal = graph.portals(room(number)).iter().any(|portal| {
                    let Extent { min, max } = portal.bounds.into();
                    middle.distance(middle.clamp(min, max)) < 0.01
                });
                // A face in a portal is the surface of water.
                if normal.y.abs() < 0.01 || in_portal {
                    continue;
                }
                let sector = simulation.world().sector(room(number), middle).unwrap();
                let height = if normal.y > 0.0 { sector.floor } else { sector.ceiling }.unwrap();
                assert!((height - middle.y).abs() < 1e-6, "{path:?} draws {middle} where its sector has {height}");
                let away = DVec3::Y * normal.y.signum();
                let ray = Ray::new(middle + 0.01 * away, -away, 1.0).in_room(room(number));
                let hit = simulation.world_mut().cast_ray(ray).unwrap().unwrap();
                assert!((hit.point.y - height).abs() < 1e-6 || hit.distance == 0.0, "{path:?} at {middle}: {hit:?}");
                slanted[usize::from(normal.y < 0.0)] += usize::from(normal.y.abs() < 0.999);
                checked += 1;
            }
        }
        assert!(checked > 500, "{path:?} has only {checked} faces of floor and ceiling");
    }
    assert!(files.is_empty() || slanted.iter().all(|&faces| faces >= 30), "{slanted:?}");
}

/// Returns the scene's player, standing on the floor of `room` at a point.
fn stand(simulation: &mut Simulation, scene: &Scene, room: RoomId, point: DVec3) -> EntityId {
    let world = simulation.world_mut();
    let (floor, name) = (world.sector(room, point).unwrap().floor.unwrap(), world.room_name(room).unwrap().to_owned());
    world.spawn(Spawn::clone(scene.player.as_ref().unwrap()).at(point.with_y(floor + 0.8)).in_room(name)).unwrap()
}

/// Walks for some ticks, and checks in each that the character is between the floor and ceiling of its room.
fn walk(simulation: &mut Simulation, walker: EntityId, steering: Steering, ticks: u32) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..ticks {
        simulation.world_mut().steer(walker, steering).unwrap();
        simulation.tick().unwrap();
        let (world, walker) = (simulation.world(), simulation.world().entity(walker).unwrap());
        let (at, sector) = (walker.position(), world.sector(walker.room(), walker.position()));
        let is_inside = sector.is_some_and(|it| it.floor.unwrap() + 0.6 < at.y && at.y < it.ceiling.unwrap());
        assert!(is_inside, "it has left room {:?} at {at}", world.room_name(walker.room()));
        events.extend(world.events());
    }
    events
}

fn toward(velocity: DVec3) -> Steering {
    Steering::new(velocity)
}

#[test]
fn a_character_walks_through_every_level_doorway() {
    let (files, mut passed) = (files(), 0);
    for (path, _) in &files {
        let scene = Scene::load(path).unwrap();
        let mut simulation = start(&scene);
        let graph = published(&mut simulation);
        let shown = graph.rooms().filter(|room| room.flags != Room::HIDDEN);
        for portal in shown.flat_map(|room| graph.portals(room.id)).filter(|portal| portal.normal.y == 0.0) {
            let (middle, back) = (Extent::from(portal.bounds).centre(), portal.normal.as_dvec3());
            let sectors = [0.5, -0.5].map(|way| simulation.world().sector(portal.from, middle + way * back).unwrap());
            // Some are too low to pass under, or have water for a floor.
            let floor = f64::from(portal.bounds.min.y);
            if sectors.iter().any(|it| it.floor != Some(floor) || it.ceiling.unwrap() < floor + 1.5) {
                continue;
            }
            let walker = stand(&mut simulation, &scene, portal.from, middle + back * 0.8);
            let events = walk(&mut simulation, walker, toward(-3.0 * back), 40);
            assert!(events.contains(&Event::RoomEntered { entity: walker, room: portal.to, from: portal.from }));
            assert!(portal.height_of(simulation.world().entity(walker).unwrap().position()) < -0.5);
            simulation.world_mut().remove(walker).unwrap();
            passed += 1;
        }
    }
    assert!(files.is_empty() || passed >= 9, "only {passed} doorways");
}

#[test]
fn a_character_walks_up_slants() {
    let Some(scene) = sample("trrando_test1.phd") else { return };
    let mut simulation = start(&scene);
    // Room 0's sector (5, 8) rises two clicks toward the wall.
    let foot = dvec3(17.0, 0.0, -35.0);
    let walker = stand(&mut simulation, &scene, room(0), foot);
    walk(&mut simulation, walker, toward(DVec3::X * 3.0), 80);
    let walker = simulation.world().entity(walker).unwrap();
    let floor = simulation.world().sector(room(0), walker.position()).unwrap().floor.unwrap();
    assert!(walker.ground().is_some() && walker.position().xz().distance(foot.xz()) > 2.6 && floor > 0.8, "{floor}");
}

#[test]
fn a_character_that_runs_and_jumps_at_random_never_falls_out() {
    let Some(scene) = sample("trrando_test1.phd") else { return };
    let (mut simulation, mut next, mut crossings) = (start(&scene), random(6), 0);
    for (number, x, z) in [(0, 15.0, -39.0), (2, 15.0, -19.0), (5, 15.0, -37.0), (7, 27.0, -33.0), (9, 31.0, -27.0)] {
        let walker = stand(&mut simulation, &scene, room(number), dvec3(x, 0.0, z));
        let holder =
            simulation.world().room_at(Default::default(), simulation.world().entity(walker).unwrap().position());
        simulation.world_mut().set_room(walker, holder).unwrap();
        for _ in 0..8 {
            let heading = next(628) as f64 / 100.0;
            let steering = Steering::new(8.0 * dvec3(heading.cos(), 0.0, heading.sin())).jumping(next(3) == 0);
            let events = walk(&mut simulation, walker, steering, 40);
            crossings += events.iter().filter(|event| matches!(event, Event::RoomEntered { .. })).count();
        }
        simulation.world_mut().remove(walker).unwrap();
    }
    assert!(crossings >= 3, "only {crossings} portals were crossed");
}

#[test]
fn rooms_that_name_each_other_as_alternates_flip_once() {
    let Some(scene) = sample("opentomb_altroom1.phd") else { return };
    let mut simulation = start(&scene);
    let drawn_in_room_1 = |simulation: &mut Simulation| {
        assert_eq!(Vec::from_iter(published(simulation).rooms().map(|room| room.flags)), [0, 0, Room::HIDDEN]);
        let mut drawn = simulation.world().entities().filter(|it| it.room() == room(1) && it.blueprint().visible);
        model_triangles(drawn.next().unwrap().blueprint().model.unwrap(), &scene.library).unwrap().1.len() / 2
    };
    assert_eq!(drawn_in_room_1(&mut simulation), 271);
    simulation.world_mut().set_flipped(room(0), true).unwrap();
    assert_eq!(drawn_in_room_1(&mut simulation), 267);
}
