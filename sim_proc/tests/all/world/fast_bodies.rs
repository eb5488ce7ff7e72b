//! Bodies too fast for the solver to see meet.

use farfield_sim::prelude::SpaceId;
use farfield_sim::world::Joint;

use super::*;

const SPEEDS: [f64; 8] = [1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 2.9e8];
const TICK: f64 = 1.0 / 60.0;

fn ball(position: DVec3, velocity: DVec3) -> Spawn {
    Spawn::sphere(0.1).dynamic().restitution(0.0).at(position).moving(velocity)
}

fn wall() -> Spawn {
    Spawn::cuboid([0.1, 4.0, 4.0]).restitution(0.0).at(FAR)
}

fn impacts(events: &[Event]) -> Vec<f64> {
    let speed = |event: &Event| match *event {
        Event::ContactBegan { speed, .. } if speed > 1.0 => Some(speed),
        _ => None,
    };
    events.iter().filter_map(speed).collect()
}

#[test]
fn a_thin_wall_stops_a_ball_at_any_speed() {
    for speed in SPEEDS {
        for ticks_away in [0.2, 1.0, 2.7] {
            let mut simulation = weightless();
            spawn(&mut simulation, wall());
            let ball = spawn(&mut simulation, ball(at(-speed * TICK * ticks_away, 0.3, -0.7), DVec3::X * speed));
            let events = run(&mut simulation, 10);
            let end = offset(&simulation, ball);
            assert!(end.distance(DVec3::new(-0.15, 0.3, -0.7)) < 0.01, "at {speed} m/s it ends at {end}");
            assert!(get(&simulation, ball).velocity().length() < 0.01, "at {speed} m/s");
            assert_eq!(impacts(&events).len(), 1, "at {speed} m/s: {events:?}");
            assert_near(impacts(&events)[0], speed, speed * 1e-6);
        }
    }
}

#[test]
fn what_is_thicker_than_a_ticks_travel_stops_a_ball_at_its_surface() {
    for speed in [1e3, 1e4, 1e5] {
        for block in [Spawn::sphere(1e4), Spawn::cuboid([2e4; 3])] {
            let mut simulation = weightless();
            spawn(&mut simulation, block.restitution(0.0).at(at(1e4, 0.0, 0.0)));
            let ball = spawn(&mut simulation, ball(at(-speed * TICK * 2.6, 0.0, 0.0), DVec3::X * speed));
            run(&mut simulation, 4);
            assert_near(offset(&simulation, ball).x, -0.1, 0.01);
        }
    }
}

#[test]
fn two_balls_fired_head_on_meet_at_any_speed() {
    let along = DVec3::new(2.0, -1.0, 2.0) / 3.0;
    for speed in SPEEDS {
        let mut simulation = weightless();
        let fire = |side: f64| ball(FAR + along * side * speed * TICK * 2.4, -along * side * speed).restitution(1.0);
        let [a, b] = [-1.0, 1.0].map(|side| spawn(&mut simulation, fire(side)));
        let events = run(&mut simulation, 4);
        assert_eq!(impacts(&events).len(), 1, "at {speed} m/s: {events:?}");
        // Equal masses trade velocities, 0.1 m short of the middle.
        for (ball, side) in [(a, -1.0), (b, 1.0)] {
            assert_near(get(&simulation, ball).velocity().dot(along), side * speed, speed * 1e-6);
            assert_near(offset(&simulation, ball).dot(along), side * (1.6 * TICK * speed + 0.2), speed * 1e-6);
        }
    }
}

#[test]
fn a_near_miss_stays_a_miss() {
    for speed in SPEEDS {
        let mut simulation = weightless();
        spawn(&mut simulation, wall());
        let start = speed * TICK * 2.4;
        let shots = [(-1.0, 2.11), (1.0, 2.32)].map(|(side, y)| (at(side * start, y, 0.0), DVec3::X * -side * speed));
        let balls = shots.map(|(from, velocity)| spawn(&mut simulation, ball(from, velocity)));
        assert_eq!(run(&mut simulation, 6), [], "at {speed} m/s");
        for (ball, (from, velocity)) in balls.into_iter().zip(shots) {
            assert_eq!(get(&simulation, ball).velocity(), velocity);
            assert!(get(&simulation, ball).position().distance(from + velocity * 0.1) < 1e-3, "at {speed} m/s");
        }
    }
}

