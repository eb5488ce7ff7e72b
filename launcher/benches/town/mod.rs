//! Writes the built-in scene `city`, whole or cropped to its centre.

use std::path::{Path, PathBuf};

use farfield_shm::glam::DVec3;
use toml::{Table, Value};

const CITY: &str = include_str!("../../../sim_proc/scenes/city.toml");
/// The city's centre, at a height of zero.
pub const MIDDLE: DVec3 = DVec3::new(40_000_000.0, 0.0, -7_500_000.0);
/// One quad at the height of the streets. Endless hills are too slow to generate in an unoptimised build.
const PLAIN: &str = "position = [39_996_000, 20, -7_504_000]\nspacing = 8_000\nheightmap = 'plain.png'";

/// Writes the scene into `folder`. With a `width`, it has only those entities that stand within a square of
/// that many metres around the middle.
pub fn write(folder: &Path, width: Option<f64>, has_hills: bool) -> PathBuf {
    let mut scene: Table = CITY.parse().unwrap();
    if let Some(width) = width {
        scene["scatter"].as_array_mut().unwrap().retain_mut(|scatter| crop(scatter.as_table_mut().unwrap(), width));
    }
    if !has_hills {
        image::GrayImage::new(2, 2).save(folder.join("plain.png")).unwrap();
        scene["terrain"] = Value::Table(PLAIN.parse().unwrap());
    }
    let path = folder.join("city.toml");
    std::fs::write(&path, scene.to_string()).unwrap();
    path
}

/// Crops a scatter, and returns whether anything is left of it. Each plot that stays keeps its entity.
fn crop(scatter: &mut Table, width: f64) -> bool {
    let sides = |key: &str| match scatter.get(key) {
        Some(Value::Array(sides)) => [0, 1].map(|axis| sides[axis].as_integer().unwrap() as f64),
        side => [side.map_or(0, |side| side.as_integer().unwrap()) as f64; 2],
    };
    let (area, clearing) = (sides("area").map(|side| side.min(width)), sides("clearing"));
    scatter["area"] = area.to_vec().into();
    // Less than a block beyond its clearing, it may have no plot at all.
    area.iter().zip(clearing).any(|(side, clear)| side - clear >= 80.0)
}
