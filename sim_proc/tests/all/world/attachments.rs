//! Entities that are attached to others.

use farfield_sim::content::Body;
use farfield_sim::glam::DQuat;
use farfield_sim::limits::MAX_ATTACHMENT_DEPTH;

use super::freezing::{look_from, watched};
use super::*;

const PLACE: DVec3 = DVec3::new(0.0, 3.0, 1.0);

fn lamp() -> Spawn {
    let mut lamp = Spawn::sphere(0.2);
    lamp.blueprint.body = Body::None;
    lamp
}

#[track_caller]
fn assert_in_place(simulation: &Simulation, child: EntityId, parent: EntityId) {
    let (child, parent) = (get(simulation, child), get(simulation, parent));
    assert_eq!((child.stored_space(), child.parent()), (parent.stored_space(), Some(parent.id())));
    assert_close(child.position(), parent.position() + parent.rotation() * PLACE, 1e-6);
}

#[test]
fn a_chain_of_attachments_never_lags_a_tumbling_ship_through_spaces_warp_and_a_hit() {
    let mut simulation = start::<()>(
        "world.gravity = [0, 0, 0]\n[[space]]\nname = 'yard'\nposition = [1e5, 0, 0]\nypr = [30, 0, 0]\n\
         [[entity]]\nspace = 'yard'\nshape.sphere = 50",
    );
    let ship =
        spawn(&mut simulation, crate_at(DVec3::ZERO).moving([2e3, 0.0, 0.0]).spinning([0.3, 1.0, 0.0]).observer());
    let [light, turret] = [lamp(), Spawn::cuboid([0.5; 3]).kinematic()].map(|it| spawn(&mut simulation, it));
    simulation.world_mut().attach_at(light, turret, PLACE, DQuat::IDENTITY).unwrap();
    simulation.world_mut().attach_at(turret, ship, PLACE, DQuat::from_rotation_x(1.0)).unwrap();
    let mut events = Vec::new();
    for tick in 0..200 {
        if tick % 20 == 10 {
            simulation.world_mut().set_warp(100.0).unwrap();
            simulation = reopened::<()>(&simulation);
        }
        assert_in_place(&simulation, turret, ship);
        assert_in_place(&simulation, light, turret);
        events.extend(run(&mut simulation, 1));
    }
    assert!(events.iter().any(|event| matches!(*event, Event::ContactBegan { b, .. } if b == ship)));
}

#[test]
fn an_attached_solid_pushes_others_and_not_its_parent() {
    let mut simulation = weightless();
    let truck = spawn(&mut simulation, crate_at(FAR).moving([2.0, 0.0, 0.0]));
    let plough = spawn(&mut simulation, Spawn::cuboid([1.0, 1.0, 6.0]).kinematic().at(at(0.6, 0.0, 0.0)));
    let snow = spawn(&mut simulation, crate_at(at(3.0, 0.0, 2.0)));
    simulation.world_mut().attach(plough, truck).unwrap();
    run(&mut simulation, 120);
    assert_eq!(get(&simulation, truck).velocity(), DVec3::X * 2.0);
    assert!(offset(&simulation, snow).x > 5.5);

    simulation.world_mut().detach(plough).unwrap();
    assert_eq!((get(&simulation, plough).parent(), get(&simulation, plough).velocity()), (None, DVec3::X * 2.0));
}

#[test]
fn attached_entities_freeze_move_and_go_with_their_parent() {
    let (mut simulation, eye) = watched();
    let [post, light] = [Spawn::sphere(1.0), lamp()].map(|it| spawn(&mut simulation, it.at(FAR)));
    simulation.world_mut().attach_at(light, post, PLACE, DQuat::IDENTITY).unwrap();
    look_from(&mut simulation, eye, at(5e3, 0.0, 0.0));
    let mut simulation = reopened::<()>(&simulation);
    assert!(get(&simulation, light).is_frozen());
    simulation.world_mut().teleport(post, at(-900.0, 5.0, 0.0), DQuat::from_rotation_z(2.0)).unwrap();
    assert_in_place(&simulation, light, post);
    run(&mut simulation, 1);
    simulation.world_mut().remove(post).unwrap();
    assert!(simulation.world().entity(light).is_none());
}

#[test]
fn a_cycle_a_dynamic_child_and_too_long_a_chain_are_refused() {
    let mut simulation = weightless();
    let chain = Vec::from_iter((0..=MAX_ATTACHMENT_DEPTH).map(|_| spawn(&mut simulation, lamp())));
    let (body, world) = (spawn(&mut simulation, crate_at(FAR)), simulation.world_mut());
    chain[1..].windows(2).for_each(|pair| world.attach(pair[1], pair[0]).unwrap());
    for (child, parent, words) in
        [(chain[1], chain[0], "64 entities"), (chain[1], chain[9], "itself"), (body, chain[0], "weld it")]
    {
        assert!(world.attach(child, parent).unwrap_err().to_string().contains(words), "{words}");
    }
}
