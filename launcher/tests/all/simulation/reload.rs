//! Editing a scene under `--watch`.

use serde_json::json;

use super::{VOID, report, sandbox, shown, start, triangle_model};
use crate::harness::wait_until;

#[test]
fn an_edit_reloads_the_scene_and_a_broken_one_leaves_the_world_and_says_why() {
    let sandbox = sandbox();
    let (sim, mut line) = start(&sandbox, "sim void.toml --watch --paused --save save");
    let player = line.ok(json!({"op": "join", "player": "ada"}))["player"].take();
    let hash = line.step(9);

    sandbox.write("void.toml", VOID.replace("mass", "mas"));
    wait_until("the error", || shown(&sandbox).2.contains("mass"));
    assert_eq!((line.hash(), line.now()), (hash.clone(), (0, 9)));
    sandbox.write("void.toml", format!("# Only a comment is new.\n{VOID}"));
    wait_until("the error to clear", || shown(&sandbox).2.is_empty());
    assert_eq!(line.hash(), hash);

    sandbox.write("void.toml", VOID.replace("probe", "renamed"));
    wait_until("the reload", || line.now() == (1, 0));
    line.get("renamed");
    assert_eq!(line.op("players")["players"][0]["id"], player);
    let hash = line.step(4);
    drop(sim);
    let verdict = report(&sandbox, "replay save --verify");
    assert_eq!((&verdict["ticks_checked"], &verdict["hash"]), (&json!(13), &hash));

    sandbox.write("void.toml", VOID.replace("probe", "edited_meanwhile"));
    let (_sim, mut line) = start(&sandbox, "sim void.toml --watch --save save");
    wait_until("the reload", || line.now() == (2, 0));
    line.get("edited_meanwhile");
}

#[test]
fn an_edited_model_reloads_the_scene_that_uses_it() {
    let sandbox = sandbox();
    sandbox.write("art/wall.gltf", triangle_model(2));
    sandbox.write("scene.toml", "[[entity]]\nmodel = 'art/wall.gltf'\nposition = [0, 0, -5]");
    let (_sim, mut line) = start(&sandbox, "sim scene.toml --watch --paused");
    let ray = json!({"op": "cast_ray", "origin": [3, 3, 0], "direction": [0, 0, -1], "reach": 9});
    assert!(line.ok(ray.clone()).is_null());
    sandbox.write("art/wall.gltf", triangle_model(8));
    wait_until("the larger wall", || line.ok(ray.clone())["distance"] == 5.0);
}

#[test]
fn a_broken_scene_is_mended_by_a_model_in_a_folder_that_was_not_there() {
    let sandbox = sandbox();
    // In a folder of its own, where nothing else is written, such as the log.
    sandbox.write("scenes/void.toml", VOID);
    let (_sim, mut line) = start(&sandbox, "sim scenes/void.toml --watch --paused");
    // After a first reload, nothing that happened at the start can cause another.
    sandbox.write("scenes/void.toml", VOID.replace("probe", "renamed"));
    wait_until("the first reload", || line.now() == (1, 0));

    sandbox.write("scenes/void.toml", "[[entity]]\nname = 'wall'\nmodel = '../art/wall.gltf'");
    wait_until("the error", || shown(&sandbox).2.contains("wall.gltf"));
    sandbox.write("art/wall.gltf", triangle_model(2));
    wait_until("the reload", || line.now() == (2, 0));
    line.get("wall");
}
