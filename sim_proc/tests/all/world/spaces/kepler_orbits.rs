//! Bodies that coast on Kepler orbits, and time warp.

use super::*;

const LOW: f64 = 7e6;

/// The Earth as a ball, with some `settings`, and then more `tables`.
fn earth(settings: &str, tables: &str) -> Simulation {
    start::<()>(&format!(
        "[world]\ngravity = [0, 0, 0]\n{settings}\n[[space]]\nname = 'earth'\ngm = {EARTH_GM:e}\nradius = 9e8\n\
         [[entity]]\nspace = 'earth'\nshape.sphere = 6.4e6\n{tables}"
    ))
}

fn orbiter(velocity: DVec3) -> Spawn {
    crate_at(DVec3::X * LOW).in_space("earth").moving(velocity)
}

#[track_caller]
fn assert_on_circle(simulation: &Simulation, id: EntityId) {
    let ((position, velocity), (place, pace)) =
        (state_in(simulation, id, "earth"), on_circle(LOW, simulation.world().space_clock()));
    assert_close(position, place, 1e-3);
    assert_close(velocity, pace, 1e-6);
}

#[test]
fn a_body_passes_between_rails_and_the_solver_with_no_jump_as_an_observer_comes_and_goes() {
    let mut simulation = earth("live_radius = 3_000", "");
    let satellite = spawn(&mut simulation, orbiter(on_circle(LOW, 0.0).1));
    spawn(&mut simulation, Spawn::default().observer().in_space("earth").at(on_circle(LOW, 1.0).0));
    let mut phases = Vec::new();
    for _ in 0..120 {
        run(&mut simulation, 1);
        assert_on_circle(&simulation, satellite);
        phases.push(get(&simulation, satellite).is_coasting());
    }
    phases.dedup();
    assert_eq!(phases, [true, false, true]);
    assert_eq!(simulation.world().counts().coasting, 1);
    let mut copy = reopened::<()>(&simulation);
    assert_eq!(hashes(&mut copy, 5), hashes(&mut simulation, 5));
}

#[test]
fn a_ships_orbit_is_told_in_the_space_of_its_planet_though_it_has_one_of_its_own() {
    let mut simulation = earth("", "");
    let ship = spawn(&mut simulation, orbiter(on_circle(LOW, 0.0).1).observer());
    let adrift = spawn(&mut simulation, crate_at(DVec3::Y * 9.5e8));
    run(&mut simulation, 60);
    assert!(is_in_a_made_space(&simulation, ship));
    let (host, orbit) = simulation.world().orbit_of(ship).unwrap();
    assert_eq!((host, orbit.gm), (space(&simulation, "earth"), EARTH_GM));
    assert_close(orbit.position, on_circle(LOW, 1.0).0, 1e-3);
    assert_close(orbit.velocity, on_circle(LOW, 1.0).1, 1e-6);
    assert!(simulation.world().orbit_of(adrift).is_none(), "the root has no mass");
}

#[test]
fn a_ship_keeps_its_orbit_through_changes_of_warp_and_its_thrust_resets_that() {
    let mut simulation = earth("", "");
    let ship = spawn(&mut simulation, orbiter(on_circle(LOW, 0.0).1).observer());
    for warp in [1.0, 100_000.0, 1.0, 0.0, 50.0] {
        simulation.world_mut().set_warp(warp).unwrap();
        for _ in 0..10 {
            run(&mut simulation, 1);
            assert_on_circle(&simulation, ship);
            assert_eq!((get(&simulation, ship).is_coasting(), simulation.world().warp()), (warp != 1.0, warp));
        }
    }
    assert_near(simulation.world().space_clock(), 100_052.0 / 6.0, 1e-6);
    simulation.world_mut().apply_force(ship, DVec3::Y, DVec3::ZERO).unwrap();
    assert!(run(&mut simulation, 1).contains(&Event::Warped { warp: 1.0 }));
    assert!(simulation.world_mut().set_warp(-1.0).is_err() && simulation.world_mut().set_warp(f64::NAN).is_err());
}

