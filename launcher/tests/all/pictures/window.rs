//! Tests of the stock window, under Xvfb.

use farfield_shm::wire::control::{Action, Command, Query};

use super::desktop::Desktop;
use super::*;
use crate::harness::{wait_for, wait_until};

/// A red ball straight ahead, 40,000 km out. The camera flies at half a metre a second.
const BALL: &str = r#"
[camera]
position = [40_000_000, 0, 10]
focus = 1

[[entity]]
position = [40_000_000, 0, 0]
shape = { sphere = 1 }
color = [0, 0, 0]
emissive = [1, 0, 0]
"#;

const FIELD: &str = r#"
[player]
body = "character"
position = [40_000_000, 1, 0]

[[entity]]
position = [40_000_000, -0.5, 0]
shape = { box = [4000, 1, 4000] }
checker = 1
"#;

/// Returns the ball's offset to the right of the picture's centre, in pixels.
fn ball_x(picture: &RgbImage) -> Option<i64> {
    red_extent(picture).map(|[left, _, right, _]| i64::from(left.midpoint(right)) - i64::from(picture.width() / 2))
}

impl Desktop {
    #[track_caller]
    fn wait_for_ball(&self, what: &str, holds: impl Fn(i64) -> bool) -> i64 {
        self.wait_for_picture(what, |picture| ball_x(picture).filter(|&x| holds(x)))
    }

    /// Taps a key until the ball is somewhere. Holding it could carry the ball out of sight between two looks.
    #[track_caller]
    fn tap_until(&self, key: &str, holds: impl Fn(i64) -> bool) {
        self.wait_for_picture(&format!("{key} to move the ball"), |picture| {
            let done = ball_x(picture).filter(|&x| holds(x));
            done.or_else(|| {
                self.xdotool(&["key", "--delay", "60", key]);
                None
            })
        });
    }

    fn player(&self) -> Option<Value> {
        let players = self.ask(Query::Players);
        let entity = players.get("players").unwrap_or(&players).get(0)?["entity"].as_str()?.into();
        Some(self.ask(Query::Get { entity }))
    }

    /// Returns the player's speed along −Z.
    fn pace(&self) -> f64 {
        self.player().map_or(f64::NAN, |player| -player["velocity"][2].as_f64().unwrap())
    }
}

#[test]
fn keys_and_the_mouse_move_the_camera() {
    let Some(desktop) = Desktop::open(&["--spectate"]) else { return };
    let _sim = desktop.simulate(BALL);
    let go_home = || {
        desktop.xdotool(&["key", "Home"]);
        desktop.wait_for_ball("the ball in the middle", |x| x.abs() <= 1);
    };
    go_home();
    desktop.hold("d", || desktop.wait_for_ball("a step to the right", |x| x < -10));
    go_home();
    desktop.tap_until("Left", |x| x > 10);
    go_home();
    desktop.xdotool(&["mousemove", "--window", &desktop.window, "200", "100", "mousedown", "3"]);
    desktop.wait_for_picture("a drag to the right", |picture| {
        desktop.xdotool(&["mousemove_relative", "10", "0"]);
        ball_x(picture).filter(|&x| x < -10)
    });
    desktop.xdotool(&["mouseup", "3"]);
    assert!(desktop.player().is_none(), "a spectator joins as nobody");
}

#[test]
fn the_window_outlasts_resizing_and_minimising_and_closes_with_success() {
    let Some(desktop) = Desktop::open(&[]) else { return };
    let _sim = desktop.simulate(BALL);
    for (width, height) in [(301, 333), (40, 12), (500, 200)] {
        desktop.act("windowsize", &[&width.to_string(), &height.to_string()]);
        desktop.wait_for_picture(&format!("a round ball in the middle of {width}x{height}"), |picture| {
            let is_round = |[left, top, right, bottom]: [u32; 4]| (right - left).abs_diff(bottom - top) <= 2;
            let drawn = ball_x(picture).is_some_and(|x| x.abs() <= 1) && red_extent(picture).is_some_and(is_round);
            (picture.dimensions() == (width, height) && (drawn || height == 12)).then_some(())
        });
    }

    desktop.act("windowminimize", &[]);
    wait_until("it to be hidden", || desktop.xdotool(&["search", "--onlyvisible", "--name", "^Farfield"]).is_empty());
    desktop.ask(Command::Pause);
    desktop.wait_for_title("paused");
    desktop.act("windowactivate", &["--sync"]);
    wait_until("the keyboard", || desktop.xdotool(&["getwindowfocus"]) == desktop.window);
    desktop.hold("a", || desktop.wait_for_ball("a step to the left", |x| x > 5));

    desktop.xdotool(&["key", "alt+F4"]);
    desktop.renderer.finish().expect(0, &[]);
}

