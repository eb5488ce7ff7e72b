//! `farfield sim`, `inspect` and `ctl`, as a script would use them.

use serde_json::json;

use super::{report, sandbox, start, triangle_model, words};
use crate::harness::wait_until;

#[test]
fn sim_reports_where_free_fall_ends() {
    let sandbox = sandbox();
    sandbox.write(
        "fall.toml",
        "[[entity]]\nname = 'stone'\nshape = { sphere = 1 }\nbody = 'dynamic'\nposition = [4e7, 100, 0]",
    );
    for _ in 0..3 {
        let end = report(&sandbox, "sim fall.toml --ticks 120 --unpaced");
        assert_eq!((&end["tick"], &end["spaces"]), (&json!(120), &json!({})));
        assert_eq!([&end["counts"]["entities"], &end["counts"]["live"], &end["counts"]["frozen"]], [1, 1, 0]);
        assert!(end["hash"].is_string() && end["tick_ms"]["p99"].as_f64() >= end["tick_ms"]["median"].as_f64());
        let stone = &end["entities"]["stone"];
        assert_eq!(
            (&stone["space"], &stone["frozen"], &stone["position"][0]),
            (&json!("root"), &json!(false), &json!(4e7))
        );
        assert!((stone["velocity"][1].as_f64().unwrap() + 2.0 * 9.81).abs() < 1e-6, "{stone}");
        assert!((stone["position"][1].as_f64().unwrap() - (100.0 - 2.0 * 9.81)).abs() < 0.2, "{stone}");
    }
    assert_eq!(report(&sandbox, "sim fall.toml --ticks 0")["tick"], 0);
    assert_eq!(sandbox.leftovers(), Vec::<std::path::PathBuf>::new());
}

#[test]
fn a_paced_world_never_runs_ahead_of_the_clock() {
    let end = report(&sandbox(), "sim void.toml --ticks 65 --speed 2");
    assert!(end["seconds"].as_f64().unwrap() >= 0.49, "{end}");
}

#[test]
fn bad_flags_and_scenes_exit_with_2_and_make_no_save() {
    let sandbox = sandbox();
    sandbox.write("bad.toml", "[world]\ngravty = [0, 0, 0]");
    sandbox.run(&words("sim bad.toml --save save")).expect(2, &["bad.toml", "gravity"]);
    sandbox.run(&words("sim void.toml --threads 0 --save save")).expect(2, &["--threads"]);
    sandbox.run(&words("sim void.toml --speed nan --save save")).expect(2, &["speed"]);
    sandbox.run(&words("replay save")).expect(2, &["not a Farfield save"]);
    assert!(!sandbox.path("save").exists());
}

#[test]
fn inspect_describes_the_world_and_its_clients() {
    let sandbox = sandbox();
    sandbox.run(&["inspect"]).expect(1, &["no world named \"default\""]);
    let (sim, mut line) = start(&sandbox, "sim pile.toml --paused");
    line.ok(json!({"op": "hello", "kind": "renderer", "pid": 77, "version": 1}));
    line.step(3);
    let (world, manifest) = (report(&sandbox, "inspect"), farfield_shm::Manifest::read(&sandbox.world()).unwrap());
    assert_eq!((&world["tick"], &world["paused"], &world["sim_pid"]), (&json!(3), &json!(true), &json!(sim.pid())));
    assert_eq!((&world["epoch"], &world["segment"]), (&json!(manifest.epoch), &json!(manifest.segment.address)));
    assert_eq!(
        world["clients"],
        json!([{"pid": 77, "kind": "renderer", "player": null, "reading": null, "view": null}])
    );
    let text = sandbox.run(&["inspect"]).expect(0, &[]).stdout;
    assert!(text.contains("3 on timeline 0, paused") && text.contains("renderer, process 77"), "{text}");
}

#[test]
fn every_ctl_command_reaches_the_world() {
    let sandbox = sandbox();
    sandbox.write("sail.gltf", triangle_model(4));
    let (sim, mut line) = start(&sandbox, "sim void.toml --save save");
    let ctl = |command: &str| report(&sandbox, &format!("ctl {command}"))["result"].take();
    for command in [
        "pause",
        "reset --seed 5",
        "spawn name=crate shape.box=1,1,1 body=dynamic mass=4 position=-10,0,0",
        "spawn name=sail model=sail.gltf position=0,0,-9",
        "set crate velocity=-1,0,0 data.cargo=tea",
        "impulse crate -4,0,0",
        "force crate 0,256,0",
        "join ada",
        "input ada jump=true move_x=-1",
        "hud hello --player ada",
        "line 0,0,0 -1,1,1 --color 1,0,0",
        "add-joint probe hinge.anchor=0,0,0 hinge.axis=0,1,0",
        "notice hello",
        "speed 0.5",
        "journal off",
        "journal on",
        "save",
    ] {
        ctl(command);
    }
    let joint = &ctl("joints")["joints"][0]["id"];
    ctl(&format!("set-motor {joint} speed.speed=1 speed.max_force=10"));
    ctl(&format!("remove-joint {joint}"));
    let moved = &ctl("step 8 --get crate")["queries"][0];
    assert_eq!((&moved["velocity"], &moved["data"]), (&json!([-2.0, 1.0, 0.0]), &json!({"cargo": "tea"})));
    assert_eq!(ctl("cast-ray 1,1,0 0,0,-1")["entity"], ctl("get sail")["id"]);
    assert_eq!(ctl("cast-shape 0,9,0 0,-1,0 sphere=0.1")["entity"], ctl("get probe")["id"]);
    assert_eq!(ctl("players")["players"][0]["present"], true);
    ctl("leave ada");
    ctl("remove sail");
    assert_eq!(ctl("entities")["entities"].as_array().unwrap().len(), 2);
    assert_eq!((ctl("hash")["hash"].take(), line.now()), (line.hash(), (1, 8)));
    assert_eq!(ctl(r#"raw {"op":"inspect"}"#)["speed"], 0.5);

    sandbox.run(&words("ctl get nobody")).expect(2, &["nobody"]);
    sandbox.run(&words("ctl set crate velocty=1,0,0")).expect(2, &["velocty", "velocity"]);
    sandbox.run(&words("ctl command fly")).expect(2, &["fly"]);
    ctl("resume");
    let listener = sandbox.start(&words("ctl events joined --count 1"));
    wait_until("an event to be heard", || {
        line.ok(json!({"op": "join", "player": "bob"}));
        line.step(1);
        line.op("leave");
        !crate::harness::is_running(listener.pid())
    });
    assert_eq!(listener.finish().json()["event"], "joined");
    ctl("stop");
    sandbox.run(&words("replay save --verify")).expect(0, &[]);
    sim.finish().expect(0, &[]);
}

#[test]
fn a_ctl_step_finishes_across_a_restart_with_its_action_applied_once() {
    let sandbox = sandbox();
    let (sim, mut line) = start(&sandbox, "sim void.toml --paused --save save");
    let kick = r#"{"op":"impulse","entity":"probe","linear":[2,0,0]}"#;
    let ctl = sandbox.start(&["ctl", "step", "20000", "--action", kick, "--get", "probe", "--json", "--wait", "90"]);
    wait_until("the step to begin", || line.op("inspect")["tick"].as_u64() > Some(0));
    drop(sim);
    let _sim = sandbox.start(&words("sim --save save"));
    let reply = ctl.finish().expect(0, &["went away"]).json();
    assert_eq!((&reply["tick"], &reply["result"]["queries"][0]["velocity"]), (&json!(20_000), &json!([1.0, 0.0, 0.0])));
}
