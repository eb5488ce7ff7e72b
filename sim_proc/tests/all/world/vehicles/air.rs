//! The air, and what it does to bodies, wings and parachutes.

use std::f64::consts::PI;

use farfield_sim::world::ParachuteState;

use super::*;

/// Heights in km, with the density, the pressure, the temperature and the speed of sound of the 1976 standard atmosphere.
/// They are from the Python package `ambiance`.
const STANDARD: [[f64; 5]; 17] = [
    [-2.0, 1.47816e+00, 1.27783e+05, 301.154, 347.888],
    [0.0, 1.22500e+00, 1.01325e+05, 288.150, 340.294],
    [1.0, 1.11166e+00, 8.98763e+04, 281.651, 336.435],
    [5.0, 7.36429e-01, 5.40483e+04, 255.676, 320.545],
    [9.0, 4.67063e-01, 3.08007e+04, 229.733, 303.848],
    [11.0, 3.64801e-01, 2.26999e+04, 216.774, 295.154],
    [15.0, 1.94755e-01, 1.21118e+04, 216.650, 295.069],
    [20.0, 8.89096e-02, 5.52929e+03, 216.650, 295.069],
    [25.0, 4.00838e-02, 2.54921e+03, 221.552, 298.389],
    [32.0, 1.35551e-02, 8.89060e+02, 228.490, 303.025],
    [40.0, 3.99566e-03, 2.87142e+02, 250.350, 317.189],
    [47.0, 1.49651e-03, 1.15850e+02, 269.684, 329.210],
    [50.0, 1.02688e-03, 7.97789e+01, 270.650, 329.799],
    [60.0, 3.09676e-04, 2.19585e+01, 247.021, 315.073],
    [70.0, 8.28280e-05, 5.22085e+00, 219.585, 297.061],
    [75.0, 3.99208e-05, 2.38812e+00, 208.399, 289.396],
    [80.0, 1.84579e-05, 1.05246e+00, 198.639, 282.538],
];

fn ball(keys: &str) -> String {
    format!("[[entity]]\nname = 'ball'\nbody = 'dynamic'\n{keys}\n")
}

#[test]
fn the_air_is_the_standard_atmosphere_over_flat_ground_and_over_a_planet() {
    for (rest, ground, up) in [("", DVec3::ZERO, DVec3::Y), ("[planet]\nradius = 6371e3", DVec3::X * 6371e3, DVec3::X)]
    {
        for mut rig in Rig::both("air = 'earth'", rest) {
            let space = rig.space;
            for [height, expected @ ..] in STANDARD {
                let air = rig.world().air_at(space, ground + up * height * 1e3).unwrap().unwrap();
                let actual = [air.density, air.pressure, air.temperature, air.speed_of_sound];
                actual.into_iter().zip(expected).for_each(|(actual, expected)| assert_within(actual, expected, 1e-3));
            }
            assert_eq!(rig.world().air_at(space, ground + up * 1001e3).unwrap(), None);
        }
    }
}

#[test]
fn a_table_of_air_falls_exponentially_between_its_rows_and_a_game_reads_how_a_body_meets_it() {
    let table = "air = { gamma = 1.3, wind = [0, 0, 50], levels = [\
        { height = 0, density = 0.02, temperature = 210, pressure = 800 }, { height = 2e4, density = 0.005, temperature = 190, pressure = 200 }] }";
    for rig in Rig::both(table, &ball("shape.sphere = 1\nposition = [0, 1e4, 0]\nvelocity = [0, -30, -250]")) {
        let data = rig.simulation.world().air_data(rig.id("ball")).unwrap().unwrap();
        let (speed, sound) = (300_f64.hypot(30.0), (1.3_f64 * 400.0 / 0.01).sqrt());
        let expected = [0.01, 200.0, 0.005 * speed * speed, speed / sound, 0.1_f64.atan()];
        let actual = [data.air.density, data.air.temperature, data.dynamic_pressure, data.mach, data.angle_of_attack];
        actual.into_iter().zip(expected).for_each(|(actual, expected)| assert_within(actual, expected, 1e-9));
    }
}

#[test]
fn a_body_falls_at_its_terminal_speed_at_any_tick_rate() {
    // Each has its volume and its drag area. The coefficients of a sphere and of a cube are Hoerner's.
    let bodies = [
        ("shape.sphere = 0.5\ndrag_area = 2", PI / 6.0, 2.0),
        ("shape.sphere = 0.5", PI / 6.0, 0.47 * PI / 4.0),
        ("shape.box = 1", 1.0, 1.05),
    ];
    for ((keys, volume, area), (is_far, rate)) in
        bodies.into_iter().flat_map(|it| [(false, 60.0), (true, 60.0), (false, 2.0)].map(|how| (it, how)))
    {
        let mut rig = Rig::new(is_far, rate, EVEN_AIR, &ball(&format!("mass = 5\n{keys}")));
        rig.run(12.0);
        assert_within(-rig.get("ball").velocity().y, (2.0 * (5.0 - 1.2 * volume) * G / (1.2 * area)).sqrt(), 0.01);
    }
}

