//! Each packet shows an entity exactly once, whether it is moving, static or frozen, or changing between those.

use std::collections::BTreeSet;

use farfield_sim::content::{Body, Light, Spawn};
use farfield_sim::glam::DVec3;
use farfield_sim::shm::wire::EntityId;
use farfield_sim::world::Random;

use super::{DETAIL, FAR, PublishedWorld, UNLIMITED, at, field, simulate, unbounded_field, view};

const FLOORED: &str = "[world]\ncell_size = 64\nlive_radius = 50\n\
    [[entity]]\nposition = [40_000_123.25, 11, -7_500_000.5]\nshape = { box = [4000, 2, 400] }\n";

#[test]
fn bodies_show_once_as_they_settle_wake_freeze_and_thaw() {
    let mut fixture = PublishedWorld::of(FLOORED);
    let observer = fixture.observer(FAR);
    let mut expected = fixture.packet(false).finest().ids();
    let place = |index: i32| at(f64::from(index / 4) * 30.0, f64::from(index % 4) * 1.5 + 1.0, 0.0);
    let crates: Vec<_> =
        (0..60).map(|index| fixture.spawn(Spawn::cuboid([1.0; 3]).dynamic().at(place(index)))).collect();
    expected.extend(&crates);

    let (mut inline, mut frozen) = (Vec::new(), Vec::new());
    for tick in 0..900 {
        // The observer leaves in mid-fall and returns. Then the crates fall asleep, and one is kicked.
        fixture
            .teleport(observer, at(f64::from(if tick < 400 { 200 - i32::abs(tick - 200) } else { 0 }) * 2.0, 5.0, 0.0));
        if tick == 850 {
            fixture.simulation.world_mut().set_velocity(crates[3], DVec3::Y * 3.0).unwrap();
        }
        let published = fixture.tick();
        assert_eq!(published.finest().ids(), expected, "at tick {tick}");
        inline.push(published.packet().moving.instances.len());
        frozen.push(fixture.simulation.world().counts().frozen);
    }
    assert!(inline[10] > 0 && inline[849] == 0 && inline[851] > 0, "it should have seen them settle and wake");
    assert!(frozen.windows(2).any(|pair| pair[0] < pair[1]) && !frozen.is_sorted(), "and freeze and thaw");
}

#[test]
fn heavy_spawning_and_removal_never_lose_or_double_an_entity() {
    let mut fixture = PublishedWorld::of("[world]\ngravity = [0, 0, 0]\ncell_size = 64\nlive_radius = 100");
    let (observer, mut random, mut expected) = (fixture.observer(FAR), Random::new(3), BTreeSet::new());
    fixture.views = vec![view(FAR, UNLIMITED)];
    for tick in 0..90 {
        fixture.teleport(observer, at(f64::from(tick % 40) * 8.0, 0.0, 0.0));
        for _ in 0..120 {
            // Half of the entities go in one cell, whose node has to be split.
            let reach = [20, 400][random.index(2)];
            let place = at(random.index(reach) as f64 - 30.0, 0.0, random.index(reach) as f64 / 8.0);
            let drifting = Spawn::sphere(0.1).body(Body::None).moving([20.0, 0.0, 0.0]);
            let spawn = if random.index(10) == 0 { drifting } else { Spawn::cuboid([0.1; 3]) };
            expected.insert(fixture.spawn(spawn.at(place)));
        }
        let live: Vec<_> = fixture.simulation.world().entities().map(|entity| entity.id()).collect();
        for id in (0..10).map(|_| live[random.index(live.len())]).filter(|&id| id != observer) {
            if expected.remove(&id) {
                fixture.simulation.world_mut().remove(id).unwrap();
            }
        }
        // An unpaced host publishes only some of its ticks.
        fixture.simulation.tick().unwrap();
        if random.index(3) > 0 {
            assert_eq!(
                fixture.packet(false).finest().ids(),
                Vec::from_iter(expected.iter().copied()),
                "at tick {tick}"
            );
        }
    }
    assert!(fixture.simulation.world().counts().frozen > 0);
}

#[test]
fn a_large_world_shows_each_entity_once_while_an_observer_tours_it() {
    let mut fixture = PublishedWorld::of(&unbounded_field(60, 10.0));
    let observer = fixture.observer(FAR);
    fixture.views = vec![view(FAR, UNLIMITED)];
    let expected = fixture.load(|packet| assert!(packet.finest().ids().is_sorted_by(|a, b| a < b))).finest().ids();
    assert_eq!(expected.len(), 60 * 60);

    let mut disturbed = 0;
    for step in (0..12).chain((0..12).rev()) {
        fixture.teleport(observer, at(f64::from(step) * 45.0, 0.0, 100.0));
        // Some cells come back changed, and some as they were.
        let near = fixture.simulation.world().entities().map(|entity| entity.id()).filter(|&id| id != observer).last();
        disturbed +=
            near.map_or(0, |id| fixture.simulation.world_mut().set_color(id, [1.0, 0.0, 0.0].into()).map_or(0, |()| 1));
        assert!(fixture.tick().finest().ids() == expected, "at step {step}");
    }
    assert!(disturbed > 20 && fixture.load_fully().finest().ids() == expected);
}

