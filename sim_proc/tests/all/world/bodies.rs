//! Rigid bodies: spawning, forces, impulses and teleports.

use farfield_sim::content::Body;
use farfield_sim::glam::DQuat;
use farfield_sim::world::WorldError;

use super::*;

#[test]
fn a_dropped_body_follows_the_parabola() {
    let mut simulation = start::<()>("");
    let ball = spawn(&mut simulation, Spawn::sphere(0.5).dynamic().at(FAR).moving([3.0, 0.0, 0.0]));
    run(&mut simulation, 120);
    assert_near(offset(&simulation, ball).x, 6.0, 1e-5);
    assert_near(offset(&simulation, ball).y, -9.81 * 2.0, 0.05);
    assert_near(get(&simulation, ball).velocity().y, -9.81 * 2.0, 1e-9);
}

#[test]
fn every_shape_comes_to_rest_on_the_floor_at_its_own_height_and_sleeps() {
    let corners = |half: f64| {
        (0..8)
            .map(|bits| DVec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -half } else { half })))
            .collect::<Vec<_>>()
    };
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles: Vec<_> = faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let shapes = [
        (Spawn::cuboid([1.0, 3.0, 2.0]), 1.5),
        (Spawn::sphere(0.7), 0.7),
        (Spawn::capsule(0.4, 2.0).rotated(DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2)), 0.4),
        (Spawn::cylinder(1.0, 0.5), 0.25),
        (Spawn::hull(corners(0.6)), 0.6),
        (Spawn::mesh(corners(0.8), triangles), 0.8),
    ];
    for (shape, height) in shapes {
        let mut simulation = floored();
        let body = spawn(&mut simulation, shape.dynamic().at(at(0.0, 2.0, 0.0)));
        run(&mut simulation, 180);
        assert_near(offset(&simulation, body).y, height, 0.01);
        assert!(get(&simulation, body).is_asleep(), "{:?}", get(&simulation, body).blueprint().shape);
    }
}

#[test]
fn friction_and_restitution_give_the_textbook_slide_and_bounce() {
    let mut simulation = floored();
    let mut slider = Spawn::cuboid([2.0, 0.2, 2.0]).dynamic().at(at(0.0, 0.1, 0.0)).moving([6.0, 0.0, 0.0]);
    slider.blueprint.friction = 0.2;
    let mut ball = Spawn::sphere(0.5).dynamic().at(at(0.0, 5.5, 10.0));
    ball.blueprint.restitution = 1.0;
    let (slider, ball) = (spawn(&mut simulation, slider), spawn(&mut simulation, ball));

    run(&mut simulation, 70);
    let peak = (0..50).map(|_| (run(&mut simulation, 1), offset(&simulation, ball).y).1).fold(0.0, f64::max);
    // The floor's friction is 0.6 and its restitution 0, so the means are 0.4 and 0.5.
    assert_near(peak - 0.5, 5.0 * 0.5 * 0.5, 0.1);
    assert_near(offset(&simulation, slider).x, 6.0 * 6.0 / (2.0 * 0.4 * 9.81), 0.15);
}

#[test]
fn speed_and_spin_have_no_cap() {
    let mut simulation = weightless();
    let shot = spawn(&mut simulation, Spawn::sphere(0.5).dynamic().at(FAR).moving([30_000.0, 0.0, 0.0]));
    simulation.world_mut().set_spin(shot, DVec3::Y * 500.0).unwrap();
    run(&mut simulation, 60);
    assert_near(offset(&simulation, shot).x, 30_000.0, 1e-4);
    assert_near(get(&simulation, shot).spin().y, 500.0, 1e-6);
}

#[test]
fn slow_bodies_that_touch_nothing_keep_drifting() {
    for body in [Body::Dynamic, Body::Kinematic, Body::None] {
        let mut simulation = weightless();
        let mut drifter = Spawn::cuboid([1.0; 3]).at(FAR).moving([0.01, 0.0, 0.0]);
        drifter.blueprint.body = body;
        let drifter = spawn(&mut simulation, drifter);
        run(&mut simulation, 600);
        assert_near(offset(&simulation, drifter).x, 0.1, 1e-4);
    }
}

#[test]
fn thrust_gives_each_sort_of_body_the_same_speed() {
    for body in [Body::Dynamic, Body::Kinematic, Body::None] {
        let mut simulation = weightless();
        let mut ship = Spawn::cuboid([1.0; 3]).at(FAR);
        (ship.blueprint.body, ship.acceleration) = (body, DVec3::Z * 2.0);
        let ship = spawn(&mut simulation, ship);
        run(&mut simulation, 180);
        assert_near(get(&simulation, ship).velocity().z, 6.0, 1e-9);
        assert_near(offset(&simulation, ship).z, 9.0, 0.06);
    }
}

