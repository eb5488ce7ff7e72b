//! How spaces move: orbits, rotation and attachment to a hull.

use std::f64::consts::TAU;

use farfield_sim::serde_json::{self, Value};

use super::*;

fn around_the_earth(warp: f64, keys: &str) -> Simulation {
    start::<()>(&format!("world = {{ gm = {EARTH_GM:e}, warp = {warp:?} }}\n[[space]]\nname = 'probe'\n{keys}"))
}

#[test]
fn an_ellipse_is_at_its_apoapsis_after_half_a_period_and_back_after_a_thousand() {
    let (axis, eccentricity) = (2e7_f64, 0.6);
    let period = TAU * (axis.powi(3) / EARTH_GM).sqrt();
    let keys = format!("orbit = {{ semi_major_axis = {axis:e}, eccentricity = {eccentricity} }}");
    let mut simulation = around_the_earth(period * 3.0, &keys);
    run(&mut simulation, 10);
    let speed = (EARTH_GM / axis * (1.0 - eccentricity) / (1.0 + eccentricity)).sqrt();
    assert_close(origin_in(&simulation, "probe", "root").0, DVec3::NEG_X * axis * (1.0 + eccentricity), 1e-5);
    assert_close(origin_in(&simulation, "probe", "root").1, DVec3::Z * speed, 1e-8);

    simulation.world_mut().set_warp(999.5 * period * 60.0).unwrap();
    run(&mut simulation, 1);
    assert_close(origin_in(&simulation, "probe", "root").0, DVec3::X * axis * (1.0 - eccentricity), 1e-2);
}

#[test]
fn a_hyperbola_follows_keplers_equation_however_far_it_goes() {
    let (axis, eccentricity) = (1e7_f64, 1.8_f64);
    for anomaly in [0.01_f64, 1.0, 9.0] {
        let seconds = (eccentricity * anomaly.sinh() - anomaly) * (axis.powi(3) / EARTH_GM).sqrt();
        let keys = format!("orbit = {{ semi_major_axis = {:e}, eccentricity = {eccentricity} }}", -axis);
        let mut simulation = around_the_earth(seconds * 60.0, &keys);
        run(&mut simulation, 1);
        let across = (eccentricity * eccentricity - 1.0).sqrt() * anomaly.sinh();
        let expected = axis * DVec3::new(eccentricity - anomaly.cosh(), 0.0, -across);
        assert_close(origin_in(&simulation, "probe", "root").0, expected, 1e-12 * expected.length());
    }
}

#[test]
fn a_tilted_planet_turns_under_its_moon_and_leaves_its_orbit_alone() {
    let radius = (EARTH_GM * (86_400.0 / TAU).powi(2)).cbrt();
    let mut simulation = start::<()>(&format!(
        "world.warp = 21_600\n[[space]]\nname = 'earth'\ngm = {EARTH_GM:e}\ntilt = 30\nday = 86_400\n\
         [[space]]\nname = 'relay'\nparent = 'earth'\norbit.periapsis = {radius:?}"
    ));
    run(&mut simulation, 60);
    let turned = simulation.world().relate("earth", "root").unwrap();
    assert_close(turned.direction(DVec3::Y), DVec3::new(0.0, 0.75_f64.sqrt(), 0.5), 1e-14);
    assert_close(turned.direction(DVec3::X), DVec3::new(0.0, 0.5, -(0.75_f64.sqrt())), 1e-14);
    assert_close(origin_in(&simulation, "relay", "earth").0, DVec3::X * radius, 1e-6);
    assert_close(origin_in(&simulation, "relay", "earth").1, DVec3::ZERO, 1e-9);
    assert_close(simulation.world().relate("relay", "root").unwrap().spin, DVec3::ZERO, 1e-18);
}

