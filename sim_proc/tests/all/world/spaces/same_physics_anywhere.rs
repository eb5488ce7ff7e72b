//! A scene gives the same result in any space, at any distance and speed.

use super::*;

/// At the origin, at the Earth's and Neptune's distances, across the galaxy, and on the move.
const PLACES: [&str; 5] = [
    "position = [0, 0, 0]",
    "position = [1.5e11, 0, 0]",
    "position = [4.5e12, 0, 0]",
    "position = [1e20, 0, 0]",
    "position = [0, 1e9, 0]\nvelocity = [30_000, 0, 0]",
];

fn spaces_with(keys: &str) -> String {
    PLACES.iter().enumerate().map(|(index, place)| format!("[[space]]\nname = 's{index}'\n{place}\n{keys}\n")).collect()
}

#[test]
fn a_collapsing_pile_ends_in_the_same_bits_in_every_space() {
    let mut simulation = start::<()>(&spaces_with(""));
    let mut build = |space: &str, base: DVec3| -> Vec<_> {
        spawn(&mut simulation, Spawn::cuboid([200.0, 2.0, 200.0]).in_space(space).at(base - DVec3::Y));
        let place = |index: i32| {
            DVec3::new(f64::from(index % 2) * 1.1 + f64::from(index / 2) * 0.3, f64::from(index / 2) * 1.2 + 0.6, 0.0)
        };
        (0..16).map(|index| spawn(&mut simulation, crate_at(base + place(index)).in_space(space))).collect()
    };
    let piles: Vec<_> = (0..PLACES.len()).map(|index| build(&format!("s{index}"), DVec3::ZERO)).collect();
    let far_in_the_root = build("root", DVec3::Z * 1.5e11);
    run(&mut simulation, 200);

    let poses = |pile: &[EntityId]| -> Vec<_> {
        let bits = |&id| (get(&simulation, id).position().to_array()[..2].to_vec(), get(&simulation, id).rotation());
        pile.iter().map(bits).collect()
    };
    assert!(get(&simulation, piles[0][15]).position().y < 4.0, "it has fallen");
    for pile in &piles[1..] {
        assert_eq!(poses(pile), poses(&piles[0]));
        assert!(
            pile.iter().zip(&piles[0]).all(|(&a, &b)| get(&simulation, a).position() == get(&simulation, b).position())
        );
    }
    assert_ne!(poses(&far_in_the_root), poses(&piles[0]), "without a space, it comes out otherwise");
}

#[test]
fn a_body_drifting_at_a_centimetre_a_second_goes_ten_in_ten_seconds_in_every_space() {
    let mut simulation = start::<()>(&format!("world.gravity = [0, 0, 0]\n{}", spaces_with("")));
    let mut drifter = |space: &str, x| {
        spawn(&mut simulation, crate_at(DVec3::new(x, 5.0, 0.0)).in_space(space).moving([0.01, 0.0, 0.0]))
    };
    let drifters: Vec<_> = (0..PLACES.len()).map(|index| drifter(&format!("s{index}"), 0.0)).collect();
    let lost = drifter("root", -4.5e12);
    run(&mut simulation, 600);
    for id in drifters {
        assert_close(get(&simulation, id).position(), DVec3::new(0.1, 5.0, 0.0), 1e-6);
        assert!(!get(&simulation, id).is_asleep());
    }
    assert_eq!(get(&simulation, lost).position().x, -4.5e12, "without a space, it doesn't move at all");
    assert_eq!(origin_in(&simulation, "s4", "root").0, DVec3::new(300_000.0, 1e9, 0.0));
}

#[test]
fn neighbours_across_the_galaxy_are_related_exactly_and_have_universal_positions() {
    let simulation = start::<()>(
        "[[space]]\nname = 'a'\ncell = [390_625_000_000_000_000, 0, 0]\nposition = [0.25, 0, 0]\nradius = 1\n\
         [[space]]\nname = 'b'\ncell = [390_625_000_000_000_001, 0, 0]\nypr = [90, 0, 0]\nspin = 90\nradius = 5\n\
         [[entity]]\nname = 'bolt'\nspace = 'b'\nposition = [0, 0, -2]\nshape.box = 0.01",
    );
    let (world, bolt) = (simulation.world(), DVec3::new(0.0, 0.0, -2.0));
    let relation = world.relate("b", "a").unwrap();
    assert_close(relation.position(bolt), DVec3::new(257.75, 0.0, 0.0), 1e-12);
    assert_close(relation.direction(DVec3::X), DVec3::Z, 1e-15);
    assert_close(relation.velocity_at(bolt, DVec3::ZERO), DVec3::NEG_Z * std::f64::consts::PI, 1e-12);
    assert_close(world.relate("a", "b").unwrap().position(relation.position(bolt)), bolt, 1e-12);

    let universal = world.universal_position(named(&simulation, "bolt")).unwrap();
    assert_eq!(universal.cell.0[0], 390_625_000_000_000_001);
    assert_near(universal.offset.x, 2.0, 1e-12);
}

#[test]
fn each_space_freezes_and_thaws_around_its_own_observers_and_survives_a_save() {
    let things = |space| {
        format!(
            "[[entity]]\nspace = '{space}'\nshape.box = [40, 1, 40]\n\
             [[entity]]\nname = 'in {space}'\nspace = '{space}'\nposition = [0, 30, 0]\nshape.box = 1\nbody = 'kinematic'\nvelocity = [0, -3, 0]\n"
        )
    };
    let eye = "[[entity]]\nname = 'eye'\nspace = 's1'\nobserver = true\n";
    let mut simulation =
        start::<()>(&format!("world.live_radius = 100\n{}{}{}{eye}", spaces_with(""), things("s1"), things("s4")));
    let [seen, unseen, eye] = ["in s1", "in s4", "eye"].map(|name| named(&simulation, name));
    run(&mut simulation, 30);
    assert!(get(&simulation, seen).position().y < 29.0 && get(&simulation, unseen).is_frozen());
    assert_eq!(origin_in(&simulation, "s4", "root").0.x, 15_000.0, "it moves though all in it is frozen");

    let other = space(&simulation, "s4");
    simulation.world_mut().teleport_to(eye, other, DVec3::ZERO, Default::default()).unwrap();
    let mut copy = reopened::<()>(&simulation);
    assert_eq!(hashes(&mut copy, 30), hashes(&mut simulation, 30));
    assert!(get(&copy, seen).is_frozen() && get(&copy, unseen).position().y < 29.0);
}
