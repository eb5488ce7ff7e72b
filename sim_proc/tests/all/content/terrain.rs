//! Heights and colliders of terrain.

use std::io::Cursor;

use farfield_sim::content::{Extent, Scene, SceneError};
use farfield_sim::internals::{Library, Terrain, TerrainSurface, TerrainTile};
use glam::DVec3;
use image::{DynamicImage, ImageBuffer, Luma, Rgb, Rgba};

use super::{height_of, random, samples};

pub const FAR: DVec3 = DVec3::new(40_000_123.25, 12.0, -7_500_000.5);

pub fn hills(position: DVec3) -> TerrainSurface {
    let text = format!(
        "[terrain]\nposition = {position}\nspacing = [3, 5]\nnoise = {{ seed = 4, height = 60, wavelength = 300 }}\n\
         flatten = {{ centre = [150, 100], size = [70, 40], height = 33, blend = 25 }}"
    );
    Scene::parse(&text).unwrap().ground().unwrap().unwrap()
}

pub fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Loads a scene whose terrain is this file, followed by more `keys`.
pub fn mapped(png: &[u8], keys: &str) -> Result<Scene, SceneError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("map.png"), png).unwrap();
    std::fs::write(folder.path().join("scene.toml"), format!("[terrain]\nheightmap = 'map.png'\n{keys}")).unwrap();
    Scene::load(folder.path().join("scene.toml"))
}

/// Returns a rough height map whose sides are not whole numbers of tiles.
pub fn rough_map() -> Scene {
    let mut next = random(5);
    let image = ImageBuffer::from_fn(150, 101, |x, z| Luma([(x * z + next(2_000) as u32) as u16]));
    mapped(&png(image), "spacing = [2, 3]\nheight_scale = 0.01").unwrap()
}

fn collider_height(ground: &TerrainSurface, x: f64, z: f64) -> Option<f64> {
    let tile = ground.tiles(0, Extent::of([DVec3::new(x, 0.0, z)])).next()?;
    let collider = ground.tile_collider(tile.x, tile.z)?;
    Some(collider.origin.y + height_of(&collider.triangles(), x - collider.origin.x, z - collider.origin.z)?)
}

#[test]
fn the_sample_map_has_its_listed_heights_here_and_far_out() {
    let Some(folder) = samples("terrain") else { return };
    let facts: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("jacksboro_fault.json")).unwrap()).unwrap();
    let [across, down] = ["metres_per_pixel_x", "metres_per_pixel_y"].map(|key| facts[key].as_f64().unwrap());
    for position in [DVec3::ZERO, FAR] {
        let keys = format!("position = {position}\nspacing = [{across}, {down}]");
        let scene = mapped(&std::fs::read(folder.join("jacksboro_fault.png")).unwrap(), &keys).unwrap();
        let ground = scene.ground().unwrap().unwrap();
        for sample in facts["samples"].as_array().unwrap() {
            let [column, row, height] = ["col", "row", "height_m"].map(|key| sample[key].as_f64().unwrap());
            let (x, z) = (position.x + column * across, position.z + row * down);
            for found in [ground.height_at(x, z), collider_height(&ground, x, z)] {
                assert!((found.unwrap() - position.y - height).abs() < 1e-4, "{found:?} at {sample}");
            }
        }
        assert_eq!([ground.extent().min.y, ground.extent().max.y], [236.0, 1076.0].map(|height| height + position.y));
        assert_eq!(ground.height_at(position.x - 0.1, position.z), None);
    }
}

#[test]
fn heights_lie_on_the_colliders_and_within_every_extent() {
    let mut next = random(6);
    for (ground, low) in [(hills(FAR), FAR - 300.0), (rough_map().ground().unwrap().unwrap(), DVec3::ZERO)] {
        let reach = if ground.is_bounded() { 29_800 } else { 60_000 };
        for round in 0..60 {
            let (x, z) = (low.x + next(reach) as f64 / 100.0, low.z + next(reach) as f64 / 100.0);
            let height = ground.height_at(x, z).unwrap();
            assert!((height - collider_height(&ground, x, z).unwrap()).abs() < 2e-4, "at {x}, {z}");
            let tile = ground.tiles(round % 5, Extent::of([DVec3::new(x, 0.0, z)])).next().unwrap();
            let extent = ground.tile_extent(tile).unwrap();
            assert_eq!(DVec3::new(x, height, z).clamp(extent.min, extent.max), DVec3::new(x, height, z));
        }
    }
}

#[test]
fn a_tiles_extent_holds_its_collider_and_is_not_the_whole_terrains() {
    let ground = hills(DVec3::ZERO);
    for (x, z) in (-3..3).flat_map(|x| (-3..3).map(move |z| (x, z))) {
        let extent = ground.tile_extent(TerrainTile { level: 0, x, z }).unwrap();
        let heights = ground.tile_collider(x, z).unwrap().heights;
        assert!(heights.iter().all(|height| (extent.min.y..=extent.max.y).contains(height)));
        assert!(extent.size().y < 0.8 * ground.extent().size().y);
    }
}