#[test]
fn gravity_between_siblings_takes_one_path_whatever_the_warp_and_across_a_save() {
    let scene = |warp| {
        format!(
            "world.warp = {warp}\n[[space]]\nname = 'earth'\ngm = {EARTH_GM:e}\nposition = [1e20, 0, 0]\n\
             [[space]]\nname = 'comet'\nmotion = 'gravity'\ncell = [390_625_000_000_000_000, 0, 0]\n\
             position = [4e7, 0, 0]\nvelocity = [0, 900, -1200]"
        )
    };
    let (mut slow, mut fast) = (start::<()>(&scene(60_000)), start::<()>(&scene(6_000_000)));
    run(&mut slow, 150);
    let mut slow = reopened::<()>(&slow);
    run(&mut slow, 150);
    run(&mut fast, 3);
    assert_eq!(origin_in(&slow, "comet", "earth"), origin_in(&fast, "comet", "earth"));

    let mut kepler = around_the_earth(6e6, "motion = 'orbit'\nposition = [4e7, 0, 0]\nvelocity = [0, 900, -1200]");
    run(&mut kepler, 3);
    assert_close(origin_in(&fast, "comet", "earth").0, origin_in(&kepler, "probe", "root").0, 0.01);
}

#[test]
fn a_year_of_the_solar_system_ends_where_jpl_has_it() {
    let Some(path) = crate::content::samples("ephemeris") else { return };
    let file: Value = serde_json::from_slice(&std::fs::read(path.join("solar_system.json")).unwrap()).unwrap();
    let (bodies, [first, _, last]) = (file["bodies"].as_array().unwrap(), [0, 1, 2].map(|at| &file["epochs"][at]));
    let table = |body: &Value| {
        let Value::Object(state) = &first["states"][body["name"].as_str().unwrap()] else { panic!("{body}") };
        let (name, gm, position, velocity) = (&body["name"], &body["gm"], &state["position"], &state["velocity"]);
        format!(
            "[[space]]\nname = {name}\nmotion = 'gravity'\ngm = {gm}\nposition = {position}\nvelocity = {velocity}\n"
        )
    };
    let tables: String = bodies.iter().map(table).collect();
    let mut simulation = start::<()>(&format!("world.warp = {}\n{tables}", last["seconds_since_j2000"]));
    run(&mut simulation, 60);

    assert_eq!(bodies.len(), 11);
    for name in bodies.iter().map(|body| body["name"].as_str().unwrap()) {
        let jpl = serde_json::from_value(last["states"][name]["position"].clone()).unwrap();
        let residual = file["newtonian_residual_m"]["+1 year"][name].as_f64().unwrap();
        assert_close(origin_in(&simulation, name, "root").0, jpl, 1.5 * residual + 1_000.0);
    }
}

#[test]
fn a_space_stops_at_the_edge_of_the_grid_and_never_wraps() {
    let mut simulation =
        start::<()>("[[space]]\nname = 'runaway'\ncell = [9_223_372_036_854_775_800, 0, 0]\nvelocity = [30_000, 0, 0]");
    let runaway = space(&simulation, "runaway");
    assert_eq!(run(&mut simulation, 10), [Event::SpaceStopped { space: runaway }]);
    let placement = simulation.world().space(runaway).unwrap().placement();
    assert_eq!((placement.origin.cell.0[0], placement.velocity), (i64::MAX, DVec3::ZERO));
}

#[test]
fn a_warp_that_the_integrator_cannot_keep_up_with_is_lowered_and_told() {
    let moons = (1..=40)
        .map(|moon| format!("[[space]]\nname = 'm{moon}'\nmotion = 'gravity'\ngm = 1\norbit.periapsis = {moon}e7\n"));
    let mut simulation =
        start::<()>(&format!("world = {{ gm = {EARTH_GM:e}, warp = 1e10 }}\n{}", String::from_iter(moons)));
    let events = run(&mut simulation, 1);
    let (warp, clock) = (simulation.world().warp(), simulation.world().space_clock());
    assert!(events == [Event::Warped { warp }] && warp == clock * 60.0 && (1e4..1e9).contains(&warp), "{events:?}");
    assert_close(origin_in(&simulation, "m1", "root").0, on_circle(1e7, clock).0, 0.1);
}
