//! Tests of `farfield shot`.

use farfield_shm::glam::DVec3;

use super::*;

const FAR: DVec3 = DVec3::new(40_000_123.25, 12.0, -7_500_000.5);

/// Returns a static scene with shadows and no checker pattern. `place` maps each position.
fn yard(place: impl Fn(DVec3) -> DVec3) -> String {
    let at = |x, y, z| format!("position = {:?}", place(DVec3::new(x, y, z)).to_array());
    let entities = [
        (at(0.0, -0.5, 0.0), "shape = { box = [30, 1, 30] }"),
        (at(-2.3, 0.9, 0.7), "shape = { box = [1, 1, 1] }\nypr = [30, 20, 10]\ncolor = [0.8, 0.3, 0.1]"),
        (at(1.1, 1.0, -1.3), "shape = { sphere = 1 }\nbody = \"kinematic\"\nroughness = 0.3\ncolor = [0.1, 0.4, 0.8]"),
        (at(2.9, 1.0, 1.7), "shape = { cylinder = { radius = 0.1, height = 2 } }"),
    ];
    let entities: String = entities.iter().map(|(at, keys)| format!("[[entity]]\n{at}\n{keys}\n")).collect();
    format!("[camera]\n{}\npitch = -25\nyaw = -5\n{entities}", at(0.7, 4.1, 7.3))
}

#[test]
fn a_scene_looks_the_same_at_the_origin_and_forty_thousand_kilometres_out() {
    let sandbox = Sandbox::new();
    sandbox.write("home.toml", yard(|at| at));
    sandbox.write("far.toml", yard(|at| at + FAR));
    sandbox.write("narrowed.toml", yard(|at| (at + FAR).as_vec3().as_dvec3()));
    let picture = |scene| shot(&sandbox, scene, &["--size", "640x360"]).map(|(picture, _)| picture);
    let Some(home) = picture("home.toml") else { return };
    assert_same(&picture("far.toml").unwrap(), &home);
    assert!(difference(&picture("narrowed.toml").unwrap(), &home) > 0.05);
    sandbox.assert_no_leftovers();
}

#[test]
fn a_shot_shows_the_tick_that_was_asked_for() {
    let sandbox = Sandbox::new();
    let ball = |x: f64, speed: f64| {
        let keys = "shape = { sphere = 1 }\nbody = \"kinematic\"\ncolor = [1, 0, 0]";
        format!(
            "[camera]\nposition = [0, 0, 10]\nfocus = 10\n[[entity]]\nposition = [{x}, 0, 0]\nvelocity = [{speed}, 0, 0]\n{keys}"
        )
    };
    sandbox.write("moving.toml", ball(-4.0, 3.0));
    sandbox.write("arrived.toml", ball(3.5, 0.0));
    let Some((moved, report)) = shot(&sandbox, "moving.toml", &["--size", "320x200", "--tick", "150"]) else { return };
    assert_eq!((moved.dimensions(), &report["tick"]), ((320, 200), &150.into()));
    assert_same(&moved, &shot(&sandbox, "arrived.toml", &["--size", "320x200"]).unwrap().0);
    assert!(difference(&moved, &shot(&sandbox, "moving.toml", &["--size", "320x200"]).unwrap().0) > 0.01);
}

#[test]
fn a_thousand_boxes_in_one_cell_take_one_draw() {
    let sandbox = Sandbox::new();
    let boxes = "position = [100, 100, 100]\nshape = { box = 1 }\nrepeat = { count = [10, 10, 10], step = [2, 2, 2] }";
    sandbox.write("boxes.toml", format!("[[entity]]\n{boxes}"));
    let Some((_, report)) = shot(&sandbox, "boxes.toml", &["--size", "320x200", "--quality", "lod=off"]) else {
        return;
    };
    assert_eq!([&report["triangles"], &report["draw_calls"], &report["rooms_drawn"]], [12_000, 1, 0]);
}

#[test]
fn a_bad_size_quality_or_path_is_refused_with_advice() {
    let sandbox = Sandbox::new();
    sandbox.run(&["shot", "ball.toml", "out.png", "--size", "0x10"]).expect(2, &["from 1 to 8192"]);
    sandbox.run(&["shot", "ball.toml", "out.png", "--quality", "msaa=2"]).expect(2, &["1 or 4"]);
    sandbox.run(&["render", "--quality", "shadow=on"]).expect(2, &["not a quality key", "shadows"]);
    sandbox.run(&["shot", "ball.toml", "no/such/out.png"]).expect(2, &["no/such/out.png"]);
    sandbox.assert_no_leftovers();
}

#[test]
fn with_no_display_or_no_adapter_it_says_what_to_install() {
    let sandbox = Sandbox::new();
    let finished = sandbox.run(&["render"]).expect(1, &["no display", "DISPLAY"]);
    assert!(!finished.stderr.contains("panicked"), "{}", finished.stderr);
    // This build has no OpenGL, so asking for it leaves no adapter.
    let shot =
        crate::harness::Running::start(sandbox.command(&["shot", "ball.toml", "out.png"]).env("WGPU_BACKEND", "gl"));
    shot.finish().expect(1, &["no GPU adapter", "mesa-vulkan-drivers"]);
    sandbox.assert_no_leftovers();
}
