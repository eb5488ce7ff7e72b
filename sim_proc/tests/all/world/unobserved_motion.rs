//! Bodies go on moving outside the live area, until they rest.

use farfield_sim::limits::MAX_UNOBSERVED_BODIES;
use farfield_sim::world::Joint;

use super::freezing::{look_from, watched};
use super::*;

fn weightless_and_watched() -> Simulation {
    start::<()>("world = { gravity = [0, 0, 0], live_radius = 100 }\n[[entity]]\nobserver = true\nposition = [0, 9, 0]")
}

#[test]
fn a_shot_follows_its_parabola_out_of_the_live_area_and_freezes_where_it_comes_to_rest() {
    let (mut simulation, _) = watched();
    let shot = spawn(&mut simulation, crate_at(at(0.0, 200.0, 0.0)).moving([300.0, 0.0, 0.0]).friction(9.0));
    run(&mut simulation, 300);
    assert_close(offset(&simulation, shot), DVec3::new(1500.0, 200.0 - 9.81 * 12.5, 0.0), 1e-3);
    for _ in 0..100 {
        run(&mut simulation, 60);
        if get(&simulation, shot).is_frozen() {
            return assert_near(offset(&simulation, shot).y, 0.5, 0.01);
        }
    }
    panic!("it is still at {}", offset(&simulation, shot));
}

#[test]
fn a_frozen_body_takes_a_blow_at_any_speed_and_passes_it_on() {
    for speed in [2.0, 30.0, 200.0, 5e3, 1e6] {
        let mut simulation = weightless_and_watched();
        let ball = |x: f64| Spawn::sphere(0.5).dynamic().mass(10.0).restitution(1.0).at([5e4 + x, 0.0, 0.0]);
        let [first, second] = [0.0, 2.0].map(|x| spawn(&mut simulation, ball(x)));
        run(&mut simulation, 120);
        let mut simulation = reopened::<()>(&simulation);
        assert!(get(&simulation, first).is_frozen() && get(&simulation, second).is_frozen());
        let shot = spawn(&mut simulation, ball(-1.0 - speed * 0.21).moving([speed, 0.0, 0.0]));
        run(&mut simulation, 60);
        // Equal masses trade velocities.
        let speeds = [shot, first, second].map(|id| get(&simulation, id).velocity().x);
        assert_all_near(speeds, [0.0, 0.0, speed], 0.01);
    }
}

#[test]
fn a_shot_starts_only_the_generated_body_that_it_hits() {
    let mut simulation = start::<()>(
        "world = { gravity = [0, 0, 0], live_radius = 100 }\n[[entity]]\nshape.box = 2\nbody = 'dynamic'\nmass = 99\n\
         position = [9000, 0, 0]\nrepeat = { count = [1, 100, 100], step = 10 }",
    );
    let shot =
        spawn(&mut simulation, Spawn::sphere(0.1).dynamic().mass(1.0).at([0.0, 250.0, 370.0]).moving([1e4, 0.0, 0.0]));
    run(&mut simulation, 70);
    assert_near(get(&simulation, shot).velocity().x, 100.0, 0.01);
    assert_eq!((simulation.world().counts().live, simulation.world().counts().entities), (2, 10_001));
}

#[test]
fn a_frozen_stack_falls_when_what_it_rested_on_is_removed_moved_or_made_hollow() {
    let changes: [fn(&mut farfield_sim::world::World, EntityId); 3] = [
        |world, shelf| world.remove(shelf).unwrap(),
        |world, shelf| world.teleport(shelf, FAR, Default::default()).unwrap(),
        |world, shelf| world.set_collides_with(shelf, farfield_sim::content::LayerMask::NONE).unwrap(),
    ];
    for change in changes {
        let (mut simulation, eye) = watched();
        let shelf = spawn(&mut simulation, Spawn::cuboid([4.0, 1.0, 4.0]).at(at(3000.0, 2.5, 0.0)));
        let stack = [3.5, 4.5].map(|y| spawn(&mut simulation, crate_at(at(3000.0, y, 0.0))));
        look_from(&mut simulation, eye, at(0.0, 50.0, 0.0));
        run(&mut simulation, 120);
        let mut simulation = reopened::<()>(&simulation);
        assert!(stack.iter().chain([&shelf]).all(|&id| get(&simulation, id).is_frozen()));
        change(simulation.world_mut(), shelf);
        run(&mut simulation, 200);
        assert_all_near(stack.map(|id| offset(&simulation, id).y), [0.5, 1.5], 0.01);
        assert!(get(&simulation, stack[1]).is_frozen());
    }
}

#[test]
fn past_the_budget_the_slowest_bodies_freeze_with_an_event_and_a_count() {
    let mut simulation = weightless_and_watched();
    let drifter = |index: usize| {
        let place =
            DVec3::new(1e4 + (index % 32) as f64 * 1.5, (index / 32 % 32) as f64 * 1.5, (index / 1024) as f64 * 1.5);
        Spawn::sphere(0.2).dynamic().at(place).moving([if index % 7_000 == 7 { 0.5 } else { 1.0 }, 0.0, 0.0])
    };
    let all = Vec::from_iter((0..MAX_UNOBSERVED_BODIES).map(|index| spawn(&mut simulation, drifter(index))));
    assert_eq!(run(&mut simulation, 1), []);
    (0..2).for_each(|index| _ = spawn(&mut simulation, drifter(MAX_UNOBSERVED_BODIES + index)));
    let slowest = [all[7], all[7_007]];
    assert_eq!(run(&mut simulation, 1), slowest.map(|entity| Event::FrozenInMotion { entity }));
    assert_eq!((simulation.world().counts().frozen_in_motion, simulation.world().counts().frozen), (2, 2));
    assert_eq!(get(&simulation, slowest[0]).velocity(), DVec3::X * 0.5);
}

#[test]
fn a_frozen_body_falls_when_the_body_that_bore_it_or_held_it_is_removed() {
    for (base, joint) in [(crate_at(DVec3::ZERO), None), (Spawn::cuboid([1.0; 3]), Some(Joint::Fixed))] {
        let (mut simulation, _) = watched();
        let base = spawn(&mut simulation, base.at(at(3000.0, 0.5, 0.0)));
        let upper = spawn(&mut simulation, crate_at(at(3000.0, if joint.is_some() { 6.0 } else { 1.5 }, 0.0)));
        joint.into_iter().for_each(|joint| _ = simulation.world_mut().add_joint(upper, Some(base), joint).unwrap());
        run(&mut simulation, 120);
        assert!(get(&simulation, upper).is_frozen());
        simulation.world_mut().remove(base).unwrap();
        run(&mut simulation, 120);
        assert_near(offset(&simulation, upper).y, 0.5, 0.01);
    }
}

#[test]
fn a_mass_that_is_added_pulls_the_bodies_that_sleep_near_it_frozen_or_not() {
    for settings in ["", ", live_radius = 9"] {
        let mut simulation = start::<()>(&format!("world = {{ gravity = [0, 0, 0]{settings} }}"));
        let rock = spawn(&mut simulation, crate_at(DVec3::X * 3e3));
        run(&mut simulation, 100);
        let mut star = farfield_sim::content::SpaceSpec::new("star");
        star.gm = 9e6;
        simulation.world_mut().add_space(&star).unwrap();
        run(&mut simulation, 120);
        // It falls at 1 m/s².
        assert_near(get(&simulation, rock).velocity().x, -2.0, 0.02);
    }
}
