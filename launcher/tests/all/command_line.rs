//! The commands' arguments, output and exit statuses.

use serde_json::json;

use crate::harness::*;

#[test]
fn bad_usage_exits_with_status_2_and_says_what_is_wrong() {
    let sandbox = Sandbox::new();
    for (args, told) in [
        (&["inspcet"][..], "'inspect'"),
        (&["run", "--name", "../up"], "a world's name"),
        (&["run", "--headless", "--renderer", "true"], "cannot be used with"),
        (&["run", "--sim", "true", "--seed", "1"], "cannot be used with"),
        (&["run", "absent.toml", "--headless"], "absent.toml"),
        (&["check", "absent.glb"], "absent.glb"),
        (&["replay", "absent", "--verify"], "absent"),
        (&["replay", "absent", "--headless"], "absent"),
        (&["shot", "absent.toml", "out.png"], if cfg!(feature = "render") { "absent.toml" } else { "error" }),
    ] {
        assert_eq!(sandbox.run(args).expect(2, &[told]).stdout, "");
    }
    sandbox.assert_no_leftovers();
}

#[test]
fn check_describes_a_scene_in_a_folder_with_spaces_and_accents() {
    let sandbox = Sandbox::new();
    sandbox.write("mes scènes/cube.toml", "[[entity]]\nshape = { box = [2, 4, 6] }\nposition = [10, 0, 0]");
    let report = sandbox.run(&["check", "mes scènes/cube.toml", "--json"]).json();
    assert_eq!(report["triangles"], 12);
    assert_eq!(report["bounds"], json!({"min": [9.0, -2.0, -3.0], "max": [11.0, 2.0, 3.0]}));
}

#[test]
fn with_no_display_the_bare_command_says_so_and_runs_headless() {
    let sandbox = Sandbox::new();
    let run = sandbox.start(&[]);
    run.wait_for_log("running headless");
    let tick = sandbox.wait_for_world("the built-in scene", |world| world.counts.entities > 10).tick;
    sandbox.wait_for_world("more ticks", |world| world.tick > tick);
    run.end_with("INT").expect(0, &[if cfg!(feature = "render") { "display" } else { "server build" }]);
}

#[test]
fn long_runtime_and_temporary_folders_work() {
    let sandbox = Sandbox::new();
    let long = sandbox.path(&"a long name ".repeat(15));
    std::fs::create_dir(&long).unwrap();
    let start = |args| Running::start(sandbox.command(args).env("FARFIELD_RUNTIME_DIR", &long).env("TMPDIR", &long));
    let run = start(&["run", "ball.toml", "--headless"]);
    start(&["ctl", "--wait", "60", "stop"]).finish().expect(0, &[]);
    run.finish().expect(0, &[]);
    assert_eq!(std::fs::read_dir(&long).unwrap().count(), 0);
}

#[test]
fn a_run_can_be_verified_and_played_back_by_the_stock_simulation_or_a_game() {
    let sandbox = Sandbox::new();
    sandbox.run(&["run", "ball.toml", "--headless", "--save", "kept", "--ticks", "20"]).expect(0, &[]);
    sandbox.script("game", r#"echo "$FARFIELD_REPLAY $FARFIELD_VERIFY" >&2; exec "$FARFIELD" sim"#);
    sandbox.run(&["replay", "kept", "--verify"]).expect(0, &[]);
    sandbox.run(&["replay", "kept", "--verify", "--sim", "./game"]).expect(0, &["kept 1"]);
    sandbox.run(&["replay", "kept", "--headless", "--sim", "./game"]).expect(0, &["[sim] kept\n"]);
    sandbox.run(&["replay", "kept", "--headless"]).expect(0, &[]);
    sandbox.assert_no_leftovers();
}
