//! Planets: their keys, their shape, and the tiles that are drawn.

use std::collections::HashMap;

use farfield_sim::content::{Extent, Scene};
use farfield_sim::internals::{PlanetSurface, TerrainTile, model_triangles};

use super::*;

const SMALL: &str = "radius = 600\nseed = 5\nsea = 0\nspacing = 8";
const EARTH: &str = "radius = 6371e3\nsea = 0\nmountains = { height = 6000, wavelength = 50e3 }";

fn surface(keys: &str) -> PlanetSurface {
    Scene::parse(&format!("[planet]\n{keys}"))
        .unwrap()
        .planet
        .unwrap()
        .open(&farfield_sim::internals::Library::default())
        .unwrap()
}

fn directions(count: usize) -> impl Iterator<Item = DVec3> {
    let mut pick = random(11);
    (0..count).map(move |_| DVec3::from([(); 3].map(|()| pick(2001) as f64 - 1000.5)).normalize())
}

fn around(centre: DVec3, reach: f64) -> Extent {
    Extent { min: centre - reach, max: centre + reach }
}

/// Returns a tile's triangles as they are drawn, from the planet's centre.
fn drawn(surface: &PlanetSurface, tile: TerrainTile) -> Vec<[DVec3; 3]> {
    let library = Library::default();
    let made = surface.tile_model(tile, &library);
    corners(&model_triangles(made.model, &library).unwrap()).map(|it| it.map(|corner| corner + made.origin)).collect()
}

/// Returns whether a triangle is part of a skirt, which stands upright.
fn is_upright([a, b, c]: [DVec3; 3]) -> bool {
    (b - a).cross(c - a).normalize_or_zero().dot(a.normalize()).abs() < 0.02
}

/// Returns the distance along a ray to the first triangle that faces it.
fn first_hit(triangles: &[[DVec3; 3]], from: DVec3, along: DVec3) -> Option<f64> {
    let hits = triangles.iter().filter_map(|&[a, b, c]| {
        let normal = (b - a).cross(c - a);
        let distance = (a - from).dot(normal) / Some(along.dot(normal)).filter(|&facing| facing < 0.0)?;
        let point = from + along * distance;
        let is_inside = |(from, to): (DVec3, DVec3)| (to - from).cross(point - from).dot(normal) >= 0.0;
        (distance > 0.0 && [(a, b), (b, c), (c, a)].into_iter().all(is_inside)).then_some(distance)
    });
    hits.reduce(f64::min)
}

#[test]
fn the_colliders_of_all_six_faces_close_into_one_surface() {
    let surface = surface(SMALL);
    let (mut edges, mut enclosed) = (HashMap::new(), 0.0);
    for tile in surface.tiles_in(surface.extent()) {
        let mesh = surface.tile_mesh(tile);
        let whole = (mesh.vertices.iter().map(|vertex| mesh.origin + vertex).collect(), mesh.triangles);
        enclosed += volume(&whole);
        for [a, b, c] in corners(&whole).map(|it| it.map(|corner| (corner * 1e3).round().as_i64vec3().to_array())) {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *edges.entry((from.min(to), from.max(to))).or_insert(0) += if from < to { 1 } else { -1 };
            }
        }
    }
    assert_eq!(edges.values().filter(|&&unpaired| unpaired != 0).count(), 0, "of {} edges", edges.len());
    let sphere = 4.0 / 3.0 * std::f64::consts::PI * 600_f64.powi(3);
    assert!((1.0..1.06).contains(&(enclosed / sphere)), "{}", enclosed / sphere);
}

#[test]
fn an_earth_has_seas_plains_and_peaks_and_its_seed_chooses_them() {
    let [earth, other] = [EARTH, &format!("{EARTH}\nseed = 1")].map(surface);
    let heights = |surface: &PlanetSurface| {
        Vec::from_iter(directions(1500).map(|up| surface.surface_under(up).length() - 6371e3))
    };
    let share =
        |test: fn(f64) -> bool| heights(&earth).into_iter().filter(|&height| test(height)).count() as f64 / 1500.0;
    assert!((0.25..0.75).contains(&share(|height| height < 0.0)), "sea");
    assert!(share(|height| (1.0..1000.0).contains(&height)) > 0.05, "plains");
    assert!(share(|height| height > 3000.0) > 0.005, "peaks");
    assert_eq!(share(|height| !(-15_000.0..15_000.0).contains(&height)), 0.0);
    assert_eq!(heights(&earth), heights(&surface(EARTH)));
    assert_ne!(heights(&earth), heights(&other));
}

#[test]
fn any_spot_of_the_surface_is_in_one_of_the_few_tiles_that_are_found_there() {
    for surface in [SMALL, EARTH, &format!("{EARTH}\nice = 30")].map(surface) {
        for up in directions(12).chain([DVec3::Y, DVec3::ONE, DVec3::new(1.0, -1.0, 0.0)].map(DVec3::normalize)) {
            let spot = surface.surface_under(up + 1e-9);
            let tiles: Vec<_> = surface.tiles_in(around(spot, 0.1)).collect();
            assert!((1..=6).contains(&tiles.len()), "{tiles:?}");
            let mut solid = Vec::new();
            for tile in tiles {
                let (mesh, extent) =
                    (surface.tile_mesh(tile), surface.tile_extent_in(tile, Extent::EVERYWHERE).unwrap());
                let whole =
                    (mesh.vertices.iter().map(|vertex| mesh.origin + vertex).collect::<Vec<_>>(), mesh.triangles);
                assert_eq!(extent.union(Extent::of(whole.0.iter().copied())), extent);
                solid.extend(corners(&whole));
            }
            let depth = first_hit(&solid, spot + up * 50.0, -up).expect("a hole");
            assert!((depth - 50.0).abs() < surface.planet().spacing / 4.0, "{depth}");
            assert_eq!(surface.tiles_in(around(spot + up * 2000.0, 0.1)).count(), 0);
        }
    }
}

