//! Scenes, models and descriptions of entities.

mod animation;
mod bad_models;
mod bad_scenes;
mod camera_framing;
mod conventions;
pub mod geotiff_file;
mod gltf_compression;
mod gltf_deformation;
mod gltf_extensions;
mod gltf_features;
pub mod gltf_file;
mod gltf_samples;
mod levels;
mod lod;
mod mutations;
mod planets;
mod repeat;
mod scatter;
mod scene_file;
mod schema;
mod shapes;
mod sky;
mod spaces;
mod terrain;
mod terrain_tiles;
mod text_encoding;
pub mod tile_files;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use farfield_shm::wire::{BlobId, Model};
use farfield_sim::internals::Library;
use glam::{DVec2, DVec3};

/// Returns a folder of samples, or `None` after saying that the test is skipped.
pub fn samples(folder: &str) -> Option<PathBuf> {
    let found = std::env::var_os("FARFIELD_SAMPLES").map(|root| PathBuf::from(root).join(folder));
    let found = found.filter(|path| path.is_dir());
    if found.is_none() {
        // They are other people's files, so a clone has none. But whoever names them wants all of them tried.
        assert!(std::env::var_os("FARFIELD_SAMPLES").is_none(), "FARFIELD_SAMPLES has no `{folder}` folder");
        // This is written directly, because the test harness hides what `eprintln!` prints.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let notice = format!("SKIPPED {test}: FARFIELD_SAMPLES is not set\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    found
}

/// Returns a copy of a value by way of CBOR, which saves are written in.
fn as_saved<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).unwrap();
    ciborium::from_reader(&bytes[..]).unwrap()
}

fn corners((vertices, triangles): &(Vec<DVec3>, Vec<[u32; 3]>)) -> impl Iterator<Item = [DVec3; 3]> {
    triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize]))
}

/// Returns the enclosed volume, which is positive for a closed surface that winds outward.
fn volume(mesh: &(Vec<DVec3>, Vec<[u32; 3]>)) -> f64 {
    corners(mesh).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// Returns a seeded stream of numbers below any bound.
fn random(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    }
}

/// Returns the height of the highest triangle over or under a point, by brute force.
fn height_of(mesh: &(Vec<DVec3>, Vec<[u32; 3]>), x: f64, z: f64) -> Option<f64> {
    let point = DVec2::new(x, z);
    let heights = corners(mesh).filter_map(|triangle| {
        let [a, b, c] = triangle.map(|corner| DVec2::new(corner.x, corner.z) - point);
        let weights = DVec3::new(c.perp_dot(b), a.perp_dot(c), b.perp_dot(a));
        let faces_up_here = weights.element_sum() > 1e-9 && weights.min_element() >= -1e-9 * weights.element_sum();
        faces_up_here.then(|| weights.dot(DVec3::from(triangle.map(|corner| corner.y))) / weights.element_sum())
    });
    heights.reduce(f64::max)
}

/// Returns the first mesh of a model.
fn mesh_blob(model: BlobId, library: &Library) -> Arc<[u8]> {
    let part = Model::parse(&library.get(model).unwrap()).unwrap().parts.get(0).unwrap();
    library.get(part.mesh).unwrap()
}
