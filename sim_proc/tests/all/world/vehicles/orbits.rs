//! Orbits that decay, and predicted paths.

use std::f64::consts::PI;

use farfield_sim::limits::{MAX_BURNS, MAX_LEGS};
use farfield_sim::world::{Burn, FlightPlan, LegEnd, Prediction, Target};

use super::*;

const GM: f64 = 3.986e14;
const RADIUS: f64 = 6_371e3;
const EARTH: &str = "gravity = [0, 0, 0]\ngm = 3.986e14";
const PLANET: &str = "[planet]\nradius = 6371e3\ncontinents.height = 0\nmountains.height = 0\n";

/// A satellite of 10 kg on a circle, which starts at an angle from +X.
fn satellite(name: &str, radius: f64, angle: f64, keys: &str) -> String {
    let turn = DQuat::from_rotation_y(angle);
    let [position, velocity] =
        [DVec3::X * radius, DVec3::NEG_Z * (GM / radius).sqrt()].map(|it| (turn * it).to_array());
    format!(
        "[[entity]]\nname = '{name}'\nbody = 'dynamic'\nshape.box = 1\nmass = 10\nposition = {position:?}\nvelocity = {velocity:?}\n{keys}\n"
    )
}

fn semi_major_axis(rig: &Rig) -> f64 {
    let it = rig.get("probe");
    (2.0 / it.position().length() - it.velocity().length_squared() / GM).recip()
}

fn predict(rig: &mut Rig, burns: &[Burn], target: Option<Target>, seconds: Option<f64>) -> Prediction {
    let (id, mut plan) = (rig.id("probe"), FlightPlan::default());
    (plan.burns, plan.target, plan.seconds) = (burns.into(), target, seconds);
    rig.world().predict(id, &plan).unwrap()
}

fn prograde(at: f64, prograde: f64) -> Burn {
    Burn { at, prograde, ..Burn::default() }
}

#[test]
fn a_low_orbit_decays_as_theory_says_whether_it_is_watched_unwatched_or_warped() {
    let air = "air.levels = [{ height = 0, density = 1 }, { height = 1e5, density = 1e-10 }, { height = 9e5, density = 1e-10 }]";
    for (live_radius, observer, warp, coasts) in [
        ("", false, 1.0, false),
        ("live_radius = 500", true, 1.0, false),
        ("live_radius = 500", false, 1.0, true),
        ("", true, 300.0, true),
    ] {
        let probe = satellite("probe", RADIUS + 3e5, 0.0, &format!("drag_area = 2\nobserver = {observer}"));
        let mut rig = Rig::new(false, 2.0, &format!("{EARTH}\n{air}\n{live_radius}"), &format!("{PLANET}{probe}"));
        rig.world().set_warp(warp).unwrap();
        rig.run(1500.0 / warp);
        // da/dt = −ρ (A / m) √(GM a)
        assert_within(RADIUS + 3e5 - semi_major_axis(&rig), 1500.0 * 1e-10 * 0.2 * (GM * (RADIUS + 3e5)).sqrt(), 0.01);
        assert_eq!((rig.get("probe").is_coasting(), rig.world().warp()), (coasts, warp));
    }
}

#[test]
fn a_decaying_orbit_ends_the_warp_on_entry_at_the_same_moment_at_any_warp() {
    let entries = [(false, 3e3), (true, 1e5)].map(|(is_far, warp)| {
        let probe = satellite("probe", RADIUS + 2.2e5, 0.0, "drag_area = 0.5\nobserver = true");
        let mut rig = Rig::new(is_far, 10.0, &format!("{EARTH}\nair = 'earth'"), &format!("{PLANET}{probe}"));
        rig.world().set_warp(warp).unwrap();
        assert!((0..2000).any(|_| rig.run(0.1).contains(&Event::Warped { warp: 1.0 })));
        assert_near(rig.get("probe").position().length() - RADIUS, 121e3, 1e3);
        rig.world().space_clock()
    });
    assert_near(entries[0], entries[1], 1.0);
}

