//! How regions merge and split.

use farfield_sim::world::Joint;

use super::*;

#[test]
fn far_piles_on_one_floor_are_separate_regions_and_end_alike_on_any_number_of_threads() {
    let on_threads = |threads| {
        let mut simulation = floored();
        (0..5).for_each(|index| drop(pile(&mut simulation, at(f64::from(index) * 1000.0, 0.0, 0.0))));
        let hashes = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| hashes(&mut simulation, 120));
        assert_eq!(simulation.world().region_count(), 5);
        hashes
    };
    let alone = on_threads(1);
    assert_eq!(on_threads(2), alone);
    assert_eq!(on_threads(4), alone);
}

#[test]
fn bodies_from_different_regions_meet_and_part_again() {
    let mut simulation = weightless();
    let [left, right] = [-1.0, 1.0].map(|side| {
        let mut ball = Spawn::sphere(2.0).dynamic().at(at(side * 600.0, 0.0, 0.0)).moving([side * -60.0, 0.0, 0.0]);
        ball.blueprint.restitution = 1.0;
        spawn(&mut simulation, ball)
    });
    let counts: Vec<_> = (0..1500).map(|_| (run(&mut simulation, 1), simulation.world().region_count()).1).collect();
    assert_eq!(counts.chunk_by(|a, b| a == b).map(|run| run[0]).collect::<Vec<_>>(), [2, 1, 2]);
    assert_near(get(&simulation, left).velocity().x, -60.0, 1.0);
    assert_near(get(&simulation, right).velocity().x, 60.0, 1.0);
}

#[test]
fn a_resting_body_notices_nothing_when_its_region_is_merged_and_split() {
    let mut simulation = floored();
    let resting = spawn(&mut simulation, crate_at(at(0.0, 0.5, 0.0)));
    run(&mut simulation, 90);
    let before = get(&simulation, resting).position();
    // The flock is the larger region, so it is the resting body that is taken out of its own.
    for y in [20.0, 25.0, 30.0] {
        spawn(&mut simulation, Spawn::sphere(1.0).kinematic().at(at(-900.0, y, 0.0)).moving([200.0, 0.0, 0.0]));
    }
    assert_eq!(run(&mut simulation, 1), []);
    assert_eq!(simulation.world().region_count(), 2);
    assert_eq!(run(&mut simulation, 270), []);
    assert_eq!(simulation.world().region_count(), 1);
    assert_eq!(run(&mut simulation, 400), []);
    assert_eq!(get(&simulation, resting).position(), before);

    simulation.world_mut().set_velocity(resting, DVec3::X).unwrap();
    assert_eq!(run(&mut simulation, 30), []);
    assert_eq!(simulation.world().region_count(), 2);
}

#[test]
fn a_long_joint_keeps_its_ends_in_one_region_but_a_shared_fixed_base_does_not() {
    let mut simulation = floored();
    let floor = simulation.world().find("floor");
    let [a, b] = [0.0, 2000.0].map(|x| spawn(&mut simulation, crate_at(at(x, 5.0, 0.0))));
    let world = simulation.world_mut();
    let tether = Joint::Spring {
        anchor: at(0.0, 5.0, 0.0),
        base_anchor: at(2000.0, 5.0, 0.0),
        length: 2000.0,
        stiffness: 1.0,
        damping: 1.0,
    };
    let tether = world.add_joint(a, Some(b), tether).unwrap();
    for body in [a, b] {
        world.add_joint(body, floor, Joint::Fixed).unwrap();
    }
    run(&mut simulation, 200);
    assert_eq!(simulation.world().region_count(), 1);
    simulation.world_mut().remove_joint(tether).unwrap();
    run(&mut simulation, 200);
    assert_eq!(simulation.world().region_count(), 2);
    for body in [a, b] {
        assert_near(offset(&simulation, body).y, 5.0, 1e-3);
    }
}
