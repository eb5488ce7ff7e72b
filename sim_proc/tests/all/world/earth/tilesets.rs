//! 3D Tiles: what is solid, and what is refused.

use farfield_sim::internals::{Engine, EngineOptions, check};
use farfield_sim::shm::BlobStore;
use serde_json::json;

use super::*;

const SCENE: &str = "[[tileset]]\nfile = 'tiles/tileset.json'\n";

fn level(corner: [f32; 2], size: f32, height: f32) -> Vec<u8> {
    sheet(corner, size, 1, |_, _| height)
}

fn with_root(root: serde_json::Value, others: &[(&str, Vec<u8>)]) -> Files {
    let files = Files::of(others);
    files.write("tiles/tileset.json", &tileset("REPLACE", root));
    files
}

#[test]
fn every_sample_loads() {
    let Some(folder) = samples("tiles") else { return };
    // The city has 40 boxes, and the quadtree 32 squares.
    let names = [
        ("1.0/TilesetWithRequestVolume/city", Some(480)),
        ("1.0/TilesetWithTreeBillboards", None),
        ("1.1/MultipleContents", None),
        ("1.1/SparseImplicitQuadtree", Some(64)),
    ];
    for (name, triangles) in names {
        let report = check(folder.join(name).join("tileset.json")).unwrap();
        assert!(report.triangles > 0 && triangles.is_none_or(|it| it == report.triangles), "{name}: {report}");
    }
}

#[test]
fn the_finest_level_is_solid_and_so_is_what_it_adds_to() {
    for (refine, beside) in [("REPLACE", None), ("ADD", Some(1.0))] {
        let files = Files::of(&[
            ("tiles/tileset.json", tileset(refine, tile("coarse.glb", 10.0, &[tile("more/tileset.json", 1.0, &[])]))),
            ("tiles/coarse.glb", level([0.0; 2], 100.0, 1.0)),
            ("tiles/more/tileset.json", tileset(refine, tile("fine%20one.glb", 0.0, &[]))),
            ("tiles/more/fine one.glb", level([0.0; 2], 50.0, 2.0)),
        ]);
        let simulation = files
            .start(&format!("{SCENE}[[entity]]\nname = 'a'\nshape.box = 1\nbody = 'dynamic'\nposition = [9, 4, -9]"));
        drop(files);
        let mut simulation = reopened::<()>(&simulation);
        assert_eq!([20.0, 80.0].map(|x| dropped_at(&mut simulation, x, -30.0).map(f64::round)), [Some(2.0), beside]);
        run(&mut simulation, 120);
        assert_near(get(&simulation, named(&simulation, "a")).position().y, 2.5, 0.02);
    }
}

#[test]
fn batched_and_instanced_models_lie_where_their_tables_and_transforms_say() {
    let square = level([0.0; 2], 10.0, 0.0);
    let positions = [[100.0_f32, 0.0, 7.0], [200.0, 50.0, 8.0]];
    let table = json!({"INSTANCES_LENGTH": 2, "POSITION": {"byteOffset": 0}});
    let contents = composite(&[
        wrapped(b"b3dm", &json!({"BATCH_LENGTH": 0, "RTC_CENTER": [0, 20, 5]}), &[], &square),
        wrapped(b"i3dm", &table, bytemuck::cast_slice(&positions), &square),
    ]);
    let mut root = tile("a.cmpt", 0.0, &[]);
    root["transform"] = json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 4e7, 0, 100, 1]);
    let mut simulation = with_root(root, &[("tiles/a.cmpt", contents)]).start(SCENE);
    for (east, north, height) in [(5.0, 24.0, 105.0), (105.0, 4.0, 107.0), (205.0, 54.0, 108.0)] {
        assert_near(dropped_at(&mut simulation, 4e7 + east, -north).unwrap(), height, 1e-4);
    }
    assert_eq!(dropped_at(&mut simulation, 4e7 + 5.0, -5.0), None);
}

#[test]
fn an_implicit_tree_has_the_contents_that_its_subtree_lists_at_its_geodetic_place() {
    // The third child in Morton order is at x = 0, y = 1.
    let others = [("tiles/tree.subtree", subtree(0b1000)), ("tiles/1_0_1.glb", level([0.0, 100.0], 100.0, 3.0))];
    let scene = format!("{EARTH}{SCENE}geodetic = [0, 0, 20]\nheading = 90");
    let mut simulation = with_root(implicit_root(), &others).start(&scene);
    // Its +Y points east, and so its +X south.
    assert_near(dropped(&mut simulation, -50.0 / 110_574.0, 150.0 / 111_319.0), 23.0, 0.01);
    assert_near(dropped(&mut simulation, 50.0 / 110_574.0, 150.0 / 111_319.0), 0.0, 0.01);
}