#[test]
fn running_engines_end_the_warp_and_an_unwatched_burn_is_not_cut_short() {
    for observer in [true, false] {
        let keys = format!("observer = {observer}\ntank.fuel = 1\nthrusters = [{{ thrust = 1000, isp = 100 }}]");
        let mut rig = Rig::near(&format!("{EARTH}\nlive_radius = 500"), &satellite("probe", 7e6, 0.0, &keys));
        rig.world().set_warp(100.0).unwrap();
        rig.run(0.05);
        rig.control("probe", json!({"throttle": 1}));
        rig.run(2.0);
        assert_eq!((rig.world().warp(), rig.vehicle("probe").fuel), (if observer { 1.0 } else { 100.0 }, 0.0));
        let speed = (GM / 7e6).sqrt() + 980.665 * 1.1_f64.ln();
        assert_within(semi_major_axis(&rig) - 7e6, (2.0 / 7e6 - speed * speed / GM).recip() - 7e6, 0.002);
    }
}

#[test]
fn a_planned_hohmann_transfer_has_its_apsides_and_meets_its_target() {
    let (low, high) = (7e6, 2e7);
    let middle = (low + high) / 2.0_f64;
    let (kick, half) = ((GM / low).sqrt() * ((high / middle).sqrt() - 1.0), PI * (middle.powi(3) / GM).sqrt());
    let rate = |radius: f64| (GM / radius.powi(3)).sqrt();
    // The target is 5 km outside the transfer's apoapsis, and passes it at the same moment.
    let lead = rate(low) * 600.0 + PI - rate(high + 5e3) * (600.0 + half);
    for mut rig in Rig::both(EARTH, &(satellite("probe", low, 0.0, "") + &satellite("depot", high + 5e3, lead, ""))) {
        let (target, hash) = (Some(Target::Entity(rig.id("depot"))), rig.simulation.hash());
        let Prediction { legs, closest_approach, .. } = predict(&mut rig, &[prograde(600.0, kick)], target, None);
        assert_eq!(
            Vec::from_iter(legs.iter().map(|leg| (leg.ends_with, leg.is_planned))),
            [(LegEnd::Burn, false), (LegEnd::Horizon, true)]
        );
        let (periapsis, apoapsis, closest) =
            (legs[1].periapsis().unwrap(), legs[1].apoapsis().unwrap(), closest_approach.unwrap());
        assert_all_near([periapsis.distance, apoapsis.distance], [low, high], 1e-9);
        assert_all_near(
            [apoapsis.at.unwrap(), closest.at, legs[1].end],
            [600.0 + half, 600.0 + half, 600.0 + 2.0 * half],
            1e-6,
        );
        assert_near(closest.distance, 5e3, 0.5);
        assert_within(closest.speed, (GM / (high + 5e3)).sqrt() - ((GM / low).sqrt() + kick) * low / high, 1e-4);
        assert_eq!(rig.simulation.hash(), hash);
    }
}

#[test]
fn normal_and_radial_burns_and_a_burn_that_brings_a_body_down() {
    let mut rig =
        Rig::near(&format!("{EARTH}\nair = 'earth'"), &format!("{PLANET}{}", satellite("probe", 7e6, 0.0, "")));
    let legs = predict(&mut rig, &[Burn { normal: 30.0, radial: 40.0, ..Burn::default() }], None, None).legs;
    assert_close(legs[1].orbit.velocity - legs[0].orbit.velocity, dvec3(40.0, 30.0, 0.0), 1e-9);
    let last = predict(&mut rig, &[prograde(0.0, -300.0)], None, None).legs[1];
    assert_eq!((last.ends_with, last.periapsis().unwrap().at), (LegEnd::Surface, None));
    assert_near(last.orbit.after(last.end - last.start).position.length() - RADIUS, 121e3, 1e3);
}