#[test]
fn the_few_tiles_over_a_buried_spot_are_found_at_any_depth() {
    for surface in [SMALL, EARTH].map(surface) {
        for up in directions(6).chain([DVec3::Y, DVec3::ONE.normalize()]) {
            let spot = surface.surface_under(up + 1e-9);
            let holds_spot = |tile: &_| surface.tile_extent_in(*tile, around(spot, 1e-6)).is_some();
            let over_spot = Vec::from_iter(surface.tiles_in(around(spot, 1e-6)).filter(holds_spot));
            for share in [1.0, 0.9999, 0.9, 0.3, 0.001] {
                let tiles = Vec::from_iter(surface.tiles_over(around(spot * share, 0.1)));
                assert!(over_spot.iter().all(|tile| tiles.contains(tile)) && tiles.len() <= 40, "{share}: {tiles:?}");
            }
            assert_eq!(surface.tiles_in(around(spot * 0.3, 0.1)).count(), 0);
            assert_eq!(surface.tiles_over(around(spot + up * 2000.0, 0.1)).count(), 0);
        }
        assert!(surface.tiles_over(around(DVec3::ZERO, 1.0)).count() <= 40);
    }
}

#[test]
fn the_finest_tiles_are_drawn_where_they_collide_on_land_and_sea() {
    let surface = surface(SMALL);
    let mut parts = Vec::new();
    for tile in surface.tiles_in(surface.extent()).step_by(9) {
        let (mesh, shown, library) = (surface.tile_mesh(tile), drawn(&surface, tile), Library::default());
        let model = library.get(surface.tile_model(tile, &library).model).unwrap();
        parts.push(Model::parse(&model).unwrap().parts.len());
        for [a, b, c] in corners(&(mesh.vertices, mesh.triangles)).step_by(211) {
            let spot = mesh.origin + (a + b + c) / 3.0;
            // The sea over it is drawn too, so the ray starts beneath that.
            let above = if spot.length() < 600.0 { ((600.0 - spot.length()) / 2.0).min(1.0) } else { 1.0 };
            let depth = first_hit(&shown, spot + spot.normalize() * above, -spot.normalize()).expect("a hole");
            assert!((depth - above).abs() < 1e-3, "{depth}");
        }
    }
    assert!(parts.contains(&2), "no tile had a shore");
}

#[test]
fn skirts_close_the_gap_between_tiles_of_different_levels_even_across_an_edge_of_the_cube() {
    let surface = surface("radius = 40e3\nmountains = { height = 900, wavelength = 7000 }");
    let mut leaks_without_skirts = 0;
    for (seam, across) in
        [(DVec3::new(0.0, 1.0, 0.3), DVec3::X), (DVec3::new(1.0, 1.0, 0.1), DVec3::new(1.0, -1.0, 0.0))]
    {
        let (spot, across) = (surface.surface_under(seam), across.normalize());
        let tile_at = |side: f64, level: u32| {
            let place = surface.surface_under(spot + across * side * surface.tile_width(0) / 2.0);
            let off = |tile: &TerrainTile| surface.tile_mesh(*tile).origin.distance(place) as u64;
            let finest = surface.tiles_in(around(place, 0.1)).min_by_key(off).unwrap();
            (0..level).fold(finest, |tile, _| tile.parent())
        };
        for levels in [[0, 1], [3, 0], [2, 5], [4, 3]] {
            let sides = [tile_at(-1.0, levels[0]), tile_at(1.0, levels[1])].map(|tile| drawn(&surface, tile));
            let tops = sides.clone().map(|side| Vec::from_iter(side.into_iter().filter(|&it| !is_upright(it))));
            let up = spot.normalize();
            let edge = |side: usize| {
                let above = spot + up * 1e3 + across * (side as f64 - 0.5) * 0.01;
                1e3 - first_hit(&tops[side], above, -up).unwrap()
            };
            // A level ray, from the lower side through the middle of the step between the two edges.
            let (heights, all) = ([edge(0), edge(1)], sides.concat());
            let toward = if heights[0] < heights[1] { across } else { -across };
            let from = spot + up * f64::midpoint(heights[0], heights[1]) - toward * 0.005;
            assert!(first_hit(&all, from, toward).is_some_and(|metres| metres < 0.01), "{levels:?} at {seam}");
            leaks_without_skirts += usize::from(first_hit(&tops.concat(), from, toward).is_none_or(|it| it > 0.01));
        }
    }
    assert!(leaks_without_skirts >= 6, "{leaks_without_skirts}");
}

#[test]
fn a_bad_planet_is_refused_by_its_key() {
    for (keys, said) in [
        ("seed = 1", "has no `radius`"),
        ("radius = 1", "`planet.radius` is out of range"),
        ("radius = 1e3\nmountains = { height = 500 }", "`planet.mountains.height`"),
        ("radius = 1e4\nmountains = { height = 900, wavelength = 200 }", "too steep"),
        ("radius = 1e3\ncolors = { see = [0, 0, 1] }", "did you mean `sea`?"),
        ("radius = 1e3\ncolors = { bands = [[0, 2, 0]] }", "`planet.colors.bands`"),
    ] {
        let error = Scene::parse(&format!("[planet]\n{keys}")).unwrap_err().to_string();
        assert!(error.contains(said), "{keys}: {error}");
    }
}
