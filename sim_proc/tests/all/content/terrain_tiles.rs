//! The models of terrain tiles.

use farfield_shm::wire::Mesh;
use farfield_sim::content::Extent;
use farfield_sim::internals::{Library, TerrainSurface, TerrainTile, model_triangles};
use glam::DVec3;

use super::terrain::{hills, rough_map};
use super::{corners, height_of, mesh_blob, random};

type Triangles = (Vec<DVec3>, Vec<[u32; 3]>);

/// Returns a tile's triangles in the world, and its error.
fn drawn(ground: &TerrainSurface, tile: TerrainTile) -> (Triangles, f64) {
    let library = Library::default();
    let model = ground.tile_model(tile, &library).unwrap();
    let (vertices, triangles) = model_triangles(model.model, &library).unwrap();
    let Extent { min, max } = model.bounds.into();
    assert!(vertices.iter().all(|vertex| vertex.clamp(min, max) == *vertex));
    ((vertices.into_iter().map(|vertex| vertex + model.origin).collect(), triangles), model.error.into())
}

fn grounds() -> [TerrainSurface; 2] {
    [hills(DVec3::ZERO), rough_map().ground().unwrap().unwrap()]
}

#[test]
fn each_level_strays_from_the_colliders_by_about_its_error_and_the_finest_not_at_all() {
    let mut next = random(7);
    for (ground, level) in grounds().iter().flat_map(|ground| (0..4).map(move |level| (ground, level))) {
        let tile = TerrainTile { level, x: 0, z: 0 };
        let ((mesh, error), extent) = (drawn(ground, tile), ground.tile_extent(tile).unwrap());
        let strays = (0..150).map(|_| {
            let at = extent.min + extent.size() * DVec3::new(next(1_000) as f64, 0.0, next(1_000) as f64) / 1_000.0;
            (height_of(&mesh, at.x, at.z).unwrap() - ground.height_at(at.x, at.z).unwrap()).abs()
        });
        let worst = strays.fold(0.0, f64::max);
        assert!(worst <= error + 1e-4 && worst >= error / 8.0, "level {level}: {worst} m, stated as {error}");
    }
}

/// Returns the top and bottom of the skirt on the side that faces `outward`, where it crosses `along`.
fn skirt(mesh: &Triangles, outward: DVec3, along: f64) -> [f64; 2] {
    let across = |point: DVec3| point.dot(outward.cross(DVec3::Y).abs());
    let facing = corners(mesh).filter(|[a, b, c]| (b - a).cross(c - a).normalize().dot(outward) > 0.999_999);
    let edges = facing.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let crossings = edges.filter(|&(a, b)| (across(a) < along) != (across(b) < along));
    let heights = crossings.map(|(a, b)| a.y + (b.y - a.y) * (along - across(a)) / (across(b) - across(a)));
    heights.fold([f64::MIN, f64::MAX], |[top, bottom], height| [top.max(height), bottom.min(height)])
}

#[test]
fn skirts_close_the_gap_between_any_two_levels() {
    for (ground, seam, levels) in [(&grounds()[0], 0, 7), (&grounds()[1], 64, 2)] {
        let mut widest = 0.0_f64;
        for outward in [DVec3::X, DVec3::Z] {
            let side = |level: u32, offset: i64| {
                let line = seam / (TerrainTile::QUADS << level) + offset;
                drawn(ground, TerrainTile { level, x: line * outward.x as i64, z: line * outward.z as i64 }).0
            };
            let [before, after] = [-1, 0].map(|offset| Vec::from_iter((0..levels).map(|level| side(level, offset))));
            for along in (0..12).map(|step| 0.3 + 5.1 * f64::from(step)) {
                let afters = Vec::from_iter(after.iter().map(|mesh| skirt(mesh, -outward, along)));
                for [top, bottom] in before.iter().map(|mesh| skirt(mesh, outward, along)) {
                    for &[other_top, other_bottom] in &afters {
                        assert!(bottom < other_top && other_bottom < top, "a crack at {along}");
                        widest = widest.max((top - other_top).abs());
                    }
                }
            }
        }
        assert!(widest > 1.0, "the edges differ by only {widest} m, so skirts were not needed");
    }
}

#[test]
fn neighbours_are_shaded_alike_along_their_edge() {
    let (ground, library) = (hills(DVec3::ZERO), Library::default());
    let blobs = [-1, 0]
        .map(|x| mesh_blob(ground.tile_model(TerrainTile { level: 1, x, z: 2 }, &library).unwrap().model, &library));
    let [west, east] = blobs.each_ref().map(|bytes| Mesh::parse(bytes).unwrap());
    for row in 0..33 {
        assert_eq!(west.normals.get(row * 33 + 32), east.normals.get(row * 33));
        assert_eq!(west.colors.get(row * 33 + 32), east.colors.get(row * 33));
    }
    assert_ne!(west.colors.get(0), west.colors.get(500));
}

#[test]
fn the_quadtree_of_a_map_starts_from_one_tile_and_ends_at_its_edges() {
    let ground = rough_map().ground().unwrap().unwrap();
    let tiles = |level| Vec::from_iter(ground.tiles(level, Extent::EVERYWHERE));
    assert_eq!((ground.top_level(), tiles(3).len(), tiles(2).len(), tiles(0).len()), (3, 1, 2, 5 * 4));
    let children = tiles(3)[0].children().unwrap();
    assert_eq!(
        children.map(|child| (child.parent(), ground.tile_extent(child).is_some())),
        [true, true, false, false].map(|on| (tiles(3)[0], on))
    );
    for absent in [
        TerrainTile { level: 0, x: -1, z: 0 },
        TerrainTile { level: 99, x: 0, z: 0 },
        TerrainTile { level: 9, x: i64::MAX, z: 0 },
    ] {
        assert_eq!(ground.tile_model(absent, &Library::default()), None);
    }
}