#[test]
fn a_path_through_a_moons_sphere_of_influence_is_the_one_that_the_body_then_takes() {
    let (distance, low) = (3.844e8_f64, 7e6_f64);
    let half = PI * ((distance + low).powi(3) / 8.0 / GM).sqrt();
    let angle = PI + 0.07 - half * (GM / distance.powi(3)).sqrt();
    let [position, velocity] = [DVec3::X * distance, DVec3::NEG_Z * (GM / distance).sqrt()]
        .map(|it| (DQuat::from_rotation_y(angle) * it).to_array());
    let moon = format!(
        "[[space]]\nname = 'moon'\ngm = 4.9e12\nmotion = 'orbit'\nday = 2.36e6\nposition = {position:?}\nvelocity = {velocity:?}\n"
    );
    let mut rig = Rig::near(EARTH, &format!("{moon}{}", satellite("probe", low, 0.0, "")));
    let kick = (GM / low).sqrt() * ((2.0 * distance / (distance + low)).sqrt() - 1.0);
    let moon = rig.world().space("moon").unwrap().id();
    let Prediction { legs, closest_approach, .. } =
        predict(&mut rig, &[prograde(0.0, kick)], Some(Target::Space(moon)), Some(2.0 * half));
    assert_eq!(
        Vec::from_iter(legs.iter().map(|leg| leg.ends_with)),
        [LegEnd::Burn, LegEnd::Encounter, LegEnd::Escape, LegEnd::Horizon]
    );
    let (periapsis, closest) = (legs[2].periapsis().unwrap(), closest_approach.unwrap());
    assert_eq!((legs[2].space, legs[2].apoapsis()), (moon, None));
    assert_all_near([closest.distance, closest.at], [periapsis.distance, periapsis.at.unwrap()], 1e-7);

    rig.act("probe", |world, id| world.apply_impulse(id, DVec3::NEG_Z * 10.0 * kick, DVec3::ZERO));
    let mut crossings = Vec::new();
    while rig.world().space_clock() < legs[3].end {
        // Each crossing ends the warp.
        rig.world().set_warp(1e6).unwrap();
        if run(&mut rig.simulation, 1).iter().any(|event| matches!(event, Event::Transferred { .. })) {
            crossings.push(rig.world().space_clock());
        }
    }
    assert_all_near(crossings.try_into().unwrap(), [legs[2].start, legs[2].end], 1e-6);
    let expected = legs[3].orbit.after(rig.world().space_clock() - legs[3].start);
    assert_close(rig.get("probe").position(), expected.position, 50.0);
}

#[test]
fn a_plan_and_its_path_keep_within_their_limits() {
    // A buoy lies on the orbit, so the path enters it and leaves it on every lap.
    let buoy = "[[space]]\nname = 'buoy'\nposition = [-7e6, 0, 0]\nradius = 2e3\n";
    let mut rig = Rig::near(EARTH, &format!("{buoy}{}", satellite("probe", 7e6, 0.0, "")));
    let legs = predict(&mut rig, &[prograde(0.0, 0.0); MAX_BURNS], None, Some(1e12)).legs;
    assert_eq!((legs.len(), legs[MAX_LEGS - 1].ends_with), (MAX_LEGS, LegEnd::Limit));
    let (probe, mut plans) = (rig.id("probe"), [FlightPlan::default(), FlightPlan::default()]);
    (plans[0].burns, plans[1].seconds) = (vec![Burn::default(); MAX_BURNS + 1], Some(1.01e12));
    assert!(plans.iter().all(|plan| rig.world().predict(probe, plan).is_err()));

    let mut rig =
        Rig::near(EARTH, &format!("{}{}", buoy.replace("-7e6, 0", "0, 7e6"), satellite("probe", 7e6, 0.0, "")));
    let legs = predict(&mut rig, &[], None, Some(1e12)).legs;
    assert!(legs[0].ends_with == LegEnd::Limit && (1e6..1e9).contains(&legs[0].end), "{legs:?}");
}

#[test]
fn craft_that_dock_unobserved_move_as_one() {
    let craft = |name, mass, [x, y]: [f64; 2], closing, up| {
        format!(
            "[[entity]]\nname = '{name}'\nshape.box = 2\nbody = 'dynamic'\nmass = {mass}\nposition = [{x}, {y}, 0]\n\
            velocity = [0, {closing}, -7546]\ndocking_port = {{ position = [0, {up}, 0], direction = [0, {up}, 0] }}\n"
        )
    };
    let scene = craft("a", 1000, [7e6, 0.0], 0.0, 1) + &craft("b", 3000, [7e6 + 0.1, 5.0], -0.4, -1);
    let [watched, unwatched] = ["", "live_radius = 100"].map(|keys| {
        let observer = "[[entity]]\nobserver = true\nposition = [0, 1e7, 0]\n";
        let mut rig = Rig::near(&format!("gm = 3.986e14\n{keys}"), &format!("{scene}{observer}"));
        assert!(rig.run(8.0).iter().any(|event| matches!(event, Event::Docked { .. })));
        let [a, b] = ["a", "b"].map(|name| rig.get(name));
        assert_close(b.velocity() - a.velocity(), a.spin().cross(b.position() - a.position()), 1e-5);
        a.spin()
    });
    assert_close(unwatched, watched, 0.02 * watched.length());
}
