//! Bodies in the rooms of a level.

use farfield_sim::content::Gait;
use farfield_sim::glam::{DQuat, dvec3};
use farfield_sim::shm::wire::RoomId;
use farfield_sim::world::{Behaviour, Ray, Steering};

use super::*;

const KEEP: &str = include_str!("../../../scenes/rooms.toml");

/// The built-in scene's level at [`FAR`]. Its vault and furnace share the sectors from (13, 4) to (17, 7).
fn keep(world: &str) -> Simulation {
    let level = KEEP.replace("name = \"keep\"", &format!("position = {:?}", FAR.to_array()));
    let ground = format!("{:?}", at(16.0, -3.55, 20.0).to_array());
    start::<()>(&level.replace("[16, -3.55, 20]", &ground).replace("[world]", &format!("[world]\n{world}")))
}

fn room(simulation: &Simulation, name: &str) -> RoomId {
    simulation.world().find_room(name).unwrap()
}

fn room_of(simulation: &Simulation, id: EntityId) -> &str {
    simulation.world().room_name(get(simulation, id).room()).unwrap()
}

/// Steers a character straight to each X and Z in turn, and returns the events.
#[track_caller]
fn tour(simulation: &mut Simulation, walker: EntityId, stops: &[[f64; 2]]) -> Vec<Event> {
    let mut events = Vec::new();
    for &[x, z] in stops {
        let arrives = (0..400).any(|_| {
            let way = (dvec3(x, 0.0, z) - offset(simulation, walker)).with_y(0.0);
            let steering = Steering::new(way.normalize_or_zero() * 7.0);
            simulation.world_mut().steer(walker, steering).unwrap();
            events.extend(run(simulation, 1));
            way.length() < 0.2
        });
        assert!(arrives, "it is stuck at {} on its way to ({x}, {z})", offset(simulation, walker));
    }
    simulation.world_mut().steer(walker, Steering::default()).unwrap();
    events
}

fn rooms_entered<'a>(simulation: &'a Simulation, events: &[Event], id: EntityId) -> Vec<&'a str> {
    let name = |event: &Event| match *event {
        Event::RoomEntered { entity, room, .. } if entity == id => simulation.world().room_name(room),
        _ => None,
    };
    events.iter().filter_map(name).collect()
}

#[test]
fn a_character_comes_in_from_outdoors_and_reaches_one_place_in_two_rooms() {
    let mut simulation = keep("");
    let walker = spawn(&mut simulation, Spawn::character().at(at(13.0, -2.0, 38.0)));
    assert_eq!(room_of(&simulation, walker), "outdoors");
    let events = tour(&mut simulation, walker, &[[13.0, 23.0], [21.0, 23.0], [21.0, 7.0], [27.0, 7.0], [27.0, 15.0]]);
    assert_eq!(rooms_entered(&simulation, &events, walker), ["gate", "hall", "vault"]);
    let events = tour(&mut simulation, walker, &[[27.0, 7.0], [21.0, 7.0], [21.0, 17.0], [27.0, 17.0], [27.0, 15.0]]);
    assert_eq!(rooms_entered(&simulation, &events, walker), ["hall", "furnace"]);
    assert_near(offset(&simulation, walker).y, 0.9, 0.02);
}

#[test]
fn bodies_in_overlapping_rooms_pass_through_each_other_and_those_in_one_room_do_not() {
    // The second speed is beyond the solver, and left to the swept pass.
    for (speed, other, meet) in
        [(4.0, "vault", true), (4.0, "furnace", false), (400.0, "vault", true), (400.0, "furnace", false)]
    {
        let mut simulation = keep("gravity = [0, 0, 0]");
        let ball = |x: f64| Spawn::sphere(0.3).dynamic().at(at(x, 3.0, 15.0));
        let struck = spawn(&mut simulation, ball(29.0).in_room(other));
        spawn(&mut simulation, ball(27.0).in_room("vault").moving([speed, 0.0, 0.0]));
        run(&mut simulation, 40);
        assert_eq!(get(&simulation, struck).position() != at(29.0, 3.0, 15.0), meet, "{other} at {speed} m/s");
    }
}

