//! Tests of interpolated frames, as a window would show them.

use farfield_render::{Offscreen, Quality, RenderError, Size};
use farfield_shm::glam::DVec3;
use farfield_shm::wire::control::{Action, Changes};

use super::*;
use crate::harness::{Running, wait_for, wait_until};

/// A position on an edge between cells.
const EDGE: DVec3 = DVec3::new(40_000_000.0, 12.0, -7_500_000.5);

/// A red ball at ten ticks a second, and a camera 20 m from [`EDGE`].
struct LiveWorld {
    frames: Offscreen,
    _sim: Running,
    sandbox: Sandbox,
}

impl LiveWorld {
    fn start(camera: &str, ball: &str) -> Option<Self> {
        let sandbox = Sandbox::new();
        let frames = match Offscreen::new(&sandbox.world(), Size::new(160, 90).unwrap(), Quality::default()) {
            Err(RenderError::NoAdapter(_)) => {
                skip("a GPU adapter");
                return None;
            }
            frames => frames.unwrap(),
        };
        let (eye, at) = ((EDGE + DVec3::Z * 20.0).to_array(), EDGE.to_array());
        let world =
            format!("[world]\ntick_rate = 10\ncell_size = 16\nsun = false\n[camera]\nposition = {eye:?}\n{camera}");
        let look = "shape = { sphere = 1.5 }\ncolor = [0, 0, 0]\nemissive = [2, 0, 0]\nbody = \"kinematic\"";
        sandbox.write("ball.toml", format!("{world}\n[[entity]]\nname = \"ball\"\nposition = {at:?}\n{look}\n{ball}"));
        Some(Self { frames, _sim: sandbox.start(&["sim", "ball.toml"]), sandbox })
    }

    /// Returns the next frame and its tick.
    fn next(&mut self) -> (RgbImage, u64) {
        let frame = wait_for("a frame", || self.frames.frame().unwrap());
        (RgbImage::from_raw(frame.size.width(), frame.size.height(), frame.rgb).unwrap(), frame.stats.tick)
    }

    fn ball_x(&mut self) -> Option<u32> {
        red_extent(&self.next().0).map(|[left, _, right, _]| left.midpoint(right))
    }

    fn set(&self, position: DVec3, velocity: DVec3) {
        let changes =
            Changes { entity: "ball".into(), position: Some(position), velocity: Some(velocity), ..Changes::default() };
        self.sandbox.connect().unwrap().call::<Value>(Action::Set(changes)).unwrap();
    }
}

#[test]
fn a_followed_body_holds_its_pixels_across_cell_edges() {
    // At 31 m/s it crosses a cell's edge twice a second, and a tick's worth of lag would be 12 pixels.
    let Some(mut watched) = LiveWorld::start("follow = \"ball\"", "velocity = [31, 0, 0]") else { return };
    let (first, start) = watched.next();
    assert!(red_extent(&first).is_some());
    let mut frames = 0;
    wait_until("four edges to pass", || {
        let (picture, tick) = watched.next();
        assert_same(&picture, &first);
        frames += 1;
        frames >= 60 && tick >= start + 21
    });
}

#[test]
fn a_teleport_at_ten_hertz_leaves_no_streak() {
    let Some(mut watched) = LiveWorld::start("", "") else { return };
    wait_until("the ball", || watched.ball_x().is_some());
    // Ten metres is 39 pixels from the middle, which is 80.
    let mut from = 79;
    for (metres, to) in [(-10.0, 40), (10.0, 119)].repeat(3) {
        watched.set(EDGE + DVec3::X * metres, DVec3::ZERO);
        wait_until("the jump", || {
            let x = watched.ball_x().expect("the ball is in every frame");
            assert!(x.abs_diff(from) <= 1 || x.abs_diff(to) <= 1, "the ball is at {x}, between {from} and {to}");
            x.abs_diff(to) <= 1
        });
        from = to;
    }

    // The control: a ball that moves 4 pixels a tick is seen between its ticks.
    wait_until("a frame between two ticks", || {
        watched.set(EDGE - DVec3::X * 10.0, DVec3::X * 10.0);
        let frames: Vec<_> = (0..20).map(|_| watched.next()).collect();
        frames.windows(2).any(|pair| pair[0].1 == pair[1].1 && red_extent(&pair[0].0) != red_extent(&pair[1].0))
    });
}
