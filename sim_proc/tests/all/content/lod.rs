//! Mesh LODs, and the HLOD proxies that replace many instances.

use farfield_shm::wire::{BlobId, Mesh};
use farfield_sim::content::Spawn;
use farfield_sim::internals::{Library, ProxyMerger, ProxyPiece, appearance, import_model_bytes, model_triangles};
use glam::{DVec3, Quat, Vec2, Vec3, Vec3Swizzles};
use image::{Rgba, RgbaImage};
use serde_json::json;

use super::gltf_file::{FLOAT, GltfFile};
use super::{corners, height_of, mesh_blob, random, volume};

fn unit(spawn: Spawn, library: &Library) -> BlobId {
    appearance(&spawn.blueprint, library).unwrap().unwrap().model
}

/// Returns an undulating sheet of 3,200 triangles, 40 m wide, with or without normals.
fn sheet(smooth: bool, library: &Library) -> BlobId {
    let grid = |side: u32| (0..side).flat_map(move |z| (0..side).map(move |x| (x, z)));
    let points =
        Vec::from_iter(grid(41).map(|(x, z)| [x as f32, (x as f32 / 6.0).sin() + (z as f32 / 5.0).cos(), z as f32]));
    let indices = Vec::from_iter(grid(40).flat_map(|(x, z)| [0, 41, 1, 1, 41, 42].map(|corner| z * 41 + x + corner)));
    let mut file = GltfFile::tetrahedron();
    let (positions, indices) = (file.accessor(&points, FLOAT, "VEC3"), file.accessor(&indices, 5125, "SCALAR"));
    *file.primitive() = json!({"attributes": {"POSITION": positions}, "indices": indices});
    if smooth {
        file.primitive()["attributes"]["NORMAL"] =
            file.accessor(&vec![[0.0_f32, 1.0, 0.0]; points.len()], FLOAT, "VEC3").into();
    }
    import_model_bytes(&file.glb(), library).unwrap()
}

#[test]
fn a_drawn_model_has_ever_coarser_levels_that_keep_near_their_errors() {
    for smooth in [true, false] {
        let library = Library::default();
        let imported = sheet(smooth, &library);
        let (finest, bytes) =
            (model_triangles(imported, &library).unwrap(), mesh_blob(unit(Spawn::model(imported), &library), &library));
        let mesh = Mesh::parse(&bytes).unwrap();
        let levels = Vec::from_iter(mesh.levels.iter());
        assert!(levels[0].count == 9_600 && levels.last().unwrap().count < 300, "{levels:?}");
        assert!(levels.windows(2).all(|pair| pair[1].count < pair[0].count && pair[1].error > pair[0].error));
        for level in &levels[1..] {
            let indices = Vec::from_iter(mesh.indices.range(level.first, level.count).iter().map(|index| index.0));
            let coarse =
                (Vec::from_iter(mesh.positions.iter().map(|at| at.0.as_dvec3())), indices.as_chunks().0.to_vec());
            let strays =
                finest.0.iter().step_by(37).filter_map(|at| Some((height_of(&coarse, at.x, at.z)? - at.y).abs()));
            // The simplifier's error is a mean over nearby planes, not a strict bound.
            assert!(strays.fold(0.0, f64::max) <= 2.5 * f64::from(level.error), "{level:?}");
        }
    }
}

