//! Tests of the C renderer's window and the Python map's, under Xvfb.

use farfield_shm::wire::control::Query;

use super::desktop::Desktop;
use super::*;
use crate::harness::{Running, c_renderer, python, wait_for, wait_until};

/// Seen from inside a blue box, 40,000 km out: a red ball ahead on the left, and higher on the right a green
/// triangle that faces the camera and is mirrored. The box shows only if back faces are drawn, and the rest only
/// if front faces are.
const GALLERY: &str = r#"
[camera]
position = [40_000_000, 0, 10]
focus = 10

[[entity]]
position = [40_000_000, 0, 10]
shape = { box = 4 }
color = [0, 0, 0]
emissive = [0, 0, 1]
body = "none"

[[entity]]
name = "ball"
position = [39_999_997, 0, 0]
shape = { sphere = 1 }
color = [0, 0, 0]
emissive = [1, 0, 0]

[[entity]]
position = [40_000_004, 1, 0]
model = "triangle.gltf"
scale = [-2, 2, 2]
"#;

const FIELD: &str = r#"
player = { body = "character", position = [40_000_000, 1, 0] }
entity = [{ position = [40_000_000, -0.5, 0], shape = { box = [4000, 1, 4000] } }]
"#;

/// Runs a scene under the launcher, beside a window that is open already.
fn simulate(desktop: &Desktop, scene: &str) -> Running {
    let corners = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let model = serde_json::json!({
        "asset": {"version": "2.0"}, "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "emissiveFactor": [0, 1, 0]}],
        "accessors": [{"bufferView": 0, "count": 3, "componentType": 5126, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "triangle.bin", "byteLength": 36}],
    });
    desktop.sandbox.write("triangle.bin", corners.map(f32::to_le_bytes).as_flattened());
    desktop.sandbox.write("triangle.gltf", model.to_string());
    desktop.sandbox.write("scene.toml", scene);
    desktop.sandbox.start(&["run", "scene.toml", "--headless"])
}

/// Returns the bounding box of the pixels that are clearly of one colour channel.
fn channel_extent(picture: &RgbImage, channel: usize) -> Option<[u32; 4]> {
    extent(picture, |_, _, pixel| (0..3).all(|each| if each == channel { pixel[each] > 200 } else { pixel[each] < 40 }))
}

fn sdl() -> Option<Desktop> {
    Desktop::of(|sandbox| {
        let mut renderer = c_renderer(sandbox)?;
        renderer.args(["--size", "300x200"]);
        Some(renderer)
    })
}

#[test]
fn the_c_renderer_draws_fronts_only_the_right_way_round_and_flies() {
    let Some(desktop) = sdl() else { return };
    desktop.wait_for_title("waiting");
    let _run = simulate(&desktop, GALLERY);
    let picture = desktop.wait_for_picture("the ball and the triangle", |picture| {
        channel_extent(picture, 0).and(channel_extent(picture, 1)).map(|_| picture.clone())
    });
    // At 60 degrees, a metre at 10 m is 17.3 of 200 pixels.
    let expected = [(0, [79, 82, 115, 117]), (1, [185, 49, 218, 82])];
    for (channel, edges) in expected {
        let found = channel_extent(&picture, channel).unwrap();
        let is_there = found.iter().zip(edges).all(|(found, edge)| found.abs_diff(edge) <= 2);
        assert!(is_there, "{found:?} is not {edges:?}; see {}", keep(&picture));
    }
    assert_eq!(channel_extent(&picture, 2), None, "see {}", keep(&picture));

    desktop.hold("s", || desktop.wait_for_picture("the outside of the box", |picture| channel_extent(picture, 2)));
    desktop.xdotool(&["key", "Home"]);
    desktop.wait_for_picture("the first picture again", |again| (again == &picture).then_some(()));
}

#[test]
fn a_key_in_the_c_renderer_walks_a_character_before_and_after_a_kill() {
    let Some(desktop) = sdl() else { return };
    let _run = simulate(&desktop, FIELD);
    let mut killed = 0;
    for (key, axis, sign) in [("w", 2, -1.0), ("d", 0, 1.0)] {
        let playing = |client: &farfield_shm::wire::control::ClientInfo| client.player.is_some();
        let world =
            desktop.sandbox.wait_for_world("it to join", |it| it.sim_pid != killed && it.clients.iter().any(playing));
        let entity =
            wait_for("its entity", || Some(desktop.ask(Query::Players)["players"][0]["entity"].as_str()?.to_owned()));
        let speed =
            || sign * desktop.ask(Query::Get { entity: entity.as_str().into() })["velocity"][axis].as_f64().unwrap();
        // It may have joined before its window takes keys, so one press isn't enough.
        wait_until("it to walk", || desktop.hold(key, || (0..200).any(|_| speed() > 3.0)));
        wait_until("it to stop", || speed() < 0.1);
        killed = world.sim_pid;
        crate::harness::signal(killed, "KILL");
    }
}

#[test]
fn the_python_map_follows_a_world_and_pans() {
    let Some(desktop) = Desktop::of(|sandbox| {
        let mut python = python(sandbox, "numpy, tkinter")?;
        python.args(["-m", "farfield.map", "--size", "300x200", "--span", "30"]);
        Some(python)
    }) else {
        return;
    };
    let _run = simulate(&desktop, GALLERY);
    let wait_for_ball = |x: u32| {
        let is_there = |[left, _, right, _]: &[u32; 4]| left.midpoint(*right).abs_diff(x) <= 1;
        desktop.wait_for_picture(&format!("the ball at {x}"), |picture| channel_extent(picture, 0).filter(is_there));
    };
    wait_for_ball(120);
    desktop.sandbox.run(&["ctl", "set", "ball", "position=40000005,0,0"]).expect(0, &[]);
    wait_for_ball(200);
    desktop.xdotool(&["key", "Right"]);
    wait_for_ball(140);
}
