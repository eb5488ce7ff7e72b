//! Mass properties, layers and joints, by way of the control socket and `ctl`.

use farfield_shm::wire::control::Action;
use serde_json::{Value, json};

use super::{report, sandbox, start, words};

fn picked<const N: usize>(object: &Value, keys: [&str; N]) -> Value {
    keys.iter().map(|&key| object[key].clone()).collect()
}

#[test]
fn mass_properties_and_layers_are_set_read_back_and_replayed() {
    let sandbox = sandbox();
    let (sim, mut line) = start(&sandbox, "sim void.toml --paused --save save");
    let keys = ["mass", "centre_of_mass", "inertia", "layers", "collides_with"];
    let given = json!({"mass": 4, "centre_of_mass": [0, 0.5, 0], "inertia": [13, 10, 5], "layers": [31, 2], "collides_with": []});
    let read = json!([4.0, [0.0, 0.5, 0.0], [13.0, 0.0, 0.0, 0.0, 10.0, 0.0, 0.0, 0.0, 5.0], [2, 31], []]);
    let spawn = json!({"op": "spawn", "name": "new", "shape": {"box": 1}, "body": "dynamic", "position": [9, 0, 0]});
    for mut request in [spawn, json!({"op": "set", "entity": "probe"})] {
        request.as_object_mut().unwrap().extend(given.as_object().unwrap().clone());
        line.ok(request);
    }
    assert_eq!(["new", "probe"].map(|name| picked(&line.get(name), keys)), [read.clone(), read]);
    line.ok(json!({"op": "impulse", "entity": "probe", "linear": [0, 0, 26], "at": [0, 0, 0]}));
    assert_eq!(picked(&line.get("probe"), ["velocity", "spin"]), json!([[0.0, 0.0, 6.5], [-1.0, 0.0, 0.0]]));

    let ray =
        |layers| json!({"op": "cast_ray", "origin": [0, 9, 0], "direction": [0, -1, 0], "reach": 20, "layers": layers});
    assert_eq!((line.ok(ray([0, 1])), line.ok(ray([1, 2]))["distance"].take()), (Value::Null, json!(8.5)));
    let before = line.hash();
    line.refused(ray([0, 32]), "invalid", "from 0 to 31");
    for (key, value, cure) in [
        ("inertia", json!([1, 1, 3]), "the sum of the other two"),
        ("inertia", json!([1, 1]), "the 9 numbers"),
        ("collides_with", json!([-1]), "from 0 to 31"),
    ] {
        line.refused(json!({"op": "set", "entity": "probe", "mass": 9, key: value}), "invalid", cure);
    }
    assert_eq!(line.hash(), before);
    line.step(5);
    line.op("stop");
    sim.finish().expect(0, &[]);
    sandbox.run(&words("replay save --verify")).expect(0, &[]);
}

#[test]
fn a_velocity_and_a_spin_that_are_set_together_on_a_welded_part_read_back() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused");
    line.ok(json!({"op": "spawn", "name": "tail", "shape": {"box": 1}, "body": "dynamic", "position": [4, 0, 0]}));
    line.ok(json!({"op": "add_joint", "entity": "tail", "base": "probe", "joint": "fixed"}));
    line.ok(json!({"op": "set", "entity": "probe", "velocity": [1, 0, 0], "spin": [0, 0, 2]}));
    let motions = ["probe", "tail"].map(|name| picked(&line.get(name), ["velocity", "spin"]));
    assert_eq!(motions, [json!([[1.0, 0.0, 0.0], [0.0, 0.0, 2.0]]), json!([[1.0, 8.0, 0.0], [0.0, 0.0, 2.0]])]);
}

#[test]
fn a_joint_is_made_with_its_motor_and_limits_or_not_at_all() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused");
    let motor = json!({"speed": {"speed": 2.0, "max_force": 1000.0}});
    let request =
        |joint| json!({"op": "add_joint", "entity": "probe", "joint": joint, "motor": motor, "break_torque": 5e3});
    line.refused(request(json!({"ball": {"anchor": [0, 0, 0]}})), "invalid", "a hinge or a slider");
    line.refused(
        json!({"op": "add_joint", "entity": "probe", "base": "probe", "joint": "fixed"}),
        "invalid",
        "different",
    );
    assert_eq!(line.op("joints")["joints"], json!([]));

    line.ok(request(json!({"slider": {"axis": [1, 0, 0]}})));
    line.step(64);
    let joint = line.op("joints")["joints"][0].take();
    assert_eq!(picked(&joint, ["motor", "break_force", "break_torque"]), json!([motor, null, 5e3]));
    let [position, speed] = ["position", "speed"].map(|key| joint[key].as_f64().unwrap());
    assert!((position - 2.0).abs() < 0.03 && (speed - 2.0).abs() < 1e-3, "{joint}");

    // A client in Rust may still build the operation as 0.1.0 had it.
    line.ok(json!(Action::AddJoint { entity: "probe".into(), base: None, joint: "fixed".into() }));
}

#[test]
fn a_rope_reports_its_load_and_breaks_with_an_event() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim void.toml --paused");
    let rope = json!({"rope": {"anchor": [0, 0, 0], "base_anchor": [0, 3, 0], "length": 3}});
    let joint = line.ok(json!({"op": "add_joint", "entity": "probe", "joint": rope}))["joint"].take();
    line.ok(json!({"op": "set", "entity": "probe", "acceleration": [0, -10, 0]}));
    line.step(8);
    let listed = line.op("joints")["joints"][0].take();
    assert!((listed["force"][1].as_f64().unwrap() - 20.0).abs() < 0.2, "{listed}");

    line.ok(json!({"op": "set_break_limits", "joint": joint, "break_force": 19}));
    let events = line.ok(json!({"op": "step", "ticks": 4, "events": ["joint_broke"]}))["events"].take();
    assert_eq!(picked(&events[0], ["event", "joint", "entity", "base"]), json!(["joint_broke", joint, "#1", null]));
    assert!((events[0]["force"].as_f64().unwrap() - 20.0).abs() < 0.2, "{events}");
    assert_eq!(line.op("joints")["joints"], json!([]));
}

#[test]
fn ctl_has_words_for_mass_properties_layers_and_break_limits() {
    let sandbox = sandbox();
    let (_sim, _line) = start(&sandbox, "sim void.toml --paused");
    let ctl = |command: &str| report(&sandbox, &format!("ctl {command}"))["result"].take();
    ctl("set probe mass=3 centre_of_mass=0,0,1 inertia=2,2,2 layers=4 collides_with=0,4");
    assert_eq!(picked(&ctl("get probe"), ["mass", "layers", "collides_with"]), json!([3.0, [4], [0, 4]]));
    assert_eq!(ctl("cast-ray 0,9,0 0,-1,0 --layers 1,4")["distance"], 8.5);
    assert_eq!(ctl("cast-ray 0,9,0 0,-1,0 --layers 1"), Value::Null);

    let joint =
        ctl("add-joint probe slider.axis=0,1,0 --motor speed.speed=1 --motor speed.max_force=9 --break-force 50");
    let limits = || picked(&ctl("joints")["joints"][0], ["motor", "break_force", "break_torque"]);
    let motor = json!({"speed": {"speed": 1.0, "max_force": 9.0}});
    assert_eq!(limits(), json!([motor, 50.0, null]));
    ctl(&format!("set-break-limits {} --break-torque 6", joint["joint"]));
    assert_eq!(limits(), json!([motor, null, 6.0]));
}
