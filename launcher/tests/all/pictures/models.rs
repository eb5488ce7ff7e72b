//! Tests that draw the glTF sample models.

use std::path::PathBuf;

use super::*;
use crate::harness::announce_skip;

const SIZE: [u32; 2] = [240, 160];
const OPTIONS: [&str; 6] = ["--size", "240x160", "--quality", "lod=off", "--quality", "shadows=off"];

/// Returns the bounding box of everything but the sky, whose neighbouring pixels differ too little to count.
fn subject_extent(picture: &RgbImage) -> Option<[u32; 4]> {
    let is_edge = |a: &Rgb<u8>, b: &Rgb<u8>| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 8);
    extent(picture, |x, y, pixel| {
        [(x.saturating_sub(1), y), (x, y.saturating_sub(1))].iter().any(|&at| is_edge(pixel, &picture[at]))
    })
}

#[test]
fn every_sample_model_is_drawn_whole_and_fills_the_frame() {
    let folder = std::env::var_os("FARFIELD_SAMPLES").map(|samples| PathBuf::from(samples).join("gltf"));
    let Some(folder) = folder.filter(|folder| folder.is_dir()) else {
        return announce_skip("the sample models, in FARFIELD_SAMPLES");
    };
    let facts: Value = serde_json::from_slice(&std::fs::read(folder.join("facts.json")).unwrap()).unwrap();
    let (sandbox, mut drawn) = (Sandbox::new(), 0);
    for (file, facts) in facts["files"].as_object().unwrap() {
        let Some((picture, report)) = shot(&sandbox, folder.join(file).to_str().unwrap(), &OPTIONS) else { return };
        // The listed count is of one instance.
        let instances = if file.starts_with("SimpleInstancing") { 125 } else { 1 };
        assert_eq!(report["triangles"], facts["triangles"].as_u64().unwrap() * instances, "{file}");

        let [left, top, right, bottom] = subject_extent(&picture).unwrap_or_default();
        let inside = left > 0 && top > 0 && right < SIZE[0] - 1 && bottom < SIZE[1] - 1;
        let large = (right - left).max(bottom - top) > SIZE[1] / 3;
        assert!(inside && large, "{file} spans {left},{top} to {right},{bottom}; see {}", keep(&picture));
        drawn += 1;
    }
    assert!(drawn >= 25, "only {drawn} models were found");
}

#[test]
fn the_fox_walks() {
    let fox =
        std::env::var_os("FARFIELD_SAMPLES").map(|samples| PathBuf::from(samples).join("gltf/Fox/glTF-Binary/Fox.glb"));
    let Some(fox) = fox.filter(|fox| fox.is_file()) else { return announce_skip("the fox, in FARFIELD_SAMPLES") };
    let sandbox = Sandbox::new();
    // Its walk lasts 17 frames of 24 to the second.
    let world = "[world]\ntick_rate = 96\n[camera]\nposition = [4e7, 0.4, 1.5]\nfocus = 2";
    let entity = format!(
        "[[entity]]\nmodel = {fox:?}\nposition = [4e7, 0, 0]\nypr = [90, 0, 0]\nfit = 1.5\nanimation = \"Walk\""
    );
    sandbox.write("fox.toml", format!("{world}\n{entity}"));
    let at = |tick| shot(&sandbox, "fox.toml", &[&OPTIONS[..], &["--tick", tick]].concat()).map(|(picture, _)| picture);
    let Some(start) = at("10") else { return };
    assert!(difference(&start, &at("27").unwrap()) > 0.02, "a quarter of a stride on; see {}", keep(&start));
    assert_same(&start, &at("146").unwrap());
}
