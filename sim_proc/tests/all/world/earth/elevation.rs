//! Files of heights, on a planet and as flat terrain.

use image::{ImageFormat, Rgb, RgbImage};
use tiff::encoder::{Compression, DeflateLevel};

use super::*;

const IN_DEGREES: (u16, [f64; 2], f64) = (4326, [10.0, 50.0], 0.001);

fn on_earth(files: &str) -> String {
    format!("{EARTH}elevation = {files}")
}

fn png(color: impl Fn(u32, u32) -> [u8; 3]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    RgbImage::from_fn(8, 8, |x, y| Rgb(color(x, y))).write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

#[test]
fn rays_hit_the_published_heights_of_the_samples() {
    let Some((folder, facts)) = facts() else { return };
    for (file, tolerance) in [("N44W072.hgt", 1.0), ("summit_degrees.tif", 1.0), ("summit_utm.tif", 30.0)] {
        let mut simulation = start::<()>(&on_earth(&format!("{:?}", folder.join(file))));
        for fact in facts["heights"].as_array().unwrap() {
            let [latitude, longitude, height] =
                ["latitude", "longitude", "height_m"].map(|key| fact[key].as_f64().unwrap());
            assert_near(dropped(&mut simulation, latitude, longitude), height, tolerance);
        }
    }
}

#[test]
fn a_slope_is_the_same_in_every_compression_and_after_a_save_without_its_file() {
    for compression in [Compression::Uncompressed, Compression::Lzw, Compression::Deflate(DeflateLevel::Fast)] {
        let files = Files::of(&[("a.tif", geotiff(IN_DEGREES, 64, compression, |x, y| (500 + 3 * x + y) as f32))]);
        let simulation = files.start(&on_earth("'a.tif'"));
        drop(files);
        for mut simulation in [reopened::<()>(&simulation), simulation] {
            // The centre of column 20 and row 30.
            assert_near(dropped(&mut simulation, 50.0 - 0.0305, 10.0205), 590.0, 0.01);
        }
    }
}

#[test]
fn a_utm_file_lies_where_proj_puts_it() {
    let slope = |x, y| (100 + 10 * x + 3 * y) as f32;
    let files = Files::of(&[("a.tif", geotiff((32619, [315_685.0, 4_905_315.0], 30.0), 64, Compression::Lzw, slope))]);
    let mut simulation = files.start(&on_earth("'a.tif'"));
    // PROJ's places for 316,000 E, 4,905,000 N and for 316,300 E, 4,904,400 N.
    assert_near(dropped(&mut simulation, 44.274_977_874_6, -71.305_663_941_9), slope(10, 10).into(), 0.05);
    assert_near(dropped(&mut simulation, 44.269_656_187_6, -71.301_696_935_7), slope(20, 30).into(), 0.05);
}

#[test]
fn voids_are_filled_and_the_edge_blends_into_the_land_around() {
    let height = |x, y| if (30..33).contains(&x) && y == 30 { NO_DATA } else { 400.0 };
    let files = Files::of(&[("a.tif", geotiff(IN_DEGREES, 64, Compression::Lzw, height))]);
    let simulation = files.start(&on_earth("'a.tif'"));
    let along =
        |step: i32| simulation.world().terrain_height(SpaceId::ROOT, 49.9695, 10.01 + f64::from(step) * 2e-4).unwrap();
    assert!((0..260).all(|step| (along(step) - 400.0).abs() < 0.1));
    // A step is 14 m.
    assert!((260..3_000).all(|step| (-0.01..14.0).contains(&(along(step) - along(step + 1)))));
    assert_near(along(3_000), 0.0, 1e-3);
}

#[test]
fn every_format_makes_flat_terrain_with_its_own_heights() {
    let files = Files::of(&[
        ("terrarium.png", png(|_, _| [128 + 3, 232, 128])),
        ("mapbox.png", png(|_, _| [1, 173, 181])),
        ("grey.png", png(|x, y| [100, 100 + (x + y) as u8 % 2, 100])),
        ("a.r16", 1234_u16.to_le_bytes().repeat(64)),
        ("utm.tif", geotiff((32619, [5e5, 4.9e6], 30.0), 8, Compression::Lzw, |x, _| x as f32 * 10.0)),
    ]);
    let cases = [
        ("'terrarium.png'\nencoding = 'terrarium'", 3.0, 1000.5, 1e-3),
        ("'mapbox.png'\nencoding = 'mapbox'", 3.0, 1000.5, 1e-3),
        ("'grey.png'\nheight_scale = 1", 3.0, 100.0, 1.0),
        ("'a.r16'\nheight_scale = 0.5", 3.0, 617.0, 1e-3),
        ("'utm.tif'", 90.0, 30.0, 0.02),
    ];
    for (keys, x, height, tolerance) in cases {
        assert_near(
            dropped_at(&mut files.start(&format!("[terrain]\nheightmap = {keys}")), x, 3.0).unwrap(),
            height,
            tolerance,
        );
    }
    files.assert_refused("terrain.heightmap = 'mapbox.png'", &["mapbox.png", "terrarium", "encoding"]);
}

#[test]
fn a_truncated_or_lying_file_and_an_unknown_projection_are_refused_by_name() {
    let whole = geotiff(IN_DEGREES, 16, Compression::Lzw, |x, y| (x * y) as f32);
    let files = Files::of(&[
        ("N10E010.hgt", vec![0; 2 * 1201 * 1200]),
        ("odd.tif", geotiff((32_767, [0.0; 2], 1.0), 4, Compression::Lzw, |_, _| 0.0)),
        ("high.tif", geotiff(IN_DEGREES, 4, Compression::Lzw, |_, _| 1.1e7)),
    ]);
    files.assert_refused(&on_earth("'N10E010.hgt'"), &["N10E010.hgt", "1201"]);
    files.assert_refused(&on_earth("'odd.tif'"), &["odd.tif", "projection", "gdalwarp"]);
    for length in (0..whole.len() - 8).step_by(37) {
        files.write("cut.tif", &whole[..length]);
        files.assert_refused(&on_earth("'cut.tif'"), &["cut.tif"]);
    }
}

#[test]
fn a_map_past_a_limit_is_refused_before_it_is_read() {
    let files = Files::of(&[("high.tif", geotiff(IN_DEGREES, 4, Compression::Lzw, |_, _| 1.1e7))]);
    files.assert_refused("terrain.heightmap = 'high.tif'", &["high.tif", "1e7"]);
    for sides in [[262_145_u32, 1], [65_537, 65_536]] {
        // The width and the height are the first two entries of the directory.
        let mut file = geotiff(IN_DEGREES, 1, Compression::Uncompressed, |_, _| 0.0);
        let directory = u32::from_le_bytes(*file[4..].first_chunk().unwrap()) as usize;
        for (entry, side) in sides.into_iter().enumerate() {
            file[directory + 10 + 12 * entry..][..4].copy_from_slice(&side.to_le_bytes());
        }
        files.write("large.tif", &file);
        files.assert_refused(&on_earth("'large.tif'"), &["large.tif", "262144", "4294967296"]);
    }
    std::fs::File::create(files.0.path().join("long.tif")).unwrap().set_len((64 << 30) + 1).unwrap();
    files.assert_refused(&on_earth("'long.tif'"), &["long.tif", "limit"]);
    files.assert_refused(&on_earth(&format!("{:?}", ["long.tif"; 4_097])), &["4096"]);
}

#[test]
fn heights_at_the_level_of_a_sea_are_open_water() {
    let files =
        Files::of(&[("a.tif", geotiff(IN_DEGREES, 64, Compression::Lzw, |x, _| if x < 32 { 0.0 } else { 5.0 }))]);
    let mut simulation = files.start(&on_earth("'a.tif'\nsea = 0"));
    for (longitude, height) in [(10.01, -40.0), (10.05, 5.0), (-30.0, -40.0)] {
        assert_near(dropped(&mut simulation, 49.97, longitude), height, 0.01);
    }
}

#[test]
fn files_that_meet_over_a_coarser_one_have_no_seam_and_fade_into_it_elsewhere() {
    let level = |west: f64, north: f64, pixel: f64, side: u32, height: f32| {
        geotiff((4326, [west, north], pixel), side, Compression::Lzw, |_, _| height)
    };
    let files = Files::of(&[
        ("a.tif", level(10.0, 50.0, 0.001, 72, 1000.0)),
        ("b.tif", level(10.072, 50.0, 0.001, 72, 1000.0)),
        ("c.tif", level(10.144, 50.0, 0.003, 24, 1000.0)),
        ("base.tif", level(9.0, 51.0, 0.02, 100, 500.0)),
    ]);
    let simulation = files.start(&on_earth("['a.tif', 'b.tif', 'c.tif', 'base.tif']"));
    let at = |longitude| simulation.world().terrain_height(SpaceId::ROOT, 49.964, longitude).unwrap();
    (0..1_700).for_each(|step| assert_near(at(10.01 + f64::from(step) * 1e-4), 1000.0, 0.1));
    assert!((at(9.999) - 500.0).abs() < 0.1 && (600.0..900.0).contains(&at(10.004)));
}
