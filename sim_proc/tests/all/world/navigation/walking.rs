//! Characters that are sent somewhere, and those that wander.

use farfield_sim::glam::DQuat;
use farfield_sim::world::Steering;

use super::*;

#[track_caller]
fn assert_stands_at(simulation: &mut Simulation, id: EntityId, feet: [f64; 3], tolerance: f64) {
    run(simulation, 10);
    let actual = offset(simulation, id) - DVec3::Y * 0.9;
    assert!(actual.distance(feet.into()) < tolerance, "{actual} is not {feet:?}");
    assert_eq!(get(simulation, id).destination(), None);
}

#[test]
fn a_character_walks_around_a_wall_and_up_the_stairs_onto_a_bridge() {
    let mut simulation = with_bridge(floored());
    block(&mut simulation, [-5.0, 0.0, 3.0], [-4.0, 2.0, 15.0]);
    let id = walker(&mut simulation, 10.0, 8.0);
    let metres = find(&mut simulation, query([10.0, 0.0, 8.0], [10.0, 3.0, 0.0])).length();
    send(&mut simulation, id, [10.0, 3.0, 0.0]);
    assert_eq!(get(&simulation, id).destination(), Some(at(10.0, 3.0, 0.0)));
    assert_eq!(finish(&mut simulation, id), None);
    assert_near(simulation.world().tick_count() as f64 / 60.0, metres / 4.0, 1.5);
    assert_stands_at(&mut simulation, id, [10.0, 3.0, 0.0], 0.1);
}

#[test]
fn a_character_finds_another_way_past_whatever_comes_between() {
    let wall = Spawn::cuboid([1.0, 3.0, 16.0]);
    let parked = Spawn::cuboid([2.0, 3.0, 3.0]).kinematic();
    for obstacle in [wall, parked] {
        let mut simulation = floored();
        let id = walker(&mut simulation, 0.0, 10.0);
        send(&mut simulation, id, [20.0, 0.0, 10.0]);
        run(&mut simulation, 30);
        spawn(&mut simulation, obstacle.at(at(10.0, 1.5, 10.0)));
        assert_eq!(finish(&mut simulation, id), None);
        assert_stands_at(&mut simulation, id, [20.0, 0.0, 10.0], 0.1);
    }
}

#[test]
fn two_characters_that_meet_head_on_pass_each_other() {
    let mut simulation = floored();
    let [west, east] = [0.0, 12.0].map(|x| walker(&mut simulation, x, 10.0));
    send(&mut simulation, west, [12.0, 0.0, 10.0]);
    send(&mut simulation, east, [0.0, 0.0, 10.0]);
    let events = run(&mut simulation, 480);
    assert!([west, east].iter().all(|&entity| events.contains(&Event::Arrived { entity })), "{events:?}");
    assert_stands_at(&mut simulation, west, [12.0, 0.0, 10.0], 0.1);
}

#[test]
fn a_walk_that_fails_says_why_after_going_as_far_as_it_can() {
    let mut simulation = start::<()>("");
    block(&mut simulation, [0.0, -1.0, 4.0], [20.0, 0.0, 8.0]);
    block(&mut simulation, [22.0, -1.0, 4.0], [30.0, 0.0, 8.0]);
    let id = walker(&mut simulation, 10.0, 6.0);
    send(&mut simulation, id, [10.0, 0.0, 60.0]);
    assert_eq!(finish(&mut simulation, id), Some(Shortfall::GoalOffMesh));
    send(&mut simulation, id, [25.0, 0.0, 6.0]);
    assert_eq!(finish(&mut simulation, id), Some(Shortfall::Unreachable));
    assert_stands_at(&mut simulation, id, [20.0 - RADIUS, 0.0, 6.0], 0.3);

    spawn(&mut simulation, Spawn::cuboid([1.0, 3.0, 6.0]).kinematic().at(at(15.0, 1.5, 6.0)));
    send(&mut simulation, id, [5.0, 0.0, 6.0]);
    assert_eq!(finish(&mut simulation, id), Some(Shortfall::Blocked));
    assert_near(offset(&simulation, id).y, 0.9, 0.05);
}

#[test]
fn steering_or_stopping_ends_a_walk_and_a_teleport_does_not() {
    let mut simulation = floored();
    let id = walker(&mut simulation, 0.0, 10.0);
    send(&mut simulation, id, [20.0, 0.0, 10.0]);
    run(&mut simulation, 30);
    simulation.world_mut().stop_walking(id).unwrap();
    let stopped = offset(&simulation, id).with_y(0.0);
    assert_stands_at(&mut simulation, id, stopped.into(), 0.02);

    send(&mut simulation, id, [20.0, 0.0, 10.0]);
    simulation.world_mut().steer(id, Steering::new(DVec3::Z)).unwrap();
    run(&mut simulation, 60);
    assert!((offset(&simulation, id) - stopped).with_y(0.0).abs_diff_eq(DVec3::Z, 0.01));

    send(&mut simulation, id, [20.0, 0.0, 10.0]);
    run(&mut simulation, 30);
    simulation.world_mut().teleport(id, at(25.0, 3.0, 20.0), DQuat::IDENTITY).unwrap();
    assert_eq!(finish(&mut simulation, id), None);
    assert_stands_at(&mut simulation, id, [20.0, 0.0, 10.0], 0.1);
}

#[test]
fn only_a_character_can_be_sent_or_wander() {
    let mut simulation = floored();
    let id = spawn(&mut simulation, crate_at(FAR));
    let refusal = simulation.world_mut().walk_to(id, FAR).unwrap_err().to_string();
    assert!(refusal.contains("make its body \"character\""), "{refusal}");
    let refusal = Scene::parse("[[entity]]\nshape = { sphere = 1 }\nwander = 5").unwrap_err().to_string();
    assert!(refusal.contains("wander") && refusal.contains("only for characters"), "{refusal}");
}

#[test]
fn a_wanderer_strolls_near_home_and_leaves_the_games_numbers_and_events_alone() {
    let mut simulation = floored();
    block(&mut simulation, [17.0, 0.0, 12.0], [21.0, 9.0, 18.0]);
    let id = spawn(&mut simulation, Spawn::character().wandering(10.0).at(at(15.0, 0.92, 15.0)));
    let numbers = simulation.world_mut().random().clone();
    let (mut metres, mut farthest, mut last) = (0.0, 0.0_f64, offset(&simulation, id));
    for _ in 0..1800 {
        assert!(!run(&mut simulation, 1).iter().any(|event| matches!(event, Event::Arrived { .. })));
        let here = offset(&simulation, id);
        metres += here.distance(std::mem::replace(&mut last, here));
        farthest = farthest.max(here.distance(DVec3::new(15.0, 0.9, 15.0)));
    }
    assert!(metres > 30.0 && (4.0..10.5).contains(&farthest), "{metres} m walked, up to {farthest} m from home");
    assert_eq!(*simulation.world_mut().random(), numbers);
}
