//! Thrusters, tanks, stages, attitude control and docking.

use super::*;

const STANDARD_GRAVITY: f64 = 9.80665;

/// The lower stage has 500 kg and 4,000 of fuel at 280 s. The upper has 200 kg and 800 of fuel at 340 s.
pub(super) const ROCKET: &str = "[[entity]]\nname = 'lower'\nbody = 'dynamic'\nshape.cylinder = { radius = 0.8, height = 6 }\nmass = 500\n\
    tank.fuel = 4000\nthrusters = [{ position = [0, -3, 0], direction = [0, 1, 0], thrust = 8e5, isp = 280, gimbal = 3 }]\n\
    [[entity]]\nname = 'upper'\nbody = 'dynamic'\nshape.cylinder = { radius = 0.8, height = 2 }\nposition = [0, 4.1, 0]\nmass = 200\n\
    tank.fuel = 800\nthrusters = [{ position = [0, -1, 0], direction = [0, 1, 0], thrust = 2e5, isp = 340, stage = 1 }]\n\
    decoupler = { impulse = 600 }\n[[joint]]\nentity = 'upper'\nbase = 'lower'\njoint = 'fixed'\n";

fn probe(keys: &str) -> String {
    format!("[[entity]]\nname = 'probe'\nbody = 'dynamic'\nshape.box = [1, 2, 3]\nmass = 120\n{keys}\n")
}

#[test]
fn a_two_stage_rocket_gains_what_the_rocket_equation_says() {
    let first = 280.0 * STANDARD_GRAVITY * (5500.0_f64 / 1500.0).ln();
    let second = 340.0 * STANDARD_GRAVITY * 5_f64.ln();
    for (is_far, rate) in [(false, 60.0), (true, 60.0), (false, 10.0)] {
        let mut rig = Rig::new(is_far, rate, WEIGHTLESS, ROCKET);
        rig.control("upper", json!({"throttle": 1}));
        assert_eq!(rig.run(15.0), [Event::TankEmptied { entity: rig.id("lower") }]);
        assert_within(rig.get("upper").velocity().y, first, 1e-3);
        assert_eq!((rig.vehicle("upper").fuel, rig.vehicle("upper").mass), (800.0, 1500.0));
        rig.act("upper", World::stage);
        rig.run(15.0);
        assert_within(rig.get("upper").velocity().y, first + 0.6 + second, 1e-3);
        assert_within(rig.get("lower").velocity().y, first - 1.2, 1e-3);
    }
}

#[test]
fn staging_keeps_momentum_while_a_rocket_tumbles() {
    for mut rig in Rig::both(WEIGHTLESS, ROCKET) {
        rig.act("lower", |world, id| world.apply_impulse(id, dvec3(3e3, 2e4, -1e3), dvec3(9e3, 500.0, 4e3)));
        rig.run(1.0);
        let before = rig.momenta(&["lower", "upper"]);
        rig.act("upper", World::stage);
        rig.run(3.0);
        assert!(rig.get("upper").position().distance(rig.get("lower").position()) > 5.0);
        before
            .into_iter()
            .zip(rig.momenta(&["lower", "upper"]))
            .for_each(|(before, after)| assert_agree(after, before, 1e-5));
    }
}

#[test]
fn the_throttle_sets_the_thrust_and_the_flow_and_burning_moves_the_centre_of_mass() {
    let engine = "tank = { fuel = 80, position = [0, 0, 1] }\nthrusters = [{ thrust = 4000, isp = 200 }]\ncontrols.throttle = 0.5";
    let mut rig = Rig::near(WEIGHTLESS, &probe(engine));
    assert_near(rig.get("probe").mass_properties().unwrap().centre_of_mass.z, 0.4, 1e-12);
    rig.run(10.0);
    let fuel = 80.0 - 10.0 * 2000.0 / (200.0 * STANDARD_GRAVITY);
    assert_all_near([rig.vehicle("probe").fuel, rig.vehicle("probe").thrust], [fuel, 2000.0], 1e-9);
    assert_near(rig.get("probe").mass_properties().unwrap().centre_of_mass.z, fuel / (120.0 + fuel), 1e-9);
    rig.act("probe", |world, id| world.set_fuel(id, 0.0));
    rig.run(0.1);
    assert_eq!((rig.get("probe").mass(), rig.vehicle("probe").thrust), (Some(120.0), 0.0));
}

