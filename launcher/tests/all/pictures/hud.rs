//! Tests of the HUD's keys and buttons, in a window of 640 by 360 under a launcher.

use farfield_shm::wire::control::Inspection;

use super::desktop::Desktop;
use super::*;
use crate::harness::{wait_for, wait_until};

/// A red ball 40,000 km out. The camera flies at half a metre a second.
const BALL: &str = r#"
[world]
environment = { sky = [0.3, 0.3, 0.3], horizon = [0.3, 0.3, 0.3], ground = [0.3, 0.3, 0.3] }

[camera]
position = [40_000_000, 0, 10]
focus = 1

[[entity]]
name = "ball"
position = [40_000_000, 1, 0]
shape = { sphere = 0.7 }
body = "kinematic"
spin = [0, 10, 0]
color = [0, 0, 0]
emissive = [1, 0, 0]
"#;
const SCENES: [u32; 2] = [375, 29];
const QUALITY: [u32; 2] = [517, 29];
/// The position on the exposure slider that about doubles the light.
const BRIGHTER: [&str; 2] = ["488", "102"];
const CRASH: [u32; 2] = [588, 29];

/// Returns the position of the button at `index` in an open menu.
fn row(index: u32) -> [u32; 2] {
    [480, 53 + 26 * index]
}

fn launch() -> Option<Desktop> {
    let desktop = Desktop::of(|sandbox| {
        sandbox.write("ball.toml", BALL);
        sandbox.write("shaders/README", "");
        let mut command = sandbox.command(&["run", "ball.toml", "--quality", "output_transform=srgb"]);
        command.env("FARFIELD_SHADERS", sandbox.path("shaders"));
        Some(command)
    })?;
    desktop.ball();
    Some(desktop)
}

fn renderer_of(world: &Inspection) -> Option<u32> {
    world.clients.iter().find(|client| client.kind == "renderer").map(|client| client.pid)
}

impl Desktop {
    /// The ball's left edge, which no panel covers.
    fn ball(&self) -> u32 {
        self.wait_for_picture("the ball", red_extent)[0]
    }

    /// Waits for a panel to darken a pixel of the grey sky.
    fn wait_for_panel(&self, what: &str, [x, y]: [u32; 2]) {
        self.wait_for_picture(what, |picture| (picture[(x, y)][0] < 90).then_some(()));
    }

    fn open_menu(&self, tab: [u32; 2]) {
        self.wait_for_panel("the menus", [624, 29]);
        self.click(tab);
        self.wait_for_panel("the open menu", [624, 100]);
    }
}

#[test]
fn the_gpu_the_renderer_and_the_simulation_each_come_back_from_their_button() {
    let Some(mut desktop) = launch() else { return };
    let home = desktop.ball();
    desktop.hold("d", || wait_until("a step to the right", || desktop.ball() + 10 < home));
    let is_bright = |picture: &RgbImage| picture[(100, 100)][0] > 180;
    desktop.open_menu(QUALITY);
    desktop.wait_for_picture("the usual exposure", |picture| (!is_bright(picture)).then_some(()));
    // A slider follows the mouse only in frames that find its button down.
    desktop.xdotool(&["mousemove", "--window", &desktop.window, BRIGHTER[0], BRIGHTER[1], "mousedown", "1"]);
    desktop.wait_for_picture("a brighter sky", |picture| is_bright(picture).then_some(()));
    desktop.xdotool(&["mouseup", "1"]);
    desktop.click(CRASH);
    desktop.wait_for_picture("the shorter menu", |picture| (picture[(624, 250)][0] > 180).then_some(()));
    let (before, ball_before) =
        (desktop.sandbox.wait_for_world("the window", |world| renderer_of(world).is_some()), desktop.ball());

    desktop.click(row(2));
    desktop.renderer.wait_for_log("going on with a new device");
    let has_notice =
        |picture: &RgbImage| extent(picture, |_, y, &Rgb([r, g, b])| y < 60 && r > 230 && g > 170 && b < 130);
    let left = desktop
        .wait_for_picture("the ball on the new device", |picture| has_notice(picture).and(red_extent(picture)))[0];
    assert!(left.abs_diff(ball_before) <= 3, "{left} and {ball_before}");
    assert_eq!(renderer_of(&desktop.sandbox.wait_for_world("the world", |_| true)), renderer_of(&before));

    desktop.click(row(1));
    desktop.sandbox.wait_for_world("a new renderer", |world| {
        renderer_of(world).is_some_and(|pid| Some(pid) != renderer_of(&before))
    });
    desktop.find_window();
    assert!(desktop.ball().abs_diff(ball_before) <= 3, "its camera is where the last one's was");
    desktop.wait_for_picture("the exposure that was chosen", |picture| is_bright(picture).then_some(()));

    desktop.wait_for_panel("the menu, still open", [624, 100]);
    desktop.click(row(0));
    let after = desktop.sandbox.wait_for_world("a new simulation", |world| world.sim_pid != before.sim_pid);
    assert!(after.tick > before.tick);
    desktop.renderer.end_with("TERM").expect(0, &[]);
    desktop.sandbox.assert_no_leftovers();
}

