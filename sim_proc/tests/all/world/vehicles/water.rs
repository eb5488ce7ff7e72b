//! Floating, capsizing, sinking and swimming.

use std::f64::consts::{PI, TAU};

use super::super::characters::input;
use super::*;

/// Each has its surface at Y = 0, and its floor 20 m down.
const POOL: &str = "[[entity]]\nshape.box = [200, 20, 200]\nposition = [0, -10, 0]\nwater = true\n\
    [[entity]]\nshape.box = [200, 2, 200]\nposition = [0, -21, 0]\n";
const SEA: &str = "[terrain]\nposition = [0, -20, 0]\nnoise.height = 0\nsea = 20\n";

fn body(keys: &str) -> String {
    format!("[[entity]]\nname = 'body'\nbody = 'dynamic'\n{keys}\n")
}

#[test]
fn a_box_floats_at_its_draught_and_bobs_with_its_period() {
    for water in [POOL, SEA] {
        // It has 0.4 of the water's density, and starts 5 cm too high.
        for mut rig in Rig::both(
            "",
            &format!(
                "{water}{}",
                body("shape.box = [4, 1, 3]\nmass = 4800\nposition = [0, 0.15, 0]\ncan_sleep = false")
            ),
        ) {
            let heights = rig.record(6.0, |rig| rig.get("body").position().y - 0.1);
            let falls = heights.windows(2).zip(0..).filter(|(pair, _)| pair[0] > 0.0 && pair[1] <= 0.0);
            let falls =
                Vec::from_iter(falls.map(|(pair, tick)| (f64::from(tick) + pair[0] / (pair[0] - pair[1])) / 60.0));
            assert_within((falls[3] - falls[0]) / 3.0, TAU * (0.4 / G).sqrt(), 0.01);
            rig.run(30.0);
            assert_within(0.5 - rig.get("body").position().y, 0.4, 0.002);
        }
    }
}

#[test]
fn any_shape_floats_by_the_volume_that_it_displaces_at_any_tick_rate_and_then_sleeps() {
    // A cap of depth h holds πh²(r − h/3).
    let shapes = [
        (format!("shape.sphere = 1\nmass = {}", 1000.0 * PI * 0.25 * (1.0 - 0.5 / 3.0)), 0.5),
        (format!("shape.cylinder = {{ radius = 2, height = 1 }}\nmass = {}", 1000.0 * PI * 4.0 * 0.3), 0.2),
        ("mass = 2000\nparts = [{ shape.box = [1, 1, 4], position = [-2, 0, 0] }, { shape.box = [1, 1, 4], position = [2, 0, 0] }]".into(), 0.25),
        ("shape.box = [1, 0.1, 1]\nmass = 0.1".into(), 0.0499),
    ];
    for ((keys, height), rate) in shapes.iter().flat_map(|it| [3.0, 60.0].map(|rate| (it, rate))) {
        let mut rig = Rig::new(false, rate, "", &format!("{POOL}{}", body(&format!("{keys}\nposition = [0, 1.5, 0]"))));
        rig.run(90.0);
        assert_near(rig.get("body").position().y, *height, 0.003);
        assert!(rig.get("body").is_asleep(), "{keys} at {rate} Hz");
    }
}

#[test]
fn a_hull_rights_itself_if_its_metacentre_is_above_its_centre_of_mass_and_else_capsizes() {
    // With a beam of 2 m and a draught of 0.5 m, the metacentre is 0.25 + 4 / 6 m above the keel: 0.417 m over the middle.
    for (centre, rights_itself) in [(0.3, true), (0.6, false)] {
        let hull =
            body(&format!("shape.box = [2, 1, 6]\nmass = 6000\ncentre_of_mass = [0, {centre}, 0]\nypr = [0, 0, 8]"));
        for mut rig in Rig::both("", &format!("{SEA}{hull}")) {
            rig.run(60.0);
            assert_near(rig.up("body").y, if rights_itself { 1.0 } else { -1.0 }, 0.002);
        }
    }
}

#[test]
fn a_stone_sinks_at_its_terminal_speed_drifts_with_the_current_and_rests_on_the_sea_floor() {
    let (volume, sea) = (PI / 6e3, format!("{SEA}water.current = [0.5, 0, 0]\n"));
    for mut rig in Rig::both("", &format!("{sea}{}", body(&format!("shape.sphere = 0.05\nmass = {}", 2500.0 * volume))))
    {
        rig.run(6.0);
        let speed = (2.0 * 1.5 * volume * G / (0.47 * PI * 0.0025)).sqrt();
        assert_close(rig.get("body").velocity(), dvec3(0.5, -speed, 0.0), 0.01 * speed);
        rig.run(8.0);
        assert_near(rig.get("body").position().y, -19.95, 0.005);
        let water = rig.simulation.world().water_around(rig.id("body")).unwrap().unwrap();
        assert_near(water.depth, 19.95, 0.005);
    }
}

