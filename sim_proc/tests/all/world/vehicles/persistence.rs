//! Vehicles through saves, freezing and other spaces.

use super::engines::ROCKET;
use super::*;

#[test]
fn a_world_of_vehicles_goes_on_bit_for_bit_from_a_save_at_any_moment() {
    let others = "[[entity]]\nshape.box = [40, 4, 40]\nposition = [100, 2, 0]\nwater = { density = 1025 }\n\
        [[entity]]\nbody = 'dynamic'\nshape.box = 1\nmass = 300\nposition = [100, 25, 0]\nparachute = { drag_area = 30, open_below = 22 }\n";
    let driven = car("position = [-50, 0.6, 0]\ncontrols = { throttle = 1, steer = 0.4 }");
    let floor = FLOOR.replace("[0, -1, 0]", "[0, -4.01, 0]");
    for mut rig in Rig::both("air.wind = [3, 0, 1]", &format!("{floor}{driven}{others}{ROCKET}")) {
        rig.control("upper", json!({"throttle": 0.3, "hold": {"direction": [0.2, 1, 0]}}));
        rig.act("upper", |world, id| world.set_flight_plan(id, Some(Default::default())));
        for turn in 0..5 {
            rig.run(0.4);
            if turn == 2 {
                rig.act("upper", World::stage);
            }
            assert_eq!(hashes(&mut reopened::<()>(&rig.simulation), 30), hashes(&mut rig.simulation, 30));
        }
    }
}

#[test]
fn a_car_drives_on_outside_the_live_area_freezes_when_it_stops_and_is_read_and_driven_there() {
    let watcher = "[[entity]]\nbody = 'none'\nobserver = true\n";
    let scene = format!("{FLOOR}{watcher}{}", car("position = [0, 0.54, 0]\ncontrols.speed = 40"));
    let ends = ["", "live_radius = 40\ncell_size = 32"].map(|keys| {
        let mut rig = Rig::near(keys, &scene);
        rig.run(12.0);
        rig.control("car", json!({"brake": 1}));
        rig.run(10.0);
        let hash = rig.simulation.hash();
        assert_eq!((rig.vehicle("car").controls.brake, rig.vehicle("car").parts[0].wheels.len()), (1.0, 4));
        assert_eq!((rig.get("car").is_frozen(), rig.simulation.hash()), (!keys.is_empty(), hash));
        rig.control("car", json!({"throttle": -0.5}));
        rig.run(3.0);
        assert!(rig.get("car").velocity().z > 5.0);
        rig.get("car").position()
    });
    assert_close(ends[1], ends[0], 0.01);
}

#[test]
fn a_far_boat_stays_afloat_and_a_far_stone_splashes_down_in_a_box_of_water() {
    let scene = "[[entity]]\nbody = 'none'\nobserver = true\n[[entity]]\nshape.box = [50, 10, 50]\nposition = [3000, -5, 0]\nwater = true\n\
        [[entity]]\nname = 'log'\nbody = 'dynamic'\nshape.box = [2, 1, 2]\nmass = 1000\nposition = [3000, 6, 0]\n";
    let mut rig = Rig::near("live_radius = 40", scene);
    rig.run(40.0);
    assert!(rig.get("log").is_frozen());
    assert_near(rig.get("log").position().y, 0.25, 0.003);
}

#[test]
fn a_car_drives_through_a_turned_space_as_if_it_were_not_there() {
    let ends =
        ["", "[[space]]\nname = 'yard'\nposition = [20, 0, -120]\nypr = [70, 0, 0]\nradius = 50\n"].map(|space| {
            let driven = car("position = [0, 0.54, 0]\ncontrols = { speed = 25, steer = 0.01 }");
            let mut rig = Rig::near("air = 'earth'", &format!("{space}{FLOOR}{driven}"));
            let crossings = rig.run(11.0).into_iter().filter(|event| matches!(event, Event::Transferred { .. }));
            assert_eq!(crossings.count(), if space.is_empty() { 0 } else { 2 });
            rig.get("car").position()
        });
    assert_close(ends[1], ends[0], 0.05);
}

#[test]
fn a_car_drives_in_the_hold_of_a_ship_that_goes_at_seven_kilometres_a_second() {
    let ship = "[[entity]]\nname = 'ship'\nbody = 'dynamic'\nshape.box = [60, 20, 400]\nmass = 1e9\nvelocity = [7000, 0, 0]\n\
        [[space]]\nname = 'hold'\nride = 'ship'\ngravity = [0, -9.81, 0]\n[[entity]]\nspace = 'hold'\nshape.box = [50, 2, 390]\nposition = [0, -1, 0]\n";
    let mut rig = Rig::near(
        WEIGHTLESS,
        &format!("{ship}{}", car("space = 'hold'\nposition = [0, 0.54, 150]\ncontrols.speed = 20")),
    );
    rig.space = "hold";
    rig.run(8.0);
    assert_close(rig.get("car").velocity(), DVec3::NEG_Z * 20.0, 0.05);
}
