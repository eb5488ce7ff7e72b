//! Terrain tiles in the static tree.

use farfield_sim::content::Scene;
use farfield_sim::glam::{DVec3, Vec3Swizzles};
use farfield_sim::shm::wire::control::View;
use image::{ImageBuffer, Luma};
use tempfile::TempDir;

use super::mock_renderer::PublishedPacket;
use super::{DETAIL, FAR, PublishedWorld, UNLIMITED, at, view};

/// Pixels along X and Z, and the metres between them.
const PIXELS: [u32; 2] = [150, 101];
const SPACING: [f64; 2] = [3.0, 5.0];

fn hills(folder: &TempDir) -> String {
    let height =
        |x: u32, z: u32| Luma([(2000.0 + 1500.0 * (f64::from(x) / 9.0).sin() * (f64::from(z) / 7.0).cos()) as u16]);
    let path = folder.path().join("hills.png");
    ImageBuffer::from_fn(PIXELS[0], PIXELS[1], height).save(&path).unwrap();
    let position = FAR.to_array();
    format!("[terrain]\nposition = {position:?}\nheightmap = {path:?}\nspacing = {SPACING:?}\nheight_scale = 0.01\n")
}

fn triangles(published: &PublishedPacket, view: &View) -> Vec<[DVec3; 3]> {
    let drawn_scene = published.seen_from(view);
    drawn_scene.exact.iter().chain(&drawn_scene.coarse).flat_map(|tile| published.triangles(tile)).collect()
}

/// Returns the area that the triangles cover from above. Skirts add nothing to it.
fn area(triangles: &[[DVec3; 3]]) -> f64 {
    triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).y / 2.0).sum()
}

/// Returns the height of every triangle over or under a point.
fn heights(triangles: &[[DVec3; 3]], point: DVec3) -> Vec<f64> {
    let height = |&[a, b, c]: &[DVec3; 3]| {
        let weights = [(b, c), (c, a), (a, b)].map(|(from, to)| (to - point).xz().perp_dot((from - point).xz()));
        let (weights, is_inside) = (DVec3::from_array(weights), weights.iter().all(|&weight| weight > 0.0));
        is_inside.then(|| weights.dot(DVec3::new(a.y, b.y, c.y)) / weights.element_sum())
    };
    triangles.iter().filter_map(height).collect()
}

#[test]
fn a_height_map_is_covered_exactly_once_in_every_packet_as_a_view_jumps_about() {
    let folder = TempDir::new().unwrap();
    let mut fixture = PublishedWorld::of(&hills(&folder));
    let whole = f64::from(PIXELS[0] - 1) * SPACING[0] * f64::from(PIXELS[1] - 1) * SPACING[1];
    let without_views = area(&triangles(&fixture.load_fully(), &view(FAR, DETAIL)));
    assert!((without_views / whole - 1.0).abs() < 1e-6, "it should be there without a view too");

    let places = [at(0.0, 90_000.0, 0.0), at(10.0, 30.0, 10.0), at(440.0, 30.0, 490.0), at(0.0, 90_000.0, 0.0)];
    let counts = places.map(|position| {
        let view = view(position, DETAIL);
        fixture.views = vec![view];
        let loaded = fixture.load(|packet| assert!((area(&triangles(packet, &view)) / whole - 1.0).abs() < 1e-6));
        assert!(loaded.seen_from(&view).is_within_tolerance(&view));
        triangles(&loaded, &view).len()
    });
    assert!(counts[0] == counts[3] && counts[1] > 10 * counts[0], "{counts:?}");

    fixture.views = vec![view(places[0], UNLIMITED)];
    let finest = fixture.load_fully().finest();
    assert!(finest.proxies.is_empty() && finest.exact.len() == 5 * 4);
}

#[test]
fn noise_is_drawn_within_its_tolerance_of_what_collides_out_to_the_horizon() {
    let scene = "[terrain]\nspacing = 8\nnoise = { seed = 2, height = 150, wavelength = 3000, octaves = 5 }\n";
    let (mut fixture, ground) = (PublishedWorld::of(scene), Scene::parse(scene).unwrap().ground().unwrap().unwrap());
    let on_ground = |point: DVec3| point.with_y(ground.height_at(point.x, point.z).unwrap());
    let view = view(on_ground(FAR) + DVec3::Y * 2.0, 150.0);
    fixture.views = vec![view];
    let triangles = triangles(&fixture.load_fully(), &view);
    for step in 0..40 {
        let (metres, angle) = (100_000_f64.powf(f64::from(step) / 39.0), f64::from(step) * 2.4);
        let truth = on_ground(FAR + DVec3::new(angle.cos(), 0.0, angle.sin()) * metres);
        let [height] = heights(&triangles, truth)[..] else { panic!("the land {metres} m away isn't there once") };
        assert!((height - truth.y).abs() <= metres / view.detail, "{height} is not {} at {metres} m", truth.y);
    }
}
