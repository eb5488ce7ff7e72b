//! Contacts between ships, what is aboard them, and the world outside.

use farfield_sim::world::{Joint, Ray, Steering};

use super::*;

const WEIGHTLESS: &str = "world.gravity = [0, 0, 0]\n";
const HOLD: &str = "[[space]]\nname = 'hold'\nride = 'ship'\n";
const GROUND: &str = "[[entity]]\nname = 'ground'\nshape.box = [400, 2, 400]\nposition = [0, -1, 0]\n";
/// A hull of 20 t that is 12 m long and 4 m high, with a deck 1 m thick. Its +X end is open.
const BARGE: &str = "[[entity]]\nname = 'ship'\nbody = 'dynamic'\nmass = 2e4\nposition = [0, 2, 0]\nparts = [\n\
    { shape.box = [12, 1, 4], position = [0, -1.5, 0] }, { shape.box = [12, 0.2, 4], position = [0, 1.9, 0] },\n\
    { shape.box = [12, 4, 0.2], position = [0, 0, 1.9] }, { shape.box = [12, 4, 0.2], position = [0, 0, -1.9] },\n\
    { shape.box = [0.2, 4, 4], position = [-5.9, 0, 0] }]\n";
/// From the ground at x = 10 up to the barge's deck. It is fixed in the hold.
const RAMP: &str = "[[entity]]\nspace = 'hold'\nshape.hull = [[6, -1, -1], [6, -1, 1], [6, -1.9, -1], [6, -1.9, 1], [10, -1.9, -1], [10, -1.9, 1]]\n";

/// A hull of 100 t that is one box, with a bulkhead whose near face is at x = 19 in its hold.
fn freighter(keys: &str) -> String {
    format!(
        "{HOLD}[[entity]]\nname = 'ship'\nshape.box = [100, 30, 40]\nbody = 'dynamic'\nmass = 1e5\n{keys}\n\
         [[entity]]\nspace = 'hold'\nshape.box = [2, 20, 20]\nposition = [20, 0, 0]\n"
    )
}

fn space_name(simulation: &Simulation, id: EntityId) -> &str {
    simulation.world().space(get(simulation, id).space()).unwrap().name().unwrap()
}

fn momentum(simulation: &Simulation, ids: &[EntityId]) -> DVec3 {
    ids.iter()
        .map(|&id| get(simulation, id).in_space("root").unwrap())
        .map(|it| it.velocity() * it.mass().unwrap())
        .sum()
}

#[test]
fn a_hull_stops_a_missile_at_any_speed_and_takes_its_momentum() {
    for (base, speed) in [(0.0, 5.0), (0.0, 300.0), (0.0, 1e5), (7e3, 5.0), (7e3, 3e3)] {
        let mut simulation = start::<()>(&format!("{WEIGHTLESS}{}", freighter(&format!("velocity = [0, 0, {base}]"))));
        let missile = crate_at(DVec3::X * (-51.0 - speed * 0.3)).mass(1e3).moving([speed, 0.0, base]);
        let (ship, missile) = (named(&simulation, "ship"), spawn(&mut simulation, missile));
        run(&mut simulation, 60);
        assert_eq!(space_name(&simulation, missile), "root");
        assert!(state_in(&simulation, missile, "hold").0.x < -50.4, "at {speed} m/s");
        assert_close(state_in(&simulation, ship, "root").1, DVec3::new(speed / 101.0, 0.0, base), speed * 1e-4);
    }
}