#[test]
fn a_force_acts_for_one_tick_and_an_impulse_at_once() {
    let mut simulation = weightless();
    let body = spawn(&mut simulation, crate_at(FAR).mass(4.0));
    simulation.world_mut().apply_force(body, DVec3::X * 240.0, DVec3::ZERO).unwrap();
    run(&mut simulation, 10);
    assert_near(get(&simulation, body).velocity().x, 1.0, 1e-12);

    let edge = get(&simulation, body).position() + DVec3::X * 0.5;
    simulation.world_mut().apply_impulse_at(body, DVec3::Y * 2.0, edge).unwrap();
    assert_near(get(&simulation, body).velocity().y, 0.5, 1e-12);
    // A cube's moment of inertia is a sixth of its mass times its side squared.
    assert_near(get(&simulation, body).spin().z, 1.0 / (4.0 / 6.0), 1e-6);
}

#[test]
fn a_sleeping_body_falls_when_what_it_rests_on_is_removed_or_moved() {
    for removes in [true, false] {
        let mut simulation = floored();
        let table = spawn(&mut simulation, Spawn::cuboid([2.0; 3]).at(at(0.0, 1.0, 0.0)));
        let body = spawn(&mut simulation, crate_at(at(0.0, 2.5, 0.0)));
        run(&mut simulation, 90);
        assert!(get(&simulation, body).is_asleep());
        let world = simulation.world_mut();
        if removes { world.remove(table) } else { world.teleport(table, at(9.0, 1.0, 0.0), DQuat::IDENTITY) }.unwrap();
        run(&mut simulation, 90);
        assert_near(offset(&simulation, body).y, 0.5, 0.01);
    }
}

#[test]
fn a_body_that_falls_for_ever_is_set_aside_and_can_be_put_back() {
    let mut simulation = floored();
    let lost = spawn(&mut simulation, crate_at(at(0.0, -10.0, 0.0)).moving([0.0, -50_000.0, 0.0]));
    let other = spawn(&mut simulation, crate_at(at(0.0, 30.0, 0.0)));
    let events = run(&mut simulation, 240);
    assert_eq!(events.iter().filter(|&&event| event == Event::SetAside { entity: lost }).count(), 1);
    assert_eq!(simulation.world().counts().set_aside, 1);
    assert_near(offset(&simulation, other).y, 0.5, 0.02);

    simulation.world_mut().teleport(lost, at(5.0, 2.0, 0.0), DQuat::IDENTITY).unwrap();
    run(&mut simulation, 90);
    assert_eq!(simulation.world().counts().set_aside, 0);
    assert_near(offset(&simulation, lost).y, 0.5, 0.01);
}

#[test]
fn a_body_whose_numbers_blow_up_is_set_aside_and_its_neighbours_go_on() {
    let mut simulation = floored();
    let neighbour = spawn(&mut simulation, crate_at(at(5.0, 2.0, 0.0)));
    for push in [
        |world: &mut farfield_sim::world::World, id| world.apply_force(id, DVec3::splat(1e60), DVec3::splat(1e60)),
        |world: &mut farfield_sim::world::World, id| world.apply_impulse(id, DVec3::splat(1e60), DVec3::splat(1e60)),
    ] {
        let victim =
            spawn(&mut simulation, Spawn::cuboid([1e-5, 2e-5, 3e-5]).dynamic().mass(1e-9).at(at(0.0, 5.0, 0.0)));
        push(simulation.world_mut(), victim).unwrap();
        assert!(run(&mut simulation, 60).contains(&Event::SetAside { entity: victim }));
        assert!(get(&simulation, victim).position().is_finite());
    }
    assert_near(offset(&simulation, neighbour).y, 0.5, 0.01);
}

#[test]
fn bad_calls_are_refused_and_change_nothing() {
    let mut simulation = floored();
    let body = spawn(&mut simulation, crate_at(FAR).named("crate"));
    let gone = spawn(&mut simulation, crate_at(FAR));
    simulation.world_mut().remove(gone).unwrap();
    let before = simulation.hash();

    let world = simulation.world_mut();
    let floor = world.find("floor").unwrap();
    assert_eq!(world.set_velocity(gone, DVec3::X), Err(WorldError::NotLive(gone)));
    assert_eq!(world.spawn(crate_at(FAR).named("crate")), Err(WorldError::NameTaken("crate".into())));
    assert!(world.set_velocity(body, DVec3::NAN).unwrap_err().to_string().contains("finite"));
    assert!(
        world.teleport(body, FAR, DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0)).unwrap_err().to_string().contains("quaternion")
    );
    assert!(world.apply_impulse(floor, DVec3::X, DVec3::ZERO).unwrap_err().to_string().contains("make it \"dynamic\""));
    assert!(world.spawn(Spawn::sphere(-1.0)).is_err());
    assert!(matches!(world.set_data(body, &"x".repeat(2 << 20)), Err(WorldError::Limit { .. })));
    assert_eq!(simulation.hash(), before);
}