#[test]
fn a_feather_at_eight_kilometres_a_second_slows_as_it_should_at_any_tick_rate() {
    for rate in [1.0, 7.0, 60.0, 1000.0] {
        let feather = ball("shape.box = [0.02, 0.001, 0.1]\nmass = 1e-4\ndrag_area = 2e-3\nvelocity = [8000, 0, 0]");
        let mut rig = Rig::new(false, rate, &format!("{WEIGHTLESS}\n{EVEN_AIR}"), &feather);
        rig.run(2.0);
        // With k = ρA / 2m, the speed is v / (1 + kvt), and the distance is ln(1 + kvt) / k.
        let slowing = 1.0_f64 + 12.0 * 8000.0 * 2.0;
        assert_within(rig.get("ball").velocity().x, 8000.0 / slowing, 0.01);
        assert_within(rig.get("ball").position().x, slowing.ln() / 12.0, 0.02);

        let tumbling = ball(
            "shape.box = [0.02, 0.001, 0.1]\nmass = 1e-4\nypr = [20, 30, 40]\nspin = [900, 0, 300]\nvelocity = [8000, 0, 0]",
        );
        let speeds = Rig::new(false, rate, EVEN_AIR, &tumbling).record(4.0, |rig| rig.get("ball").velocity().length());
        assert!(
            greatest(speeds.clone()) < 8000.0 && greatest(speeds[speeds.len() / 2..].iter().copied()) < 8.0,
            "at {rate} Hz"
        );
    }
}

#[test]
fn a_balloon_rises_to_where_the_air_is_as_light_as_it_is_and_drifts_with_the_wind() {
    // The standard atmosphere has 1.11166 kg/m³ at 1 km.
    let balloon =
        ball(&format!("shape.sphere = 5\nmass = {}\nposition = [0, 960, 0]\ndrag = 0.02", 1.11166 * PI * 500.0 / 3.0));
    let mut rig = Rig::new(true, 4.0, "air = 'earth'", &balloon);
    rig.run(700.0);
    assert_near(rig.get("ball").position().y, 1000.0, 2.0);

    let mut rig = Rig::near(&format!("{WEIGHTLESS}\n{EVEN_AIR}"), &ball("shape.sphere = 1\nmass = 1\ndrag_area = 5"));
    rig.run(3.0);
    rig.world().set_wind("root", DVec3::X * 10.0).unwrap();
    rig.run(5.0);
    assert_within(10.0 - rig.get("ball").velocity().x, 10.0 / (1.0 + 3.0 * 10.0 * 5.0), 0.01);
}

/// The figures are from JSBSim 1.3.3, with its standard atmosphere, `simulation/gravity-model` 0 and a step of 1 ms. The
/// model has one force: a drag of `aero/qbar-psf` times the area. It starts on the equator, and the shell flies east. Each
/// row is the seconds, the height, the metres east over the ground and the speed through the air.
#[test]
fn a_dropped_sphere_and_a_shell_fly_as_they_do_in_jsbsim() {
    let sphere = [[10.0, 8523.85, 0.23, 93.12], [30.0, 5386.77, 4.75, 197.1], [45.0, 2382.0, 11.53, 196.33]];
    let shell = [[20.0, 5353.2, 6985.21, 305.52], [45.0, 5225.39, 13058.39, 243.89], [65.0, 1359.32, 16770.35, 297.7]];
    let flights = [
        ("mass = 14.59\ndrag_area = 0.00857\nposition = [6387137, 0, 0]", sphere),
        ("mass = 43\ndrag_area = 0.0056\nposition = [6378137, 0, 0]\nvelocity = [480, 0, -480]", shell),
    ];
    for ((keys, rows), parent) in flights.into_iter().flat_map(|it| ["root", "far"].map(|parent| (it, parent))) {
        let scene = format!(
            "world = {{ gravity = [0, 0, 0], tick_rate = 20 }}\n[[space]]\nname = 'far'\ncell = [390625000000000000, 0, 0]\nradius = 1e12\n\
             [[space]]\nname = 'earth'\nparent = '{parent}'\nradius = 1e9\ngm = 3.986004418e14\nday = 86164.1\nair = 'earth'\n\
             planet = {{ radius = 6378137, continents.height = 0, mountains.height = 0 }}\n{}",
            ball(&format!("space = 'earth'\nshape.sphere = 0.07\ncollides_with = []\n{keys}"))
        );
        let (mut rig, mut now) = (Rig { simulation: start::<()>(&scene), space: "earth", rate: 20.0 }, 0.0);
        for [seconds, height, east, speed] in rows {
            rig.run(seconds - std::mem::replace(&mut now, seconds));
            let (position, velocity) = (rig.get("ball").position(), rig.get("ball").velocity());
            assert_within(position.length() - 6_378_137.0, height, 0.003);
            assert_near((-position.z).atan2(position.x) * 6_378_137.0, east, 0.05 + 0.003 * east);
            assert_within(velocity.length(), speed, 0.003);
        }
    }
}