/// Returns the mean colour of each quarter of a square `width` metres across, seen from above over black.
fn from_above(triangles: impl Iterator<Item = ([Vec3; 3], Vec3)>, width: f32) -> [Vec3; 4] {
    const SIDE: usize = 256;
    let mut picture = vec![(f32::MIN, Vec3::ZERO); SIDE * SIDE];
    for (corners, color) in triangles {
        let [a, b, c] = corners.map(|corner| corner.xz() * SIDE as f32 / width - 0.5);
        let (first, last) =
            (a.min(b).min(c).ceil().as_usizevec2(), a.max(b).max(c).as_usizevec2().min([SIDE - 1; 2].into()));
        for (x, z) in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| (x, z))) {
            let left_of = |from: Vec2, to: Vec2| (Vec2::new(x as f32, z as f32) - from).perp_dot(to - from) >= 0.0;
            if (c - a).perp_dot(b - a) > 0.0
                && left_of(a, b)
                && left_of(b, c)
                && left_of(c, a)
                && corners[0].y > picture[z * SIDE + x].0
            {
                picture[z * SIDE + x] = (corners[0].y, color);
            }
        }
    }
    let mut quarters = [Vec3::ZERO; 4];
    for (index, (_, color)) in picture.into_iter().enumerate() {
        quarters[index / SIDE / (SIDE / 2) * 2 + index % SIDE / (SIDE / 2)] += color * 4.0 / (SIDE * SIDE) as f32;
    }
    quarters
}

fn colored_triangles(model: BlobId, library: &Library) -> Vec<([Vec3; 3], Vec3)> {
    let bytes = mesh_blob(model, library);
    let mesh = Mesh::parse(&bytes).unwrap();
    let indices = Vec::from_iter(mesh.finest_indices().iter().map(|index| index.0 as usize));
    let color = |vertex| Vec3::from_slice(&mesh.colors.get(vertex).unwrap().0.map(f32::from)) / 65_535.0;
    Vec::from_iter(
        indices.as_chunks::<3>().0.iter().map(|it| (it.map(|at| mesh.positions.get(at).unwrap().0), color(it[0]))),
    )
}

#[test]
fn a_town_keeps_its_colours_from_above_with_far_fewer_triangles_level_after_level() {
    let (library, mut next, mut merger) = (Library::default(), random(9), ProxyMerger::default());
    let cube = unit(Spawn::cuboid([1.0; 3]), &library);
    // One cell to each quarter: crates all over, and buildings in every other quarter.
    let cells = [0, 1, 2, 3].map(|quarter| {
        let things = (0..1_600).map(|plot| {
            let is_building = quarter % 2 == 0 && plot % 5 == 2 && plot / 40 % 5 == 2;
            let size = if is_building {
                Vec3::new(9.0, 6.0 + next(20) as f32, 8.0)
            } else {
                Vec3::splat(0.8 + next(8) as f32 / 10.0)
            };
            let at = Vec3::new(
                (plot % 40) as f32 * 3.2 + 1.2 + next(80) as f32 / 100.0,
                size.y / 2.0,
                (plot / 40) as f32 * 3.2 + 1.6,
            );
            (at, size, if is_building { Vec3::X } else { Vec3::new(0.0, 1.0, quarter as f32 / 3.0) })
        });
        (Vec3::new((quarter % 2) as f32, 0.0, (quarter / 2) as f32) * 128.0, Vec::from_iter(things))
    });
    let solid = model_triangles(cube, &library).unwrap();
    let real = cells
        .iter()
        .flat_map(|(corner, things)| things.iter().map(move |(at, size, color)| (at + corner, size, color)));
    let real = real
        .flat_map(|(at, size, &color)| corners(&solid).map(move |it| (it.map(|it| at + it.as_vec3() * size), color)));
    let expected = from_above(real, 256.0);

    let children = cells.each_ref().map(|(corner, things)| {
        let pieces =
            things.iter().map(|&(at, size, color)| ProxyPiece::instance(cube, at, Quat::IDENTITY, size, color));
        let proxy = merger.merge_proxy(pieces, 2.0, &library).unwrap();
        ProxyPiece::proxy(proxy.model.unwrap(), proxy.error, *corner)
    });
    for (error, fewer) in [(4.0, 20), (8.0, 60)] {
        let proxy = merger.merge_proxy(children, error, &library).unwrap();
        assert!(proxy.triangles * fewer <= 4 * 1_600 * 12 && proxy.error == error, "{proxy:?}");
        let found = from_above(colored_triangles(proxy.model.unwrap(), &library).into_iter(), 256.0);
        for (found, expected) in found.into_iter().zip(expected) {
            assert!(found.distance(expected) < 0.25 * expected.length(), "{found} for {expected} at {error} m");
        }
    }
}