#[test]
fn a_cycle_a_way_out_of_the_folder_and_a_truncated_content_are_refused_by_name() {
    let model = wrapped(b"b3dm", &json!({"BATCH_LENGTH": 0}), &[], &level([0.0; 2], 1.0, 0.0));
    let files = Files::of(&[
        ("outside.b3dm", model.clone()),
        ("tiles/other.json", tileset("ADD", tile("tileset.json", 1.0, &[]))),
        ("tiles/cut.b3dm", model[..model.len() - 9].to_vec()),
    ]);
    std::os::unix::fs::symlink("../outside.b3dm", files.0.path().join("tiles/link.b3dm")).unwrap();
    let cases = [
        ("other.json", "cycle"),
        ("../outside.b3dm", "outside the tileset's folder"),
        ("link.b3dm", "outside the tileset's folder"),
        ("http://127.0.0.1/a.b3dm", "nothing is fetched"),
        ("cut.b3dm", "truncated"),
        ("missing.b3dm", "missing.b3dm"),
    ];
    for (uri, words) in cases {
        files.write("tiles/tileset.json", &tileset("ADD", tile(uri, 1.0, &[])));
        files.assert_refused(SCENE, &[uri, words]);
    }
}

#[test]
fn a_tileset_past_a_limit_is_refused() {
    let square = level([0.0; 2], 1.0, 0.0);
    let many =
        wrapped(b"i3dm", &json!({"INSTANCES_LENGTH": (1 << 20) + 1, "POSITION": {"byteOffset": 0}}), &[], &square);
    let files = with_root(tile("a.glb", 0.0, &[]), &[("tiles/a.glb", square), ("tiles/many.i3dm", many)]);
    files.assert_refused(&SCENE.repeat(257), &["256"]);
    std::fs::File::create(files.0.path().join("tiles/long.glb")).unwrap().set_len((256 << 20) + 1).unwrap();
    for depth in 0..130 {
        files.write(&format!("tiles/{depth}.json"), &tileset("ADD", tile(&format!("{}.json", depth + 1), 1.0, &[])));
    }
    let mut endless = implicit_root();
    endless.as_object_mut().unwrap().remove("content");
    (endless["implicitTiling"]["subtreeLevels"], endless["implicitTiling"]["availableLevels"]) = (12.into(), 12.into());
    files.write(
        "tiles/tree.subtree",
        br#"{"tileAvailability": {"constant": 1}, "childSubtreeAvailability": {"constant": 0}}"#,
    );
    let named = [("many.i3dm", "1048576"), ("long.glb", "limit"), ("0.json", "128")]
        .map(|(uri, limit)| (tile(uri, 0.0, &[]), limit));
    for (root, limit) in named.into_iter().chain([(endless, "1048576")]) {
        files.write("tiles/tileset.json", &tileset("ADD", root));
        files.assert_refused(SCENE, &[limit]);
    }
}

#[test]
fn a_ball_rolls_over_tiles_with_the_same_hash_in_any_budget() {
    let files = Files::of(&[]);
    let children = Vec::from_iter((0..12).map(|at| {
        files.write(
            &format!("tiles/{at}.glb"),
            &sheet([at as f32 * 20.0, -10.0], 20.0, 16, |x, _| (x / 9.0).sin() * 0.1),
        );
        tile(&format!("{at}.glb"), 0.0, &[])
    }));
    files.write("tiles/tileset.json", &tileset("REPLACE", tile("0.glb", 50.0, &children)));
    let ball = "name = 'a'\nshape.sphere = 0.5\nbody = 'dynamic'\nobserver = true\nposition = [1, 1, 0]\nvelocity = [40, 0, 0]";
    let scene =
        files.load(&format!("world = {{ cell_size = 32, live_radius = 40 }}\n{SCENE}[[entity]]\n{ball}")).unwrap();
    let [least, most] = ["1KiB", "unlimited"].map(|budget| {
        let options = EngineOptions { memory_budget: budget.parse().unwrap(), ..EngineOptions::default() };
        let blobs = TempDir::new().unwrap();
        let (mut engine, _) = Engine::new(scene.clone(), options, BlobStore::create(&blobs).unwrap()).unwrap();
        let hashes = Vec::from_iter((0..300).map(|_| {
            engine.step().unwrap();
            engine.stream();
            engine.hash()
        }));
        let end = engine.world().entity(engine.world().find("a").unwrap()).unwrap().position();
        assert!(end.x > 100.0 && end.y > 0.0, "{end}");
        hashes
    });
    assert_eq!(least, most);
}

#[test]
fn a_tileset_that_is_run_alone_stands_on_the_ground() {
    // At 0° N, 0° E, its X, Y and Z point east, north and up.
    let mut root = tile("a.glb", 0.0, &[]);
    root["transform"] = json!([0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 6_378_137 + 300, 0, 0, 1]);
    let files = with_root(root, &[("tiles/a.glb", level([0.0; 2], 900.0, 0.0))]);
    let scene = Scene::load(files.0.path().join("tiles/tileset.json")).unwrap();
    let mut simulation = Simulation::new(&scene, GameKind::of::<()>(), 7).unwrap();
    assert_near(dropped(&mut simulation, -0.01, 0.0), 300.0, 0.2);
}
