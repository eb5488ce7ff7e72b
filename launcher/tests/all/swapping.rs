//! `farfield renderers`: changing the renderers of a running launcher.

use serde_json::Value;

use crate::harness::*;

/// Runs `farfield renderers`, and returns the number and process id of each renderer afterwards.
#[track_caller]
fn renderers(sandbox: &Sandbox, args: &[&str]) -> Vec<(u64, Option<u32>)> {
    let answer = sandbox.run(&[&["renderers", "--json"], args].concat()).json();
    let entry = |it: &Value| (it["number"].as_u64().unwrap(), it["pid"].as_u64().map(|pid| pid as u32));
    answer["renderers"].as_array().unwrap().iter().map(entry).collect()
}

#[test]
fn renderers_are_added_restarted_replaced_and_removed_while_the_world_runs_on() {
    let sandbox = Sandbox::new();
    let run = sandbox.start(&["run", "ball.toml", "--renderer", "sleep 600"]);
    let before = sandbox.wait_for_world("the world", |_| true);
    let first = wait_for("the first renderer", || renderers(&sandbox, &[])[0].1);

    sandbox.script("elsewhere/viewer", r#"echo "$FARFIELD_NAME $SHADE" > started; exec sleep 600"#);
    let mut add = sandbox.command(&["renderers", "add", "./viewer"]);
    let added = Running::start(add.current_dir(sandbox.path("elsewhere")).env("SHADE", "blue")).finish().expect(0, &[]);
    assert!(added.stdout.contains("running") && added.stdout.contains("viewer"), "{}", added.stdout);
    let started = || std::fs::read_to_string(sandbox.path("elsewhere/started")).unwrap_or_default();
    wait_until("it to run in the caller's folder and environment", || started() == "default blue\n");

    let killed = renderers(&sandbox, &["list"])[1].1.unwrap();
    signal(killed, "KILL");
    let second = wait_for("its restart", || renderers(&sandbox, &[])[1].1.filter(|&pid| pid != killed));

    let [(1, Some(restarted)), kept] = renderers(&sandbox, &["restart", "1"])[..] else { panic!("there are two") };
    assert!(!is_running(first) && is_running(restarted) && kept == (2, Some(second)));

    let [_, (2, Some(replacement))] = renderers(&sandbox, &["replace", "2", "sleep 601"])[..] else { panic!("two") };
    assert!(!is_running(second) && is_running(replacement));

    assert_eq!(renderers(&sandbox, &["remove", "1"]), [(2, Some(replacement))]);
    assert_eq!(renderers(&sandbox, &["remove", "2"]), []);
    assert!(!is_running(restarted) && !is_running(replacement));

    let now = sandbox.wait_for_world("the world", |_| true);
    let after = sandbox.wait_for_world("more ticks", |world| world.tick > now.tick + 10);
    assert_eq!((after.sim_pid, after.epoch), (before.sim_pid, before.epoch));
    run.end_with("TERM").expect(0, &[]);
    sandbox.assert_no_leftovers();
}

#[test]
fn a_bad_order_is_explained_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run(&["renderers"]).expect(1, &["no launcher", "farfield run"]);
    let run = sandbox.start(&["run", "ball.toml", "--renderer", "sleep 600"]);
    sandbox.wait_for_world("the world", |_| true);
    let first = wait_for("the first renderer", || renderers(&sandbox, &[])[0].1);

    sandbox.script("broken", "echo no shaders; exit 3");
    sandbox
        .run(&["renderers", "replace", "1", "./broken"])
        .expect(1, &["nothing has changed", "status 3", "no shaders"]);
    sandbox.run(&["renderers", "add", "sh -c 'exit 2'"]).expect(2, &["nothing has changed"]);
    sandbox.run(&["renderers", "add", "./absent"]).expect(2, &["can't find the program"]);
    sandbox.run(&["renderers", "restart", "7"]).expect(2, &["no renderer 7"]);
    assert_eq!(renderers(&sandbox, &[]), [(1, Some(first))]);
    run.end_with("TERM").expect(0, &[]);
}

#[test]
fn a_headless_run_outlasts_the_window_that_it_is_given() {
    let sandbox = Sandbox::new();
    let run = sandbox.start(&["run", "ball.toml", "--headless"]);
    sandbox.wait_for_world("the world", |_| true);
    sandbox.script("window", "until rm close 2>/dev/null; do sleep 0.05; done");
    renderers(&sandbox, &["add", "./window"]);
    sandbox.write("close", "");
    wait_until("it to close", || renderers(&sandbox, &[]) == [(1, None)]);

    let reopened = renderers(&sandbox, &["restart", "1"])[0].1.unwrap();
    run.end_with("KILL");
    wait_until("it to go with the launcher", || !is_running(reopened));
}
