//! Wheels, water and predicted paths in packets.

use farfield_sim::limits::MAX_SHOWN_PLANS;
use farfield_sim::shm::wire::{PlayerId, WaterShape};

use super::*;

#[test]
fn wheels_are_instances_that_stand_on_the_ground_whether_their_car_moves_or_rests() {
    let wheels = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
        .map(|[x, z]| format!("{{ position = [{x}, -0.3, {z}], radius = 0.4 }}"))
        .join(", ");
    let mut fixture = PublishedWorld::of(&format!(
        "[[entity]]\nshape.box = [99, 2, 99]\nposition = [0, -1, 0]\nvisible = false\n\
         [[entity]]\nname = 'car'\nshape.box = [2, 0.4, 3]\nbody = 'dynamic'\nposition = [9, 0.7, 9]\nwheels = [{wheels}]"
    ));
    let car = fixture.simulation.world().find("car").unwrap();
    (0..20).for_each(|_| _ = fixture.tick());
    let published = fixture.tick();
    let instances = Vec::from_iter(published.packet().moving.instances.iter());
    assert_eq!(Vec::from_iter(instances.iter().map(|it| it.id.owner())), [car; 5]);
    assert!(
        instances[1..].iter().all(|it| it.id != car && (it.offset.y - 0.4).abs() < 0.01 && it.scale.y == 0.4),
        "{instances:?}"
    );

    (0..400).for_each(|_| _ = fixture.tick());
    let published = fixture.tick();
    assert_eq!((published.packet().moving.instances.len(), published.finest().exact.len()), (0, 5));
}

#[test]
fn seas_and_boxes_of_water_are_listed() {
    let mut fixture = PublishedWorld::of(
        "[terrain]\nposition = [0, 3, 0]\nsea = 4\n[[entity]]\nshape.box = [2, 4, 6]\nwater.waves = 0\n\
         [[space]]\nname = 'moon'\nposition = [1e7, 0, 0]\nplanet = { radius = 200, sea = 5 }",
    );
    let published = fixture.packet(true);
    let waters =
        Vec::from_iter(published.packet().waters.iter().map(|it| (it.shape, it.offset.y, it.half.y, it.waves)));
    assert_eq!(
        waters,
        [(WaterShape::FLAT, 7.0, 0.0, 0.2), (WaterShape::ROUND, 205.0, 0.0, 0.2), (WaterShape::BOX, 0.0, 2.0, 0.0)]
    );
}

#[test]
fn a_pilot_is_shown_their_own_path_and_everyone_those_of_so_many_plans() {
    let mut fixture = PublishedWorld::of("world.gm = 4e14");
    let satellite =
        |index: usize| Spawn::sphere(1.0).dynamic().at([1e7, index as f64 * 50.0, 0.0]).moving([0.0, 0.0, 6.3e3]);
    let mut ship = satellite(99);
    ship.blueprint.craft = Some(Default::default());
    let (ship, others) =
        (fixture.spawn(ship), Vec::from_iter((0..=MAX_SHOWN_PLANS).map(|index| fixture.spawn(satellite(index)))));
    let world = fixture.simulation.world_mut();
    let pilot = world.join("ada").unwrap();
    world.possess(pilot, Some(ship)).unwrap();
    others.into_iter().for_each(|id| world.set_flight_plan(id, Some(Default::default())).unwrap());

    let (hash, published) = (fixture.simulation.hash(), fixture.packet(true));
    let legs = Vec::from_iter(published.packet().paths.iter());
    assert_eq!((legs[0].player, legs[0].position.y, legs.len()), (pilot, 4950.0, 1 + MAX_SHOWN_PLANS));
    assert!(legs[1..].iter().all(|leg| leg.player == PlayerId::EVERYONE) && fixture.simulation.hash() == hash);
}
