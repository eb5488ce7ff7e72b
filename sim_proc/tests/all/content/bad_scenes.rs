//! A bad scene is refused with its file, its line and a help text.

use farfield_sim::content::{Scene, SceneError};

use super::random;

/// Checks that each text is refused, with an error on its last line.
pub(super) fn assert_refused(preface: &str, cases: &[(&str, &str)]) {
    for (keys, expected) in cases {
        let text = format!("{preface}{keys}");
        let refusal = Scene::parse(&text).map(drop).expect_err(keys);
        assert!(refusal.summary().contains(expected), "{refusal}");
        assert_eq!(refusal.line_and_column().map(|place| place.0), Some(text.lines().count()), "{refusal}");
    }
}

#[test]
fn a_bad_key_of_an_entity_is_placed_and_explained() {
    let cases = [
        ("postion = [0, 0, 0]", "did you mean `position`?"),
        ("colour = [0, 0, 0]", "did you mean `color`?"),
        ("repat = {}", "did you mean `repeat`?"),
        ("body = 'dinamic'", "did you mean `dynamic`?"),
        ("position = 'here'", "must be an array of 3 numbers, not the text \"here\""),
        ("position = [1, 2]", "must have 3 items, not 2"),
        ("position = [1,\n2,\nnan]", "`position[2]` is not a number"),
        ("position = [1e999, 0, 0]", "is infinite"),
        ("position = [1e16, 0, 0]", "out of range"),
        ("can_sleep = 1", "must be true or false"),
        ("mass = -2", "`mass` is negative (-2)"),
        ("inertia = [1, 1, 3]", "at most the sum of the other two"),
        ("inertia = [1, 1]", "`inertia` has 2 numbers"),
        ("inertia = [1, -1, 1]", "`inertia` is negative"),
        ("centre_of_mass = [0, 1e14, 0]", "`centre_of_mass` is out of range"),
        ("layers = [0, 32]", "`layers` has the layer 32"),
        ("collides_with = [-1]", "use layers from 0 to 31"),
        ("layers = [1.5]", "list layers from 0 to 31"),
        ("layers = 1", "such as [0, 3]"),
        ("color = [255, 0, 0]", "use a number from 0 to 1"),
        ("rotation = [0, 0, 0, 0]", "no rotation"),
        ("rotation = [0, 0, 0, 1]\nypr = [1, 2, 3]", "keep one"),
        ("name = 'first'", "an earlier entity has"),
        ("name = '#1'", "starts with #"),
        ("checker = 3", "power of two"),
        ("model = 'absent.glb'", "absent.glb: there is no such file"),
        ("light = { kind = 'spot', inner_angle = 50, outer_angle = 40 }", "wider than"),
        ("repeat = { count = [100000, 100000, 100000] }", "makes 1000000000000000 copies"),
        ("repeat = { count = [4294967295, 4294967295, 4294967295] }", "use at most 100000000"),
        ("repeat = { count = [1000, 10, 1000] }", "set `live_radius`"),
        ("repeat = { count = [0, 1, 1] }", "has a zero"),
        ("repeat = { count = [-1, 1, 1.5] }", "whole number"),
        ("repeat = { count = [9, 1, 1], step = 1e15 }", "last copy out of range"),
        ("position = [1, 2, 3", "not valid TOML"),
        ("shape = 2", "each key"),
        ("model = \"C:\\models\\a.glb\"", "write paths with /"),
        ("mass = 1\rdrag = 1", "not CR alone"),
        ("mass\u{a0}= 1", "no-break"),
        ("name = “a”", "plain quotes"),
        ("position = [−1, 0, 0]", "plain minus"),
        ("space = 'station'", "no space has that name"),
    ];
    assert_refused("[[entity]]\nname = 'first'\nshape.box = 1\n\n[[entity]]\nshape = { sphere = 1 }\n", &cases);
    let crowd = [("repeat = { count = [400, 400, 400], step = 0.5 }", "64000000 copies around one observer")];
    assert_refused("[world]\nlive_radius = 100\n[[entity]]\nshape.box = 1\n", &crowd);
}

