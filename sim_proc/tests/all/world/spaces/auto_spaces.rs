//! The spaces that the engine creates around far or fast bodies.

use super::*;

/// 0.056 c, where an f32 velocity stops changing.
const VERY_FAST: f64 = 1.68e7;

#[test]
fn a_ship_at_a_twentieth_of_the_speed_of_light_gains_sixty_metres_a_second_in_a_minute() {
    let mut simulation = weightless();
    let thrusting = |y| crate_at(DVec3::Y * y).moving([VERY_FAST, 0.0, 0.0]).accelerating([1.0, 0.0, 0.0]);
    let (ship, probe) = (spawn(&mut simulation, thrusting(0.0).observer()), spawn(&mut simulation, thrusting(1e6)));
    run(&mut simulation, 3_600);
    for id in [ship, probe] {
        assert_near(state_in(&simulation, id, "root").1.x - VERY_FAST, 60.0, 1e-3);
    }
    assert!(is_in_a_made_space(&simulation, ship) && !is_in_a_made_space(&simulation, probe));
    assert_near(state_in(&simulation, ship, "root").0.x, VERY_FAST * 60.0 + 1_800.0, 0.2);
}

#[test]
fn two_ships_dock_at_a_centimetre_a_second_far_beyond_neptune_and_at_any_common_speed() {
    let mut simulation = weightless();
    let ship = |x: f64, closing: f64| crate_at(DVec3::new(9e13, x, 0.0)).moving([VERY_FAST, closing, 0.0]).observer();
    let (chaser, target) = (spawn(&mut simulation, ship(0.0, 0.01)), spawn(&mut simulation, ship(1.05, 0.0)));
    let events = run(&mut simulation, 420);
    assert!(
        events.iter().any(|event| matches!(*event, Event::ContactBegan { a, b, .. } if (a, b) == (chaser, target)))
    );
    assert_eq!(get(&simulation, chaser).space(), get(&simulation, target).space());
    assert_near(state_in(&simulation, target, "root").1.y, 0.005, 1e-3);
    assert_eq!(simulation.world().spaces().count(), 2);
}

#[test]
fn a_ships_space_is_replaced_as_it_strays_with_its_hold_and_no_jump_and_is_given_up_at_a_wall() {
    let mut simulation = start::<()>(
        "world.gravity = [0, 0, 0]\n[[space]]\nname = 'hold'\nride = 'ship'\nfeels_acceleration = false\n\
         [[entity]]\nname = 'ship'\nshape.sphere = 4\nbody = 'dynamic'\nvelocity = [2e5, 0, 0]\nacceleration = [600, 0, 0]\n\
         [[entity]]\nname = 'wall'\nshape.box = [10, 900, 900]\nposition = [2e6, 0, 0]",
    );
    let (ship, mut spaces) = (named(&simulation, "ship"), std::collections::BTreeSet::new());
    for tick in 1..=240 {
        run(&mut simulation, 1);
        assert_near(origin_in(&simulation, "hold", "root").1.x, 2e5 + 10.0 * f64::from(tick), 1e-6);
        assert_close(origin_in(&simulation, "hold", "root").0, state_in(&simulation, ship, "root").0, 1e-6);
        assert!(simulation.world().spaces().count() <= 4);
        spaces.insert(get(&simulation, ship).stored_space());
    }
    assert!(spaces.len() > 5 && !spaces.contains(&SpaceId::ROOT));
    let mut copy = reopened::<()>(&simulation);
    assert_eq!(hashes(&mut copy, 400), hashes(&mut simulation, 400));
    assert!(state_in(&simulation, ship, "root").0.x < 2e6);
}

#[test]
fn what_leaves_a_station_across_the_galaxy_drifts_on_as_exactly_as_inside() {
    let mut simulation = start::<()>(
        "world.gravity = [0, 0, 0]\n[[space]]\nname = 'station'\nposition = [1e20, 0, 0]\nvelocity = [30_000, 0, 0]\nradius = 5",
    );
    let bolt = spawn(
        &mut simulation,
        Spawn::sphere(0.01).dynamic().in_space("station").at([4.99, 0.0, 0.0]).moving([0.01, 0.0, 0.0]),
    );
    run(&mut simulation, 600);
    assert!(is_in_a_made_space(&simulation, bolt));
    assert_close(state_in(&simulation, bolt, "station").0, DVec3::X * 5.09, 1e-6);

    simulation.world_mut().set_velocity(bolt, DVec3::NEG_X).unwrap();
    run(&mut simulation, 30);
    assert_eq!(get(&simulation, bolt).space(), space(&simulation, "station"));
    assert_eq!(simulation.world().spaces().count(), 2);
}
