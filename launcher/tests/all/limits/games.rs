//! What a game's calls pile up.

use farfield_sim::prelude::*;

use super::{assert_names, capped, count, each, most};

/// A limit, and the call that adds the thing of a given number, perhaps to an entity.
type Piled = (&'static str, fn(&mut World, EntityId, usize) -> Result<(), WorldError>);

const PILES: &[Piled] = &[
    ("sim::MAX_PLAYERS", |world, _, at| world.join(&at.to_string()).map(drop)),
    ("sim::MAX_LINES", |world, _, _| world.draw_line(SpaceId::ROOT, DVec3::ZERO, DVec3::X, Vec3::ONE)),
    ("sim::MAX_ATTRIBUTES", |world, probe, at| world.set_attribute(probe, &at.to_string(), 1.0)),
    ("sim::MAX_ONE_SHOTS", |world, _, _| world.emit(OneShot::new("boom")).map(drop)),
];

fn probe() -> (Simulation, EntityId) {
    let scene = Scene::parse("entity = [{ name = 'probe', shape.box = 1, body = 'dynamic' }]").unwrap();
    let simulation = Simulation::new(&scene, GameKind::of::<()>(), 0).unwrap();
    let probe = simulation.world().find("probe").unwrap();
    (simulation, probe)
}

fn pile_up(&(limit, add): &Piled) {
    let (mut simulation, probe) = probe();
    (0..count(limit)).for_each(|at| add(simulation.world_mut(), probe, at).unwrap());
    let before = simulation.hash();
    assert_names(&add(simulation.world_mut(), probe, count(limit)).unwrap_err().to_string(), most(limit));
    assert_eq!(simulation.hash(), before);
}

#[test]
fn one_too_many_is_refused() {
    capped(256, 30, |_| each(PILES, pile_up));
}

#[test]
#[ignore = "slow"]
fn one_joint_too_many_is_refused() {
    let joints: Piled = ("sim::MAX_JOINTS", |world, probe, _| world.add_joint(probe, None, Joint::Fixed).map(drop));
    capped(2048, 120, |_| pile_up(&joints));
}

#[test]
fn data_past_the_limit_is_refused() {
    capped(64, 10, |_| {
        let ((mut simulation, probe), limit) = (probe(), "sim::MAX_ENTITY_DATA_BYTES");
        // Long text is stored after five bytes that give its length.
        let mut set = |bytes: usize| simulation.world_mut().set_data(probe, &"x".repeat(bytes - 5));
        set(count(limit)).unwrap();
        assert_names(&set(count(limit) + 1).unwrap_err().to_string(), most(limit));
    });
}
