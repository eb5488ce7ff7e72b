//! The stock renderer, through `farfield shot`.

use serde_json::{Value, json};

use super::models::{model, model_of_parts, skinned_model};
use super::{assert_names, capped, count, most};
use crate::harness::Sandbox;
use crate::pictures::shot;

/// What a shot of some entities around the origin reports, however long it takes.
fn shoot(sandbox: &Sandbox, entities: &str) -> Value {
    sandbox.write("scene.toml", format!("world.atmosphere = false\ncamera.position = [0, 0, 99]\n{entities}"));
    let flags = "--size 16x16 --quality lod=off --quality shadows=off --timeout 600 --json";
    let output = sandbox.command(&["shot", "scene.toml", "out.png"]).args(flags.split(' ')).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

/// Copies of `model.gltf` that move, and so are drawn together.
fn crowd(copies: usize, keys: &str) -> String {
    let repeat = format!("repeat = {{ count = [{copies}, 1, 1], step = 0.001 }}");
    format!("[[entity]]\nmodel = 'model.gltf'\nbody = 'none'\nvelocity = [1, 0, 0]\n{repeat}\n{keys}\n")
}

#[test]
fn a_picture_past_the_limit_is_refused_and_a_sun_past_it_is_counted() {
    capped(1024, 30, |sandbox| {
        let limit = "render::MAX_PICTURE_SIDE";
        let refused = sandbox.run(&["shot", "ball.toml", "out.png", "--size", &format!("{}x1", count(limit) + 1)]);
        assert_names(&refused.expect(2, &[]).stderr, most(limit));
        let suns = "[[entity]]\nlight.kind = 'directional'\n".repeat(count("render::MAX_DIRECTIONAL_LIGHTS") + 1);
        sandbox.write("suns.toml", format!("world.atmosphere = false\n{suns}"));
        let Some((_, report)) = shot(sandbox, "suns.toml", &["--size", "16x16"]) else { return };
        assert_eq!(report["omitted"], 1);
    });
}

#[test]
#[ignore = "slow"]
fn what_is_past_the_limits_of_a_frame_is_counted() {
    capped(6144, 400, |sandbox| {
        let joints = count("sim::MAX_MODEL_JOINTS");
        let copies = count("render::MAX_FRAME_JOINTS") / joints + 1;
        sandbox.write("model.gltf", skinned_model(joints).to_string());
        assert_eq!(shoot(sandbox, &crowd(copies, "animation = true"))["omitted"], copies);

        let indices = 3 << 16;
        let copies = count("render::MAX_FRAME_INDICES") / indices + 1;
        let meshes = json!([{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}]);
        let accessor = json!({"componentType": 5125, "count": indices, "type": "SCALAR"});
        sandbox.write("model.gltf", model(&[accessor], json!({"meshes": meshes})).to_string());
        assert_eq!(shoot(sandbox, &crowd(copies, ""))["omitted"], copies);

        let (limit, parts) = (count("shm::MAX_DRAWS"), count("shm::MAX_MODEL_PARTS"));
        let mut largest = model_of_parts(parts);
        let mut entities = String::new();
        for at in 0..=limit / parts {
            largest["nodes"][0]["scale"] = json!([at + 1, 1, 1]);
            sandbox.write(&format!("{at}.gltf"), largest.to_string());
            entities += &format!("[[entity]]\nmodel = '{at}.gltf'\nbody = 'none'\n");
        }
        let report = shoot(sandbox, &entities);
        let [calls, omitted] = ["draw_calls", "omitted"].map(|key| report[key].as_u64().unwrap() as usize);
        assert!(omitted > 0 && (parts..=limit).contains(&calls), "{report}");
    });
}