#[test]
fn between_simulations_it_keeps_its_picture_and_its_camera_and_says_that_it_waits() {
    let Some(desktop) = Desktop::open(&[]) else { return };
    desktop.wait_for_title("waiting");
    let sim = desktop.simulate(BALL);
    desktop.hold("d", || desktop.wait_for_ball("a step to the right", |x| x < -10));

    sim.end_with("KILL");
    desktop.wait_for_title("waiting");
    // The notice is amber, at the top.
    let has_notice =
        |picture: &RgbImage| extent(picture, |_, y, &Rgb([r, g, b])| y < 60 && r > 230 && g > 170 && b < 130).is_some();
    let x =
        desktop.wait_for_picture("the notice over the ball", |picture| ball_x(picture).filter(|_| has_notice(picture)));
    assert!(x < -10);

    let _sim = desktop.simulate(&BALL.replace("sphere = 1", "sphere = 2"));
    desktop.wait_for_picture("the larger ball, from the same place", |picture| {
        let [_, top, _, bottom] = red_extent(picture)?;
        (bottom - top > picture.height() / 4 && ball_x(picture)?.abs_diff(x) <= 6 && !has_notice(picture)).then_some(())
    });
}

#[test]
fn a_player_walks_until_the_key_is_released_or_the_window_loses_the_keyboard() {
    let Some(desktop) = Desktop::open(&["--player", "ada"]) else { return };
    let _sim = desktop.simulate(FIELD);
    desktop.sandbox.wait_for_world("the player", |world| {
        world.clients.iter().any(|client| client.player.as_deref() == Some("ada"))
    });
    let walking = || wait_until("the player to walk", || desktop.pace() > 3.0);
    let standing = || wait_until("the player to stand", || desktop.pace().abs() < 0.01);
    desktop.hold("w", walking);
    standing();

    desktop.hold("w", || {
        walking();
        // Flying free leaves the game with nothing held, and coming back presses it again.
        desktop.xdotool(&["key", "Tab"]);
        standing();
        desktop.xdotool(&["key", "Tab"]);
        walking();
        desktop.act("windowminimize", &[]);
        standing();
    });
}

#[test]
fn keys_pause_and_step_the_world_and_the_games_text_shows() {
    let Some(desktop) = Desktop::open(&["--spectate"]) else { return };
    let _sim = desktop.simulate(BALL);
    desktop.xdotool(&["key", "p"]);
    let tick = desktop.sandbox.wait_for_world("a pause", |world| world.paused).tick;
    desktop.xdotool(&["key", "period"]);
    desktop.sandbox.wait_for_world("one step", |world| world.tick == tick + 1);
    desktop.wait_for_title("paused");
    desktop.xdotool(&["key", "p"]);
    desktop.sandbox.wait_for_world("more ticks", |world| world.tick > tick + 5);

    let text_width = |picture: &RgbImage| {
        let white = extent(picture, |x, y, pixel| x < 200 && y < 50 && pixel.0.iter().all(|&level| level > 220));
        white.map_or(0, |[left, _, right, _]| right - left)
    };
    assert_eq!(desktop.wait_for_picture("a picture", |picture| Some(text_width(picture))), 0);
    // With no font, every letter would be the same box.
    for (text, widths) in [("WWWWWW", 80..120), ("llllll", 15..40)] {
        desktop.ask(Action::Hud { text: text.into(), player: None });
        desktop.wait_for_picture(text, |picture| widths.contains(&text_width(picture)).then_some(()));
    }
}

#[test]
fn keys_seek_and_change_the_speed_of_a_replay() {
    let Some(desktop) = Desktop::open(&[]) else { return };
    let sandbox = &desktop.sandbox;
    sandbox
        .run(&["sim", "ball.toml", "--name", "recorded", "--save", "save", "--ticks", "20000", "--unpaced"])
        .expect(0, &[]);
    let _replay = sandbox.start(&["replay", "save", "--headless"]);
    desktop.wait_for_title("replay");
    sandbox.wait_for_world("the window", |world| world.clients.iter().any(|client| client.kind == "renderer"));
    let inspect = || sandbox.wait_for_world("the replay", |_| true);
    wait_for("a lower speed", || {
        desktop.xdotool(&["key", "minus"]);
        (inspect().speed < 1.0).then_some(())
    });
    desktop.xdotool(&["key", "p"]);
    desktop.wait_for_title("paused");
    let tick = inspect().tick;
    desktop.xdotool(&["key", "bracketright"]);
    sandbox.wait_for_world("five seconds on", |world| world.tick == tick + 300);
    // The timeline runs from 26 to 314.
    desktop.click([98, 332]);
    sandbox.wait_for_world("a quarter of the way", |world| world.tick.abs_diff(5_000) < 100);
}
