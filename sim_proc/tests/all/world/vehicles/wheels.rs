//! Cars, against what their friction allows.

use std::f64::consts::TAU;

use super::*;

fn speed(rig: &Rig) -> f64 {
    rig.get("car").velocity().length()
}

#[test]
fn a_car_rests_on_its_springs_and_sleeps() {
    for mut rig in
        Rig::both("", &format!("{FLOOR}{}", car("position = [0, 0.8, 0]").replace("radius", "stiffness = 3e4, radius")))
    {
        rig.run(5.0);
        assert_near(rig.get("car").position().y, 0.63 - 300.0 * G / 3e4, 1e-3);
        rig.vehicle("car").parts[0].wheels.iter().for_each(|wheel| assert_within(wheel.load, 300.0 * G, 0.01));
        assert!(rig.get("car").is_asleep());
        rig.act("floor", World::remove);
        rig.run(1.0);
        assert_within(speed(&rig), G, 0.05);
    }
}

#[test]
fn a_car_brakes_in_the_distance_that_its_friction_allows() {
    for (friction, assist, is_far, rate) in
        [(1.0, true, false, 60.0), (1.0, false, true, 60.0), (0.4, true, true, 60.0), (1.0, true, false, 10.0)]
    {
        let scene = format!("{FLOOR}{}", car("position = [0, 0.54, 0]\nvelocity = [0, 0, -30]\ncontrols.speed = 30"));
        let scene = scene
            .replace("friction = 1", &format!("friction = {friction}"))
            .replace("radius", &format!("assist = {assist}, radius"));
        let mut rig = Rig::new(is_far, rate, "", &scene);
        rig.run(3.0);
        let (from, before) = (rig.get("car").position(), speed(&rig));
        rig.control("car", json!({"brake": 1}));
        rig.run(10.0);
        assert_within(rig.get("car").position().distance(from), before * before / (2.0 * friction * G), 0.05);
    }
}

#[test]
fn a_cars_fastest_speed_round_a_circle_is_what_its_friction_allows() {
    const RADIUS: f64 = 60.0;
    for mut rig in Rig::both("", &format!("{FLOOR}{}", car("position = [-60, 0.54, 0]\nvelocity = [0, 0, -19]"))) {
        // A driver steers for the circle, and speeds up slowly until the car runs wide.
        let (mut wanted, mut held, mut trim) = (19.0, 0.0, 0.0);
        while wanted < 30.0 {
            let (position, velocity) = (rig.get("car").position().with_y(0.0), rig.get("car").velocity());
            let (wide, widening) = (position.length() - RADIUS, velocity.dot(position.normalize()));
            if wide.abs() > 1.5 {
                break;
            }
            (held, trim, wanted) = (speed(&rig), trim + wide * 0.001, wanted + 0.002);
            rig.control(
                "car",
                json!({"speed": wanted, "steer": (0.1 + trim + 0.05 * wide + 0.04 * widening).clamp(-0.5, 0.5)}),
            );
            run(&mut rig.simulation, 1);
        }
        assert_within(held, (G * RADIUS).sqrt(), 0.05);
    }
}

#[test]
fn a_car_stays_put_on_a_slope_with_its_brakes_on_and_rolls_without_them() {
    for (yaw, is_far) in [(0.0_f64, false), (90.0, true), (140.0, true)] {
        let slope = DQuat::from_rotation_x(20_f64.to_radians());
        let pose = format!(
            "position = {:?}\nrotation = {:?}",
            (slope * DVec3::Y * 1.56).to_array(),
            (slope * DQuat::from_rotation_y(yaw.to_radians())).to_array()
        );
        let ramp = "[[entity]]\nshape.box = [400, 2, 400]\nypr = [0, 20, 0]\nfriction = 1\n";
        let mut rig = Rig::new(
            is_far,
            60.0,
            "",
            &format!("{ramp}{}", car(&format!("{pose}\ncontrols.brake = 1\ncan_sleep = false"))),
        );
        rig.run(4.0);
        let parked = rig.get("car").position();
        assert!(parked.distance(slope * DVec3::Y * 1.56) < 0.1);
        rig.run(60.0);
        assert_close(rig.get("car").position(), parked, 1e-3);
        if yaw == 0.0 {
            rig.control("car", json!({}));
            rig.run(3.0);
            // Its wheels add 2% to its inertia, and resist with 1.2% of their load.
            let (sin, cos) = 20_f64.to_radians().sin_cos();
            assert_within(speed(&rig), 3.0 * G * (sin - 0.012 * cos) / 1.02, 0.01);
        }
    }
}

