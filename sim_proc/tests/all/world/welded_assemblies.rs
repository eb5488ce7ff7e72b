//! What calls do to entities that are welded together, before any tick.

use farfield_sim::glam::{DMat3, DQuat};
use farfield_sim::world::Joint;

use super::mass_properties::{properties, turned};
use super::random_values::RandomValues;
use super::*;

/// Boxes of many sizes and masses, welded into a tree with one loop.
fn welded(simulation: &mut Simulation, random: &mut RandomValues, count: usize) -> Vec<EntityId> {
    let mut parts: Vec<EntityId> = Vec::new();
    for index in 0..count {
        let part =
            Spawn::cuboid(random.vector(0.1, 2.0)).dynamic().mass(random.size(0.01, 1e3)).rotated(random.rotation());
        let part = spawn(simulation, part.centre_of_mass(random.vector(-0.5, 0.5)).at(FAR + random.vector(-5.0, 5.0)));
        if let Some(&other) = parts.get(random.between(0.0, index as f64 + 1e-9) as usize) {
            let [entity, base] = if index % 2 == 0 { [part, other] } else { [other, part] };
            simulation.world_mut().add_joint(entity, Some(base), Joint::Fixed).unwrap();
        }
        parts.push(part);
    }
    simulation.world_mut().add_joint(parts[0], Some(parts[count - 1]), Joint::Fixed).unwrap();
    parts
}

/// From [`FAR`].
fn centre(simulation: &Simulation, id: EntityId) -> DVec3 {
    offset(simulation, id) + get(simulation, id).rotation() * properties(simulation, id).centre_of_mass
}

/// Their momentum, and their angular momentum about [`FAR`].
fn momenta(simulation: &Simulation, parts: &[EntityId]) -> [DVec3; 2] {
    parts.iter().fold([DVec3::ZERO; 2], |[linear, angular], &id| {
        let (part, own) = (get(simulation, id), properties(simulation, id));
        let (momentum, inertia): (_, DMat3) = (part.velocity() * own.mass, turned(own.inertia, part.rotation()));
        [linear + momentum, angular + inertia * part.spin() + centre(simulation, id).cross(momentum)]
    })
}

#[track_caller]
fn assert_rigid(simulation: &Simulation, parts: &[EntityId]) {
    let first = get(simulation, parts[0]);
    for &id in parts {
        let expected = first.velocity() + first.spin().cross(centre(simulation, id) - centre(simulation, parts[0]));
        assert_near(get(simulation, id).velocity().distance(expected), 0.0, 1e-6 * first.spin().length() + 1e-12);
        assert_eq!(get(simulation, id).spin(), first.spin());
    }
}

#[test]
fn an_impulse_on_one_part_gives_the_whole_its_momentum_and_angular_momentum_at_once() {
    let mut random = RandomValues::new(1);
    for _ in 0..20 {
        let mut simulation = weightless();
        let parts = welded(&mut simulation, &mut random, 7);
        let (impulse, lever, twist) = (random.direction() * 50.0, random.vector(-9.0, 9.0), random.direction() * 30.0);
        simulation.world_mut().apply_impulse_at(parts[3], impulse, FAR + lever).unwrap();
        simulation.world_mut().apply_impulse(parts[5], impulse, twist).unwrap();
        let [linear, angular] = momenta(&simulation, &parts);
        assert_agree(linear, 2.0 * impulse, 1e-6);
        assert_agree(angular, (lever + centre(&simulation, parts[5])).cross(impulse) + twist, 1e-6);
        assert_rigid(&simulation, &parts);
    }
}

#[test]
fn a_velocity_or_a_spin_of_one_part_is_that_of_the_whole_and_of_nothing_that_is_only_hinged() {
    let (mut simulation, mut random) = (weightless(), RandomValues::new(2));
    let (parts, door) = (welded(&mut simulation, &mut random, 9), spawn(&mut simulation, crate_at(FAR)));
    let (world, velocity, spin) = (simulation.world_mut(), DVec3::new(3.0, -1.0, 2.0), DVec3::new(0.5, 2.0, -1.0));
    world.add_joint(door, Some(parts[0]), Joint::Hinge { anchor: FAR, axis: DVec3::Y, limits: None }).unwrap();
    world.set_velocity(parts[4], velocity).unwrap();
    assert!(parts.iter().all(|&id| get(&simulation, id).velocity() == velocity));
    let [momentum, _] = momenta(&simulation, &parts);

    simulation.world_mut().set_spin(parts[2], spin).unwrap();
    assert_rigid(&simulation, &parts);
    assert_agree(momenta(&simulation, &parts)[0], momentum, 1e-7);
    simulation.world_mut().set_velocity(parts[6], -velocity).unwrap();
    assert_rigid(&simulation, &parts);
    assert_eq!((get(&simulation, parts[6]).velocity(), get(&simulation, parts[6]).spin()), (-velocity, spin));
    assert_eq!((get(&simulation, door).velocity(), get(&simulation, door).spin()), (DVec3::ZERO, DVec3::ZERO));
}