#[test]
fn a_blow_inside_moves_the_ship_at_any_speed_unless_the_hold_opts_out() {
    for (base, speed, feels) in
        [(0.0, 50.0, true), (0.0, 5e3, true), (2e4, 50.0, true), (0.0, 50.0, false), (0.0, 5e3, false)]
    {
        let ship = freighter(&format!("velocity = [0, {base}, 0]")).replacen(
            "\n[[entity]]",
            &format!("\nfeels_acceleration = {feels}\n[[entity]]"),
            1,
        );
        let mut simulation = start::<()>(&format!("{WEIGHTLESS}{ship}"));
        let cargo = spawn(&mut simulation, crate_at(DVec3::ZERO).in_space("hold").mass(1e4).moving([speed, 0.0, 0.0]));
        run(&mut simulation, 60);
        let gained = if feels { speed / 11.0 } else { 0.0 };
        assert_close(
            state_in(&simulation, named(&simulation, "ship"), "root").1,
            DVec3::new(gained, base, 0.0),
            speed * 1e-3,
        );
        assert_near(state_in(&simulation, cargo, "hold").0.x, 18.5, 0.05);
    }
}

#[test]
fn loose_cargo_is_stopped_by_its_bulkhead_when_the_ship_crashes_and_bolted_cargo_stays_put() {
    for speed in [30.0, 900.0, 4e3] {
        let wall = format!("[[entity]]\nshape.box = [2, 200, 200]\nposition = [{}, 0, 0]\n", 51.0 + speed * 0.31);
        let mut simulation =
            start::<()>(&format!("{WEIGHTLESS}{}{wall}", freighter(&format!("velocity = [{speed}, 0, 0]"))));
        let [loose, bolted] = [10.0, -10.0].map(|x| spawn(&mut simulation, crate_at(DVec3::X * x).in_space("hold")));
        simulation.world_mut().add_joint(bolted, None, Joint::Fixed).unwrap();
        run(&mut simulation, 60);
        assert_near(state_in(&simulation, named(&simulation, "ship"), "root").0.x, speed * 0.31, 0.5);
        assert_close(state_in(&simulation, loose, "hold").0, DVec3::X * 18.5, 0.1);
        assert_close(state_in(&simulation, bolted, "hold").0, DVec3::X * -10.0, 0.01);
    }
}

#[test]
fn what_is_fixed_in_a_hold_and_sticks_out_of_the_hull_hits_the_world() {
    for speed in [10.0, 500.0, 5e3] {
        let mast = "[[entity]]\nspace = 'hold'\nshape.box = [40, 2, 2]\nposition = [70, 0, 0]\n";
        let mut simulation =
            start::<()>(&format!("{WEIGHTLESS}{}{mast}", freighter(&format!("velocity = [{speed}, 0, 0]"))));
        let (ship, buoy) =
            (named(&simulation, "ship"), spawn(&mut simulation, crate_at(DVec3::X * (91.0 + speed * 0.3)).mass(1e5)));
        run(&mut simulation, 40);
        assert!(state_in(&simulation, buoy, "hold").0.x > 90.4, "at {speed} m/s");
        assert_near(state_in(&simulation, ship, "root").1.x, speed / 2.0, speed * 0.01);
        assert_near(momentum(&simulation, &[ship, buoy]).x, 1e5 * speed, speed);
    }
}

#[test]
fn a_character_walks_up_a_ramp_is_aboard_once_and_walks_out_again() {
    let mut simulation = start::<()>(&format!("{HOLD}{GROUND}{BARGE}{RAMP}"));
    let walker = spawn(&mut simulation, Spawn::character().at([13.0, 1.0, 0.0]));
    let walk = |simulation: &mut Simulation, speed: f64| {
        let mut spaces = Vec::new();
        for _ in 0..240 {
            simulation.world_mut().in_space("root").unwrap().steer(walker, Steering::new([speed, 0.0, 0.0])).unwrap();
            run(simulation, 1);
            spaces.push(space_name(simulation, walker).to_owned());
        }
        spaces.dedup();
        (spaces, state_in(simulation, walker, "root").0)
    };
    let (spaces, inside) = walk(&mut simulation, -4.0);
    assert_eq!(spaces, ["root", "hold"]);
    assert!(inside.x < 0.0 && (inside.y - 1.9).abs() < 0.1, "{inside}");
    let (spaces, outside) = walk(&mut simulation, 4.0);
    assert_eq!(spaces, ["hold", "root"]);
    assert!(outside.x > 11.0 && (outside.y - 0.9).abs() < 0.1, "{outside}");
}