#[test]
fn a_car_is_steady_at_eighty_metres_a_second_at_any_tick_rate() {
    for (is_far, rate) in [(false, 60.0), (true, 60.0), (false, 5.0), (false, 500.0)] {
        let mut rig =
            Rig::new(is_far, rate, "", &format!("{FLOOR}{}", car("position = [0, 0.54, 0]\ncontrols.speed = 80")));
        rig.run(14.0);
        assert_within(speed(&rig), 80.0, 0.005);
        rig.act("car", |world, id| world.apply_impulse(id, DVec3::X * 600.0, DVec3::Y * 300.0));
        rig.run(6.0);
        let unrest = rig.record(2.0, |rig| rig.get("car").spin().length() + rig.get("car").velocity().y.abs());
        assert!(greatest(unrest) < 1e-3 && rig.up("car").y > 0.9999, "at {rate} Hz");
        assert_within(speed(&rig), 80.0, 0.005);
    }
}

#[test]
fn a_car_reaches_the_speed_that_is_asked_on_terrain_on_a_mesh_and_on_a_planet() {
    let mesh = "[[entity]]\nshape.mesh = { vertices = [[-900, 0, 900], [900, 0, 900], [0, 0, -900]], triangles = [[0, 1, 2]] }\n";
    let planet = "[planet]\nradius = 6e5\ncontinents.height = 0\nmountains.height = 0\n";
    let grounds = [
        ("", "[terrain]\nnoise = { height = 2, wavelength = 300 }\n", "position = [0, 3, 0]"),
        ("", mesh, "position = [0, 0.6, 0]"),
        ("gravity = [0, 0, 0]\ngm = 3.53e12", planet, "position = [600000.7, 0, 0]\nypr = [0, 0, 90]"),
    ];
    for (keys, ground, place) in grounds {
        for mut rig in Rig::both(keys, &format!("{ground}{}", car(&format!("{place}\ncontrols.speed = 30")))) {
            rig.run(12.0);
            assert_within(speed(&rig), 30.0, 0.01);
        }
    }
}

#[test]
fn wheels_push_back_on_the_deck_that_they_stand_on_and_ride_one_that_moves() {
    let raft = "[[entity]]\nname = 'raft'\nbody = 'dynamic'\nshape.box = [20, 1, 60]\nposition = [0, 0.5, 0]\nmass = 6000\nfriction = 0\n";
    let ice = FLOOR.replace("friction = 1", "friction = 0");
    for mut rig in Rig::both("", &format!("{ice}{raft}{}", car("position = [0, 1.56, 20]\ncontrols.speed = 6"))) {
        rig.run(4.0);
        assert_all_near([rig.get("car").velocity().z, rig.get("raft").velocity().z], [-5.0, 1.0], 0.01);
    }
    let turntable = "[[entity]]\nbody = 'kinematic'\nshape.cylinder = { radius = 30, height = 2 }\nposition = [0, -1, 0]\nspin = [0, 18, 0]\n";
    for mut rig in Rig::both("", &format!("{turntable}{}", car("position = [10, 0.54, 0]\ncontrols.brake = 1"))) {
        rig.run(3.0);
        let before = rig.get("car").position();
        rig.run(10.0);
        assert_close(rig.get("car").position(), DQuat::from_rotation_y(TAU / 2.0) * before, 0.03);
    }
}

#[test]
fn a_car_loads_the_barge_that_carries_it() {
    let scene = "[terrain]\nposition = [0, -20, 0]\nnoise.height = 0\nsea = 20\n\
        [[entity]]\nname = 'barge'\nbody = 'dynamic'\nshape.box = [6, 1, 10]\nmass = 18000\nposition = [0, 0.2, 0]\n";
    let mut rig = Rig::near("", &format!("{scene}{}", car("position = [0, 1.3, 0]\ncontrols.brake = 1")));
    rig.run(25.0);
    assert_within(0.5 - rig.get("barge").position().y, 19_200.0 / 60e3, 0.005);
}
