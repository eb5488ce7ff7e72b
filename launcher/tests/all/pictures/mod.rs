//! End-to-end tests of the stock renderer's pictures, through the real processes and ring.

mod conventions;
mod desktop;
mod detail;
mod hud;
mod landing;
mod languages;
mod live;
mod models;
mod portals;
mod shots;
mod spaces;
mod window;

use std::path::Path;

use image::{Rgb, RgbImage};
use serde_json::Value;

use crate::harness::{Sandbox, skip};

/// Levels of 255 by which two pixels may differ and still count as the same.
const TOLERANCE: u8 = 2;

fn differ(a: &Rgb<u8>, b: &Rgb<u8>) -> bool {
    a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > TOLERANCE)
}

/// Returns the fraction of pixels that differ.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.pixels().zip(b.pixels()).filter(|(a, b)| differ(a, b)).count() as f64 / a.pixels().len() as f64
}

/// Asserts that under 0.1% of the pixels differ.
#[track_caller]
fn assert_same(a: &RgbImage, b: &RgbImage) {
    let share = difference(a, b);
    if share >= 0.001 {
        let mark = |x, y| if differ(&a[(x, y)], &b[(x, y)]) { Rgb([255, 0, 255]) } else { a[(x, y)] };
        panic!("{share} of the pixels differ; see {}", keep(&RgbImage::from_fn(a.width(), a.height(), mark)));
    }
}

/// Saves a picture where it outlasts the test, and returns its path.
fn keep(picture: &RgbImage) -> String {
    let test = std::thread::current().name().unwrap_or("test").replace("::", "-");
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{test}.png"));
    picture.save(&path).unwrap();
    path.display().to_string()
}

/// Returns the bounding box of the pixels that `chosen` selects.
fn extent(picture: &RgbImage, chosen: impl Fn(u32, u32, &Rgb<u8>) -> bool) -> Option<[u32; 4]> {
    let boxes = picture.enumerate_pixels().filter(|&(x, y, pixel)| chosen(x, y, pixel)).map(|(x, y, _)| [x, y, x, y]);
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

/// Returns the bounding box of the pixels that are clearly red.
fn red_extent(picture: &RgbImage) -> Option<[u32; 4]> {
    extent(picture, |_, _, &Rgb([red, green, blue])| red > 150 && green.max(blue) < red / 2)
}

/// Runs `farfield shot`, and returns its picture and its report, or `None` if the test is skipped.
#[track_caller]
pub fn shot(sandbox: &Sandbox, scene: &str, options: &[&str]) -> Option<(RgbImage, Value)> {
    let finished = sandbox.run(&[&["shot", scene, "out.png", "--json"], options].concat());
    if finished.stderr.contains("no GPU adapter") {
        skip("a GPU adapter");
        return None;
    }
    let report = finished.json();
    Some((image::open(sandbox.path("out.png")).unwrap().into_rgb8(), report))
}
