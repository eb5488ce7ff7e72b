//! Where players who join together are put.

use super::*;

fn join(simulation: &mut Simulation, count: usize) -> Vec<EntityId> {
    let world = simulation.world_mut();
    let join = |index| world.join(&format!("p{index}")).map(|id| world.player(id).unwrap().entity().unwrap()).unwrap();
    (0..count).map(join).collect()
}

fn least_gap(simulation: &Simulation, ids: &[EntityId]) -> f64 {
    let places = Vec::from_iter(ids.iter().map(|&id| get(simulation, id).position()));
    let gaps = places.iter().enumerate().flat_map(|(at, a)| places[..at].iter().map(|b| a.distance(*b)));
    gaps.fold(f64::MAX, f64::min)
}

#[test]
fn a_crowd_stands_apart_on_its_ledge_and_on_its_own_side_of_a_wall() {
    let mut simulation = start::<()>(
        "player = { body = 'character', position = [0, 1, 0] }\n\
         [[entity]]\nshape.box = [40, 1, 4]\nposition = [0, -0.5, 0]\n[[entity]]\nshape.box = [0.2, 9, 9]\nposition = [-1, 0, 0]",
    );
    let crowd = join(&mut simulation, 30);
    assert_eq!(get(&simulation, crowd[0]).position(), DVec3::Y);
    assert!(least_gap(&simulation, &crowd) > 0.7);
    run(&mut simulation, 30);
    assert!(
        crowd.iter().all(|&id| get(&simulation, id).ground().is_some() && get(&simulation, id).position().x > -0.9)
    );
}

#[test]
fn characters_that_a_game_puts_on_one_point_walk_apart() {
    let mut simulation = floored();
    let crowd = Vec::from_iter((0..12).map(|_| spawn(&mut simulation, Spawn::character().at(at(0.0, 1.0, 0.0)))));
    run(&mut simulation, 120);
    assert!(least_gap(&simulation, &crowd) > 0.6, "{}", least_gap(&simulation, &crowd));
    assert!(crowd.iter().all(|&id| offset(&simulation, id).y < 1.1));
}