#[test]
fn a_reaction_wheel_gives_its_torque_until_it_saturates() {
    let mut rig = Rig::near(WEIGHTLESS, &probe("reaction_wheel = { torque = 13, momentum = 39 }\ncontrols.pitch = 1"));
    // Its moment about X is 120 × (4 + 9) / 12 kg·m².
    rig.run(2.0);
    assert_close(rig.get("probe").spin(), DVec3::X * 0.2, 1e-6);
    rig.run(4.0);
    assert_close(rig.get("probe").spin(), DVec3::X * 0.3, 1e-6);
}

#[test]
fn an_attitude_hold_uses_whatever_a_craft_has_at_any_tick_rate() {
    let jet = |(position, direction): (DVec3, DVec3)| {
        format!(
            "{{ position = {:?}, direction = {:?}, thrust = 40, rcs = true }}",
            position.to_array(),
            direction.to_array()
        )
    };
    let pairs = [(DVec3::Z, DVec3::X), (DVec3::Z, DVec3::Y), (DVec3::X, DVec3::Y)];
    let jets =
        pairs.into_iter().flat_map(|(at, along)| [(at, along), (at, -along), (-at, along), (-at, -along)]).map(jet);
    let kinds = [
        ("reaction_wheel.torque = 60".to_owned(), 0),
        (format!("thrusters = [{}]", Vec::from_iter(jets).join(", ")), 0),
        ("thrusters = [{ position = [0, 0, 1.5], thrust = 500, gimbal = 6 }]".to_owned(), 1),
    ];
    let wanted = dvec3(1.0, 2.0, 0.5).normalize();
    for ((keys, throttle), rate) in kinds.iter().flat_map(|it| [2.0, 60.0].map(|rate| (it, rate))) {
        let mut rig = Rig::new(true, rate, WEIGHTLESS, &probe(&format!("{keys}\nspin = [20, -15, 0]")));
        rig.control("probe", json!({"throttle": throttle, "hold": {"direction": wanted}}));
        rig.run(20.0);
        let error = greatest(rig.record(2.0, |rig| (rig.get("probe").rotation() * DVec3::NEG_Z).distance(wanted)));
        assert!(error < 0.005, "{keys} at {rate} Hz is off by {error}");
    }
}

#[test]
fn ports_capture_weld_and_let_go_and_keep_momentum() {
    let port = "docking_port = { position = [0, 0, -1.5], impulse = 30 }";
    let ships = |speed: f64| {
        let other = format!("position = [0.1, 0.05, -4.5]\nypr = [175, 3, 0]\nvelocity = [0, 0, {speed}]\n{port}");
        probe(port) + &probe(&other).replace("'probe'", "'other'").replace("120", "300")
    };
    for mut rig in Rig::both(WEIGHTLESS, &ships(0.3)) {
        let (a, b, before) = (rig.id("probe"), rig.id("other"), rig.momenta(&["probe", "other"]));
        assert!(rig.run(9.0).contains(&Event::Docked { a, b }));
        let face = |rig: &Rig, name| rig.get(name).position() + rig.get(name).rotation() * DVec3::NEG_Z * 1.5;
        assert_close(face(&rig, "probe"), face(&rig, "other"), 0.02);
        assert_eq!((rig.vehicle("probe").mass, rig.vehicle("probe").parts[0].docked_to), (420.0, Some(b)));
        let is_kept = |rig: &Rig| {
            let [linear, angular] = rig.momenta(&["probe", "other"]);
            assert_close(linear, before[0], 1e-3);
            assert_close(angular, before[1], 0.05);
        };
        is_kept(&rig);

        rig.act("probe", World::undock);
        assert!(!rig.run(6.0).contains(&Event::Docked { a, b }));
        assert_within(face(&rig, "probe").distance(face(&rig, "other")), 6.0 * (30.0 / 120.0 + 30.0 / 300.0), 0.05);
        is_kept(&rig);
    }
    let events =
        Rig::near(WEIGHTLESS, &ships(4.0).replace("175, 3", "180, 0").replace("mass =", "restitution = 1\nmass ="))
            .run(5.0);
    assert!(!events.iter().any(|event| matches!(event, Event::Docked { .. })), "it came too fast");
}
