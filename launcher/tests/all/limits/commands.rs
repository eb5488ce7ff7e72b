//! Flags, and what the launcher allows its children.

use std::time::Instant;

use super::Edge::{Both, Past};
use super::{Counted, assert_names, capped, count, each, most, stated};
use crate::harness::{Running, Sandbox, is_running, signal, wait_until};

const FLAGS: &[Counted<String>] = &[
    ("shm::MAX_WORLD_NAME_BYTES", Both, |n| format!("sim ball.toml --ticks 1 --name {}", "x".repeat(n))),
    ("sim::MAX_THREADS", Past, |n| format!("sim ball.toml --ticks 1 --threads {n}")),
    ("sim::MAX_LOAD_DELAY_MS", Both, |n| format!("sim ball.toml --ticks 1 --load-delay {n}")),
    ("net::MAX_PLAYER_NAME_BYTES", Both, |n| format!("serve --addresses --player {}", "x".repeat(n))),
    ("launcher::MAX_RENDERERS", Past, |n| format!("run ball.toml{}", " --renderer true".repeat(n))),
];

#[test]
fn a_flag_past_its_limit_is_refused() {
    capped(256, 10, |sandbox| {
        let run = |line: String| sandbox.run(&Vec::from_iter(line.split(' ')));
        each(FLAGS, |&(limit, edge, line)| {
            assert_names(&run(line(count(limit) + 1)).expect(2, &[]).stderr, most(limit));
            if edge == Both {
                run(line(count(limit))).expect(0, &[]);
            }
        });
        for (end, outward) in stated("sim::MEMORY_BUDGET_RANGE").into_iter().zip([-1.0, 1.0]) {
            run(format!("sim ball.toml --ticks 1 --memory-budget {end}")).expect(0, &[]);
            run(format!("sim ball.toml --memory-budget {}", end + outward)).expect(2, &["from 1 KiB to"]);
        }
    });
}

/// Supervises a script as the simulation.
fn supervise(sandbox: &Sandbox, script: &str) -> Running {
    sandbox.script("game", script);
    sandbox.start(&["run", "ball.toml", "--headless", "--sim", "./game"])
}

/// A launcher whose simulation has worked for a second.
fn launch(sandbox: &Sandbox) -> Running {
    let run = sandbox.start(&["run", "ball.toml", "--headless"]);
    wait_until("the launcher", || sandbox.run(&["renderers"]).code == Some(0));
    sandbox.wait_for_world("some ticks", |world| world.tick > 60);
    run
}

/// Asserts that `wait` lasts for the limit's seconds. The cap keeps it from lasting for ever.
#[track_caller]
fn assert_lasts(limit: &str, wait: impl FnOnce()) {
    let started = Instant::now();
    wait();
    // A child's silence runs from its last word, which may be a moment before the wait.
    assert!(started.elapsed().as_secs_f64() > most(limit) * 0.9, "{limit} ran out early");
}

#[test]
fn a_long_line_is_passed_on_in_pieces_and_a_child_that_will_not_stop_is_killed() {
    capped(256, 10, |sandbox| {
        let piece = "x".repeat(count("launcher::MAX_LINE_BYTES"));
        let run = supervise(sandbox, &format!("trap '' TERM; echo {piece}y; exec sleep 600"));
        run.wait_for_log(&format!("[sim] {piece}\n[sim] y\n"));
        assert_lasts("launcher::SHORT_GRACE", || drop(run.end_with("TERM")));
    });
}

#[test]
fn a_request_to_the_launcher_with_too_large_an_environment_is_refused() {
    capped(256, 10, |sandbox| {
        let (run, limit) = (launch(sandbox), "launcher::MAX_ORDER_BYTES");
        // Each of these bytes takes four in the request.
        let bulk = (0..16).map(|at| (format!("BULK{at}"), "x".repeat(count(limit) / 64)));
        let refused = Running::start(sandbox.command(&["renderers", "add", "true"]).envs(bulk)).finish();
        assert_names(&refused.expect(2, &["environment"]).stderr, most(limit));
        sandbox.run(&["renderers"]).expect(0, &[]);
        run.end_with("TERM").expect(0, &[]);
    });
}

#[test]
#[ignore = "slow"]
fn a_child_that_is_killed_at_every_start_stays_down() {
    capped(256, 30, |sandbox| {
        supervise(sandbox, "echo >> starts; kill -s KILL $$").finish().expect(1, &["gave up"]);
        assert_eq!(std::fs::read(sandbox.path("starts")).unwrap().len(), count("launcher::MAX_KILLS"));
    });
}

#[test]
#[ignore = "slow"]
fn a_silent_simulation_is_restarted() {
    capped(256, 30, |sandbox| {
        let (run, silent) = (launch(sandbox), sandbox.wait_for_world("the world", |_| true).sim_pid);
        signal(silent, "STOP");
        assert_lasts("launcher::HANG_SECONDS", || wait_until("its end", || !is_running(silent)));
        sandbox.wait_for_world("another", |world| world.sim_pid != silent);
        run.end_with("TERM").expect(0, &[]);
    });
}

#[test]
#[ignore = "slow"]
fn a_simulation_that_is_too_slow_to_stop_is_killed() {
    capped(256, 30, |sandbox| {
        let run = supervise(sandbox, "trap '' TERM; \"$FARFIELD\" sim; exec sleep 600");
        sandbox.wait_for_world("some ticks", |world| world.tick > 60);
        assert_lasts("launcher::SIM_GRACE", || drop(run.end_with("TERM")));
    });
}

#[test]
#[ignore = "slow"]
fn a_launcher_that_does_not_answer_is_given_up() {
    capped(256, 30, |sandbox| {
        let (run, limit) = (launch(sandbox), "launcher::SWAP_TIMEOUT");
        sandbox.run(&["ctl", "pause"]).expect(0, &[]);
        signal(run.pid(), "STOP");
        assert_lasts(limit, || {
            let said = sandbox.command(&["renderers"]).output().unwrap().stderr;
            assert!(String::from_utf8_lossy(&said).contains(&format!("within {}s", most(limit))));
        });
    });
}

#[test]
#[ignore = "slow"]
fn the_wait_for_a_killed_launchers_children_ends() {
    capped(256, 30, |sandbox| {
        // A simulation that has the world, and a folder that is locked as if its launcher had been killed.
        let (_orphan, socket) = (super::start(sandbox, ""), sandbox.write("deserted/orders.sock", ""));
        let folder = std::fs::File::open(sandbox.path("deserted")).unwrap();
        folder.lock().unwrap();
        std::os::unix::fs::symlink(socket, sandbox.path("runtime/default/launcher")).unwrap();
        let run = || drop(sandbox.run(&["run", "ball.toml", "--headless"]).expect(2, &["the last launcher"]));
        assert_lasts("launcher::ORPHAN_PATIENCE", run);
    });
}