#[test]
fn what_is_large_is_kept_what_is_tiny_is_dropped_and_mirrors_stay_outward() {
    let (library, mut merger) = (Library::default(), ProxyMerger::default());
    let [cube, ball] = [Spawn::cuboid([1.0; 3]), Spawn::sphere(0.5)].map(|spawn| unit(spawn, &library));
    let mut merge = |model, scale, error| {
        merger
            .merge_proxy(
                [ProxyPiece::instance(model, Vec3::X, Quat::from_rotation_y(1.0), scale, Vec3::ONE)],
                error,
                &library,
            )
            .unwrap()
    };
    let tower = merge(cube, Vec3::new(-10.0, 30.0, 10.0), 1.0);
    assert_eq!((tower.triangles, tower.error, tower.bounds.max.y), (12, 0.0, 15.0));
    assert!((volume(&model_triangles(tower.model.unwrap(), &library).unwrap()) - 3_000.0).abs() < 0.1);

    let dome = merge(ball, Vec3::splat(20.0), 1.0);
    let solid = model_triangles(dome.model.unwrap(), &library).unwrap();
    assert!(dome.triangles < 200 && dome.error <= 1.0, "{dome:?}");
    assert!(corners(&solid).all(|[a, b, c]| ((a + b + c) / 3.0).distance(DVec3::X) > 8.0));

    let pebble = merge(ball, Vec3::splat(0.1), 1.0);
    assert_eq!((pebble.model, pebble.error), (None, 1.0));
}

#[test]
fn a_solid_pile_does_not_swell() {
    let library = Library::default();
    let cube = unit(Spawn::cuboid([1.0; 3]), &library);
    let at = |index: u32| Vec3::from([index % 10, index / 10 % 10, index / 100].map(|steps| steps as f32)) + 0.5;
    let pile = (0..1_000).map(|index| ProxyPiece::instance(cube, at(index), Quat::IDENTITY, Vec3::ONE, Vec3::ONE));
    let proxy = ProxyMerger::default().merge_proxy(pile, 8.0, &library).unwrap();
    assert!(
        proxy.triangles == 12
            && proxy.bounds.min.abs_diff_eq(Vec3::ZERO, 1e-4)
            && proxy.bounds.max.abs_diff_eq(Vec3::splat(10.0), 1e-4),
        "{proxy:?}"
    );
}

#[test]
fn a_proxy_takes_its_colour_from_textures_and_tints() {
    let library = Library::default();
    let stripes = RgbaImage::from_fn(16, 16, |x, _| Rgba(if x % 2 == 0 { [255, 0, 0, 255] } else { [0, 255, 0, 255] }));
    let mut file = GltfFile::textured(&stripes);
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 0.5, 1, 1]);
    let model = import_model_bytes(&file.glb(), &library).unwrap();
    let piece = ProxyPiece::instance(model, Vec3::ZERO, Quat::IDENTITY, Vec3::ONE, Vec3::new(0.5, 1.0, 1.0));
    let proxy = ProxyMerger::default().merge_proxy([piece], 0.01, &library).unwrap();
    for (_, color) in colored_triangles(proxy.model.unwrap(), &library) {
        assert!(color.abs_diff_eq(Vec3::new(0.25, 0.25, 0.0), 0.01), "{color}");
    }
}

#[test]
fn an_overlay_shows_what_is_beneath_and_keeps_its_own_blobs_to_itself() {
    let library = Library::default();
    let (kept, overlay) = (sheet(true, &library), library.overlay());
    let scratch = overlay.add(b"scratch");
    assert!(overlay.contains(kept) && overlay.contains(scratch) && !library.contains(scratch));
}
