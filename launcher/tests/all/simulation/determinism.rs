//! The same scene and inputs give the same hashes.

use farfield_shm::Reader;
use serde_json::{Value, json};

use super::{Line, PILE, report, sandbox, start, words};
use crate::harness::Running;

/// The pile after 240 ticks. Debug and release builds, on any machine, must all arrive at it. A change
/// to the physics or to what is hashed changes it, and ends bit-exact replay of older saves.
const PILE_AT_240: &str = "a1f1fa5cfac89947";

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

/// Hangs a chain from the sky that swings into the pile, with each kind of joint in it.
fn hang_a_chain(line: &mut Line) {
    let x = |link: usize| 4e7 - 0.5 - link as f64;
    for link in 0..6 {
        let (name, anchor) = (format!("link{link}"), [x(link) + 0.5, 6.5, 1.0]);
        let (shape, mass) = (json!({"box": [0.8, 0.3, 0.3]}), [5, 400][link % 2]);
        let position = [x(link), 6.5, 1.0];
        line.ok(
            json!({"op": "spawn", "name": name, "shape": shape, "body": "dynamic", "mass": mass, "position": position}),
        );
        let joint = match link {
            0 | 1 => json!({"hinge": {"anchor": anchor, "axis": [0, 0, 1], "limits": [-2, 2]}}),
            2 => json!({"ball": {"anchor": anchor}}),
            3 => json!("fixed"),
            4 => json!({"slider": {"axis": [1, 0, 0], "limits": [-0.2, 0.1]}}),
            _ => json!({"spring": {
                "anchor": position, "base_anchor": anchor, "length": 0.5, "stiffness": 2e4, "damping": 100,
            }}),
        };
        let base = link.checked_sub(1).map(|base| format!("link{base}"));
        line.ok(json!({"op": "add_joint", "entity": name, "base": base, "joint": joint}));
    }
}

/// The instructions that `inspect` names, and the hash after each 20 of 160 ticks.
fn run_with_simd(scene: &str, simd: Option<&str>) -> (String, Vec<Value>) {
    let sandbox = sandbox();
    let mut command = sandbox.command(&["sim", scene, "--paused"]);
    let _sim = Running::start(command.envs(simd.map(|value| ("FARFIELD_SIMD", value))));
    let mut line = Line::open(&sandbox);
    if scene == "pile.toml" {
        hang_a_chain(&mut line);
    }
    let hashes = (0..8).map(|_| line.step(20)).collect();
    let instructions = report(&sandbox, "inspect")["instructions"].as_str().unwrap().to_owned();
    let text = sandbox.run(&["inspect"]).stdout;
    assert!(text.contains(&format!("{instructions} instructions; 0 contacts left out")), "{text}");
    (instructions, hashes)
}

#[test]
fn contacts_and_joints_give_the_same_hashes_with_vector_instructions_and_without() {
    #[cfg(target_arch = "x86_64")]
    let best = if is_x86_feature_detected!("avx2") { "avx2" } else { "portable" };
    #[cfg(not(target_arch = "x86_64"))]
    let best = "portable";
    for scene in ["pile.toml", "tumble"] {
        let [chosen, forced] = [None, Some("off")].map(|simd| run_with_simd(scene, simd));
        assert_eq!((&*chosen.0, &*forced.0), (best, "portable"));
        assert_eq!(chosen.1, forced.1, "{scene}");
    }
}
