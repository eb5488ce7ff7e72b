//! What games keep on entities: typed values, and whether each is an observer.

use farfield_sim::limits::MAX_ENTITY_VALUES;
use farfield_sim::world::{EntityValue, World};
use serde::{Deserialize, Serialize};

use super::freezing::watched;
use super::*;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Health(u32);

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Cargo {
    ore: f64,
}

/// What a later version of the game makes of [`Cargo`].
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct MixedCargo {
    ore: f64,
    ice: f64,
}

impl EntityValue for Health {
    const KEY: &'static str = "health";
}

impl EntityValue for Cargo {
    const KEY: &'static str = "cargo";
}

impl EntityValue for MixedCargo {
    const KEY: &'static str = "cargo";
}

#[test]
fn values_of_several_types_are_kept_apart_hashed_frozen_and_saved() {
    let (mut simulation, _) = watched();
    let id = spawn(&mut simulation, Spawn::sphere(1.0).at(at(5e3, 9.0, 0.0)));
    let bare = simulation.hash();
    simulation.world_mut().set_value(id, &Health(3)).unwrap();
    assert_ne!(simulation.hash(), bare);
    simulation.world_mut().remove_value::<Health>(id).unwrap();
    assert_eq!(simulation.hash(), bare);

    let world = simulation.world_mut();
    world
        .set_value(id, &Health(5))
        .and(world.set_value(id, &Cargo { ore: 2.5 }))
        .and(world.set_data(id, &"mine"))
        .unwrap();
    run(&mut simulation, 1);
    simulation.world_mut().set_value(id, &Health(4)).unwrap();
    run(&mut simulation, 1);
    let simulation = reopened::<()>(&simulation);
    let entity = get(&simulation, id);
    assert!(entity.is_frozen());
    assert_eq!(
        (entity.value(), entity.value(), entity.data()),
        (Some(Health(4)), Some(Cargo { ore: 2.5 }), Some("mine".to_owned()))
    );
    assert_eq!(entity.value(), Some(MixedCargo { ore: 2.5, ice: 0.0 }));
}

#[test]
fn an_entity_takes_only_so_many_values() {
    #[derive(Default, Serialize, Deserialize)]
    struct Numbered<const HIGH: u8, const LOW: u8>;
    impl<const HIGH: u8, const LOW: u8> EntityValue for Numbered<HIGH, LOW> {
        const KEY: &'static str = match std::str::from_utf8(&[b'a' + HIGH, b'a' + LOW]) {
            Ok(key) => key,
            Err(_) => panic!("letters are UTF-8"),
        };
    }
    macro_rules! sixteen {
        ($each:ident) => {
            [
                $each!(0),
                $each!(1),
                $each!(2),
                $each!(3),
                $each!(4),
                $each!(5),
                $each!(6),
                $each!(7),
                $each!(8),
                $each!(9),
                $each!(10),
                $each!(11),
                $each!(12),
                $each!(13),
                $each!(14),
                $each!(15),
            ]
        };
    }
    fn set_row<const HIGH: u8>(world: &mut World, id: EntityId) -> usize {
        macro_rules! set {
            ($low:literal) => {
                world.set_value(id, &Numbered::<HIGH, $low>).unwrap()
            };
        }
        sixteen!(set).len()
    }
    let mut simulation = weightless();
    let id = spawn(&mut simulation, Spawn::default());
    macro_rules! row {
        ($high:literal) => {
            set_row::<$high>(simulation.world_mut(), id)
        };
    }
    assert_eq!(sixteen!(row).iter().sum::<usize>(), MAX_ENTITY_VALUES);
    assert!(simulation.world_mut().set_value(id, &Health(1)).unwrap_err().to_string().contains("256 values"));
    simulation.world_mut().set_value(id, &Numbered::<0, 0>).unwrap();
}

#[test]
fn a_frozen_entity_that_is_made_an_observer_thaws_its_surroundings_until_it_is_one_no_more() {
    let (mut simulation, _) = watched();
    let [mast, lift] = [Spawn::sphere(1.0), Spawn::sphere(1.0).kinematic().moving([0.0, 1.0, 0.0])]
        .map(|it| spawn(&mut simulation, it.at(at(5e3, 9.0, 0.0))));
    for (is_observer, height) in [(false, 9.0), (true, 10.0), (false, 10.0)] {
        simulation.world_mut().set_observer(mast, is_observer).unwrap();
        simulation = reopened::<()>(&simulation);
        run(&mut simulation, 60);
        assert_eq!(
            (get(&simulation, mast).is_observer(), get(&simulation, lift).is_frozen()),
            (is_observer, !is_observer)
        );
        assert_near(offset(&simulation, lift).y, height, 1e-9);
    }
}
