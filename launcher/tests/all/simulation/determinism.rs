//! The same scene and inputs give the same hashes.

use farfield_shm::Reader;
use serde_json::{Value, json};

use super::{Line, PILE, report, sandbox, start, words};

/// The pile after 240 ticks. Debug and release builds, on any machine, must all arrive at it. A change
/// to the physics or to what is hashed changes it, and ends bit-exact replay of older saves.
const PILE_AT_240: &str = "a701930b221932ad";

fn undisturbed() -> Value {
    report(&sandbox(), "sim pile.toml --ticks 240 --unpaced")["hash"].take()
}

#[test]
fn threads_pacing_and_journalling_leave_the_recorded_hash() {
    let sandbox = sandbox();
    for flags in ["--unpaced --threads 1", "--unpaced --threads 2", "--unpaced --threads 4", "--speed 20 --save save"] {
        assert_eq!(report(&sandbox, &format!("sim pile.toml --ticks 240 {flags}"))["hash"], PILE_AT_240, "{flags}");
    }
}

#[test]
fn every_tick_of_a_busy_scene_agrees_for_1_2_and_4_threads() {
    let sandbox = sandbox();
    report(&sandbox, "sim tumble --ticks 150 --unpaced --threads 1 --save save");
    for threads in [2, 4] {
        assert_eq!(report(&sandbox, &format!("replay save --verify --threads {threads}"))["ticks_checked"], 150);
    }
}

#[test]
fn one_ulp_in_one_velocity_changes_the_hash() {
    let sandbox = sandbox();
    sandbox.write("nudged.toml", PILE.replace("velocity = [6,", &format!("velocity = [{},", 6.0_f64.next_up())));
    for ticks in [0, 240] {
        let hash = |scene| report(&sandbox, &format!("sim {scene}.toml --ticks {ticks} --unpaced"))["hash"].take();
        assert_ne!(hash("nudged"), hash("pile"));
    }
}

#[test]
fn renderers_views_and_questions_change_nothing() {
    let sandbox = sandbox();
    let (_sim, mut line) = start(&sandbox, "sim pile.toml --paused");
    let mut reader = Reader::new(&sandbox.world());
    for round in 0..24 {
        let mut renderer = Line::open(&sandbox);
        renderer.ok(json!({"op": "view", "position": [4e7, 10.0, f64::from(round) * 900.0], "detail": 700}));
        renderer.ok(json!({"op": "cast_ray", "origin": [4e7, 9, 0], "direction": [0, -1, 0], "reach": 20}));
        renderer.op("entities");
        reader.poll();
        line.step(10);
    }
    assert_eq!(line.hash(), undisturbed());
}

#[test]
fn a_window_that_joins_changes_the_hash_only_if_the_scene_gives_it_a_body() {
    for (scene, is_same) in [(PILE.split_once("[player]").unwrap().0, true), (PILE, false)] {
        let sandbox = sandbox();
        sandbox.write("joined.toml", scene);
        let alone = report(&sandbox, "sim joined.toml --ticks 20 --unpaced")["hash"].take();
        let (_sim, mut line) = start(&sandbox, "sim joined.toml --paused");
        line.ok(json!({"op": "join", "player": "window"}));
        assert_eq!(line.step(20) == alone, is_same);
    }
}

#[test]
fn saving_in_mid_impact_and_resuming_changes_nothing() {
    let sandbox = sandbox();
    for ticks in [1, 20, 45] {
        report(&sandbox, &format!("sim pile.toml --ticks {ticks} --unpaced --save save"));
    }
    let resumed = sandbox.run(&words("sim pile.toml --ticks 240 --unpaced --save save --json"));
    assert_eq!(resumed.expect(0, &["resumed at tick 45"]).json()["hash"], undisturbed());
}

#[test]
#[cfg(target_arch = "x86_64")]
fn an_avx2_twin_takes_over_where_it_can_run_unless_it_is_stale() {
    use std::time::SystemTime;

    let sandbox = sandbox();
    assert!(sandbox.program("cp").args([env!("CARGO_BIN_EXE_farfield"), "plain"]).status().unwrap().success());
    let twin = sandbox.script("plain.avx2", "echo \"the twin ran $* for $FARFIELD_TWIN_OF\"");
    let run = || {
        let mut plain = sandbox.program(sandbox.path("plain").to_str().unwrap());
        let output = plain.args(words("sim pile.toml --ticks 1")).output().unwrap();
        assert!(output.status.success());
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let has_avx2 = is_x86_feature_detected!("avx2");
    assert_eq!(
        run().contains(concat!("the twin ran sim pile.toml --ticks 1 for ", env!("CARGO_PKG_VERSION"))),
        has_avx2
    );

    std::fs::File::open(twin).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let said = run();
    assert!(said.contains("stopped at tick 1") && said.contains("is older than this program") == has_avx2, "{said}");
}

#[test]
fn a_twin_of_another_release_refuses_to_run() {
    let sandbox = sandbox();
    let run = |release| {
        let mut twin = sandbox.program(env!("CARGO_BIN_EXE_farfield"));
        twin.env("FARFIELD_TWIN_OF", release).args(words("sim pile.toml --ticks 1")).output().unwrap()
    };
    assert!(run(env!("CARGO_PKG_VERSION")).status.success());
    let refused = run("0.0.1");
    assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("not 0.0.1; remove it"));
}