#[test]
fn a_planets_sea_floats_a_box_and_its_floor_is_land() {
    let planet = "[planet]\nradius = 6e5\nsea = 30\ncontinents.height = 0\nmountains.height = 0\n";
    let raft = body("shape.box = [1, 3, 3]\nmass = 2700\nposition = [600031, 0, 0]");
    let stone = "[[entity]]\nname = 'stone'\nbody = 'dynamic'\nshape.box = 1\nmass = 8000\nposition = [600031, 8, 0]\n";
    for mut rig in Rig::both("gravity = [0, 0, 0]\ngm = 3.53e12", &format!("{planet}{raft}{stone}")) {
        rig.run(30.0);
        assert_within(600_030.5 - rig.get("body").position().length(), 0.3, 0.01);
        assert_near(rig.get("stone").position().length(), 600_000.5, 0.02);
    }
}

#[test]
fn a_boats_screw_drives_it_only_in_the_water_and_its_drag_sets_its_speed() {
    let boat = |y| {
        body(&format!(
            "shape.sphere = 1\nmass = {}\ndrag_area = 0.2\nposition = [0, {y}, 90]\ncontrols.throttle = 1\nthrusters = [{{ thrust = 2500, medium = 'water' }}]",
            4000.0 * PI / 3.0
        ))
    };
    let mut rig = Rig::near("", &format!("{POOL}{}", boat(-10)));
    rig.run(35.0);
    assert_within(-rig.get("body").velocity().z, 5.0, 0.01);
    let mut rig = Rig::near("", &format!("{POOL}{}", boat(30)));
    rig.run(1.0);
    assert_eq!(rig.get("body").velocity().z, 0.0);
}

#[test]
fn a_character_sinks_slowly_swims_up_and_stands_on_the_bottom_of_any_water() {
    for water in [POOL, SEA] {
        let mut rig = Rig::near("", &format!("{water}[player]\nbody = 'character'\nposition = [0, 3, 0]"));
        let player = rig.world().join("ada").unwrap();
        let own = rig.world().player(player).unwrap().entity().unwrap();
        rig.run(4.0);
        assert_near(get(&rig.simulation, own).velocity().y, -1.5, 1e-6);
        rig.run(14.0);
        assert!(get(&rig.simulation, own).ground().is_some());
        rig.world().set_input(player, &input(&[("jump", true)], &[])).unwrap();
        rig.run(8.0);
        let heights = rig.record(3.0, |rig| get(&rig.simulation, own).position().y.abs());
        assert!(greatest(heights) < 2.0);
    }
}

#[test]
fn a_sleeper_is_lifted_when_water_comes_and_falls_when_it_goes_watched_or_not() {
    for keys in ["", "live_radius = 30"] {
        let mut rig =
            Rig::near(keys, &format!("{FLOOR}{}", body("shape.box = [3, 1, 3]\nmass = 4500\nposition = [0, 0.5, 0]")));
        let pool = Spawn::water([20.0, 4.0, 20.0], Default::default()).at([0.0, 2.0, 0.0]);
        rig.run(2.0);
        let pool = rig.world().spawn(pool).unwrap();
        rig.run(50.0);
        assert_near(rig.get("body").position().y, 4.0, 0.005);
        rig.world().teleport(pool, DVec3::Y, DQuat::IDENTITY).unwrap();
        rig.run(50.0);
        assert_near(rig.get("body").position().y, 3.0, 0.005);
        rig.world().remove(pool).unwrap();
        rig.run(2.0);
        assert_near(rig.get("body").position().y, 0.5, 0.005);
    }
}

#[test]
fn water_that_overlaps_other_water_is_there_once() {
    let harbour = "[[entity]]\nshape.box = [20, 5, 20]\nposition = [0, -2.5, 0]\nwater = true\n";
    for water in [POOL, SEA] {
        let mut rig = Rig::near("", &format!("{water}{harbour}{}", body("shape.box = [2, 1, 2]\nmass = 1600")));
        rig.run(40.0);
        assert_within(0.5 - rig.get("body").position().y, 0.4, 0.01);
    }
}

/// A ball of 4 kg whose speed falls by e^(−kx) in water, with k = ρ · area / 2m.
fn shot(position: DVec3, velocity: DVec3) -> (String, f64) {
    let keys =
        format!("shape.sphere = 0.05\nmass = 4\ndrag_area = 0.002\nposition = {position}\nvelocity = {velocity}");
    (body(&keys), 1000.0 * 0.002 / 8.0)
}

#[test]
fn a_shot_loses_the_same_share_of_any_speed_in_a_layer_of_water() {
    for speed in [1e3, 8e3, 1e5] {
        let (shot, k) = shot(DVec3::ZERO, DVec3::X * speed);
        let layer = "[[entity]]\nshape.box = [2, 10, 10]\nposition = [53, 0, 0]\nwater = true\n";
        let mut rig = Rig::near(WEIGHTLESS, &format!("{layer}{shot}"));
        rig.run(1.0);
        assert_within(rig.get("body").velocity().x, speed * (-2.0 * k).exp(), 0.02);
    }
}