#[test]
fn a_bad_joint_is_placed_and_explained() {
    let entity = |name, keys| format!("[[entity]]\nname = '{name}'\nshape.box = 1\n{keys}\n");
    let entities = [
        entity("door", "body = 'dynamic'"),
        entity("frame", ""),
        entity("sign", "body = 'none'"),
        entity("cart", "space = 'yard'"),
        entity("posts", "repeat.count = [2, 1, 1]"),
    ];
    let scene = format!("[[space]]\nname = 'yard'\n{}", entities.concat());
    let ends = [
        ("entity = 'dor'", "did you mean `door`?"),
        ("entity = 'frame'", "give it or its base `body = \"dynamic\"`"),
        ("entity = 'door'\nbase = 'door'", "name a different entity"),
        ("entity = 'door'\nbase = 'posts'", "no entity without `repeat`"),
        ("entity = 'door'\nbase = 'sign'", "no joint can hold"),
        ("entity = 'door'\nbase = 'cart'", "put both ends of the joint in one space"),
        ("entity = 'door'\nbreak_force = -1", "`joint[0].break_force` is negative"),
        ("entity = 'door'\nbrake_torque = 1", "did you mean `break_torque`?"),
        ("entity = 'door'\nmotor.speed = { speed = 1, max_force = 1 }", "only for a hinge or a slider"),
        ("entity = 'door'\nmotor.speed = { speed = 1 }", "has no `max_force`"),
    ];
    assert_refused(&format!("{scene}[[joint]]\njoint = 'fixed'\n"), &ends);
    let kinds = [
        ("joint = 'hinge'", "write \"fixed\", or a table"),
        ("joint = {}", "names 0 joints"),
        ("joint = { hnige = {} }", "did you mean `hinge`?"),
        ("joint = { hinge = { anchor = [0, 0, 0] } }", "has no `axis`"),
        ("joint = { slider = { axis = [0, 0, 0] } }", "give a direction"),
        ("joint = { slider = { axis = [0, 1, 0], limits = [2, 1] } }", "the lesser first"),
        ("joint = { ball = { anchor = [0, 0, 0], cone = 30 } }", "give the `axis`"),
        ("joint = { ball = { anchor = [0, 0, 0], axis = [0, 1, 0], cone = 181 } }", "from 0 to 180"),
        ("joint = { rope = { anchor = [0, 0, 0], length = 1 } }", "has no `base_anchor`"),
    ];
    assert_refused(&format!("{scene}[[joint]]\nentity = 'door'\n"), &kinds);
    assert_refused(&scene, &[("[[joint]]", "has no `entity`")]);
}

#[test]
fn a_bad_shape_is_placed_and_explained() {
    let cases = [
        ("", "neither a `shape` nor a `model`"),
        ("shap = { sphere = 1 }", "did you mean `shape`?"),
        ("shape = { box = [1, -1, 1] }", "`shape.box` is negative (-1)"),
        ("shape = { sphere = 0 }", "`shape.sphere` is out of range"),
        ("shape = { sphere = 1, box = 1 }", "names 2 shapes"),
        ("shape = 'box'", "{ box = [1, 1, 1] }"),
        ("shape.capsule = { radius = 1, height = 1 }", "tip to tip"),
        ("shape.cylinder = { radius = 1 }", "needs a radius and a height"),
        ("shape.hull = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]", "no volume"),
        ("[entity.shape.mesh]\nvertices = [[0, 0, 0]]\ntriangles = [\n[0, 0, 0],\n[0, 0, 1]]", "index 1, which is out"),
    ];
    assert_refused("[[entity]]\n", &cases);
}

