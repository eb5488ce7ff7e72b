//! The stock window as the launcher's child.

use farfield_shm::Reader;
use farfield_shm::wire::control::Inspection;

use crate::harness::*;

fn window_of(world: &Inspection) -> Option<u32> {
    world.clients.iter().find(|client| client.kind == "renderer").map(|client| client.pid)
}

/// A run with its window up, or `None` if the test is skipped.
fn start(sandbox: &Sandbox) -> Option<(Running, Xvfb)> {
    let xvfb = Xvfb::start()?;
    let run =
        Running::start(sandbox.command(&["run", "ball.toml", "--quality", "msaa=1"]).env("DISPLAY", &xvfb.display));
    let headless = || run.log().contains("running headless");
    sandbox.wait_for_world("the window", |world| window_of(world).is_some() || headless());
    if headless() {
        skip("a GPU adapter");
        return None;
    }
    Some((run, xvfb))
}

#[test]
fn a_window_that_is_stopped_for_ten_seconds_and_then_killed_disturbs_nothing() {
    let sandbox = Sandbox::new();
    let Some((run, _xvfb)) = start(&sandbox) else { return };
    let before = sandbox.wait_for_world("the window", |world| window_of(world).is_some());
    let window = window_of(&before).unwrap();

    signal(window, "STOP");
    let mut other = Reader::new(&sandbox.world());
    while other.wait(DEADLINE).expect("ticks go on").info.tick < before.tick + 600 {}
    signal(window, "KILL");

    let after = sandbox.wait_for_world("a new window", |world| window_of(world).is_some_and(|pid| pid != window));
    assert_eq!((after.sim_pid, after.epoch, other.stats().rejected), (before.sim_pid, before.epoch, 0));
    run.end_with("INT").expect(0, &[]);
}

#[test]
fn the_window_stays_while_the_simulation_restarts_and_goes_with_a_killed_launcher() {
    let sandbox = Sandbox::new();
    let Some((run, _xvfb)) = start(&sandbox) else { return };
    let before = sandbox.wait_for_world("the window", |world| window_of(world).is_some());

    signal(before.sim_pid, "KILL");
    let after = sandbox
        .wait_for_world("the window's return", |world| world.sim_pid != before.sim_pid && window_of(world).is_some());
    assert_eq!(window_of(&after), window_of(&before));

    run.end_with("KILL");
    wait_until("both children to end", || !is_running(after.sim_pid) && !window_of(&after).is_some_and(is_running));
}

#[test]
fn windows_that_are_added_to_a_headless_run_look_from_different_places_at_once() {
    let (sandbox, Some(xvfb)) = (Sandbox::new(), Xvfb::start()) else { return };
    let places = [("home", 0.0), ("away", 40_000_000.0)];
    let entity = |(name, x)| format!("[[entity]]\nname = '{name}'\nposition = [{x}, 0, 0]\nshape.box = 1\n");
    sandbox.write("two.toml", places.map(entity).concat());
    let run = sandbox.start(&["run", "two.toml", "--headless"]);
    sandbox.wait_for_world("the world", |_| true);
    for (name, _) in places {
        let mut add =
            sandbox.command(&["renderers", "add", "--", "--spectate", "--quality", "msaa=1", "--visit", name]);
        let added = Running::start(add.env("DISPLAY", &xvfb.display)).finish();
        if run.log().contains("no GPU adapter") {
            return skip("a GPU adapter");
        }
        added.expect(0, &[]);
    }
    sandbox.wait_for_world("a reading window at each place", |world| {
        let reading = || world.clients.iter().filter(|client| client.reading.is_some_and(|it| it.progress.read > 0));
        places.iter().all(|(_, x)| reading().filter_map(|it| it.view).any(|view| (view.position.x - x).abs() < 100.0))
    });
    run.end_with("TERM").expect(0, &[]);
}