#[test]
fn water_slows_a_shot_before_it_hits_the_floor_even_within_one_tick() {
    for (water, speed) in [POOL, SEA].into_iter().flat_map(|water| [3e3, 8e3, 1e5, 1e6].map(|speed| (water, speed))) {
        let (shot, k) = shot(DVec3::Y * 7.0, DVec3::Y * -speed);
        let mut rig = Rig::near(WEIGHTLESS, &format!("{water}{shot}"));
        let hit = |event: &Event| if let Event::ContactBegan { speed, .. } = *event { Some(speed) } else { None };
        // The solver gives a slow hit's speed as it was up to a tick earlier.
        assert_within(rig.run(2.0).iter().find_map(hit).unwrap(), speed * (-19.95 * k).exp(), 0.25);
    }
}

#[test]
fn wings_add_no_speed_to_a_light_body_at_any_attitude() {
    let feather = "shape.box = [0.1, 0.001, 0.03]\nmass = 1e-4\nwings = [{ area = 0.003 }]";
    let model = "shape.box = [0.08, 0.08, 1]\nmass = 1\nwings = [{ area = 0.4, span = 2, dihedral = 4 }, \
        { area = 0.06, position = [0, 0, 0.6] }, { area = 0.04, ypr = [0, 0, 90], position = [0, 0.1, 0.6] }]";
    let sea = "[terrain]\nposition = [0, -3000, 0]\nnoise.height = 0\nsea = 3000\n";
    let air = format!("{WEIGHTLESS}\n{EVEN_AIR}");
    for (keys, (fluid, water), speed) in [
        (feather, (&*air, ""), 50.0),
        (feather, (&*air, ""), 8e3),
        (feather, (WEIGHTLESS, sea), 10.0),
        (model, (&*air, ""), 1e3),
        (model, (WEIGHTLESS, sea), 15.0),
    ] {
        for (turn, rate) in (1..=6).flat_map(|turn| [1.0, 60.0].map(|rate| (turn, rate))) {
            let (angles, velocity) = ([20, 13, 40].map(|it| it * turn), dvec3(0.8, -0.6, 0.0) * speed);
            let body = body(&format!("{keys}\nposition = [0, 1, 0]\nypr = {angles:?}\nvelocity = {velocity}"));
            let mut rig = Rig::new(false, rate, fluid, &format!("{water}{body}"));
            let most = greatest(rig.record(2.0, |rig| rig.get("body").velocity().length()));
            assert!(most < 1.02 * speed, "{most} m/s from {speed}, at {angles:?} and {rate} Hz: {keys}");
        }
    }
}

#[test]
fn a_wing_that_dwarfs_its_body_does_not_diverge() {
    let keys = "shape.box = [0.1, 0.001, 0.03]\nmass = 1e-4\nwings = [{ area = 1, position = [0.1, 0, 0.3] }]";
    for (turn, rate) in (1..=6).flat_map(|turn| [1.0, 60.0].map(|rate| (turn, rate))) {
        let body = body(&format!("{keys}\nypr = {:?}\nvelocity = [6400, -4800, 0]", [20, 13, 40].map(|it| it * turn)));
        let mut rig = Rig::new(false, rate, &format!("{WEIGHTLESS}\n{EVEN_AIR}"), &body);
        let speeds = rig.record(20.0, |rig| rig.get("body").velocity().length());
        assert!(greatest(speeds.clone()) < 16e3 && speeds[speeds.len() - 1] < 80.0, "{turn} at {rate} Hz: {speeds:?}");
    }
}

#[test]
fn the_air_and_the_water_aboard_a_ship_push_back_on_it() {
    let pool = "gravity = [0, -9.81, 0]\n[[entity]]\nspace = 'in'\nshape.box = [10, 6, 10]\nposition = [0, -3, 0]\nwater = true";
    for (interior, cargo) in [
        (pool, "shape.box = [2, 1, 2]\nmass = 2000\nvelocity = [0, 0, 0.5]"),
        (EVEN_AIR, "shape.box = 0.2\nmass = 10\ndrag_area = 20\nvelocity = [0, 0, 5]"),
        (EVEN_AIR, "shape.box = 0.2\nmass = 10\nvelocity = [0, 0, 5]\nwings = [{ area = 4, ypr = [0, 60, 0] }]"),
    ] {
        let hull = "[[entity]]\nname = 'hull'\nshape.box = 60\nbody = 'dynamic'\nmass = 20000\n";
        let space = format!("[[space]]\nname = 'in'\nride = 'hull'\n{interior}\n");
        let mut rig = Rig::near(WEIGHTLESS, &format!("{hull}{space}{}", body(&format!("space = 'in'\n{cargo}"))));
        let before = rig.momenta(&["hull", "body"])[0];
        rig.run(5.0);
        assert_close(rig.momenta(&["hull", "body"])[0], before, 0.01 * before.length());
    }
}
