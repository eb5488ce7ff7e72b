//! The character controller.

use farfield_sim::glam::DQuat;
use farfield_sim::shm::wire::control::InputChange;
use farfield_sim::world::{Camera, Steering};

use super::*;

/// Metres from a stock character's soles to its position.
const WAIST: f64 = 0.9;

fn stand(simulation: &mut Simulation, soles: DVec3) -> EntityId {
    let character = spawn(simulation, Spawn::character().at(soles + DVec3::Y * (WAIST + 0.1)));
    run(simulation, 20);
    assert!(get(simulation, character).ground().is_some());
    character
}

fn steer(simulation: &mut Simulation, character: EntityId, velocity: DVec3, jump: bool) {
    simulation.world_mut().steer(character, Steering::new(velocity).jumping(jump)).unwrap();
}

fn soles(simulation: &Simulation, character: EntityId) -> DVec3 {
    offset(simulation, character) - DVec3::Y * WAIST
}

#[test]
fn it_walks_at_its_speed_and_jumps_to_the_ballistic_height() {
    let mut simulation = floored();
    let character = stand(&mut simulation, FAR);
    steer(&mut simulation, character, DVec3::X * 4.0, false);
    run(&mut simulation, 120);
    assert_near(soles(&simulation, character).x, 8.0, 1e-3);
    assert_near(soles(&simulation, character).y, 0.0, 0.02);

    steer(&mut simulation, character, DVec3::ZERO, true);
    let peak = (0..90).map(|_| (run(&mut simulation, 1), soles(&simulation, character).y).1).fold(0.0, f64::max);
    assert_near(peak, 5.0 * 5.0 / (2.0 * 9.81), 0.07);
    assert_eq!(get(&simulation, character).ground(), simulation.world().find("floor"));
}

#[test]
fn it_climbs_steps_up_to_its_step_height_and_no_higher() {
    for speed in [0.7, 4.0, 8.0] {
        for (height, climbs) in [(0.05, true), (0.2, true), (0.38, true), (0.5, false), (3.0, false)] {
            let mut simulation = floored();
            spawn(&mut simulation, Spawn::cuboid([60.0, height, 20.0]).at(at(31.0, height / 2.0, 0.0)));
            let character = stand(&mut simulation, FAR);
            steer(&mut simulation, character, DVec3::X * speed, false);
            run(&mut simulation, 240);
            let end = soles(&simulation, character);
            assert_eq!(end.x > speed * 4.0 - 0.5, climbs, "a step of {height} m at {speed} m/s ends at {end}");
            assert_near(end.y, if climbs { height } else { 0.0 }, 0.02);
        }
    }
}

#[test]
fn it_takes_a_staircase_up_and_down_without_leaving_the_ground() {
    let mut simulation = floored();
    for step in (0..12).map(f64::from) {
        spawn(&mut simulation, Spawn::cuboid([20.0, 0.18, 4.0]).at(at(11.0 + step * 0.28, 0.09 + step * 0.18, 0.0)));
    }
    let character = stand(&mut simulation, FAR);
    for (speed, height) in [(3.0, 12.0 * 0.18), (-3.0, 0.0)] {
        steer(&mut simulation, character, DVec3::X * speed, false);
        for tick in 0..150 {
            run(&mut simulation, 1);
            assert!(
                get(&simulation, character).ground().is_some(),
                "airborne in tick {tick} at {}",
                soles(&simulation, character)
            );
        }
        assert_near(soles(&simulation, character).y, height, 0.02);
    }
}

#[test]
fn it_walks_up_and_stands_on_gentle_slopes_but_not_steep_ones() {
    for (degrees, climbs) in [(20.0_f64, true), (44.0, true), (50.0, false), (75.0, false)] {
        let mut simulation = floored();
        let tilt = DQuat::from_rotation_z(degrees.to_radians());
        spawn(
            &mut simulation,
            Spawn::cuboid([100.0, 1.0, 20.0]).rotated(tilt).at(at(2.0, 0.0, 0.0) - tilt * DVec3::Y * 0.5),
        );
        let character = stand(&mut simulation, FAR);
        steer(&mut simulation, character, DVec3::X * 4.0, false);
        run(&mut simulation, 120);
        steer(&mut simulation, character, DVec3::ZERO, false);
        let stopped = soles(&simulation, character);
        assert_near(stopped.y, if climbs { 6.0 * degrees.to_radians().tan() } else { 0.0 }, 0.3);
        run(&mut simulation, 60);
        assert_near(soles(&simulation, character).distance(stopped), 0.0, 0.01);
    }
}