#[test]
fn each_of_two_overlapping_rooms_has_its_own_floor_for_bodies_and_for_rays() {
    let mut simulation = keep("");
    for (name, floor) in [("vault", 0.5), ("furnace", -0.5)] {
        let (above, room) = (at(29.0, 2.0, 13.0), room(&simulation, name));
        let hit = simulation.world_mut().cast_ray(Ray::new(above, DVec3::NEG_Y, 9.0).in_room(room)).unwrap().unwrap();
        assert_near(hit.point.y - FAR.y, floor, 1e-6);
        let body = spawn(&mut simulation, crate_at(above).in_room(name));
        run(&mut simulation, 60);
        assert_near(offset(&simulation, body).y, floor + 0.5, 0.02);
    }
    // From the hall, through the furnace's door to its far wall. The vault has no wall there.
    let hit = simulation.world_mut().cast_ray(Ray::new(at(21.0, 1.0, 17.0), dvec3(10.0, 0.0, -1.5), 50.0)).unwrap();
    assert_eq!(room_of(&simulation, hit.unwrap().entity), "furnace");
    assert_near(hit.unwrap().point.x - FAR.x, 36.0, 1e-6);
}

#[test]
fn water_and_deadly_floors_are_told_and_a_deadly_one_sends_a_character_back() {
    let mut simulation = keep("");
    let walker = spawn(&mut simulation, Spawn::character().at(at(13.0, 2.0, 9.0)));
    let (pool, furnace) = (room(&simulation, "pool"), room(&simulation, "furnace"));
    let events = run(&mut simulation, 120);
    assert!(events.contains(&Event::SectorEntered { entity: walker, room: pool, behaviour: Behaviour::Water }));
    let events = tour(&mut simulation, walker, &[[11.0, 9.0], [11.0, 15.5]]);
    assert!(events.contains(&Event::SectorLeft { entity: walker, behaviour: Behaviour::Water }));
    assert_eq!(room_of(&simulation, walker), "hall");

    simulation.world_mut().teleport(walker, at(31.0, 3.0, 13.0), DQuat::IDENTITY).unwrap();
    simulation.world_mut().set_velocity(walker, DVec3::ZERO).unwrap();
    simulation.world_mut().set_room(walker, furnace).unwrap();
    let deadly = Event::SectorEntered { entity: walker, room: furnace, behaviour: Behaviour::Deadly };
    assert!(!run(&mut simulation, 20).contains(&deadly), "it is still in the air");
    assert!(run(&mut simulation, 60).contains(&deadly));
    assert!(offset(&simulation, walker).abs_diff_eq(dvec3(13.0, 0.9, 23.0), 0.02));
}

#[test]
fn a_character_swims_up_while_it_jumps() {
    let mut simulation = keep("");
    let walker = spawn(&mut simulation, Spawn::character().at(at(13.0, -1.5, 9.0)).gait(Gait::new(4.0, 1.0)));
    let highest = (0..90).map(|_| {
        simulation.world_mut().steer(walker, Steering::default().jumping(true)).unwrap();
        run(&mut simulation, 1);
        offset(&simulation, walker).y
    });
    // A jump alone would lift it 5 cm. The surface is at -0.5.
    assert_near(highest.fold(f64::MIN, f64::max), -0.45, 0.06);
}

