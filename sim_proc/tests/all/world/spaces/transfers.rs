//! Entities that pass from one space to another.

use farfield_sim::content::{Movement, SpaceSpec};
use farfield_sim::world::Joint;

use super::*;

fn transfers(events: &[Event]) -> Vec<(EntityId, SpaceId)> {
    let transfer =
        |event: &Event| if let Event::Transferred { entity, to, .. } = *event { Some((entity, to)) } else { None };
    events.iter().filter_map(transfer).collect()
}

#[test]
fn a_crate_thrown_out_of_a_moving_spinning_ship_keeps_to_one_straight_line_and_one_spin() {
    let mut simulation = start::<()>(
        "world.gravity = [0, 0, 0]\n[[space]]\nname = 'hold'\nride = 'ship'\n\
         [[entity]]\nname = 'ship'\nshape.box = 8\nbody = 'dynamic'\nposition = [4e7, 0, 0]\n\
         velocity = [300, -40, 20]\nspin = [10, 45, -20]",
    );
    let thrown =
        spawn(&mut simulation, crate_at(DVec3::X).in_space("hold").moving([5.0, 1.0, 0.0]).spinning([0.0, 0.0, 2.0]));
    let spin_of = |simulation: &Simulation| {
        let entity = get(simulation, thrown);
        simulation.world().relate(entity.space(), "root").unwrap().spin_of(entity.spin())
    };
    let ((position, velocity), spin, mut events) =
        (state_in(&simulation, thrown, "root"), spin_of(&simulation), Vec::new());
    for tick in 1..=180 {
        events.extend(run(&mut simulation, 1));
        assert_close(state_in(&simulation, thrown, "root").0, position + velocity * f64::from(tick) / 60.0, 1e-4);
        assert_close(state_in(&simulation, thrown, "root").1, velocity, 1e-4);
        assert_close(spin_of(&simulation), spin, 1e-4);
    }
    assert_eq!(transfers(&events), [(thrown, SpaceId::ROOT)]);
}

#[test]
fn a_shot_that_would_cross_a_whole_space_in_a_tick_hits_what_is_there() {
    let scene = "world.gravity = [0, 0, 0]\n[[space]]\nname = 'yard'\nposition = [1e6, 0, 0]\nradius = 100\nypr = [40, 0, 0]\n\
                 [[entity]]\nname = 'target'\nspace = 'yard'\nshape.sphere = 5";
    let shot = |aside: f64, shield: bool| {
        let mut simulation = start::<()>(scene);
        let shot = spawn(&mut simulation, Spawn::sphere(0.1).dynamic().at([0.0, aside, 0.0]).moving([7e6, 0.0, 0.0]));
        shield.then(|| spawn(&mut simulation, Spawn::cuboid([1.0, 9.0, 9.0]).at([999_000.0, 0.0, 0.0])));
        let events = run(&mut simulation, 20);
        let target = named(&simulation, "target");
        let hits = events.iter().any(|event| matches!(*event, Event::ContactBegan { a, .. } if a == target));
        (hits, state_in(&simulation, shot, "root").0.x > 1.1e6)
    };
    assert_eq!(shot(0.0, false), (true, false));
    assert_eq!(shot(50.0, false), (false, true));
    assert_eq!(shot(0.0, true), (false, false));
}

#[test]
fn jointed_bodies_cross_together_and_one_that_is_moored_stays() {
    let mut simulation = start::<()>(
        "world.gravity = [0, 0, 0]\n[[space]]\nname = 'yard'\nradius = 10\nvelocity = [0, 50, 0]\ntilt = 30",
    );
    let [ahead, behind, moored] = [8.0, 5.0, -20.0]
        .map(|x| spawn(&mut simulation, crate_at(DVec3::X * x).in_space("yard").moving([6.0, 0.0, 0.0])));
    simulation.world_mut().add_joint(ahead, Some(behind), Joint::Fixed).unwrap();
    simulation.world_mut().add_joint(moored, None, Joint::Fixed).unwrap();
    assert_eq!(transfers(&run(&mut simulation, 90)), [(ahead, SpaceId::ROOT), (behind, SpaceId::ROOT)]);

    simulation.world_mut().apply_impulse(ahead, DVec3::X * 9_000.0, DVec3::ZERO).unwrap();
    run(&mut simulation, 30);
    assert_close(get(&simulation, ahead).position() - get(&simulation, behind).position(), DVec3::X * 3.0, 0.01);
    assert!(simulation.world_mut().transfer(moored, "root").is_err());
}

#[test]
fn a_moving_space_takes_in_a_body_that_sleeps_in_its_way() {
    let mut simulation =
        start::<()>("world.gravity = [0, 0, 0]\n[[space]]\nname = 'net'\nradius = 50\nvelocity = [100, 0, 0]");
    let drifter = spawn(&mut simulation, crate_at(DVec3::X * 500.0));
    run(&mut simulation, 240);
    assert!(get(&simulation, drifter).is_asleep());
    run(&mut simulation, 60);
    assert_eq!(get(&simulation, drifter).space(), space(&simulation, "net"));
    assert_close(get(&simulation, drifter).velocity(), DVec3::NEG_X * 100.0, 1e-9);
}

#[test]
fn spaces_come_and_go_at_run_time_and_a_refused_batch_leaves_none_behind() {
    let mut simulation = weightless();
    let ship = spawn(&mut simulation, crate_at(FAR).named("ship"));
    let mut hold = SpaceSpec::new("hold");
    hold.motion = Movement::Ride("ship".into());
    let before = simulation.hash();
    let refused = simulation.atomically(|simulation| {
        let id = simulation.world_mut().add_space(&hold)?;
        simulation.world_mut().teleport_to(ship, id, DVec3::ZERO, Default::default())
    });
    assert!(refused.unwrap_err().to_string().contains("inside the space that rides it"));
    assert_eq!((simulation.hash(), simulation.world().spaces().count()), (before, 1));

    simulation.world_mut().add_space(&hold).unwrap();
    assert_eq!(origin_in(&simulation, "hold", "root").0, FAR);
    let cargo = spawn(&mut simulation, Spawn::sphere(0.1).dynamic().in_space("hold"));
    run(&mut simulation, 2);
    assert!(simulation.world_mut().remove_space("hold").unwrap_err().to_string().contains("isn't empty"));
    simulation.world_mut().remove(cargo).unwrap();
    simulation.world_mut().remove_space("hold").unwrap();
    run(&mut simulation, 2);
    assert!(simulation.world_mut().spawn(crate_at(DVec3::ZERO).in_space("hold")).is_err());
}
