//! End-to-end tests of HLOD proxies and terrain LOD, from the simulation to the pixels.

use farfield_render::{FrameStats, Offscreen, Quality, RenderError, Size};
use farfield_shm::glam::DVec3;
use farfield_shm::wire::control::{Action, Changes, Command, View};

use super::*;
use crate::harness::{wait_for, wait_until};

const HILLS: &str = r##"
[terrain]
position = [40_000_000, 0, 0]
spacing = 8
noise = { seed = 7, height = 200, wavelength = 2000, octaves = 5 }
flatten = { size = 2000, height = 0, blend = 500, color = "#55585d" }
"##;

const PLAIN: &str = r##"
[[entity]]
position = [40_000_000, -1, 0]
shape = { box = [4000, 2, 4000] }
color = "#55585d"
"##;

/// About 2,000 houses and 7,000 bushes, on the [`PLAIN`].
const TOWN: &str = r##"
[[scatter]]
position = [40_000_000, 0, 0]
area = 1000
grid = { spacing = 18, block = 4, street = 16 }
entity = { shape = { box = [10, 8, 10] }, vary = { height = [0.6, 2], color = ["#b0563b", "#ebe4d4"] } }

[[scatter]]
position = [40_000_000, 0, 0]
area = 1000
density = 0.007
entity = { shape = { sphere = 1.5 }, color = "#4d8334" }
"##;

