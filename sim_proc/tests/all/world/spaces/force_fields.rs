//! Gravity, and the inertial forces of accelerating and rotating spaces.

use super::*;

#[test]
fn a_body_in_the_solver_keeps_to_its_orbit_about_a_spinning_planet() {
    let mut simulation = start::<()>(&format!("[[space]]\nname = 'earth'\ngm = {EARTH_GM:e}\nday = 5_000"));
    let (position, velocity) = on_circle(7e6, 0.0);
    let velocity = simulation.world().relate("root", "earth").unwrap().velocity_at(position, velocity);
    let probe = spawn(&mut simulation, crate_at(position).in_space("earth").moving(velocity));
    run(&mut simulation, 600);
    assert!(!get(&simulation, probe).is_coasting());
    assert_close(state_in(&simulation, probe, "root").0, on_circle(7e6, 10.0).0, 1e-5);
    assert_close(state_in(&simulation, probe, "root").1, on_circle(7e6, 10.0).1, 1e-7);
}

#[test]
fn crates_come_to_rest_and_sleep_on_every_side_of_a_round_world() {
    let mut simulation = start::<()>("world.gm = 98_100\n[[entity]]\nshape.sphere = 100");
    let crates = [DVec3::X, DVec3::NEG_Y, DVec3::Z].map(|up| (up, spawn(&mut simulation, crate_at(up * 102.0))));
    run(&mut simulation, 400);
    for (up, id) in crates {
        assert_close(get(&simulation, id).position(), up * 100.5, 0.02);
        assert!(get(&simulation, id).is_asleep());
    }
}

#[test]
fn what_is_let_go_in_a_spinning_station_goes_straight_as_the_stars_see_it_unless_the_station_opts_out() {
    for feels in [true, false] {
        let keys = format!("spin = 30\ngravity = [0, 0, 0]\nfeels_acceleration = {feels}");
        let mut simulation = start::<()>(&format!("[[space]]\nname = 'wheel'\n{keys}"));
        let ball = spawn(
            &mut simulation,
            Spawn::sphere(0.1).dynamic().in_space("wheel").at([20.0, 0.0, 0.0]).moving([-1.0, 0.5, 0.0]),
        );
        let (position, velocity) = state_in(&simulation, ball, "root");
        run(&mut simulation, 180);
        if feels {
            assert_close(state_in(&simulation, ball, "root").0, position + velocity * 3.0, 1e-7);
        } else {
            assert_close(get(&simulation, ball).position(), DVec3::new(17.0, 1.5, 0.0), 1e-9);
        }
    }
}

fn ship(keys: &str) -> Simulation {
    start::<()>(&format!(
        "world.gravity = [0, 0, 0]\n[[space]]\nname = 'hold'\nride = 'ship'\nradius = 50\n{keys}\n\
         [[entity]]\nname = 'ship'\nshape.box = 10\nbody = 'dynamic'\nmass = 1_000\nypr = [90, 0, 0]\n\
         [[entity]]\nname = 'cargo'\nspace = 'hold'\nshape.box = 1\nbody = 'dynamic'"
    ))
}

#[test]
fn sleeping_cargo_feels_its_ships_thrust_from_the_first_tick_unless_the_hold_opts_out() {
    for (keys, felt) in [("", 2.0), ("feels_acceleration = false", 0.0)] {
        let mut simulation = ship(keys);
        let (ship, cargo) = (named(&simulation, "ship"), named(&simulation, "cargo"));
        run(&mut simulation, 200);
        assert!(get(&simulation, cargo).is_asleep());
        simulation.world_mut().set_acceleration(ship, DVec3::X * 2.0).unwrap();
        run(&mut simulation, 60);
        // The ship faces +X, which is its own −Z.
        assert_close(get(&simulation, cargo).velocity(), DVec3::Z * felt, 1e-9);
        assert_close(origin_in(&simulation, "hold", "root").1, DVec3::X * 2.0, 1e-9);
    }
}

#[test]
fn cargo_flies_on_when_its_ship_hits_a_wall_and_the_hold_outlives_the_ship() {
    let mut simulation = ship("");
    let (ship, cargo) = (named(&simulation, "ship"), named(&simulation, "cargo"));
    spawn(&mut simulation, Spawn::cuboid([1.0, 50.0, 50.0]).at([6.5, 0.0, 0.0]));
    simulation.world_mut().set_velocity(ship, DVec3::X * 4.0).unwrap();
    simulation.world_mut().set_velocity(cargo, DVec3::NEG_Z * 4.0).unwrap();
    run(&mut simulation, 60);
    assert!(get(&simulation, ship).velocity().x < 0.5);
    assert_close(state_in(&simulation, cargo, "root").1, DVec3::X * 4.0, 0.01);

    simulation.world_mut().remove(ship).unwrap();
    let mut copy = reopened::<()>(&simulation);
    assert_eq!(hashes(&mut copy, 10), hashes(&mut simulation, 10));
    assert_eq!(simulation.world().space("hold").unwrap().rides(), None);
}
