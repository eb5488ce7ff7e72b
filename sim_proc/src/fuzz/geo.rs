//! Fuzz targets for the files of real places. An input is a GeoTIFF, or one of the files of a tileset.

#[path = "../../tests/all/content/geotiff_file.rs"]
mod geotiff_file;
#[path = "../../tests/all/content/tile_files.rs"]
mod tile_files;

use farfield_shm::coords::Geodetic;
use glam::DVec3;
use serde_json::json;
use tiff::encoder::Compression;

use self::geotiff_file::{NO_DATA, geotiff};
use self::tile_files::{composite, implicit_root, sheet, subtree, tile, tileset, wrapped};
use crate::content::Scene;
use crate::world::{GameKind, Ray, Simulation};

pub fn maps() -> Vec<Vec<u8>> {
    let height = |x, y| if x == y { NO_DATA } else { (x * y) as f32 };
    let places = [
        ((4326, [-0.004, 0.004], 0.001), Compression::Uncompressed),
        ((32631, [166e3, 100.0], 30.0), Compression::Lzw),
    ];
    places.into_iter().map(|(place, compression)| geotiff(place, 8, compression, height)).collect()
}

pub fn tiles() -> Vec<Vec<u8>> {
    let table = json!({"INSTANCES_LENGTH": 2, "POSITION": {"byteOffset": 0}, "SCALE": {"byteOffset": 0}});
    let instanced = wrapped(b"i3dm", &table, &1_f32.to_le_bytes().repeat(6), &square());
    let batched = wrapped(b"b3dm", &json!({"BATCH_LENGTH": 0, "RTC_CENTER": [1, 2, 3]}), &[], &square());
    let explicit = tile("0_0_0.glb", 9.0, &[tile("1_0_0.glb", 0.0, &[])]);
    let both = composite(&[instanced.clone(), batched.clone()]);
    vec![instanced, batched, both, subtree(3), tileset("ADD", explicit), tileset("REPLACE", implicit_root())]
}

fn square() -> Vec<u8> {
    sheet([-5.0; 2], 10.0, 1, |_, _| 0.0)
}

pub fn run_map(input: &[u8]) -> Result<(), String> {
    let (files, above) = ([("a.tif", input)], Geodetic::default().up());
    let flat = drop_ray(&files, "terrain.heightmap = 'a.tif'", Ray::new(DVec3::new(9.0, 1e4, 9.0), DVec3::NEG_Y, 2e4));
    drop_ray(&files, "[planet]\nellipsoid = 'wgs84'\nelevation = 'a.tif'", Ray::new(above * 6.39e6, -above, 2e4))
        .and(flat)
}

/// The input takes the place of whichever file it begins like.
pub fn run_tiles(input: &[u8]) -> Result<(), String> {
    let name = match input {
        [b'{', ..] => "tileset.json",
        [b's', ..] => "tree.subtree",
        _ => "1_0_0.glb",
    };
    let (root, tree, square) = (tileset("REPLACE", implicit_root()), subtree(3), square());
    let files = [
        ("tileset.json", &*root),
        ("tree.subtree", &tree),
        ("0_0_0.glb", &square),
        ("1_0_0.glb", &square),
        (name, input),
    ];
    drop_ray(&files, "tileset.file = 'tileset.json'", Ray::new(DVec3::Y * 100.0, DVec3::NEG_Y, 200.0))
}

/// Checks that a scene which loads also makes a world, in which a ray can be cast.
fn drop_ray(files: &[(&str, &[u8])], scene: &str, ray: Ray) -> Result<(), String> {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    for (name, bytes) in files.iter().chain(&[("scene.toml", scene.as_bytes())]) {
        std::fs::write(folder.path().join(name), bytes).expect("there is room");
    }
    let scene = Scene::load(folder.path().join("scene.toml")).map_err(|error| error.summary())?;
    let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).expect("a scene that loads starts");
    simulation.world_mut().cast_ray(ray).map(drop).map_err(|error| error.to_string())
}