#[test]
fn a_teleport_carries_the_whole_without_bending_it_even_by_way_of_a_far_place_or_another_space() {
    let mut simulation = start::<()>("world.gravity = [0, 0, 0]\n[[space]]\nname = 'yard'\nradius = 99");
    let mut random = RandomValues::new(3);
    let parts = welded(&mut simulation, &mut random, 9);
    let layout = |simulation: &Simulation| {
        let (first, relative) = (get(simulation, parts[0]), get(simulation, parts[0]).rotation().inverse());
        let own = |part: EntityView<'_>| (relative * (part.position() - first.position()), relative * part.rotation());
        Vec::from_iter(parts.iter().map(|&id| own(get(simulation, id))))
    };
    let (before, world) = (layout(&simulation), simulation.world_mut());
    let (yard, rotation) = (world.space("yard").unwrap().id(), random.rotation());
    world.set_spin(parts[0], DVec3::Y).unwrap();
    world.teleport(parts[2], DVec3::splat(1e14), random.rotation()).unwrap();
    world.teleport_to(parts[5], yard, DVec3::X, rotation).unwrap();
    assert_eq!(get(&simulation, parts[5]).position(), DVec3::X);
    assert!(parts.iter().all(|&id| get(&simulation, id).space() == yard));
    for ((position, rotation), (was_at, was_turned)) in layout(&simulation).into_iter().zip(before) {
        assert!(position.distance(was_at) < 1e-7 && rotation.abs_diff_eq(was_turned, 1e-12), "{position}, {was_at}");
    }
    assert_rigid(&simulation, &parts);
    run(&mut simulation, 10);
    assert_eq!(simulation.world().joints().count(), 9);

    let rope = Joint::Rope { anchor: DVec3::X, base_anchor: DVec3::ZERO, length: 9.0 };
    simulation.world_mut().add_joint(parts[8], None, rope).unwrap();
    let before = simulation.hash();
    assert!(simulation.world_mut().teleport_to(parts[0], Default::default(), FAR, rotation).is_err());
    assert_eq!(simulation.hash(), before);
}

#[test]
fn an_anchored_assembly_takes_no_velocity_until_its_anchor_is_removed() {
    for anchor in [None, Some(Spawn::sphere(1.0)), Some(Spawn::sphere(1.0).kinematic())] {
        let (mut simulation, mut random) = (weightless(), RandomValues::new(4));
        let (parts, anchor) = (welded(&mut simulation, &mut random, 5), anchor.map(|it| spawn(&mut simulation, it)));
        let weld = simulation.world_mut().add_joint(parts[4], anchor, Joint::Fixed).unwrap();
        let (before, world) = (simulation.hash(), simulation.world_mut());
        world.set_velocity(parts[0], DVec3::X).and(world.set_spin(parts[1], DVec3::X)).unwrap();
        world.apply_impulse_at(parts[2], DVec3::X, FAR).unwrap();
        assert_eq!(simulation.hash(), before);
        simulation.world_mut().remove_joint(weld).unwrap();
        simulation.world_mut().set_velocity(parts[0], DVec3::X).unwrap();
        assert_eq!(get(&simulation, parts[4]).velocity(), DVec3::X);
    }
}

#[test]
fn an_anchored_assembly_stays_where_it_is_teleported_and_goes_with_a_teleported_anchor() {
    let mut simulation = start::<()>("");
    let post = spawn(&mut simulation, Spawn::cuboid([1.0; 3]).at(FAR));
    let [arm, hand] = [2.0, 4.0].map(|x| spawn(&mut simulation, crate_at(at(x, 0.0, 0.0))));
    let world = simulation.world_mut();
    world.add_joint(arm, Some(post), Joint::Fixed).and(world.add_joint(hand, Some(arm), Joint::Fixed)).unwrap();
    for (moved, to, hand_at) in
        [(hand, at(4.0, 0.0, 3.0), [4.0, 0.0, 3.0]), (post, at(0.0, 50.0, 0.0), [4.0, 50.0, 3.0])]
    {
        run(&mut simulation, 5);
        simulation.world_mut().teleport(moved, to, DQuat::IDENTITY).unwrap();
        run(&mut simulation, 30);
        assert_near(offset(&simulation, hand).distance(hand_at.into()), 0.0, 0.01);
        assert_near(offset(&simulation, hand).distance(offset(&simulation, arm)), 2.0, 0.01);
    }
}

#[test]
fn many_calls_on_a_thousand_parts_add_up_and_are_undone_together() {
    let (mut simulation, mut random) = (weightless(), RandomValues::new(5));
    let parts = welded(&mut simulation, &mut random, 1000);
    let strike = |simulation: &mut Simulation| {
        parts.iter().step_by(20).try_for_each(|&id| simulation.world_mut().apply_impulse(id, DVec3::X, DVec3::ZERO))
    };
    let before = simulation.hash();
    assert!(simulation.atomically(|it| strike(it).and(it.world_mut().remove(EntityId(1 << 40)))).is_err());
    assert_eq!(simulation.hash(), before);
    strike(&mut simulation).unwrap();
    assert_agree(momenta(&simulation, &parts)[0], DVec3::X * 50.0, 1e-6);
}
