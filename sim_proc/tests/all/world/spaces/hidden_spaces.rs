//! Games work in named spaces, and never see those that the engine makes.

use farfield_sim::content::{Planet, SpaceSpec};
use farfield_sim::glam::DQuat;
use farfield_sim::world::{Joint, Ray};

use super::*;

/// A turning planet, and a capsule that lifts off from it. With `forbidden`, the engine makes no space for it.
fn launch(is_forbidden: bool) -> (Simulation, EntityId) {
    let mut simulation = start::<()>(&format!(
        "world.gravity = [0, 0, 0]\n[[space]]\nname = 'earth'\ngm = {EARTH_GM:e}\nday = 86_164\ntilt = 23\n\
         [[entity]]\nspace = 'earth'\nshape.sphere = 6.4e6"
    ));
    is_forbidden.then(|| simulation.world_mut().forbid_automatic_spaces());
    let capsule =
        crate_at(DVec3::X * 6.41e6).in_space("earth").moving([900.0, 0.0, 0.0]).accelerating([120.0, 0.0, -90.0]);
    let capsule = spawn(&mut simulation, capsule.observer());
    (simulation, capsule)
}

#[test]
fn a_launch_reads_the_same_with_and_without_the_engines_spaces_and_those_never_flap() {
    let [(mut real, capsule), (mut plain, _)] = [false, true].map(launch);
    let mut changes = Vec::new();
    for tick in 0..1_200 {
        let before = get(&real, capsule).stored_space();
        assert_eq!(run(&mut real, 1), run(&mut plain, 1));
        let (seen, expected) = (get(&real, capsule), get(&plain, capsule));
        changes.extend((seen.stored_space() != before).then_some(tick));
        assert_eq!((seen.space(), real.world().spaces().count()), (space(&real, "earth"), 2));
        assert_close(seen.position(), expected.position(), 2e-2);
        assert_close(seen.velocity(), expected.velocity(), 2e-3);
        assert_close(seen.acceleration(), expected.acceleration(), 1e-9);
    }
    assert!(changes.len() > 2 && changes.windows(2).all(|pair| pair[1] - pair[0] > 60), "{changes:?}");
}

#[test]
fn every_call_on_a_ship_in_the_engines_space_does_what_it_would_without_that() {
    let ends = [false, true].map(|is_forbidden| {
        let (mut simulation, capsule) = launch(is_forbidden);
        run(&mut simulation, 600);
        assert_eq!(is_in_a_made_space(&simulation, capsule), !is_forbidden);
        let (earth, world) = (space(&simulation, "earth"), simulation.world_mut());
        let (here, velocity) = (DVec3::new(6.425e6, 0.0, -4.5e3), DVec3::new(2e3, 30.0, -900.0));
        world.teleport(capsule, here, DQuat::from_rotation_y(1.0)).unwrap();
        world
            .set_acceleration(capsule, DVec3::Y)
            .and(world.set_spin(capsule, DVec3::Z * 0.2))
            .and(world.set_velocity(capsule, velocity))
            .unwrap();
        let hit = world.cast_ray(Ray::new(here + DVec3::Y * 9.0, DVec3::NEG_Y, 20.0).in_space(earth)).unwrap().unwrap();
        assert_near(hit.distance, 8.5, 1e-6);

        let probe = world.spawn(crate_at(here + DVec3::Y * 3.0).in_space(earth).moving(velocity)).unwrap();
        let hinge = Joint::Hinge { anchor: here + DVec3::Y * 1.5, axis: DVec3::X, limits: None };
        let joint = world.add_joint(probe, Some(capsule), hinge).unwrap();
        world
            .apply_impulse_at(probe, DVec3::Z * 900.0, here + DVec3::Y * 3.4)
            .and(world.apply_force(capsule, DVec3::X * 1e4, DVec3::Y))
            .unwrap();
        run(&mut simulation, 30);
        let (probe, joint) = (get(&simulation, probe), simulation.world().joint(joint).unwrap());
        assert_eq!(joint.joint, hinge);
        [probe.position(), probe.velocity(), probe.spin(), joint.force / 1e3]
    });
    ends[0].into_iter().zip(ends[1]).for_each(|(seen, expected)| assert_close(seen, expected, 2e-3));
}

#[test]
fn a_body_is_read_pushed_and_placed_in_another_named_space() {
    let mut simulation = start::<()>(
        "world.gravity = [0, 0, 0]\n[[space]]\nname = 'dock'\nposition = [1e5, 0, 0]\nvelocity = [0, 7, 0]\nypr = [90, 0, 0]",
    );
    let pod = spawn(&mut simulation, crate_at(DVec3::ZERO).mass(10.0));
    // The dock faces +X, which is its own −Z.
    assert_close(get(&simulation, pod).in_space("dock").unwrap().position(), DVec3::Z * 1e5, 1e-9);
    let mut dock = simulation.world_mut().in_space("dock").unwrap();
    dock.set_velocity(pod, DVec3::ZERO).and(dock.apply_impulse(pod, DVec3::NEG_Z * 20.0, DVec3::ZERO)).unwrap();
    assert_close(get(&simulation, pod).velocity(), DVec3::new(2.0, 7.0, 0.0), 1e-12);
    simulation.world_mut().in_space("dock").unwrap().teleport(pod, DVec3::Y, DQuat::IDENTITY).unwrap();
    let (position, velocity) = state_in(&simulation, pod, "root");
    assert_close(position, DVec3::new(1e5, 1.0, 0.0), 1e-9);
    assert_close(velocity, DVec3::new(2.0, 7.0, 0.0), 1e-12);
    assert!(simulation.world_mut().in_space("moon").is_err() && get(&simulation, pod).in_space("moon").is_err());
}

#[test]
fn a_planet_that_is_added_while_running_is_solid_saved_and_removable() {
    let (mut simulation, mut spec) = (weightless(), SpaceSpec::new("rock"));
    (spec.position, spec.gm, spec.planet) = (DVec3::X * 1e9, 1e7, Some(Planet::new(-1.0)));
    let before = simulation.hash();
    assert!(simulation.world_mut().add_space(&spec).unwrap_err().to_string().contains("planet.radius"));
    assert_eq!(simulation.hash(), before);

    spec.planet = Some(Planet::new(1e3));
    let rock = simulation.world_mut().add_space(&spec).unwrap();
    let ground = simulation.world_mut().cast_ray(Ray::new(DVec3::ZERO, DVec3::X, 1e9)).unwrap().unwrap();
    let height = 1e9 - ground.distance;
    assert!(ground.entity == EntityId::NONE && (height - 1e3).abs() < 50.0, "{ground:?}");
    let lander = spawn(&mut simulation, crate_at(DVec3::NEG_X * (height + 2.0)).in_space(rock));
    let mut simulation = reopened::<()>(&simulation);
    run(&mut simulation, 90);
    assert_near(get(&simulation, lander).position().length(), height + 0.5, 0.5);

    simulation.world_mut().remove(lander).and(simulation.world_mut().remove_space("rock")).unwrap();
    let mut simulation = reopened::<()>(&simulation);
    run(&mut simulation, 2);
    assert_eq!(simulation.world_mut().cast_ray(Ray::new(DVec3::ZERO, DVec3::X, 1e9)), Ok(None));
}
