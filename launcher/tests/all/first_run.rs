//! The commands that a new user runs first.

use crate::harness::*;

#[test]
fn new_writes_a_sound_scene_with_its_schema_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox.run(&["new", "my world"]).expect(0, &[]).stdout.contains("farfield run 'my world/scene.toml' --watch")
    );
    let report = sandbox.run(&["check", "my world/scene.toml", "--json"]).json();
    assert!(report["entities"].as_u64() > Some(10) && report["warnings"] == serde_json::json!([]), "{report}");
    let schema = std::fs::read_to_string(sandbox.path("my world/scene.schema.json")).unwrap();
    assert_eq!(sandbox.run(&["schema"]).stdout, schema);

    let mine = sandbox.write("my world/scene.toml", "# mine");
    sandbox.run(&["new", "my world"]).expect(2, &["scene.toml is there already"]);
    sandbox.run(&["new", "my world/scene.toml"]).expect(2, &["can't write"]);
    assert_eq!(std::fs::read_to_string(mine).unwrap(), "# mine");
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("script", sandbox.run(&["completions", "bash"]).expect(0, &[]).stdout);
    for (words, index, expected) in [("farfield doc", 1, "doctor"), ("farfield run --head", 2, "--headless")] {
        let complete = "_farfield farfield ${COMP_WORDS[-1]} ${COMP_WORDS[-2]}; echo ${COMPREPLY[@]}";
        let line = format!("source ./script; COMP_WORDS=({words}); COMP_CWORD={index}; {complete}");
        assert_eq!(Running::start(sandbox.program("bash").args(["-c", &line])).finish().stdout.trim(), expected);
    }
    sandbox.run(&["completions", "csh"]).expect(2, &["zsh"]);
}

#[test]
fn the_doctor_names_each_fault_with_its_cure_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let report: serde_json::Value = serde_json::from_str(&sandbox.run(&["doctor", "--json"]).stdout).unwrap();
    let verdicts: Vec<_> = (1..4).map(|index| report["checks"][index]["verdict"].as_str().unwrap()).collect();
    assert_eq!(verdicts, [if cfg!(feature = "render") { "warning" } else { "ok" }, "ok", "ok"], "{report}");
    sandbox.assert_no_leftovers();

    let (file, mut command) = (sandbox.write("file", ""), sandbox.command(&["doctor"]));
    command
        .env("FARFIELD_RUNTIME_DIR", file.join("below"))
        .env("VK_ICD_FILENAMES", &file)
        .env("WGPU_BACKEND", "vulkan");
    let told = Running::start(&mut command).finish().expect(1, &[]).stdout;
    assert!(told.contains("PROBLEM  shared memory") && told.contains("below"), "{told}");
    assert!(!cfg!(feature = "render") || told.contains("mesa-vulkan-drivers"), "{told}");
}

#[test]
fn another_scene_loads_and_outlasts_a_crash_but_never_into_a_kept_save() {
    let sandbox = Sandbox::new();
    sandbox.write("one.toml", "[[entity]]\nshape = { box = 1 }");
    let run = sandbox.start(&["run", "one.toml", "--headless", "--paused"]);
    let first = sandbox.wait_for_world("the world", |_| true);
    assert!(first.scenes[0] == first.scene && first.scenes[1..3] == ["vale", "tumble"], "{:?}", first.scenes);
    sandbox.run(&["ctl", "load", "other.toml"]).expect(2, &["can't be loaded", "tumble"]);
    sandbox.run(&["ctl", "load", "tumble"]).expect(0, &[]);
    signal(first.sim_pid, "KILL");
    let second = sandbox.wait_for_world("a restart", |world| world.sim_pid != first.sim_pid);
    assert!(second.scene == "tumble" && second.counts.entities > 100, "{second:?}");
    sandbox.run(&["ctl", "load", &first.scene]).expect(0, &[]);
    sandbox.wait_for_world("the first scene", |world| world.counts.entities == 1);
    run.end_with("TERM");

    let _run = sandbox.start(&["run", "one.toml", "--headless", "--save", "kept"]);
    assert!(sandbox.wait_for_world("the saved world", |_| true).scenes.is_empty());
    assert!(sandbox.run(&["ctl", "load", "tumble"]).stderr.contains("keep their scene"));
}