#[test]
fn neighbours_share_their_edges_and_the_shape_is_the_same_far_out() {
    let (near, far) = (hills(DVec3::ZERO), hills(FAR));
    let [tile, east, south] = [(-1, -1), (0, -1), (-1, 0)].map(|(x, z)| near.tile_collider(x, z).unwrap());
    assert!((0..33).all(|row| tile.heights[row * 33 + 32] == east.heights[row * 33]));
    assert_eq!(tile.heights[32 * 33..], south.heights[..33]);
    assert_eq!((east.origin - tile.origin, south.origin - tile.origin), (DVec3::X * 96.0, DVec3::Z * 160.0));
    assert_ne!(tile.heights, east.heights);
    assert_eq!(far.tile_collider(-1, -1).unwrap().heights, tile.heights);
    let model = |ground: &TerrainSurface| {
        ground.tile_model(TerrainTile { level: 2, x: 0, z: 0 }, &Library::default()).unwrap().model
    };
    assert_eq!(model(&near), model(&far));
}

#[test]
fn a_flattened_area_is_level_to_its_corners_and_the_rest_is_untouched() {
    let (ground, library) = (hills(DVec3::ZERO), Library::default());
    let mut natural = ground.terrain().clone();
    natural.flats.clear();
    let natural = natural.open(&library).unwrap();
    for (x, z) in [(115.0, 80.0), (185.0, 120.0), (151.3, 99.1)] {
        assert_eq!(ground.height_at(x, z), Some(33.0));
        assert_ne!(natural.height_at(x, z), Some(33.0));
    }
    assert_eq!(ground.height_at(220.0, 100.0), natural.height_at(220.0, 100.0));
}

#[test]
fn a_saved_terrain_needs_only_its_blob() {
    let (scene, library) = (rough_map(), Library::default());
    let saved: Terrain = super::as_saved(scene.terrain.as_ref().unwrap());
    assert_eq!(saved.open(&library).unwrap_err().key, "heightmap");
    scene.library.closure(saved.blob()).iter().for_each(|&id| _ = library.add(&scene.library.get(id).unwrap()));
    assert_eq!(saved.open(&library).unwrap().tile_collider(4, 3), scene.ground().unwrap().unwrap().tile_collider(4, 3));
}

#[test]
fn grey_maps_of_any_depth_keep_their_values() {
    let height = |png: Vec<u8>| mapped(&png, "spacing = 1").unwrap().ground().unwrap().unwrap().height_at(1.0, 0.0);
    assert_eq!(height(png(ImageBuffer::from_fn(2, 2, |x, _| Luma([200 * x as u8])))), Some(200.0));
    assert_eq!(height(png(ImageBuffer::from_fn(2, 2, |x, _| Luma([513 * x as u16])))), Some(513.0));
    assert_eq!(height(png(ImageBuffer::from_fn(2, 2, |x, _| Rgb([513 * x as u16; 3])))), Some(513.0));
    assert_eq!(height(png(ImageBuffer::from_pixel(2, 2, Rgba([7_u8, 7, 7, 255])))), Some(7.0));
}

#[test]
fn a_map_that_says_no_heights_is_refused_with_the_reason() {
    let whole = png(ImageBuffer::from_fn(64, 64, |x, z| Luma([(x * z * 37) as u16])));
    let cases = [
        (png(ImageBuffer::from_fn(3, 2, |x, z| Rgb([9, 9, 9 + (3 * x * z) as u8]))), "coloured at column 1, row 1"),
        (png(ImageBuffer::from_pixel(2, 2, Rgba([7_u8, 7, 7, 0]))), "transparent"),
        (png(ImageBuffer::from_pixel(1, 9, Luma([0_u8]))), "less than 2 pixels"),
        (whole[..whole.len() / 2].to_vec(), "truncated"),
        (whole[..20].to_vec(), "truncated"),
        (b"II*\0".to_vec(), "truncated"),
        (b"GIF89a".to_vec(), "not a PNG"),
    ];
    for (bytes, expected) in cases {
        let refusal = mapped(&bytes, "spacing = 1").unwrap_err();
        assert!(refusal.problem().contains(expected) && refusal.problem().contains("map.png"), "{refusal}");
        assert_eq!(refusal.line_and_column(), Some((2, 1)));
    }
}

#[test]
fn entities_stand_on_the_terrain_and_not_beyond_it() {
    let ramp = png(ImageBuffer::from_fn(11, 11, |x, _| Luma([x as u16])));
    let entity =
        |x: u32| format!("spacing = 2\n[[entity]]\nshape.sphere = 1.5\non_terrain = true\nposition = [{x}, 0.25, 4]");
    assert_eq!(mapped(&ramp, &entity(7)).unwrap().placements[0].spawn.position, DVec3::new(7.0, 3.5 + 1.5 + 0.25, 4.0));
    assert!(mapped(&ramp, &entity(21)).unwrap_err().problem().contains("beyond the terrain's edge"));
}