#[test]
fn a_crate_is_thrown_out_of_a_door_on_to_the_ground_and_one_beside_the_hull_never_boards() {
    let mut simulation = start::<()>(&format!("{HOLD}{GROUND}{BARGE}"));
    let thrown = spawn(&mut simulation, crate_at(DVec3::X * 3.0).in_space("hold").moving([12.0, 1.0, 0.0]));
    let [beside, on_roof] = [DVec3::new(0.0, 3.0, 2.7), DVec3::Y * 6.0].map(|at| spawn(&mut simulation, crate_at(at)));
    let events = run(&mut simulation, 300);
    assert_eq!(events.iter().filter(|event| matches!(event, Event::Transferred { .. })).count(), 1, "{events:?}");
    for (id, height) in [(thrown, 0.5), (beside, 0.5), (on_roof, 4.5)] {
        assert_eq!(space_name(&simulation, id), "root");
        assert_near(get(&simulation, id).position().y, height, 0.02);
    }
    assert!(get(&simulation, thrown).position().x > 7.0 && get(&simulation, thrown).is_asleep());
}

#[test]
fn a_ball_that_flies_in_by_the_door_is_aboard_and_leaves_with_the_ship() {
    let mut simulation = start::<()>(&format!("{WEIGHTLESS}{HOLD}{}", BARGE.replace("position = [0, 2, 0]", "")));
    let ship = named(&simulation, "ship");
    let ball =
        spawn(&mut simulation, Spawn::sphere(0.3).dynamic().mass(50.0).at([12.0, 0.0, 0.0]).moving([-20.0, 0.0, 0.0]));
    run(&mut simulation, 70);
    assert_eq!(space_name(&simulation, ball), "hold");
    assert_near(momentum(&simulation, &[ship, ball]).x, -1e3, 1.0);
    simulation.world_mut().teleport(ship, FAR, Default::default()).unwrap();
    run(&mut simulation, 5);
    assert!(state_in(&simulation, ball, "root").0.distance(FAR) < 7.0);
}

#[test]
fn artificial_gravity_and_a_walking_crew_leave_a_ships_momentum_as_it_was() {
    let deck = "[[entity]]\nspace = 'hold'\nshape.box = [60, 1, 20]\nposition = [0, -5, 0]\n";
    let ship = freighter("").replacen("\n[[entity]]", "\ngravity = [0, -9.8, 0]\n[[entity]]", 1);
    let mut simulation = start::<()>(&format!("{WEIGHTLESS}{ship}{deck}"));
    let cargo = spawn(&mut simulation, crate_at(DVec3::new(5.0, 0.0, 3.0)).in_space("hold"));
    let crew = spawn(&mut simulation, Spawn::character().in_space("hold").at([-20.0, -3.5, 0.0]));
    simulation.world_mut().steer(crew, Steering::new([3.0, 0.0, 0.0])).unwrap();
    run(&mut simulation, 300);
    assert_near(get(&simulation, cargo).position().y, -4.0, 0.02);
    assert_near(get(&simulation, crew).velocity().x, 3.0, 0.01);
    // The crew alone has about 240 kg m/s.
    assert_close(momentum(&simulation, &[named(&simulation, "ship"), cargo, crew]), DVec3::ZERO, 5.0);
}

#[test]
fn a_sealed_hull_is_solid_to_rays_from_outside_and_not_to_those_from_aboard() {
    let mut simulation =
        start::<()>(&format!("{WEIGHTLESS}{}[[entity]]\nshape.box = 2\nposition = [-200, 0, 0]", freighter("")));
    let mut distance = |space: &str, from: f64, along: f64| {
        let ray = Ray::new(DVec3::X * from, DVec3::X * along, 1e3);
        simulation.world_mut().in_space(space).unwrap().cast_ray(ray).unwrap().unwrap().distance
    };
    assert_all_near(
        [
            distance("root", -100.0, 1.0),
            distance("hold", 0.0, 1.0),
            distance("hold", 0.0, -1.0),
            distance("hold", -90.0, 1.0),
        ],
        [50.0, 19.0, 199.0, 40.0],
        1e-9,
    );
}

