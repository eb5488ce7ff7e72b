//! Hot swapping of a game's program under `--watch`. Scripts stand in for builds.

use farfield_shm::wire::control::Inspection;

use crate::harness::*;

fn build(sandbox: &Sandbox, version: &str) {
    sandbox.script("game", &format!(r#"echo "this is {version}"; exec "$FARFIELD" sim"#));
}

/// Waits for the simulation that follows `before`, and checks that it has carried on from there.
#[track_caller]
fn successor(sandbox: &Sandbox, before: &Inspection, ticks_more: u64) -> Inspection {
    let first = sandbox.wait_for_world("another simulation", |world| world.sim_pid != before.sim_pid);
    assert!(first.tick >= before.tick && first.timeline == before.timeline, "{before:?} then {first:?}");
    sandbox.wait_for_world("its ticks", |world| world.tick >= first.tick + ticks_more)
}

#[test]
fn a_rebuilt_game_takes_over_and_a_broken_one_gives_way_to_the_last_that_worked() {
    let sandbox = Sandbox::new();
    build(&sandbox, "one");
    let run = sandbox.start(&["run", "ball.toml", "--watch", "--sim", "./game", "--renderer", "sleep 600"]);
    let mut world = sandbox.wait_for_world("ticks", |world| world.tick > 30);
    let renderer = |sim| children_of(run.pid()).into_iter().find(|&pid| pid != sim);
    let first_renderer = wait_for("the renderer", || renderer(world.sim_pid));

    build(&sandbox, "two");
    world = successor(&sandbox, &world, 150);
    for (status, fallbacks) in [(101, 1), (2, 2)] {
        sandbox.script("game", &format!("echo broken build >&2; exit {status}"));
        successor(&sandbox, &world, 1);
        world = sandbox.wait_for_world("the notice", |world| world.notice.contains("broken build"));
        assert_eq!(run.log().matches("[sim] this is two").count(), 1 + fallbacks);
    }

    build(&sandbox, "three");
    world = successor(&sandbox, &world, 1);
    assert_eq!((&*world.notice, renderer(world.sim_pid)), ("", Some(first_renderer)));
    let log = run.end_with("INT").expect(0, &["[sim] this is three"]).stderr;
    assert_eq!(log.matches("this is one").count(), 1);
    sandbox.assert_no_leftovers();
}

#[test]
fn without_watch_a_rebuild_changes_nothing() {
    let sandbox = Sandbox::new();
    build(&sandbox, "one");
    let run = sandbox.start(&["run", "ball.toml", "--headless", "--sim", "./game"]);
    let before = sandbox.wait_for_world("the world", |_| true);
    build(&sandbox, "two");
    assert_eq!(sandbox.wait_for_world("ticks", |world| world.tick > before.tick + 90).sim_pid, before.sim_pid);
    run.end_with("INT").expect(0, &[]);
}
