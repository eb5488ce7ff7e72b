//! What the launcher does when a child dies, hangs or won't start.

use std::fs;

use farfield_shm::wire::control::Command;
use serde_json::Value;

use crate::harness::*;

fn lines_in(sandbox: &Sandbox, file: &str) -> Vec<String> {
    fs::read_to_string(sandbox.path(file)).unwrap_or_default().lines().map(String::from).collect()
}

#[test]
fn a_killed_simulation_resumes_without_being_given_a_save() {
    let sandbox = Sandbox::new();
    let run = sandbox.start(&["run", "ball.toml", "--headless", "--paused"]);
    sandbox.wait_for_world("the world", |_| true);
    sandbox.run(&["ctl", "step", "5000"]).expect(0, &[]);
    let before = sandbox.wait_for_world("the steps", |world| world.tick == 5000);

    signal(before.sim_pid, "KILL");
    let after = sandbox.wait_for_world("a new simulation", |world| world.sim_pid != before.sim_pid);
    assert!(after.tick >= 5000 && after.timeline == before.timeline && after.epoch > before.epoch, "{after:?}");
    run.end_with("INT").expect(0, &["sim was killed by signal 9"]);
}

#[test]
fn a_stopped_simulation_is_replaced_and_a_paused_one_is_not() {
    let sandbox = Sandbox::new();
    let run = sandbox.start(&["run", "ball.toml", "--headless", "--hang-timeout", "4"]);
    let control = Sandbox::new();
    let idle = control.start(&["run", "ball.toml", "--headless", "--hang-timeout", "4", "--paused"]);
    control.wait_for_world("the idle world", |_| true);

    let first = sandbox.wait_for_world("ticks", |world| world.tick > 60).sim_pid;
    signal(first, "STOP");
    run.wait_for_log("sim hung for 4 s");
    sandbox.wait_for_world("a new simulation", |world| world.sim_pid != first);
    assert!(!is_running(first));
    run.end_with("TERM").expect(0, &[]);
    assert!(!idle.end_with("TERM").expect(0, &[]).stderr.contains("hung"));
}

#[test]
fn a_simulation_that_crashes_at_every_start_is_given_up_with_its_last_output() {
    for (ending, told) in [("exit 3", "status 3"), ("kill -s ILL $$", "signal 4"), ("exit 0", "status 0")] {
        let sandbox = Sandbox::new();
        sandbox.script("game", &format!("ulimit -c 0; echo start >> starts; echo out of cheese >&2; {ending}"));
        let phrases = ["[sim] out of cheese", "again in 100 ms", "again in 800 ms", "gave up on sim after 5 tries"];
        let log = sandbox.run(&["run", "--headless", "--sim", "./game"]).expect(1, &phrases).stderr;
        assert!(log.ends_with(&format!("{told}. Its last output:\n    out of cheese\n")), "{log}");
        assert_eq!(lines_in(&sandbox, "starts").len(), 5);
        sandbox.assert_no_leftovers();
    }
}

#[test]
fn bad_input_ends_the_run_at_once_with_status_2() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.toml", "[[entity]]\nshape = { sphere = 1 }\npositon = [0, 0, 0]\n");
    let log = sandbox.run(&["run", "bad.toml", "--headless"]).expect(2, &["bad.toml", "position"]).stderr;
    assert!(!log.contains("again"), "{log}");

    sandbox.write("text", "not a program");
    for (flag, command, told) in [
        ("--sim", "./absent", "can't find the program"),
        ("--renderer", "text", "write ./text"),
        ("--sim", "./text", "couldn't be started"),
        ("--renderer", "./text", "couldn't be started"),
        ("--renderer", "sh 'unclosed", "missing closing quote"),
        ("--sim", " ", "names no program"),
    ] {
        sandbox.run(&["run", "ball.toml", flag, command]).expect(2, &[told]);
    }
}

#[test]
fn other_programs_run_as_typed_and_get_their_settings_by_environment() {
    let sandbox = Sandbox::new();
    sandbox.script("my game", r#"echo "$#|$1|$2|$FARFIELD_SCENE|$FARFIELD_SAVE"; exec "$FARFIELD" sim"#);
    sandbox.script("viewer", r#"echo "$FARFIELD_NAME"; until "$FARFIELD" inspect --json > seen; do :; done"#);
    let sim = "'./my game' 'two words' $HOME";
    let args = ["run", "ball.toml", "--name", "lobby", "--save", "kept", "--sim", sim, "--renderer", "./viewer"];
    sandbox.run(&args).expect(0, &["[sim] 2|two words|$HOME|ball.toml|kept\n", "[render] lobby\n"]);
    let seen: Value = serde_json::from_str(&lines_in(&sandbox, "seen")[0]).unwrap();
    assert_eq!(seen["counts"]["entities"], 1);
}

#[test]
fn a_killed_renderer_is_restarted_and_disturbs_nothing() {
    let sandbox = Sandbox::new();
    sandbox.script("viewer", r#"echo $$ >> "$1"; exec sleep 600"#);
    let run = sandbox.start(&["run", "ball.toml", "--renderer", "./viewer a", "--renderer", "./viewer b"]);
    let before = sandbox.wait_for_world("the world", |_| true);
    wait_until("both renderers", || lines_in(&sandbox, "a").len() + lines_in(&sandbox, "b").len() == 2);

    signal(lines_in(&sandbox, "a")[0].parse().unwrap(), "KILL");
    wait_until("a new renderer", || lines_in(&sandbox, "a").len() == 2);
    let after = sandbox.wait_for_world("more ticks", |world| world.tick > before.tick + 10);
    assert_eq!((after.sim_pid, after.epoch), (before.sim_pid, before.epoch));
    assert_eq!(lines_in(&sandbox, "b").len(), 1);
    run.end_with("INT").expect(0, &["render 1 was killed"]);
}

#[test]
fn the_world_outlasts_a_renderer_that_always_crashes() {
    let sandbox = Sandbox::new();
    let run = sandbox.start(&["run", "ball.toml", "--renderer", "sh -c 'echo no luck; exit 1'"]);
    run.wait_for_log("gave up on render after 5 tries");
    run.wait_for_log("    no luck");
    let tick = sandbox.wait_for_world("the world", |_| true).tick;
    sandbox.wait_for_world("more ticks", |world| world.tick > tick + 10);
    run.end_with("INT").expect(0, &[]);
}

#[test]
fn stopping_the_simulation_ends_the_whole_run() {
    let sandbox = Sandbox::new();
    let run = sandbox.start(&["run", "ball.toml", "--renderer", "sleep 600"]);
    sandbox.wait_for_world("the world", |_| true);
    let children = wait_for("both children", || Some(children_of(run.pid())).filter(|children| children.len() == 2));
    sandbox.connect().unwrap().call::<Value>(Command::Stop).unwrap();
    run.finish().expect(0, &[]);
    assert!(!children.into_iter().any(is_running));
}

#[test]
fn a_second_world_of_one_name_is_refused_naming_the_first() {
    let sandbox = Sandbox::new();
    let run = sandbox.start(&["run", "ball.toml", "--headless"]);
    let first = sandbox.wait_for_world("the world", |_| true);
    for second in [&["sim", "ball.toml"][..], &["run", "ball.toml", "--headless"]] {
        sandbox.run(second).expect(2, &[&format!("process {}", first.sim_pid), "--name"]);
    }
    sandbox.run(&["run", "ball.toml", "--headless", "--name", "other", "--ticks", "2"]).expect(0, &[]);
    assert_eq!(sandbox.wait_for_world("the first world", |_| true).epoch, first.epoch);
    run.end_with("INT").expect(0, &[]);
}