#[test]
fn the_warp_ends_just_short_of_the_ground_the_bounds_a_station_and_another_body() {
    let speed = on_circle(LOW, 0.0).1.length();
    let station = "[[space]]\nname = 'station'\nparent = 'earth'\nradius = 200\norbit = { periapsis = 7e6, anomaly = 180, inclination = 180 }";
    let wreck = format!(
        "[[entity]]\nspace = 'earth'\nshape.box = 1\nbody = 'dynamic'\nposition = [-7e6, 0, 0]\nvelocity = [0, 0, {:?}]",
        -speed
    );
    // The last two come the other way round, and are met after a quarter of a turn.
    let quarter = DVec3::NEG_Z * LOW;
    for (tables, share, distance, near) in [
        ("", 0.9, 6.4e6, None),
        ("", 1.6, 9e8, None),
        (station, 1.0, LOW, Some(quarter)),
        (&wreck, 1.0, LOW, Some(quarter)),
    ] {
        let mut simulation = earth("warp = 1e9", tables);
        let ship = spawn(&mut simulation, orbiter(DVec3::NEG_Z * speed * share));
        run(&mut simulation, 1);
        let position = state_in(&simulation, ship, "earth").0;
        assert_eq!(simulation.world().warp(), 1.0, "{tables} at {share}");
        assert_near(position.length(), distance, 3.0);
        near.into_iter().for_each(|near| assert_close(position, near, 400.0));
    }
}

#[test]
fn unseen_debris_comes_down_to_the_ground_and_leaves_the_warp_alone() {
    let mut simulation = earth("live_radius = 100\nwarp = 6_000", "");
    let debris = spawn(&mut simulation, orbiter(DVec3::ZERO).friction(1.0).restitution(0.0));
    let events = run(&mut simulation, 20);
    assert!(!events.contains(&Event::Warped { warp: 1.0 }));
    // The speed of a fall from rest follows from its energy.
    let speed = (2.0 * EARTH_GM * (1.0 / 6.4e6 - 1.0 / LOW)).sqrt();
    let impact =
        events.iter().find_map(|event| if let Event::ContactBegan { speed, .. } = *event { Some(speed) } else { None });
    assert_near(impact.unwrap(), speed, 0.5);
    assert_near(simulation.world().space_clock(), 2_000.0, 1e-6);
    assert!(get(&simulation, debris).position().length() > 6.4e6);
}

#[test]
fn a_probe_passes_from_a_planet_to_its_moon_though_the_two_are_siblings() {
    let mut simulation = start::<()>(&format!(
        "world = {{ gravity = [0, 0, 0], warp = 1e6 }}\n[[space]]\nname = 'earth'\nmotion = 'gravity'\ngm = {EARTH_GM:e}\n\
         [[space]]\nname = 'moon'\nmotion = 'gravity'\ngm = 4.9e12\nposition = [3.8e8, 0, 0]\nvelocity = [0, 0, -1_000]"
    ));
    let probe = spawn(&mut simulation, crate_at(DVec3::X * 2.5e8).in_space("earth").moving([3_000.0, 0.0, -1_000.0]));
    run(&mut simulation, 8);
    assert_eq!((get(&simulation, probe).space(), simulation.world().warp()), (space(&simulation, "moon"), 1.0));
    assert_near(
        get(&simulation, probe).position().length(),
        simulation.world().space("moon").unwrap().radius(),
        1_000.0,
    );
}

#[test]
fn a_swarm_too_large_to_make_at_once_elsewhere_coasts_from_the_first_tick() {
    let ring = "[[entity]]\nspace = 'earth'\nshape.box = 1\nbody = 'dynamic'\nposition = [7e6, 0, 0]\nvelocity = [0, 0, -7_546]\n\
                repeat = { count = [4_100, 1, 1], step = 50 }";
    assert_eq!(earth("live_radius = 100", ring).world().counts().coasting, 4_100);
}