#[test]
fn it_slides_along_a_wall_and_stops_in_a_corner() {
    let mut simulation = floored();
    spawn(&mut simulation, Spawn::cuboid([1.0, 4.0, 40.0]).at(at(1.5, 2.0, 0.0)));
    spawn(&mut simulation, Spawn::cuboid([40.0, 4.0, 1.0]).at(at(0.0, 2.0, 8.5)));
    let character = stand(&mut simulation, FAR);
    steer(&mut simulation, character, DVec3::new(3.0, 0.0, 3.0), false);
    run(&mut simulation, 120);
    assert_near(soles(&simulation, character).z, 6.0, 0.05);
    run(&mut simulation, 120);
    let radius = 0.35;
    assert_near(soles(&simulation, character).distance(DVec3::new(1.0 - radius, 0.0, 8.0 - radius)), 0.0, 0.03);
}

#[test]
fn it_rides_lifts_turntables_and_free_bodies() {
    let deck = Spawn::cuboid([10.0, 1.0, 10.0]).at(at(0.0, 0.5, 0.0));
    let mut turntable = deck.clone().kinematic();
    turntable.spin = DVec3::Y * 1.0;
    let mut sledge = deck.clone().dynamic().moving([9.0, 0.0, 0.0]);
    sledge.blueprint.friction = 0.0;
    for platform in [deck.clone().kinematic().moving([1.0, 0.5, 0.0]), turntable, sledge] {
        let mut simulation = floored();
        let platform = spawn(&mut simulation, platform);
        let character = stand(&mut simulation, at(3.0, 1.0, 0.0));
        let aboard = |simulation: &Simulation| {
            get(simulation, platform).rotation().inverse()
                * (soles(simulation, character) - offset(simulation, platform))
        };
        let before = aboard(&simulation);
        run(&mut simulation, 120);
        assert_eq!(get(&simulation, character).ground(), Some(platform));
        assert_near(aboard(&simulation).distance(before), 0.0, 0.01);
        assert!(soles(&simulation, character).distance(DVec3::new(3.0, 1.0, 0.0)) > 2.0);
    }
}

#[test]
fn a_jump_on_a_moving_deck_lands_where_it_began() {
    let mut simulation = start::<()>("");
    let deck = spawn(
        &mut simulation,
        Spawn::cuboid([40.0, 1.0, 10.0]).kinematic().at(at(0.0, -0.5, 0.0)).moving([8.0, 0.0, 0.0]),
    );
    let character = stand(&mut simulation, FAR);
    let along = |simulation: &Simulation| offset(simulation, character).x - offset(simulation, deck).x;
    let before = along(&simulation);
    steer(&mut simulation, character, DVec3::ZERO, true);
    run(&mut simulation, 90);
    assert_near(along(&simulation), before, 0.02);
}

#[test]
fn it_pushes_a_crate_and_is_told_of_the_touch() {
    let mut simulation = floored();
    let body = spawn(&mut simulation, crate_at(at(2.0, 0.5, 0.0)).mass(40.0));
    let character = stand(&mut simulation, FAR);
    steer(&mut simulation, character, DVec3::X * 2.0, false);
    let events = run(&mut simulation, 180);
    assert!(offset(&simulation, body).x > 5.0, "{}", offset(&simulation, body));
    assert!(
        events.iter().any(|event| matches!(*event, Event::ContactBegan { a, b, .. } if (a, b) == (body, character)))
    );
}

pub(super) fn input(buttons: &[(&str, bool)], axes: &[(&str, f64)]) -> InputChange {
    InputChange {
        buttons: buttons.iter().map(|&(name, is_down)| (name.into(), is_down)).collect(),
        axes: axes.iter().map(|&(name, value)| (name.into(), value)).collect(),
        ..InputChange::default()
    }
}

#[test]
fn a_player_steers_their_own_character_and_finds_it_again_after_leaving() {
    let mut simulation =
        with_floor(start::<()>("[player]\nbody = 'character'\nposition = [40_000_123.25, 13, -7_500_000.5]"));
    let player = simulation.world_mut().join("ada").unwrap();
    let character = simulation.world().player(player).unwrap().entity().unwrap();
    run(&mut simulation, 20);

    simulation.world_mut().set_input(player, &input(&[("run", true)], &[("look_x", 90.0), ("move_y", 1.0)])).unwrap();
    run(&mut simulation, 60);
    assert_near(soles(&simulation, character).distance(DVec3::X * 8.0), 0.0, 0.02);

    // A press and a release between two ticks still count.
    for is_down in [true, false] {
        simulation.world_mut().set_input(player, &input(&[("camera", is_down)], &[])).unwrap();
    }
    run(&mut simulation, 1);
    assert_eq!(simulation.world().player(player).unwrap().camera(), Camera::FirstPerson);

    simulation.world_mut().disconnect(player).unwrap();
    let left_at = soles(&simulation, character);
    run(&mut simulation, 30);
    assert_near(soles(&simulation, character).distance(left_at), 0.0, 1e-3);

    let mut simulation = reopened::<()>(&simulation);
    let world = simulation.world_mut();
    assert_eq!(world.join("ada"), Ok(player));
    assert_eq!(world.player(player).unwrap().entity(), Some(character));
    assert_ne!(world.join("grace"), Ok(player));
    assert!(world.set_input(player, &input(&[("jmup", true)], &[])).unwrap_err().to_string().contains("it has: jump"));
}