#[test]
fn paths_that_cross_meet_only_if_both_are_there_at_once() {
    for (late, meets) in [(0.0, true), (0.5, false)] {
        let mut simulation = weightless();
        spawn(&mut simulation, ball(at(-1e4, 0.0, 0.0), DVec3::X * 1e6));
        spawn(&mut simulation, ball(at(0.0, 0.0, -3e4 - 3.0 * late), DVec3::Z * 3e6));
        assert_eq!(!impacts(&run(&mut simulation, 2)).is_empty(), meets);
    }
}

#[test]
fn a_bullet_gives_its_momentum_to_a_sleeping_crate() {
    let mut simulation = weightless();
    let target = spawn(&mut simulation, crate_at(FAR).mass(100.0).restitution(0.0));
    run(&mut simulation, 200);
    assert!(get(&simulation, target).is_asleep());
    let bullet = spawn(&mut simulation, ball(at(-900.0, 0.0, 0.0), DVec3::X * 1e5).mass(0.01));
    run(&mut simulation, 5);
    for body in [target, bullet] {
        assert_near(get(&simulation, body).velocity().x, 1e3 / 100.01, 1e-3);
    }
}

#[test]
fn a_ball_bounces_between_walls_several_times_in_a_tick() {
    let mut simulation = weightless();
    for x in [0.0, 10.3] {
        spawn(&mut simulation, wall().at(at(x, 0.0, 0.0)).restitution(1.0));
    }
    let ball = spawn(&mut simulation, ball(at(0.15, 0.0, 0.0), DVec3::X * 43.0 * 60.0).restitution(1.0));
    assert_eq!(impacts(&run(&mut simulation, 1)).len(), 4);
    assert_near(offset(&simulation, ball).x, 3.15, 1e-3);

    // Too fast to follow, it is still not lost.
    simulation.world_mut().set_velocity(ball, DVec3::X * 1e8).unwrap();
    for _ in 0..20 {
        run(&mut simulation, 1);
        assert_near(offset(&simulation, ball).x, 5.15, 5.01);
    }
}

#[test]
fn no_shape_at_any_attitude_gets_through_a_wall_or_the_land() {
    let mut random = farfield_sim::world::Random::new(11);
    let corners = [[0.0, 0.0, 0.0], [0.6, 0.0, 0.0], [0.0, 0.5, 0.0], [0.0, 0.0, 0.4]];
    let shapes =
        [Spawn::cuboid([0.2, 0.5, 0.3]), Spawn::capsule(0.1, 0.8), Spawn::cylinder(0.2, 0.1), Spawn::hull(corners)];
    let land = format!("[terrain]\nposition = {:?}\nnoise = {{ height = 2, wavelength = 200 }}", FAR.to_array());
    for speed in [3e2, 1e3, 1e4, 1e5, 1e6] {
        for shape in shapes.iter().cycle().take(12) {
            for is_land in [false, true] {
                let mut simulation = start::<()>(if is_land { &land } else { "" });
                if !is_land {
                    spawn(&mut simulation, Spawn::cuboid([1e6, 0.1, 1e6]).at(FAR));
                }
                let [yaw, pitch, roll] = [0; 3].map(|_| random.range(-180.0..180.0));
                let shot = shape.clone().dynamic().turned(yaw, pitch, roll).moving([0.0, -speed, 0.0]);
                let body = spawn(&mut simulation, shot.at(at(3.0, 4.0 + speed * TICK * 1.5, 5.0)));
                for _ in 0..6 {
                    run(&mut simulation, 1);
                    let place = get(&simulation, body).position();
                    let ground = simulation.world().terrain_height(SpaceId::ROOT, place.x, place.z).unwrap_or(FAR.y);
                    assert!(place.y > ground - 0.5, "{:?} at {speed} m/s, land: {is_land}", shape.blueprint.shape);
                    assert!(!get(&simulation, body).is_set_aside());
                }
            }
        }
    }
}

#[test]
fn a_sled_slides_freely_and_is_stopped_by_a_wall() {
    let mut simulation = start::<()>("");
    spawn(&mut simulation, Spawn::cuboid([2000.0, 1.0, 10.0]).friction(0.0).at(at(0.0, -0.5, 0.0)));
    spawn(&mut simulation, wall().at(at(900.0, 0.0, 0.0)));
    let sled = spawn(&mut simulation, crate_at(at(0.0, 0.5, 0.0)).friction(0.0).restitution(0.0));
    run(&mut simulation, 20);
    simulation.world_mut().set_velocity(sled, DVec3::X * 720.0).unwrap();
    run(&mut simulation, 60);
    assert_near(offset(&simulation, sled).x, 720.0, 0.1);
    run(&mut simulation, 20);
    assert_near(offset(&simulation, sled).x, 899.45, 0.1);
}

