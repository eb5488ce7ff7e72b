//! Attributes and one-shot events, from the game's API to the packet.

use farfield_sim::limits::{MAX_ATTRIBUTES, MAX_ONE_SHOTS};
use farfield_sim::shm::coords::{Cell, SpaceId};
use farfield_sim::shm::wire::Datum;
use farfield_sim::world::{OneShot, WorldError};

use super::*;

fn attributes(published: &PublishedPacket) -> Vec<(EntityId, String, Datum)> {
    published.packet().attributes.iter().map(|one| (one.id, one.name().into(), one.value().unwrap())).collect()
}

#[test]
fn attributes_stay_through_freezing_go_with_their_entity_and_change_no_hash() {
    let mut fixture = PublishedWorld::of("[world]\ngravity = [0, 0, 0]\nlive_radius = 50");
    let [near, far] = [0.0, 5000.0].map(|x| fixture.spawn(Spawn::sphere(1.0).at(at(x, 0.0, 0.0))));
    fixture.observer(FAR);
    let (hash, world) = (fixture.simulation.hash(), fixture.simulation.world_mut());
    world.set_attribute(far, "lit", true).unwrap();
    world.set_attribute(near, "state", "idle").unwrap();
    world.set_attribute(near, "state", "füll").unwrap();
    world.set_attribute(near, "ammo", i64::MIN).unwrap();
    assert_eq!(fixture.simulation.hash(), hash);

    let lit = (far, "lit".to_owned(), Datum::Flag(true));
    let all = [(near, "ammo".into(), Datum::Integer(i64::MIN)), (near, "state".into(), "füll".into()), lit.clone()];
    assert_eq!(attributes(&fixture.tick()), all);
    assert_eq!(fixture.simulation.world().counts().frozen, 1);
    fixture.simulation.world_mut().remove(near).unwrap();
    assert_eq!(attributes(&fixture.tick()), [lit]);
}

#[test]
fn an_event_is_in_every_packet_for_two_seconds() {
    let mut fixture = PublishedWorld::of("[world]\ntick_rate = 10");
    let event = OneShot::new("boom").at(SpaceId::ROOT, FAR).with(2.5);
    assert_eq!(fixture.simulation.world_mut().emit(event), Ok(1));
    let first = fixture.tick().packet().one_shots.get(0).unwrap();
    assert_eq!((first.name(), first.tick, first.value()), ("boom", 1, Some(Datum::Number(2.5))));
    assert_eq!((first.cell, first.offset.to_array()), (Cell([156_250, 0, -29_297]), [123.25, 12.0, 31.5]));

    assert_eq!(fixture.simulation.world_mut().emit(OneShot::new("echo")), Ok(2));
    let numbers: Vec<Vec<u64>> =
        (2..=23).map(|_| fixture.tick().packet().one_shots.iter().map(|event| event.number).collect()).collect();
    assert_eq!(numbers, [vec![vec![1, 2]; 20], vec![vec![2], vec![]]].concat());
}

#[test]
fn what_a_packet_cannot_carry_is_refused() {
    let mut fixture = PublishedWorld::of("");
    let id = fixture.spawn(Spawn::sphere(1.0));
    let world = fixture.simulation.world_mut();
    let long = "é".repeat(25);
    let bad: [(&str, Datum); 5] = [
        ("", true.into()),
        (&long, true.into()),
        ("a", long.as_str().into()),
        ("a", "\0".into()),
        ("a", f64::NAN.into()),
    ];
    for (name, value) in bad {
        assert!(world.set_attribute(id, name, value.clone()).is_err(), "{name}: {value:?}");
        assert!(world.emit(OneShot::new(name).with(value)).is_err());
    }
    assert_eq!(world.set_attribute(EntityId(99), "a", true), Err(WorldError::NotLive(EntityId(99))));
    assert!(world.emit(OneShot::new("a").at(SpaceId(9), FAR)).is_err());

    let set = (0..=MAX_ATTRIBUTES).take_while(|name| world.set_attribute(id, &name.to_string(), true).is_ok()).count();
    let emitted = (0..=MAX_ONE_SHOTS).take_while(|_| world.emit(OneShot::new("a")).is_ok()).count();
    assert_eq!((set, emitted), (MAX_ATTRIBUTES, MAX_ONE_SHOTS));
    world.set_attribute(id, "0", false).unwrap();
    assert_eq!(fixture.tick().packet().attributes.len(), MAX_ATTRIBUTES);
}