const GLIDER: &str = "[[entity]]\nname = 'glider'\nbody = 'dynamic'\nshape.box = [0.1, 0.1, 1]\nmass = 300\ninertia = [600, 2000, 1500]\n\
    drag_area = 0.1\nvelocity = [0, -1, -28]\nwings = [\n\
    { area = 12, span = 15, drag = 0.01, ypr = [0, 5, 0], aileron = 5 }, { area = 1.5, position = [0, 0, 4], drag = 0, elevator = 10 },\n\
    { area = 1, position = [0, 0, 4], ypr = [0, 0, 90], drag = 0, rudder = 10 }]\n";

#[test]
fn a_trimmed_glider_glides_at_its_lift_over_its_drag() {
    // Its wing is at its centre of mass, so its tail carries nothing, and the wing meets the air at its incidence.
    let aspect = 15.0 * 15.0 / 12.0;
    let lift = 2.0 * PI * aspect / (aspect + 2.0) * 5_f64.to_radians();
    let drag = 0.01 + lift * lift / (PI * aspect) + 0.1 / 12.0;
    for (is_far, rate) in [(false, 60.0), (true, 60.0), (false, 10.0)] {
        let mut rig = Rig::new(is_far, rate, EVEN_AIR, GLIDER);
        rig.run(150.0);
        let before = rig.get("glider").position();
        rig.run(150.0);
        let travel = rig.get("glider").position() - before;
        assert_within(travel.z / travel.y, lift / drag, 0.02);
        assert_within(travel.length() / 150.0, (2.0 * 300.0 * G / (1.2 * 12.0 * lift.hypot(drag))).sqrt(), 0.02);
    }
}

#[test]
fn control_surfaces_turn_a_glider_as_asked_and_a_wing_stalls() {
    for (control, axis) in [("pitch", DVec3::X), ("yaw", DVec3::NEG_Y), ("roll", DVec3::NEG_Z)] {
        let mut rig = Rig::near(EVEN_AIR, GLIDER);
        rig.control("glider", json!({control: 1}));
        rig.run(0.3);
        let spin = rig.get("glider").spin();
        assert!(spin.dot(axis) > 0.1 && spin.normalize().dot(axis) > 0.8, "{control} gives {spin}");
    }
    let lift_at = |degrees: f64| {
        let wing = format!(
            "shape.sphere = 0.1\nmass = 1e7\ndrag_area = 0\nvelocity = [0, 0, -50]\nwings = [{{ area = 6, ypr = [0, {degrees}, 0] }}]"
        );
        let mut rig = Rig::near(&format!("{WEIGHTLESS}\n{EVEN_AIR}"), &ball(&wing));
        rig.run(0.05);
        rig.get("ball").velocity().y / 0.05 * 1e7 / (0.6 * 2500.0 * 6.0)
    };
    assert_within(lift_at(14.0), 1.5 * PI * 14_f64.to_radians(), 0.01);
    assert!(lift_at(24.0) < lift_at(14.0) / 2.0);
}

#[test]
fn a_parachute_opens_at_its_height_and_brings_its_load_down_at_its_terminal_speed() {
    let keys = "shape.sphere = 0.1\nmass = 80\ndrag_area = 0\nposition = [0, 300, 0]\nparachute = { drag_area = 40, open_below = 200, position = [0, 0.1, 0] }";
    for mut rig in Rig::both(EVEN_AIR, &ball(keys)) {
        assert_eq!(rig.run(4.4), []);
        assert_eq!(rig.run(8.0), [Event::ParachuteOpened { entity: rig.id("ball") }]);
        assert_eq!(rig.vehicle("ball").parts[0].parachute, Some(ParachuteState::Open));
        let speed = (2.0 * 80.0 * G / (1.2 * 40.0)).sqrt();
        assert_within(-rig.get("ball").velocity().y, speed, 0.01);
        rig.act("ball", World::cut_parachute);
        rig.run(1.0);
        assert_within(-rig.get("ball").velocity().y, speed + G, 0.01);
    }
}