#[test]
fn a_station_that_sweeps_by_hits_a_body_at_rest_even_a_frozen_one_and_under_warp() {
    for (settings, speed) in [("", 50.0), ("", 5e3), ("live_radius = 10", 5e3), ("live_radius = 10\nwarp = 500", 5e3)] {
        let mut simulation = start::<()>(&format!(
            "[world]\ngravity = [0, 0, 0]\n{settings}\n[[space]]\nname = 'ram'\nradius = 30\nposition = [{}, 0, 0]\n\
             velocity = [{speed}, 0, 0]\n[[entity]]\nspace = 'ram'\nshape.box = 20\n",
            if settings.contains("warp") { -1e3 * speed } else { -2.0 * speed }
        ));
        let buoy = spawn(&mut simulation, crate_at(DVec3::ZERO));
        run(&mut simulation, 150);
        assert_close(state_in(&simulation, buoy, "root").1, DVec3::X * speed, speed * 1e-3);
        assert!(state_in(&simulation, buoy, "ram").0.x > 10.4, "{settings}");
    }
}

#[test]
fn two_fast_ships_in_spaces_of_their_own_collide_head_on() {
    for speed in [1.1e3, 2e4, 1e7] {
        let mut simulation = weightless();
        let ship = |side: f64| {
            Spawn::sphere(2.0).dynamic().restitution(1.0).at(DVec3::X * side * speed * 0.507).moving([
                -side * speed,
                0.0,
                0.0,
            ])
        };
        let ships = [-1.0, 1.0].map(|side| spawn(&mut simulation, ship(side).observer()));
        run(&mut simulation, 10);
        assert_ne!(get(&simulation, ships[0]).stored_space(), get(&simulation, ships[1]).stored_space());
        run(&mut simulation, 30);
        assert_all_near(ships.map(|id| get(&simulation, id).velocity().x), [-speed, speed], 1e-6);
    }
}

#[test]
fn a_hinged_pair_hits_a_wall_while_a_faster_crowd_passes() {
    let mut simulation = start::<()>(&format!("{WEIGHTLESS}[[entity]]\nshape.box = [1, 9, 9]\nposition = [10, 0, 0]"));
    let [first, second] = [0.0, 2.0].map(|y| spawn(&mut simulation, crate_at(DVec3::Y * y).moving([400.0, 0.0, 0.0])));
    let hinge = Joint::Hinge { anchor: DVec3::Y, axis: DVec3::Z, limits: None };
    simulation.world_mut().add_joint(first, Some(second), hinge).unwrap();
    for y in [20.0, 22.0, 24.0, 26.0] {
        spawn(&mut simulation, crate_at(DVec3::new(0.0, y, -600.0)).moving([0.0, 0.0, 3e4]));
    }
    run(&mut simulation, 10);
    assert!([first, second].iter().all(|&id| get(&simulation, id).position().x < 9.1));
}

#[test]
fn a_crew_member_who_pushes_cargo_against_a_bulkhead_does_not_drive_the_ship() {
    let deck = "[[entity]]\nspace = 'hold'\nshape.box = [60, 1, 20]\nposition = [0, -5, 0]\n";
    let ship = freighter("").replacen("\n[[entity]]", "\ngravity = [0, -9.8, 0]\n[[entity]]", 1);
    let mut simulation = start::<()>(&format!("{WEIGHTLESS}{ship}{deck}"));
    spawn(&mut simulation, crate_at(DVec3::new(18.5, -4.0, 0.0)).in_space("hold").mass(500.0));
    let crew = spawn(&mut simulation, Spawn::character().in_space("hold").at([17.5, -3.59, 0.0]));
    simulation.world_mut().steer(crew, Steering::new([3.0, 0.0, 0.0])).unwrap();
    let [early, late] = [60, 600].map(|ticks| {
        run(&mut simulation, ticks);
        get(&simulation, named(&simulation, "ship")).velocity()
    });
    assert_close(late, early, 2e-3);
}