/// Returns the mean difference, in levels of 255, between two pictures that are each averaged over squares of 8
/// pixels.
fn blurred_difference(a: &RgbImage, b: &RgbImage) -> f64 {
    let [a, b] = [a, b].map(|picture| image::imageops::thumbnail(picture, picture.width() / 8, picture.height() / 8));
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

#[test]
fn a_town_from_above_takes_a_twentieth_of_the_triangles_looks_alike_and_is_repeatable() {
    let sandbox = Sandbox::new();
    let camera = "[world]\nlive_radius = 50\n[camera]\nposition = [40_000_000, 900, 300]\npitch = -72\n";
    sandbox.write("town.toml", [camera, PLAIN, TOWN].concat());
    sandbox.write("bare.toml", [camera, PLAIN].concat());
    let take = |scene, lod| shot(&sandbox, scene, &["--size", "256x192", "--quality", lod, "--quality", "shadows=off"]);
    let Some((coarse, report)) = take("town.toml", "lod=on") else { return };
    let (again, repeated) = take("town.toml", "lod=on").unwrap();
    assert!(coarse == again && report == repeated, "a second shot differs; see {}", keep(&again));

    let (fine, full) = take("town.toml", "lod=off").unwrap();
    let [few, all] = [&report, &full].map(|report| report["triangles"].as_u64().unwrap());
    assert!(few * 20 <= all, "{few} triangles are drawn of {all}");
    let (bare, _) = take("bare.toml", "lod=on").unwrap();
    let (apart, without_town) = (blurred_difference(&coarse, &fine), blurred_difference(&bare, &fine));
    assert!(apart < 3.0 && without_town > 4.0 * apart, "{apart} and {without_town}; see {}", keep(&coarse));
}

#[test]
fn no_sky_shows_through_terrain_where_its_levels_meet() {
    let sandbox = Sandbox::new();
    let magenta = "[1, 0, 1]";
    let world = format!("[world]\nenvironment = {{ sky = [0, 0, 0], horizon = {magenta}, ground = {magenta} }}\n");
    // A coarse tolerance puts levels that differ by many pixels side by side.
    let options = ["--size", "480x270", "--quality", "lod_error=12", "--quality", "msaa=1", "--quality", "shadows=off"];
    for (pitch, sees_sky) in [(-34, false), (-20, true)] {
        let camera = format!("[camera]\nposition = [40_003_000, 330, 2000]\nyaw = 37\npitch = {pitch}\n");
        sandbox.write("hills.toml", [&world, &camera, HILLS].concat());
        let Some((picture, _)) = shot(&sandbox, "hills.toml", &options) else { return };
        let sky = extent(&picture, |_, _, &Rgb([red, green, blue])| red.min(blue) > 200 && green < 100);
        assert_eq!(sky.is_some(), sees_sky, "the sky is at {sky:?}; see {}", keep(&picture));
    }
}

/// Red slabs that cover 4/9 of the ground, under a camera that looks straight down from its rig.
const SLABS: &str = r#"
[world]
cell_size = 32
live_radius = 10
sun = false
environment = { sky = [1, 1, 1], horizon = [0, 0, 0], ground = [0, 0, 0] }

[camera]
position = [40_000_360, 200, 360]
pitch = -90
follow = "rig"

[[entity]]
name = "rig"
position = [40_000_360, 200, 360]
shape = { sphere = 0.1 }
visible = false
body = "kinematic"
observer = true

[[scatter]]
position = [40_000_360, 0, 360]
area = 720
grid = { spacing = 6 }
entity = { shape = { box = [4, 0.2, 4] }, color = [1, 0, 0] }

# Without bounds, and out of sight: it keeps the world from being shown whole.
[[scatter]]
position = [0, 1e9, 0]
density = 0.001
entity = { shape = { sphere = 1 } }
"#;

/// Returns the lowest and the highest linear red of the picture's four quarters.
fn redness(picture: &RgbImage) -> [f64; 2] {
    let mut quarters = [0.0; 4];
    for (x, y, &Rgb([red, green, _])) in picture.enumerate_pixels() {
        let quarter = 2 * x / picture.width() + 2 * (2 * y / picture.height());
        quarters[quarter as usize] += (f64::from(red) - f64::from(green)) * 4.0 / picture.pixels().len() as f64;
    }
    [quarters.into_iter().fold(f64::MAX, f64::min), quarters.into_iter().fold(0.0, f64::max)]
}

#[test]
fn a_dolly_through_thresholds_and_sudden_jumps_show_no_hole_and_no_pop() {
    let (sandbox, size) = (Sandbox::new(), Size::new(160, 120).unwrap());
    let quality: Quality = ["output_transform=none", "msaa=4"].iter().map(|key| key.parse().unwrap()).collect();
    let mut frames = match Offscreen::new(&sandbox.world(), size, quality) {
        Err(RenderError::NoAdapter(_)) => return skip("a GPU adapter"),
        frames => frames.unwrap(),
    };
    sandbox.write("slabs.toml", SLABS);
    let _sim = sandbox.start(&["sim", "slabs.toml"]);
    let mut control = wait_for("the world", || sandbox.connect());
    let mut next = || {
        let frame = wait_for("a frame", || frames.frame().unwrap());
        (redness(&RgbImage::from_raw(size.width(), size.height(), frame.rgb).unwrap()), frame.stats)
    };
    // Moves the camera and its view, and returns the tick from which packets show that.
    let mut go = |[x, y, z]: [f64; 3]| {
        let position = DVec3::new(40_000_360.0 + x, y, 360.0 + z);
        control.post(Command::View(View { position, detail: 70.0, ..View::default() })).unwrap();
        let changes = Changes { entity: "rig".into(), position: Some(position), ..Changes::default() };
        control.request(Action::Set(changes)).unwrap().tick + 1
    };
    assert_eq!(next().0[1], 0.0, "without a view there should be nothing, which is what a hole looks like");
    let asked = go([0.0, 200.0, 0.0]);

    let mut reader = farfield_shm::Reader::new(&sandbox.world());
    wait_until("the view to be served", || {
        let info = reader.poll().map(|packet| packet.info);
        info.is_some_and(|info| info.tick > asked && info.flags & farfield_shm::wire::PacketInfo::LOADING == 0)
    });
    let served = go([0.0, 200.0, 0.0]);
    let is_full = |([least, _], stats): &([f64; 2], FrameStats)| stats.tick >= served && *least > 0.0;
    let ([level, _], _) = wait_for("the first full picture", || Some(next()).filter(is_full));

    let dolly = (0..25).map(|step| [0.0, 200.0 * 0.93_f64.powi(step), 0.0]);
    let jumps = [[250.0, 40.0, 250.0], [-250.0, 40.0, -250.0], [0.0, 200.0, 0.0]];
    let mut draws = Vec::new();
    for place in dolly.chain(jumps) {
        let shown = go(place) + 15;
        wait_until("the camera to get there", || {
            let ([least, most], stats) = next();
            assert!(least > 0.8 * level && most < 1.25 * level, "{least} to {most} is not {level}, at {place:?}");
            draws.push(stats.triangles as f64 / place[1].powi(2));
            stats.tick >= shown
        });
    }
    let [coarsest, finest] = [f64::min, f64::max].map(|pick| draws.iter().copied().reduce(pick).unwrap());
    assert!(finest > 4.0 * coarsest, "it should have crossed thresholds: {coarsest} to {finest} triangles an area");
}
