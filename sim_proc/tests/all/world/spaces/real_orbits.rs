//! Orbits about an oblate Earth, two-line element sets, and the date.

use farfield_sim::world::{FlightPlan, LegEnd};

use super::*;

const GM: f64 = 3.986_004_418e14;
const J2: f64 = 1.082_63e-3;
const RADIUS: f64 = 6_378_137.0;
const DAY: f64 = 86_400.0;
/// A slightly eccentric orbit, 400 km up and inclined by 51.6°.
const START: [DVec3; 2] = [DVec3::new(6_778_000.0, 0.0, 0.0), DVec3::new(20.0, 6_010.0, -4_763.0)];
const STATION: &str = "[[space]]\nname = 'station'\nradius = 1000\ntle = [
    '1 25544U 98067A   08264.51782528 -.00002182  00000-0 -11606-4 0  2927',
    '2 25544  51.6416 247.4627 0006703 130.5360 325.0288 15.72125391563537']\n";

/// Where something that begins at [`START`] is after a day, by Runge-Kutta steps of a second.
fn integrated() -> DVec3 {
    let slope = |[at, velocity]: [DVec3; 2]| {
        let (r, sine) = (at.length(), at.y / at.length());
        let bulge = 1.5 * J2 * (RADIUS / r).powi(2) * ((1.0 - 5.0 * sine * sine) * at + 2.0 * at.y * DVec3::Y);
        [velocity, -GM / r.powi(3) * (at + bulge)]
    };
    let step = |state: [DVec3; 2], _| {
        let ahead = |by: [DVec3; 2], share: f64| slope([0, 1].map(|it| state[it] + by[it] * share));
        let first = slope(state);
        let second = ahead(first, 0.5);
        let third = ahead(second, 0.5);
        let fourth = ahead(third, 1.0);
        [0, 1].map(|it| state[it] + (first[it] + 2.0 * (second[it] + third[it]) + fourth[it]) / 6.0)
    };
    (0..DAY as u32).fold(START, step)[0]
}

/// A body named `probe` and a space named `ship`, which begin at [`START`] and opposite it.
fn about_oblate_earth(world: &str) -> Simulation {
    let [position, velocity] = START.map(|it| it.to_array());
    let [opposite, reversed] = START.map(|it| (-it).to_array());
    start::<()>(&format!(
        "[world]\ngm = {GM:e}\nj2 = {J2}\nj2_radius = {RADIUS}\n{world}\n\
         [[entity]]\nname = 'probe'\nshape.box = 1\nbody = 'dynamic'\nposition = {position:?}\nvelocity = {velocity:?}\n\
         [[space]]\nname = 'ship'\nmotion = 'orbit'\nradius = 100\nposition = {opposite:?}\nvelocity = {reversed:?}"
    ))
}

/// Runs for a day at a warp, and checks the body and the space against the integration.
fn assert_right_after_a_day(world: &str, warp: f64, ticks_a_second: f64) {
    let mut simulation = about_oblate_earth(&format!("{world}\nwarp = {warp:?}\ntick_rate = {ticks_a_second}"));
    for _ in 0..(DAY / warp * ticks_a_second).round() as u64 {
        simulation.tick().unwrap();
    }
    assert_near(simulation.world().space_clock(), DAY, 1e-3);
    let probe = state_in(&simulation, named(&simulation, "probe"), "root").0;
    let (ship, expected) = (origin_in(&simulation, "ship", "root").0, integrated());
    assert_close(probe, expected, 100.0);
    assert_close(ship, -expected, 100.0);
}

#[test]
fn a_low_orbit_with_j2_is_right_after_a_day_at_a_high_warp_watched_or_not() {
    for world in ["", "live_radius = 100"] {
        assert_right_after_a_day(world, 10_000.0, 50.0);
    }
}

#[test]
fn a_low_orbit_with_j2_is_right_after_a_day_without_warp() {
    assert_right_after_a_day("", 1.0, 1.0);
}

#[test]
fn j2_a_prediction_about_it_and_an_element_set_keep_within_their_limits() {
    assert!(Scene::parse("world = { gm = 1e14, j2 = 0.11, j2_radius = 1e6 }").unwrap_err().to_string().contains("0.1"));
    let (mut simulation, mut plan) = (about_oblate_earth(""), FlightPlan::default());
    plan.seconds = Some(1e9);
    let probe = named(&simulation, "probe");
    let leg = simulation.world_mut().predict(probe, &plan).unwrap().legs.remove(0);
    assert!(leg.ends_with == LegEnd::Limit && (99.0..101.0).contains(&(leg.end / 5_553.0)), "{leg:?}");
    let late = format!("world.date = 2109-01-01\nplanet.ellipsoid = 'wgs84'\n{STATION}");
    assert!(Scene::parse(&late).unwrap_err().to_string().contains("tle"));
}

#[test]
fn the_station_and_the_sun_are_over_the_places_that_other_tools_give() {
    // In Earth-fixed axes at 13:00 UTC on 20 and 21 September 2008, from python-sgp4 and Astropy.
    let stations = [[-21_884.75, -5_353_364.26, -4_088_082.14], [-5_395_553.62, -1_326_008.56, 3_783_448.68]];
    let suns = [[0.957_781_2, -0.287_139_6, 0.014_353_6], [0.957_407_2, -0.288_642_1, 0.007_568_5]];
    let world = "[world]\ndate = 2008-09-20T15:00:00+02:00\nwarp = 10000\ntick_rate = 50\n";
    let mut simulation = start::<()>(&format!("{world}[planet]\nellipsoid = 'wgs84'\n{STATION}"));
    for expected in stations.into_iter().zip(suns) {
        let [station, sun] = <[[f64; 3]; 2]>::from(expected).map(|[x, y, z]| DVec3::new(x, z, -y));
        // Astropy also turns the Earth by the wander of its pole, which was 12 m.
        assert_close(origin_in(&simulation, "station", "root").0, station, 20.0);
        assert_close(-simulation.world().sun().unwrap().direction.as_dvec3(), sun, 3e-4);
        run(&mut simulation, 200);
        simulation = reopened::<()>(&simulation);
        run(&mut simulation, 232);
    }
}

#[test]
fn a_satellite_is_weightless_whatever_the_world_is() {
    let simulation =
        start::<()>(&format!("[[space]]\nname = 'earth'\nplanet.ellipsoid = 'wgs84'\n{STATION}parent = 'earth'"));
    assert_eq!(simulation.world().space("station").unwrap().gravity(), DVec3::ZERO);
}