#[test]
fn a_trigger_flips_the_alternate_in_and_a_save_carries_on_exactly() {
    let mut simulation = keep("");
    let (pool, aisle) = (room(&simulation, "pool"), room(&simulation, "aisle"));
    let sunk = spawn(&mut simulation, crate_at(at(15.0, -1.9, 9.0)));
    let walker = spawn(&mut simulation, Spawn::character().at(at(3.0, 1.0, 17.0)));
    let is_wet = |simulation: &Simulation| simulation.world().sector(pool, at(15.0, -2.0, 9.0)).unwrap().water;
    assert!(is_wet(&simulation));

    let events = tour(&mut simulation, walker, &[[3.0, 3.0]]);
    assert!(events.contains(&Event::SectorEntered { entity: walker, room: aisle, behaviour: Behaviour::Trigger(1) }));
    assert!(events.contains(&Event::Flipped { room: aisle, flipped: true }));
    assert_near(offset(&simulation, walker).y, 4.9, 0.02);
    assert!(!is_wet(&simulation));

    let mut copy = reopened::<()>(&simulation);
    assert_eq!(hashes(&mut copy, 30), hashes(&mut simulation, 30));
    assert_eq!(room_of(&copy, sunk), "pool");
    assert_near(offset(&copy, sunk).y, -2.0, 0.02);
    tour(&mut copy, walker, &[[5.0, 3.0]]);
    assert!(is_wet(&copy));
}

#[test]
fn a_doorway_changes_with_the_alternate_beyond_it() {
    let mut simulation = start::<()>(
        "[[level]]\nroom = [
            { name = 'hall', map = '.d', key.d.beside = 'cell' },
            { name = 'cell', at = [1, 0], map = '#', alternate = 'open', key.'#' = { floor = 7 } },
            { name = 'open', at = [1, 0], map = '.' },
        ]",
    );
    let reach = |simulation: &mut Simulation| {
        simulation.world_mut().cast_ray(Ray::new(DVec3::ONE, DVec3::X, 9.0)).unwrap().unwrap().distance
    };
    assert_near(reach(&mut simulation), 1.0, 1e-6);
    simulation.world_mut().set_flipped(RoomId(1), true).unwrap();
    assert_near(reach(&mut simulation), 3.0, 1e-6);
    let back = simulation.world_mut().cast_ray(Ray::new(dvec3(3.0, 1.0, 1.0), DVec3::NEG_X, 9.0)).unwrap().unwrap();
    assert_near(back.distance, 3.0, 1e-6);
}

#[test]
fn rooms_that_were_frozen_during_a_flip_thaw_in_their_new_places() {
    let mut simulation = keep("live_radius = 40\ncell_size = 16");
    let (pool, lookout) = (room(&simulation, "pool"), spawn(&mut simulation, Spawn::sphere(0.1).observer()));
    run(&mut simulation, 2);
    assert!(simulation.world().entities().all(|entity| entity.room() != pool));
    simulation.world_mut().set_flipped(pool, true).unwrap();
    simulation.world_mut().teleport(lookout, at(13.0, 3.0, 20.0), DQuat::IDENTITY).unwrap();
    run(&mut simulation, 2);
    // The full pool has masonry, water and a lamp, and the drained one only masonry.
    assert_eq!(simulation.world().entities().filter(|entity| entity.room() == pool).count(), 1);
}

#[test]
fn a_level_rides_in_a_moving_ship() {
    let ship = "[[entity]]\nname = 'hull'\nshape = { sphere = 1 }\nbody = 'kinematic'\nposition = [0, 9e3, 0]\n\
                velocity = [300, 0, 0]\nspin = [0, 0, 2]\n\
                [[space]]\nname = 'ship'\nride = 'hull'\ngravity = [0, -9.81, 0]\nfeels_acceleration = false\n";
    let mut simulation = start::<()>(&(KEEP.replace("name = \"keep\"", "space = 'ship'") + ship));
    let player = simulation.world_mut().join("ada").unwrap();
    let walker = simulation.world().player(player).unwrap().entity().unwrap();
    simulation.world_mut().disconnect(player).unwrap();
    simulation.world_mut().steer(walker, Steering::new(DVec3::NEG_X * 6.0)).unwrap();
    let events = run(&mut simulation, 150);
    assert_eq!(rooms_entered(&simulation, &events, walker), ["aisle"]);
    let end = get(&simulation, walker).position();
    assert!(end.abs_diff_eq(dvec3(2.29, 0.735, 23.0), 0.01), "{end}");
}
