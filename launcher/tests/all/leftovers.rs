//! However a run ends, no process, segment or file stays behind.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use farfield_shm::Manifest;

use crate::harness::*;

/// Ends a run whose renderer is badly behaved, and waits for all of its processes to exit.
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
fn a_launcher_that_follows_a_killed_one_at_once_waits_for_its_simulation_to_leave() {
    let sandbox = Sandbox::new();
    let killed = sandbox.start(&["run", "ball.toml", "--headless"]);
    let orphan = sandbox.wait_for_world("ticks", |world| world.tick > 0).sim_pid;
    // With the journal locked the simulation can't save, and so holds the world's name for its whole grace period.
    let journal = files_under(&sandbox.path("tmp")).into_iter().find(|file| file.ends_with("journal.sqlite"));
    let journal = rusqlite::Connection::open(journal.unwrap()).unwrap();
    journal.execute_batch("BEGIN IMMEDIATE").unwrap();
    killed.end_with("KILL");
    sandbox.run(&["run", "ball.toml", "--headless", "--ticks", "1"]).expect(0, &["stopped at tick 1"]);
    assert!(!is_running(orphan));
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
    let files_at_first = files_under(&sandbox.path("runtime")).len();

    let (mut random, mut last) = (SeededRandom(0x5eed), 0);
    for kill in 0..100 {
        let sim = wait_for("the next simulation", || children_of(run.pid()).pop().filter(|&pid| pid != last));
        if kill % 4 == 0 {
            wait_until("its world", || Manifest::read(&sandbox.world()).is_ok());
        }
        // The sleep only picks the moment, which is most often within start-up.
        std::thread::sleep(random.time(Duration::from_millis(50)));
        assert!(signal(sim, "KILL"));
        last = sim;
    }

    sandbox.wait_for_world("a world that ticks on", |world| world.sim_pid != last && world.tick > first.tick + 10);
    assert_eq!(segments_like(&first.segment), 1);
    assert!(files_under(&sandbox.path("runtime")).len() <= files_at_first + 2);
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
