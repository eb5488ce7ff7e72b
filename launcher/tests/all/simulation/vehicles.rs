//! Vehicles, air, water and predictions, by way of the control socket and `ctl`.

use serde_json::{Value, json};

use super::{report, sandbox, start, words};

const LAUNCH: &str = "
    world = { gm = 3.986e14, air = 'earth' }
    planet = { radius = 6371e3, sea = 10, continents.height = 0, mountains.height = 0 }
    [[entity]]
    name = 'rocket'
    body = 'dynamic'
    position = [0, 6771e3, 0]
    velocity = [7672, 0, 0]
    shape.box = 1
    mass = 100
    tank.fuel = 100
    parachute.drag_area = 9
    thrusters = [{ thrust = 980.665, isp = 100, direction = [1, 0, 0], stage = 1 }]";

#[test]
fn a_rocket_is_flown_read_and_predicted_with_ctl_and_the_flight_replays() {
    let sandbox = sandbox();
    sandbox.write("launch.toml", LAUNCH);
    let (sim, mut line) = start(&sandbox, "sim launch.toml --paused --save save");
    let ctl = |command: &str| report(&sandbox, &format!("ctl {command}"));
    let near = |value: &Value, expected: f64| {
        assert!((value.as_f64().unwrap() / expected - 1.0).abs() < 1e-3, "{value} for {expected}")
    };
    for command in [
        "set-controls rocket throttle=1",
        "set-controls rocket hold=still",
        "stage rocket",
        "set-fuel rocket 50",
        "set-wind 0,0,-4",
    ] {
        ctl(command);
    }
    line.step(60);
    let vehicle = line.ok(json!({"op": "vehicle", "entity": "rocket"}));
    assert_eq!(
        [&vehicle["controls"]["throttle"], &vehicle["controls"]["hold"], &vehicle["parts"][0]["parachute"]],
        [&json!(1.0), &json!("still"), &json!("packed")]
    );
    near(&vehicle["fuel"], 49.0);
    near(&line.ok(json!({"op": "air", "position": [6380e3, 0, 0]}))["density"], 0.467_063);
    near(&line.ok(json!({"op": "air", "entity": "rocket"}))["airspeed"], 7678.6);
    near(&line.ok(json!({"op": "water", "position": [6_371_004, 0, 0]}))["depth"], 6.0);
    ctl("water rocket");

    ctl("plan rocket --burn at=2,prograde=-200");
    let legs = line.ok(json!({"op": "predict", "entity": "rocket"}))["legs"].take();
    assert_eq!([&legs[0]["ends_with"], &legs[1]["ends_with"]], ["burn", "surface"]);
    near(&legs[1]["apoapsis"]["altitude"], 4e5);

    let before = line.hash();
    line.refused(
        json!({"op": "set_controls", "entity": "rocket", "controls": {"throtle": 1}}),
        "malformed",
        "`throttle`",
    );
    line.refused(json!({"op": "set_fuel", "entity": "rocket", "fuel": 101}), "invalid", "from 0 to 100 kg");
    line.refused(json!({"op": "plan", "entity": "rocket", "burns": [{"at": 9}, {"at": 3}]}), "invalid", "out of order");
    line.refused(json!({"op": "air"}), "malformed", "`position`");
    assert_eq!(line.hash(), before);
    ["open-parachute rocket", "cut-parachute rocket", "clear-plan rocket"]
        .into_iter()
        .for_each(|command| _ = ctl(command));
    line.step(5);
    line.op("stop");
    sim.finish().expect(0, &[]);
    sandbox.run(&words("replay save --verify")).expect(0, &[]);
}
