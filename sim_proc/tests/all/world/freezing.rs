//! Freezing and thawing of the entities that no observer is near.

use farfield_sim::glam::DQuat;
use farfield_sim::world::Joint;

use super::*;

/// A world with a live radius of 300 m, and its observer.
pub(super) fn watched() -> (Simulation, EntityId) {
    let mut simulation = with_floor(start::<()>("[world]\nlive_radius = 300"));
    let eye = observer(&mut simulation, FAR);
    (simulation, eye)
}

fn observer(simulation: &mut Simulation, position: DVec3) -> EntityId {
    let mut eye = Spawn::default().at(position);
    eye.blueprint.observer = true;
    spawn(simulation, eye)
}

pub(super) fn look_from(simulation: &mut Simulation, eye: EntityId, position: DVec3) -> Vec<Event> {
    simulation.world_mut().teleport(eye, position, DQuat::IDENTITY).unwrap();
    run(simulation, 1)
}

#[test]
fn a_frozen_body_comes_back_bit_for_bit_and_the_game_learns_how_long_it_slept() {
    let [(mut interrupted, eye), (mut steady, _)] = [(); 2].map(|()| watched());
    let [body, _] = [&mut interrupted, &mut steady].map(|simulation| {
        let body = spawn(simulation, crate_at(at(0.0, 1.0, 0.0)).turned(10.0, 20.0, 5.0).moving([0.3, 1.0, -0.7]));
        simulation.world_mut().set_data(body, &("cargo", 0.1_f64)).unwrap();
        run(simulation, 240);
        body
    });
    let state = |simulation: &Simulation| {
        let body = get(simulation, body);
        (body.position(), body.rotation(), body.velocity(), body.spin(), body.data::<(String, f64)>().unwrap())
    };

    look_from(&mut interrupted, eye, at(5000.0, 0.0, 0.0));
    run(&mut interrupted, 99);
    assert!(get(&interrupted, body).is_frozen());
    assert_eq!(state(&interrupted), state(&steady));
    assert_eq!(interrupted.world().region_count(), 0, "frozen bodies leave the solver");

    let mut interrupted = reopened::<()>(&interrupted);
    let events = look_from(&mut interrupted, eye, FAR);
    assert!(matches!(events[..], [Event::Thawed { ticks: 100, .. }]), "{events:?}");
    assert_eq!(state(&interrupted), state(&steady));
}

#[test]
fn frozen_entities_count_in_the_hash() {
    let hash_with = |height: f64| {
        let (mut simulation, _) = watched();
        spawn(&mut simulation, Spawn::sphere(1.0).at(at(5000.0, 0.0, 0.0).with_y(height)));
        run(&mut simulation, 2);
        assert_eq!(simulation.world().counts().frozen, 1);
        simulation.hash()
    };
    assert_eq!(hash_with(20.0), hash_with(20.0));
    assert_ne!(hash_with(20.0), hash_with(20.0_f64.next_up()));
}

#[test]
fn an_observer_that_paces_to_and_fro_thaws_a_cell_once() {
    let (mut simulation, eye) = watched();
    (0..8).for_each(|cell| _ = spawn(&mut simulation, Spawn::sphere(1.0).at(at(f64::from(cell) * 256.0, 5.0, 0.0))));
    run(&mut simulation, 1);
    for centre in (0..300).step_by(7).map(f64::from) {
        let mut pace =
            || [-12.0, 12.0].map(|step| look_from(&mut simulation, eye, at(centre + step, 0.0, 0.0))).concat();
        pace();
        assert_eq!([pace(), pace(), pace()].concat(), [], "around {centre}");
    }
}

#[test]
fn observers_far_apart_each_keep_their_own_surroundings_live() {
    let (mut simulation, _) = watched();
    observer(&mut simulation, at(9000.0, 0.0, 0.0));
    let bodies = [0, 4500, 9000].map(|x| spawn(&mut simulation, crate_at(at(x.into(), 3.0, 0.0)).named(x.to_string())));
    run(&mut simulation, 180);
    assert_eq!(bodies.map(|body| get(&simulation, body).is_frozen()), [false, true, false]);
    assert_eq!(bodies.map(|body| (offset(&simulation, body).y * 10.0).round()), [5.0; 3]);
}

/// The first x, from `FAR`, at which cells are frozen for an observer at `FAR`.
const EDGE: f64 = 40_000_512.0 - FAR.x;

#[test]
fn bodies_that_touch_or_are_jointed_freeze_and_thaw_together() {
    for jointed in [true, false] {
        let (mut simulation, eye) = watched();
        look_from(&mut simulation, eye, at(EDGE, 0.0, 0.0));
        let gap = if jointed { 3.0 } else { 0.5 };
        let [near, far] = [(-gap, "near"), (gap, "far")]
            .map(|(x, name)| spawn(&mut simulation, crate_at(at(EDGE + x, 0.5, 0.0)).named(name)));
        let alone = spawn(&mut simulation, crate_at(at(EDGE + gap, 0.5, 9.0)).named("alone"));
        if jointed {
            simulation.world_mut().add_joint(near, Some(far), Joint::Fixed).unwrap();
        }
        run(&mut simulation, 60);
        for (x, frozen) in [(0.0, [false, false, true]), (-2000.0, [true; 3]), (0.0, [false, false, true])] {
            look_from(&mut simulation, eye, at(x, 0.0, 0.0));
            run(&mut simulation, 5);
            assert_eq!(
                [near, far, alone].map(|body| get(&simulation, body).is_frozen()),
                frozen,
                "from {x}, jointed: {jointed}"
            );
            assert_eq!(simulation.world().joints().count(), usize::from(jointed));
        }
    }
}

#[test]
fn a_frozen_wall_is_solid_to_a_live_body_and_stays_frozen() {
    let (mut simulation, _) = watched();
    let wall = spawn(&mut simulation, Spawn::cuboid([4.0, 20.0, 20.0]).at(at(EDGE + 0.5, 10.0, 0.0)));
    let ball =
        spawn(&mut simulation, Spawn::sphere(0.5).dynamic().at(at(EDGE - 10.0, 0.5, 0.0)).moving([15.0, 0.0, 0.0]));
    run(&mut simulation, 1);
    let mut simulation = reopened::<()>(&simulation);
    run(&mut simulation, 120);
    assert!(get(&simulation, wall).is_frozen());
    assert!(offset(&simulation, ball).x < EDGE - 1.9);
}

#[test]
fn a_floor_that_spans_cells_is_live_wherever_an_observer_is_over_it() {
    let (mut simulation, eye) = watched();
    let floor = simulation.world().find("floor").unwrap();
    for (x, frozen) in [(9000.0, false), (20_000.0, true), (-9000.0, false)] {
        look_from(&mut simulation, eye, at(x, 0.0, 0.0));
        assert_eq!(get(&simulation, floor).is_frozen(), frozen);
    }
}

#[test]
fn a_connected_player_is_an_observer() {
    let mut simulation = with_floor(start::<()>(
        "[world]\nlive_radius = 300\n[player]\nbody = 'character'\nposition = [40_000_123.25, 13, -7_500_000.5]",
    ));
    let player = simulation.world_mut().join("ada").unwrap();
    run(&mut simulation, 30);
    assert_eq!(simulation.world().counts().live, 2);
    simulation.world_mut().disconnect(player).unwrap();
    run(&mut simulation, 2);
    assert_eq!(simulation.world().counts().live, 0);
    simulation.world_mut().join("ada").unwrap();
    run(&mut simulation, 2);
    assert_eq!((simulation.world().counts().live, simulation.world().counts().entities), (2, 2));
}
