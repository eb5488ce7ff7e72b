//! The C renderer and the Python package, without a display.

use std::process::Command;

use crate::harness::*;

const CASES: u64 = 10;
/// The case that is showing when the simulation is killed.
const KILLED_IN: u64 = 4;

/// Steps the scene through its cases as a check passes them, and kills the simulation half way.
fn pass_conformance_through_a_kill(sandbox: &Sandbox, check: &mut Command) {
    let watching = Running::start(check);
    let run = sandbox.start(&["run", "conformance", "--headless", "--paused"]);
    for case in 0..CASES {
        wait_until(&format!("case {case} to pass"), || {
            let log = watching.log();
            assert!(!log.contains("error"), "{log}");
            log.contains(&format!("case {case} passed"))
        });
        if case == KILLED_IN {
            let killed = sandbox.wait_for_world("the world", |_| true).sim_pid;
            signal(killed, "KILL");
            sandbox.wait_for_world("its restart", |world| world.sim_pid != killed);
        }
        // The second step is of one tick, which a reader that interpolates blends.
        for ticks in ["29", "1"] {
            sandbox.run(&["ctl", "step", ticks]).expect(0, &[]);
        }
    }
    watching.finish().expect(0, &["all cases passed"]);

    // The control: an f32 can't meet a tolerance of nothing.
    sandbox.run(&["ctl", "resume"]).expect(0, &[]);
    Running::start(check.args(["--tolerance", "0"])).finish().expect(1, &["is off by"]);
    run.end_with("TERM").expect(0, &[]);
}

#[test]
fn c_passes_conformance_through_a_kill() {
    let sandbox = Sandbox::new();
    let Some(mut renderer) = c_renderer(&sandbox) else { return };
    pass_conformance_through_a_kill(&sandbox, renderer.arg("--conformance"));
}

#[test]
fn python_passes_conformance_through_a_kill() {
    let sandbox = Sandbox::new();
    let Some(mut python) = python(&sandbox, "numpy") else { return };
    pass_conformance_through_a_kill(&sandbox, python.args(["-m", "farfield.conformance"]));
}

#[test]
fn the_python_package_passes_its_own_tests() {
    let sandbox = Sandbox::new();
    let Some(mut python) = python(&sandbox, "numpy") else { return };
    python.args(["-m", "unittest", "discover", "-s"]).arg(python_package().join("tests"));
    let finished = Running::start(&mut python).finish().expect(0, &["\nOK"]);
    assert!(!finished.stderr.contains("Ran 0 tests"));
}

#[test]
fn the_c_renderer_explains_bad_flags_and_a_missing_display() {
    let sandbox = Sandbox::new();
    let cases = [
        (&["--size", "0x9"][..], 2, "--size takes pixels"),
        (&["--colour"], 2, "usage:"),
        (&["--conformance", "--name", "../up"], 2, "a world's name"),
        (&[], 69, "it needs a display"),
    ];
    for (args, status, message) in cases {
        let Some(mut renderer) = c_renderer(&sandbox) else { return };
        Running::start(renderer.args(args).env("XDG_RUNTIME_DIR", sandbox.path("tmp")))
            .finish()
            .expect(status, &[message]);
    }
}