#[test]
fn a_fast_kinematic_body_hits_what_is_in_its_way() {
    let mut simulation = weightless();
    let target = spawn(&mut simulation, ball(at(500.0, 0.0, 0.0), DVec3::ZERO).restitution(1.0));
    spawn(&mut simulation, wall().kinematic().restitution(1.0).moving([1e5, 0.0, 0.0]));
    run(&mut simulation, 2);
    assert_near(get(&simulation, target).velocity().x, 2e5, 1e-3);
}

#[test]
fn a_sensor_reports_what_crosses_it_within_a_tick() {
    let mut simulation = weightless();
    let sensor = spawn(&mut simulation, wall().sensor());
    let entity = spawn(&mut simulation, ball(at(-300.0, 0.0, 0.0), DVec3::X * 1e5));
    let told = [Event::SensorEntered { sensor, entity }, Event::SensorLeft { sensor, entity }];
    assert_eq!(run(&mut simulation, 3), told);
    assert_eq!(get(&simulation, entity).velocity(), DVec3::X * 1e5);
}

#[test]
fn a_save_in_the_midst_of_a_barrage_goes_on_alike() {
    let mut simulation = floored();
    pile(&mut simulation, FAR);
    let mut random = farfield_sim::world::Random::new(3);
    for _ in 0..40 {
        let from = at(-random.range(50.0..600.0), random.range(0.3..6.0), random.range(-0.4..1.5));
        spawn(&mut simulation, ball(from, DVec3::X * 3e3));
    }
    assert!(impacts(&run(&mut simulation, 6)).len() > 10);
    assert_eq!(hashes(&mut reopened::<()>(&simulation), 30), hashes(&mut simulation, 30));
}

/// Twenty-one cubes of a kilogram, welded in a row along Y around `middle`.
fn beam(simulation: &mut Simulation, middle: DVec3, velocity: DVec3) -> Vec<EntityId> {
    let cube = |row| Spawn::cuboid([0.2; 3]).dynamic().mass(1.0).restitution(0.0).at(middle + DVec3::Y * row * 0.2);
    let parts = Vec::from_iter((-10..=10).map(|row| spawn(simulation, cube(f64::from(row)).moving(velocity))));
    for pair in parts.windows(2) {
        simulation.world_mut().add_joint(pair[1], Some(pair[0]), Joint::Fixed).unwrap();
    }
    parts
}

#[test]
fn a_post_stops_a_welded_beam_by_its_middle_part_and_a_sensor_sees_its_last() {
    for speed in [2e2, 1e4, 1e6] {
        let mut simulation = weightless();
        spawn(&mut simulation, Spawn::sphere(0.05).restitution(0.0).at(FAR));
        let sensor = spawn(&mut simulation, Spawn::sphere(0.05).sensor().at(at(-speed * TICK, 2.0, 0.0)));
        let parts = beam(&mut simulation, at(-speed * TICK * 3.5, 0.0, 0.0), DVec3::X * speed);
        let events = run(&mut simulation, 6);
        assert!(events.contains(&Event::SensorEntered { sensor, entity: parts[20] }), "at {speed} m/s");
        assert_close(offset(&simulation, parts[10]), DVec3::X * -0.15, 0.01);
    }
}

#[test]
fn welded_beams_fired_head_on_stop_each_other() {
    let mut simulation = weightless();
    let beams = [-1.0, 1.0].map(|side| beam(&mut simulation, at(side * 400.0, 0.0, 0.0), DVec3::X * -side * 1e4));
    run(&mut simulation, 4);
    // They would be 530 m past each other.
    assert!(offset(&simulation, beams[0][10]).x < offset(&simulation, beams[1][10]).x + 50.0);
}

#[test]
fn a_ricochet_hits_a_welded_beam_that_the_shot_would_have_missed() {
    let mut simulation = weightless();
    let parts = beam(&mut simulation, at(-20.0, 0.0, 0.0), DVec3::Z * 12.0);
    spawn(&mut simulation, wall().restitution(1.0));
    spawn(&mut simulation, ball(at(-10.0, 0.0, 0.04), DVec3::X * 1e4).mass(0.001).restitution(1.0));
    run(&mut simulation, 1);
    // Ten newton seconds, and at most as much again if the shot bounces.
    let momentum: f64 = parts.iter().map(|&id| get(&simulation, id).velocity().x).sum();
    assert!(momentum < -9.9, "{momentum}");
}