#[test]
fn positions_come_back_within_a_fiftieth_of_a_millimetre_moving_static_or_frozen() {
    let mut fixture = PublishedWorld::of("[world]\ngravity = [0, 0, 0]\nlive_radius = 600");
    fixture.observer(FAR);
    let mut random = Random::new(5);
    for index in 0..600 {
        let place = FAR + DVec3::from_array([(); 3].map(|()| random.index(3_000_000) as f64 * 0.000_777 - 1200.0));
        let spawn = Spawn::sphere(0.01).named(format!("ball {index}")).at(place);
        fixture.spawn(if index % 2 == 0 { spawn.dynamic().moving([0.3, 0.0, 0.1]) } else { spawn });
    }
    let published = fixture.tick();
    let (drawn_scene, world) = (published.finest(), fixture.simulation.world());
    assert_eq!(drawn_scene.exact.len(), 600);
    assert!(world.counts().frozen > 100 && published.packet().moving.instances.len() > 20);
    let mut worst_in_f32 = 0.0_f64;
    for drawn in &drawn_scene.exact {
        let truth = world.entity(drawn.id).unwrap().position();
        assert!(drawn.position.distance(truth) < 2e-5, "{drawn:?} is not at {truth}");
        worst_in_f32 = worst_in_f32.max(truth.as_vec3().as_dvec3().distance(truth));
    }
    assert!(worst_in_f32 > 1.0, "plain f32 should be metres out here");
}

#[test]
fn without_a_view_a_small_world_is_whole_in_its_first_packet() {
    let scatter = "[[scatter]]\nposition = [0, 0, 0]\narea = 400\ngrid = { spacing = 10 }\n\
                   [scatter.entity]\nshape = { sphere = 1 }\n";
    let mut fixture = PublishedWorld::of(&(field(30, 10.0) + scatter));
    let first = fixture.packet(true);
    assert_eq!(fixture.simulation.world().counts().live, 0);
    assert_eq!((first.finest().ids().len(), first.is_loading()), (30 * 30 + 40 * 40, false));
}

#[test]
fn a_frozen_sun_keeps_shining_and_a_frozen_lamp_is_in_the_tree() {
    let mut fixture = PublishedWorld::of("[world]\nlive_radius = 50");
    let observer = fixture.observer(FAR);
    let sun = fixture.spawn(Spawn::light(Light::directional([1.0; 3])).at(FAR));
    let lamp = fixture.spawn(Spawn::light(Light::point([1.0; 3], 10.0)).at(FAR));
    for (place, frozen) in [(FAR, 0), (DVec3::ZERO, 2), (FAR, 0)] {
        fixture.teleport(observer, place);
        let published = fixture.tick();
        let named = |id: &EntityId| *id != EntityId::NONE;
        let all: Vec<_> = published.finest().lights.iter().map(|light| light.id).filter(named).collect();
        let inline: Vec<_> = published.packet().moving.lights.iter().map(|light| light.id).filter(named).collect();
        assert_eq!((fixture.simulation.world().counts().frozen, all, inline), (frozen, vec![sun, lamp], vec![sun]));
    }
}

#[test]
fn nothing_of_a_replaced_world_shows_in_the_next() {
    let mut fixture = PublishedWorld::of(&unbounded_field(60, 10.0));
    fixture.views = vec![view(at(300.0, 400.0, 300.0), DETAIL)];
    assert_eq!(fixture.load_fully().finest().entity_count(), 60 * 60);
    fixture.simulation = simulate(&field(3, 3.0));
    fixture.load(|packet| assert_eq!(packet.finest().entity_count(), 9));
}

#[test]
fn frozen_rooms_are_drawn_as_flipped_as_live_ones() {
    let drawn = |settings: &str| {
        let scene = include_str!("../../../scenes/rooms.toml").replace("[world]", &format!("[world]\n{settings}"));
        let mut fixture = PublishedWorld::of(&scene);
        let pool = fixture.simulation.world().find_room("pool").unwrap();
        [false, true, false].map(|flipped| {
            fixture.simulation.world_mut().set_flipped(pool, flipped).unwrap();
            fixture.tick();
            BTreeSet::from_iter(fixture.load_fully().finest().exact.iter().map(|drawn| (drawn.id, drawn.room)))
        })
    };
    let (live, frozen) = (drawn(""), drawn("live_radius = 40\ncell_size = 16"));
    assert!(live[0] != live[1] && live[0] == live[2]);
    assert_eq!(frozen, live);
}
