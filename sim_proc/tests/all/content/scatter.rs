//! Entities that a scatter generates from a seed.

use farfield_shm::coords::{Cell, CellSize};
use farfield_sim::content::{Extent, Scene, Shape};
use farfield_sim::internals::{Scatter, ScatteredEntity};
use glam::DVec3;

const WOOD: &str = "[terrain]\nposition = [4e7, 250, 0]\nnoise = { height = 50, wavelength = 200 }\n\
    [[scatter]]\narea = [300, 200]\nclearing = 100\ndensity = 0.04\n\
    [[scatter.entity]]\nweight = 3\nshape.box = [1, 4, 2]\nmass = 8\n\
    vary = { width = [1, 2], height = [0.5, 3], yaw = [0, 360], color = [[1, 0, 0], [0, 0, 1]] }\n\
    [[scatter.entity]]\nshape.sphere = 1\nposition = [0, -0.5, 0]";

/// Returns every entity of a scene's first scatter, by plot.
fn grown(scene: &Scene, cell_size: u32, seed: u64) -> Vec<ScatteredEntity> {
    let (scatter, ground, cell_size) =
        (&scene.scatters[0], scene.land().unwrap(), CellSize::try_from(cell_size).unwrap());
    let mut all = Vec::new();
    for cell in scatter.cells(Extent::EVERYWHERE, cell_size, ground.as_ref()) {
        let before = all.len();
        all.extend(scatter.cell(cell, cell_size, seed, ground.as_ref()));
        assert_eq!(scatter.count(cell, cell_size, seed, ground.as_ref()), all.len() - before);
    }
    all.sort_by_key(|entity| entity.plot);
    all
}

#[test]
fn the_entities_depend_on_the_seed_and_not_on_the_cells() {
    let mut scene = Scene::parse(WOOD).unwrap();
    let wood = grown(&scene, 256, 1);
    assert_eq!((wood.len(), scene.scatters[0].total()), (2_000, Some(2_000)), "0.04 × (300 × 200 − 100 × 100)");
    assert_eq!(grown(&scene, 32, 1), wood);
    assert_ne!(grown(&scene, 256, 2), wood);
    scene.scatters[0] = super::as_saved::<Scatter>(&scene.scatters[0]);
    assert_eq!(grown(&scene, 256, 1), wood);
}

#[test]
fn they_stand_on_the_terrain_within_their_area_weights_and_ranges() {
    let scene = Scene::parse(WOOD).unwrap();
    let (scatter, ground, wood) = (&scene.scatters[0], scene.ground().unwrap().unwrap(), grown(&scene, 256, 0));
    for entity in &wood {
        let (offset, spawn) = ((entity.position - DVec3::X * 4e7).abs(), scatter.spawn(entity));
        assert!(offset.x <= 150.0 && offset.z <= 100.0 && offset.x.max(offset.z) >= 50.0, "{offset}");
        assert_eq!(spawn.validate(), Ok(()));
        let above = entity.position.y - ground.height_at(entity.position.x, entity.position.z).unwrap();
        let Some(Shape::Box(size)) = spawn.blueprint.shape else {
            assert!((above - 0.5).abs() < 1e-9);
            continue;
        };
        assert!((above - size.y / 2.0).abs() < 1e-9 && size.length() / 2.0 <= scatter.reach());
        assert!((1.0..2.0).contains(&size.x) && (2.0..12.0).contains(&size.y) && size.z == 2.0 * size.x);
        assert!((spawn.blueprint.mass.unwrap() - size.element_product()).abs() < 1e-9, "its density is kept");
        assert!((entity.color.element_sum() - 1.0).abs() < 1e-6 && entity.color.y == 0.0);
    }
    assert!((1_420..1_580).contains(&wood.iter().filter(|entity| entity.kind == 0).count()));
    assert!((600..900).contains(&wood.iter().filter(|entity| entity.color.x > 0.5 && entity.kind == 0).count()));
}

#[test]
fn a_grid_leaves_its_streets_clear() {
    let text = "[[scatter]]\nposition = [0, 7, 0]\narea = [100, 50]\n\
                grid = { spacing = [10, 20], block = [4, 1], street = [10, 5] }\nentity = { shape.box = 2 }";
    let town = grown(&Scene::parse(text).unwrap(), 16, 0);
    let expected = [-40, -30, -20, -10, 10, 20, 30, 40].map(|x| [-12.5, 12.5].map(|z| DVec3::new(x.into(), 8.0, z)));
    assert_eq!(Vec::from_iter(town.iter().map(|entity| entity.position)), expected.concat());
}

#[test]
fn a_scatter_without_bounds_fills_far_cells_and_no_others() {
    let scene = Scene::parse("world.live_radius = 9\n[[scatter]]\ndensity = 0.0625\nentity.shape.box = 1").unwrap();
    let count = |cell| scene.scatters[0].cell(Cell(cell), CellSize::default(), 0, None).count();
    assert_eq!([count([-1_000_000_000, 0, 5]), count([0, 1, 0]), count([i64::MAX, 0, i64::MIN])], [4_096, 0, 0]);
    assert_eq!(scene.scatters[0].total(), None);
}

#[test]
fn a_bad_scatter_or_terrain_is_explained() {
    let cases = [
        ("density = 1\nentity.shape.box = 1", "has no bounds"),
        ("density = 1\narea = 1e6\nentity.shape.box = 1", "brings the scene to 1000000000000 entities"),
        ("density = 100\narea = 1\nentity.shape.box = 1", "plots in a cell"),
        ("density = 1\narea = 0.5\nentity.shape.box = 1", "no room"),
        ("density = 1\narea = 9", "nothing to scatter"),
        ("area = 9\nentity.shape.box = 1", "either a `density` or a `grid`"),
        ("density = 1\non_terrain = true\nentity.shape.box = 1", "no terrain"),
        ("entity = { shape.sphere = 1, vary.height = [1, 2] }", "would stretch a sphere"),
        ("entity = { shape.box = 1, vary.size = [2, 1] }", "runs backward"),
        ("entity = { shape.box = 1, wieght = 2 }", "did you mean `weight`?"),
        ("[terrain]\nspacing = [1, -1]", "`terrain.spacing` is negative"),
        ("[terrain]\nnoise.octaves = 40", "`terrain.noise.octaves` is out of range"),
    ];
    for (keys, expected) in cases {
        let refusal = Scene::parse(&format!("[[scatter]]\n{keys}")).unwrap_err();
        assert!(refusal.summary().contains(expected) && refusal.line_and_column().is_some(), "{refusal}");
    }
}
