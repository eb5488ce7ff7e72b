use farfield_sim::content::Scene;
use farfield_sim::glam::DVec3;
use farfield_sim::world::{GameKind, Simulation};

use super::bad_scenes::assert_refused;

#[test]
fn a_bad_space_is_refused_by_name() {
    let cases = [
        ("parent = 'moon'", "makes a cycle: \"moon\" is in \"moon\""),
        ("parent = 'eatrh'", "did you mean `earth`?"),
        ("motion = 'orbit'", "puts \"moon\" on an impossible orbit: its parent has no mass"),
        ("parent = 'earth'\nmotion = 'orbit'\nposition = [0, 0, 0]", "starts at its parent's centre"),
        (
            "parent = 'earth'\nmotion = 'orbit'\nposition = [4e8, 0, 0]\nvelocity = [9, 0, 0]",
            "a circle needs 1.000000e3",
        ),
        ("orbit = { eccentricity = 1.5, semi_major_axis = 4e8 }", "of \"moon\" makes an impossible orbit"),
        ("orbit = { periapsis = 4e8, eccentricity = -1 }", "of \"moon\" is negative"),
        ("position = [3e21, 0, 0]", "puts \"moon\" beyond the grid"),
        ("cell = [9_223_372_036_854_775_807, 0, 0]\nposition = [256, 0, 0]", "puts \"moon\" beyond the grid"),
        ("cell = [1e30, 0, 0]", "whole number on the grid"),
        ("ride = 'shpi'", "no entity without `repeat` has that name"),
        ("spin = 3\nday = 10", "can't be given with `spin`"),
        ("radius = 0", "`space[1].radius` of \"moon\" is out of range"),
        ("[[space]]\nname = 'earth'", "an earlier space has"),
        ("[[space]]\nname = 'root'", "absolute world"),
        ("[camera]\nspace = 'mon'", "did you mean `moon`?"),
    ];
    assert_refused("[[space]]\nname = 'earth'\ngm = 4e14\n[[space]]\nname = 'moon'\n", &cases);
}

#[test]
fn a_cycle_is_named_whole_whether_of_parents_or_of_a_ship_inside_itself() {
    let refusal = |text: &str| Scene::parse(text).map(drop).unwrap_err().summary();
    let tables = [("tail", "a"), ("a", "b"), ("b", "a")]
        .map(|(name, parent)| format!("[[space]]\nname = '{name}'\nparent = '{parent}'\n"));
    assert!(refusal(&tables.concat()).contains("\"a\" is in \"b\" is in \"a\""));
    let ship = "[[space]]\nname = 'hold'\nride = 'ship'\n[[entity]]\nname = 'ship'\nspace = 'hold'\nshape.box = 1";
    assert!(refusal(ship).contains("`space[0].ride` makes a cycle"));
    let deep: String =
        (1..=17).map(|depth| format!("[[space]]\nname = 's{depth}'\nparent = 's{}'\n", depth - 1)).collect();
    assert!(refusal(&deep.replace("'s0'", "'root'")).contains("nests \"s17\" 17 deep"));
}

#[test]
fn bounds_and_gravity_follow_from_what_a_space_is() {
    let scene = Scene::parse(
        "[[space]]\nname = 'sun'\ngm = 1.327e20\n\
         [[space]]\nname = 'earth'\nparent = 'sun'\ngm = 3.986e14\norbit.periapsis = 1.496e11\n\
         [[space]]\nname = 'yard'\n[[entity]]\nspace = 'yard'\nposition = [30_000, 0, 0]\nshape.box = 1e-3\n\
         [[space]]\nname = 'hold'\nride = 'ship'\n[[entity]]\nname = 'ship'\nshape.box = [4, 4, 2]",
    );
    let spaces = scene.unwrap().spaces;
    let [_, earth, yard, hold] = [0, 1, 2, 3].map(|index| spaces[index].radius.unwrap());
    assert!((earth / 9.25e8 - 1.0).abs() < 0.005, "the Earth's sphere of influence is not {earth}");
    assert!((yard - 120_000.0).abs() < 1.0 && hold == 3.0, "{yard} and {hold}");
    assert_eq!(Vec::from_iter(spaces.iter().map(|space| space.gravity == DVec3::ZERO)), [true, true, false, true]);
}

#[test]
fn the_precision_warning_gives_the_slowest_motion_that_survives_and_a_space_silences_it() {
    let scene =
        |keys: &str| Scene::parse(&format!("world.gravity = [0, 0, 0]\n[[entity]]\nshape.box = 1\n{keys}")).unwrap();
    let far = scene("body = 'dynamic'\nposition = [1.5e11, 0, 0]");
    let [warning] = &far.warnings[..] else { panic!("{:?}", far.warnings) };
    assert!(
        warning.contains("1.5e11 m from the origin of `root`") && warning.contains("put it in a space"),
        "{warning}"
    );
    assert!(warning.contains("is 0.00092 m/s"), "{warning}");
    for (speed, moves) in [(0.0009, false), (0.00093, true)] {
        let drifting =
            scene(&format!("name = 'it'\nbody = 'dynamic'\nposition = [1.5e11, 0, 0]\nvelocity = [{speed}, 0, 0]"));
        let mut simulation = Simulation::new(&drifting, GameKind::of::<()>(), 0).unwrap();
        simulation.tick().unwrap();
        assert_eq!(simulation.world().entities().next().unwrap().position().x > 1.5e11, moves);
    }

    let there = "[[space]]\nname = 'there'\nposition = [1.5e11, 0, 0]";
    for keys in [
        "position = [1.5e11, 0, 0]",
        "body = 'dynamic'\nposition = [4e8, 0, 0]",
        &format!("body = 'dynamic'\nspace = 'there'\n{there}"),
    ] {
        assert_eq!(scene(keys).warnings, [""; 0]);
    }
    assert!(scene("body = 'dynamic'\n[[space]]\nname = 'here'").warnings[0].contains("will pass into that space"));
}
