//! However a run ends, no process, segment or file stays behind.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use farfield_shm::Manifest;

use crate::harness::*;

/// The segments of every epoch of the world that `segment` belongs to.
fn segments_like(segment: &str) -> usize {
    let world = segment.trim_start_matches('/').rsplit_once('-').unwrap().0;
    let names = fs::read_dir("/dev/shm").unwrap().flatten().map(|entry| entry.file_name());
    names.filter(|name| name.to_string_lossy().starts_with(world)).count()
}

fn files_in(path: &Path) -> usize {
    fs::read_dir(path).map_or(1, |entries| entries.flatten().map(|entry| files_in(&entry.path())).sum())
}

/// Ends a run that has the worst of renderers, and waits for all of its processes to go.
fn end_a_run(sandbox: &Sandbox, signal_name: &str) -> Finished {
    sandbox.script("deaf", "trap '' TERM INT HUP; : > deaf-ready; exec sleep 600");
    sandbox.script("parent", "sleep 600 & echo $! > grandchild; wait");
    let run = sandbox.start(&["run", "ball.toml", "--renderer", "./deaf", "--renderer", "./parent"]);
    let world = sandbox.wait_for_world("ticks", |world| world.tick > 0);
    wait_until("the deaf renderer", || sandbox.path("deaf-ready").exists());
    let grandchild =
        wait_for("the grandchild", || fs::read_to_string(sandbox.path("grandchild")).ok()?.trim().parse().ok());
    let processes = [children_of(run.pid()), vec![grandchild]].concat();
    assert_eq!((processes.len(), segments_like(&world.segment)), (4, 1));

    let finished = run.end_with(signal_name);
    wait_until("every process to end", || !processes.iter().copied().any(is_running));
    assert_eq!(segments_like(&world.segment), 0);
    finished
}

#[test]
fn ctrl_c_or_sigterm_leaves_nothing() {
    for signal_name in ["INT", "TERM"] {
        let sandbox = Sandbox::new();
        end_a_run(&sandbox, signal_name).expect(0, &[]);
        sandbox.assert_no_leftovers();
    }
}

#[test]
fn no_child_outlives_a_killed_launcher_and_the_next_run_clears_its_temporary_save() {
    let sandbox = Sandbox::new();
    end_a_run(&sandbox, "KILL");
    assert!(sandbox.leftovers().iter().any(|folder| folder.join("save").is_dir()));
    sandbox.run(&["run", "ball.toml", "--headless", "--ticks", "1", "--name", "next"]).expect(0, &[]);
    sandbox.assert_no_leftovers();
}

#[test]
fn a_stopped_simulation_does_not_outlive_a_killed_launcher_either() {
    let sandbox = Sandbox::new();
    let run = sandbox.start(&["run", "ball.toml", "--headless"]);
    let sim = sandbox.wait_for_world("the world", |_| true).sim_pid;
    signal(sim, "STOP");
    run.end_with("KILL");
    wait_until("the simulation to end", || !is_running(sim));
}

#[test]
fn a_hundred_kills_at_random_moments_pile_up_nothing_and_block_no_start() {
    let sandbox = Sandbox::new();
    let run = sandbox.start(&["run", "ball.toml", "--headless"]);
    let first = sandbox.wait_for_world("ticks", |world| world.tick > 0);
    let files_at_first = files_in(&sandbox.path("runtime"));

    let (mut random, mut last) = (0x5eed_u64, 0);
    for kill in 0..100 {
        let sim = wait_for("the next simulation", || children_of(run.pid()).pop().filter(|&pid| pid != last));
        if kill % 4 == 0 {
            wait_until("its world", || Manifest::read(&sandbox.world()).is_ok());
        }
        // This waits for nothing: it picks the moment, most often within start-up.
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        std::thread::sleep(Duration::from_micros((random >> 33) % 200).mul_f64((random >> 56) as f64));
        assert!(signal(sim, "KILL"));
        last = sim;
    }

    sandbox.wait_for_world("a world that ticks on", |world| world.sim_pid != last && world.tick > first.tick + 10);
    assert_eq!(segments_like(&first.segment), 1);
    assert!(files_in(&sandbox.path("runtime")) <= files_at_first + 2);
    let scratch: Vec<PathBuf> = fs::read_dir(sandbox.path("tmp")).unwrap().map(|entry| entry.unwrap().path()).collect();
    let mut kept: Vec<_> = fs::read_dir(&scratch[0]).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    kept.sort();
    assert_eq!((scratch.len(), kept), (1, vec!["orders.sock".into(), "save".into()]));
    assert_eq!(run.end_with("INT").expect(0, &[]).stderr.matches("starting it again").count(), 100);
    assert_eq!(segments_like(&first.segment), 0);
    sandbox.assert_no_leftovers();
}

#[test]
fn the_defaults_fit_dockers_shared_memory_and_too_little_gets_a_message() {
    let sandbox = Sandbox::new();
    let with_shared_memory = |size: &str, command: &str| {
        let script = format!("mount -t tmpfs -o size={size} tmpfs /dev/shm && {command}");
        Running::start(sandbox.program("sh").args(["-c", r#"unshare --map-root-user --mount sh -c "$0""#, &script]))
            .finish()
    };
    if with_shared_memory("1m", "true").code != Some(0) {
        return announce_skip("a mount namespace of its own");
    }
    with_shared_memory("64m", r#""$FARFIELD" run --headless --ticks 5"#).expect(0, &[]);
    with_shared_memory("1m", r#""$FARFIELD" sim ball.toml --ticks 5"#).expect(1, &["needs 4 MiB", "--shm-size"]);
    sandbox.assert_no_leftovers();
}