#[test]
fn a_bad_table_is_placed_and_explained() {
    let cases = [
        ("[wrold]", "did you mean `world`?"),
        ("[entity]", "double brackets"),
        ("[world]\ntick_rate = 0", "from 1 to 10000"),
        ("[world]\ncell_size = 100", "power of two"),
        ("[camera]\nfov = 180", "out of range"),
        ("[[entity]]\nname = 'ship'\nshape.box = 1\n[camera]\nfollow = 'shpi'", "did you mean `ship`?"),
        ("[template.'a.b']\nshape.box = 1\nmass = 0", "`template.a.b.mass`"),
        ("[player]\nshape.box = 1\nname = 'me'", "shared by many"),
        ("anything_new = 1\nformat = 2", "not supported by this version"),
        ("convention = 'unrael'", "did you mean `unreal`?"),
        ("convention = 'sector'\n[camera]\npitch = 20000", "converted from `sector`"),
        ("[[entity]]\nshape.box = 1\nmodel_convention = 'z-up'", "no `model` beside it"),
        ("[camera]\neye = [0, 1, 4]", "name an entity with `follow`"),
        ("[camera]\nfollow = 'a'\neye = [0, 1, 4]\nyaw = 3", "keep one or the other"),
        ("[camera]\nfollow = 'a'\ntarget = [0, 0, 0]", "is at the eye"),
        ("[camera]\nfollow = 'a'\nup = [0, 0, 1]", "which way up"),
        ("[world]\nwarp = -1", "is negative"),
        ("[[space]]", "has no `name`"),
    ];
    assert_refused("# A scene.\r\n", &cases);
}

#[test]
fn the_report_shows_the_file_the_line_and_the_help() {
    fn is_portable<T: Clone + Send + Sync + std::error::Error>(_: &T) {}
    let file = tempfile::NamedTempFile::with_suffix(".toml").unwrap();
    std::fs::write(&file, "\u{feff}[[entity]]\r\nname = 'é'\r\nshape = { sfere = 1 }\r\n").unwrap();
    let refusal: SceneError = Scene::load(&file).unwrap_err();
    is_portable(&refusal);
    let report = refusal.to_string();
    assert!(
        report.starts_with(&format!("{}:3:11: `shape.sfere` is not a known key\n", file.path().display())),
        "{report}"
    );
    assert!(report.contains("3 | shape = { sfere = 1 }") && report.ends_with("did you mean `sphere`?"), "{report}");
    assert!(!report.contains('\x1b'));

    std::fs::write(&file, b"\n# caf\xe9\n").unwrap();
    let refusal = Scene::load(&file).unwrap_err();
    assert_eq!((refusal.line_and_column(), refusal.cure()), (Some((2, 6)), "save it as UTF-8"));
}

#[test]
fn a_name_that_is_no_scene_gets_a_suggestion() {
    assert_eq!(Scene::load("tumbel").unwrap_err().cure(), "did you mean `tumble`?");
    assert!(Scene::load("level.phd").unwrap_err().to_string().contains("level.phd"));
}

#[test]
fn mutated_scenes_load_or_are_refused_with_a_line() {
    let original: Vec<&str> = include_str!("../../../scenes/tumble.toml").split_inclusive([' ', ',', '\n']).collect();
    let odd = ["", "0,", "-1,", "nan,", "1e308,", "1e-320,", "[", "]", "{", "'é\u{202e}", "\0", "\n", "\t", "true\n"];
    let (mut next, mut loaded) = (random(2), 0);
    for _ in 0..400 {
        let mut words = original.clone();
        words[next(original.len())] = odd[next(odd.len())];
        match Scene::parse(&words.concat()) {
            Ok(scene) => loaded += usize::from(scene.camera.position.is_finite()),
            Err(refusal) => assert!(refusal.line_and_column().is_some() && refusal.to_string().contains("help: ")),
        }
    }
    assert!((20..380).contains(&loaded), "{loaded} loaded, so one outcome is hardly tested");
}
