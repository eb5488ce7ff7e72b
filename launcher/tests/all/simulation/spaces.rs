//! Spaces, through the control socket, `ctl` and a save.

use farfield_shm::glam::DVec3;
use serde_json::{Value, json};

use super::{report, sandbox, start, words};

/// A station on a circle of 10,000 km at 1 km/s, with a crate in it, and a ship in deep space.
const SYSTEM: &str = r#"
world.gravity = [0, 0, 0]

[[space]]
name = "planet"
position = [1e20, 0, 0]
gm = 1e13

[[space]]
name = "station"
parent = "planet"
orbit.periapsis = 1e7
ypr = [90, 0, 0]
radius = 20

[[entity]]
name = "crate"
space = "station"
position = [0, 0, -19]
shape.box = 1
body = "dynamic"

[[entity]]
name = "ship"
velocity = [1e7, 0, 0]
shape.sphere = 2
body = "dynamic"
mass = 10
observer = true
"#;

#[track_caller]
fn assert_close(actual: &Value, expected: [f64; 3], tolerance: f64) {
    let vector: DVec3 = serde_json::from_value(actual.clone()).unwrap();
    assert!(vector.distance(expected.into()) <= tolerance, "{actual} is not {expected:?}");
}

#[test]
fn requests_speak_of_named_spaces_and_a_change_of_warp_replays_across_a_kill() {
    let sandbox = sandbox();
    sandbox.write("system.toml", SYSTEM);
    let (sim, mut line) = start(&sandbox, "sim system.toml --paused --save save");
    let ctl = |command: &str| report(&sandbox, &format!("ctl {command}"))["result"].take();

    let seen = ctl("convert station root position=0,0,-19 direction=0,0,-1");
    assert_eq!(seen["cell"][0], 390_625_000_000_039_062_i64);
    assert!((seen["offset"][0].as_f64().unwrap() - 147.0).abs() < 1e-9, "{seen}");
    assert_close(&seen["velocity"], [0.0, 0.0, -1_000.0], 1e-9);
    assert_close(&seen["direction"], [1.0, 0.0, 0.0], 1e-15);
    assert_eq!(line.get("crate")["universal"]["cell"], seen["cell"]);

    line.ok(json!({"op": "set", "entity": "crate", "space": "planet", "velocity": [30, 0, -1_000]}));
    assert_close(&line.get("crate")["velocity"], [0.0, 0.0, -30.0], 1e-9);
    let stepped = line.ok(json!({"op": "step", "ticks": 6, "events": ["transferred"]}));
    let [event] = &stepped["events"].as_array().unwrap()[..] else { panic!("{stepped}") };
    assert_eq!([&event["from"], &event["to"]], ["station", "planet"]);

    // The ship is in a space of its own by now, which no request or reply shows.
    assert_eq!(line.op("inspect")["spaces"], 4);
    line.ok(json!({"op": "impulse", "entity": "ship", "linear": [0, 10, 0]}));
    let ship = line.get("ship");
    assert_eq!((&ship["space"], &ship["velocity"]), (&json!("root"), &json!([1e7, 1.0, 0.0])));
    let hit = line.ok(json!({"op": "cast_ray", "origin": [1e6, 9, 0], "direction": [0, -1, 0], "reach": 50}));
    assert_close(&hit["point"], [1e6, 2.0, 0.0], 1e-6);
    line.ok(json!({"op": "set", "entity": "ship", "position": [0, 5, 0]}));
    assert_eq!(line.get("ship")["velocity"], ship["velocity"]);

    ctl("add-space name=depot parent=planet orbit.periapsis=2e7 radius=5");
    line.refused(json!({"op": "add_space", "name": "depot"}), "invalid", "already named `depot`");
    line.refused(json!({"op": "add_space", "name": "lost", "parent": "mars"}), "not_found", "mars");
    line.refused(json!({"op": "remove_space", "space": "station"}), "invalid", "scene's own");
    line.refused(json!({"op": "warp", "factor": 1e11}), "invalid", "from 0 to 1e10");
    assert_eq!(ctl("spaces")["spaces"]["depot"]["motion"], "orbit");
    ctl("remove-space depot");
    ctl("transfer crate station");
    assert_eq!(line.get("crate")["space"], "station");
    ctl("remove crate");
    ctl("warp 600");
    let hash = line.step(10);
    sim.end_with("KILL");

    let end = report(&sandbox, "sim system.toml --save save --ticks 16");
    assert_eq!((&end["hash"], &end["warp"]), (&hash, &json!(600.0)));
    let (sin, cos) = (100.1_f64 / 1e4).sin_cos();
    assert_close(&end["spaces"]["station"]["position"], [1e7 * cos, 0.0, -1e7 * sin], 1e-6);
    assert_close(&end["spaces"]["station"]["velocity"], [-1e3 * sin, 0.0, -1e3 * cos], 1e-9);
    sandbox.run(&words("replay save --verify")).expect(0, &[]);
}