#[test]
fn an_impulse_on_bolted_cargo_moves_and_turns_its_ship() {
    let mut simulation = start::<()>(&format!("{WEIGHTLESS}{}", freighter("")));
    let (ship, cargo) = (named(&simulation, "ship"), spawn(&mut simulation, crate_at(DVec3::Y * 5.0).in_space("hold")));
    simulation.world_mut().add_joint(cargo, None, Joint::Fixed).unwrap();
    simulation.world_mut().apply_impulse(cargo, DVec3::X * 1e5, DVec3::ZERO).unwrap();
    run(&mut simulation, 10);
    assert_close(momentum(&simulation, &[ship, cargo]), DVec3::X * 1e5, 10.0);
    // The hull's moment of inertia is m (100² + 30²) / 12.
    assert_near(get(&simulation, ship).spin().z, -5e5 / (1e5 * 10_900.0 / 12.0), 1e-4);
}

#[test]
fn an_unobserved_crate_on_an_open_deck_falls_when_the_ship_goes_and_so_does_its_cargo() {
    let platform = "[[entity]]\nname = 'ship'\nshape.box = 2\nbody = 'dynamic'\nposition = [0, 1, 0]\n\
                    [[entity]]\nspace = 'hold'\nshape.box = [9, 1, 9]\nposition = [0, 3, 0]\n";
    let mut simulation = start::<()>(&format!("world.live_radius = 9\n{HOLD}radius = 1.5\n{GROUND}{platform}"));
    let (ship, parcel) = (named(&simulation, "ship"), spawn(&mut simulation, crate_at(DVec3::Y * 5.0)));
    run(&mut simulation, 200);
    assert_near(state_in(&simulation, parcel, "root").0.y, 5.0, 0.02);
    simulation.world_mut().teleport(ship, DVec3::new(50.0, 1.0, 0.0), Default::default()).unwrap();
    let cargo = spawn(&mut simulation, Spawn::sphere(0.2).dynamic().in_space("hold"));
    simulation.world_mut().remove(ship).unwrap();
    run(&mut simulation, 120);
    assert_all_near([parcel, cargo].map(|id| state_in(&simulation, id, "root").0.y), [0.5, 0.2], 0.04);
}

#[test]
fn a_walk_goes_on_through_another_space_to_its_goal() {
    let mut simulation = start::<()>(&format!("{GROUND}[[space]]\nname = 'yard'\nradius = 8\nypr = [70, 0, 0]"));
    let walker = spawn(&mut simulation, Spawn::character().at([-14.0, 0.91, 0.0]));
    simulation.world_mut().walk_to(walker, DVec3::X * 14.0).unwrap();
    let events = run(&mut simulation, 500);
    assert_eq!(events.iter().filter(|event| matches!(event, Event::Transferred { .. })).count(), 2);
    assert!(events.contains(&Event::Arrived { entity: walker }), "{events:?}");
    assert_close(get(&simulation, walker).position(), DVec3::new(14.0, 0.91, 0.0), 0.1);
}

#[test]
fn a_ship_lifts_off_with_a_character_on_its_roof() {
    let mut simulation = start::<()>(&format!("{HOLD}{GROUND}{BARGE}"));
    let (ship, rider) = (named(&simulation, "ship"), spawn(&mut simulation, Spawn::character().at([0.0, 5.0, 0.0])));
    run(&mut simulation, 30);
    simulation.world_mut().set_acceleration(ship, DVec3::Y * 11.81).unwrap();
    run(&mut simulation, 120);
    assert_near(get(&simulation, ship).velocity().y, 4.0, 0.05);
    assert_near(state_in(&simulation, rider, "hold").0.y, 2.91, 0.02);
}