#[test]
fn a_click_inspects_and_follows_and_the_menu_changes_the_scene() {
    let Some(desktop) = launch() else { return };
    let home = desktop.ball();
    desktop.click([320, 150]);
    // The panel is this tall only once the simulation has replied.
    desktop.wait_for_panel("the ball's description", [16, 72]);
    // Keys are taken in order, so once the world is paused the camera is following.
    desktop.xdotool(&["key", "g", "p"]);
    desktop.wait_for_title("paused");
    desktop.sandbox.run(&["ctl", "set", "ball", "position=40000050,1,0", "color=0,1,0"]).expect(0, &[]);
    let is_yellow = |_, _, &Rgb([red, green, blue]): &Rgb<u8>| red > 240 && green > 120 && blue < 100;
    let left = desktop.wait_for_picture("the ball, 50 m on", |picture| extent(picture, is_yellow))[0];
    assert!(left.abs_diff(home) < 12, "{left} and {home}");

    desktop.open_menu(SCENES);
    desktop.click(row(2));
    desktop.sandbox.wait_for_world("the other scene", |world| world.scene == "tumble");
    desktop.wait_for_picture("its bodies, from its own camera", red_extent);
}

#[test]
fn keys_save_a_screenshot_map_the_cells_and_show_plain_f32_and_an_edited_shader_shows_at_once() {
    let Some(desktop) = launch() else { return };
    desktop.xdotool(&["key", "F12"]);
    let saved = wait_for("the screenshot", || image::open(desktop.sandbox.path("farfield-001.png")).ok()).into_rgb8();
    assert!(red_extent(&saved).is_some() && saved[(624, 29)] == saved[(320, 300)], "the ball, and no HUD");

    desktop.xdotool(&["key", "F2"]);
    desktop.wait_for_panel("the map", [624, 120]);
    desktop.xdotool(&["key", "F2", "F4"]);
    desktop.wait_for_picture("the ball to collapse", |picture| red_extent(picture).is_none().then_some(()));
    desktop.xdotool(&["key", "F4"]);
    desktop.ball();

    desktop.sandbox.write("shaders/sky.wgsl", "fn broken(");
    desktop.renderer.wait_for_log(".wgsl:");
    let sky = include_str!("../../../../render_proc/src/passes/sky.wgsl");
    desktop
        .sandbox
        .write("shaders/sky.wgsl", sky.replace("return mix(pole,", "return vec3f(0.0, 1.0, 0.0) + 0.0 * mix(pole,"));
    desktop.wait_for_picture("a green sky", |picture| (picture[(100, 100)] == Rgb([0, 255, 0])).then_some(()));
}
