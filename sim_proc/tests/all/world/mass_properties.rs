//! Mass, centre of mass and inertia.

use farfield_sim::content::{Extent, MassProperties};
use farfield_sim::glam::{DMat3, DQuat};
use farfield_sim::world::WorldError;

use super::random_values::RandomValues;
use super::*;

pub(super) fn properties(simulation: &Simulation, id: EntityId) -> MassProperties {
    get(simulation, id).mass_properties().unwrap()
}

/// The inertia of a uniform box.
pub(super) fn box_inertia(mass: f64, size: DVec3) -> DMat3 {
    let DVec3 { x, y, z } = size * size * mass / 12.0;
    DMat3::from_diagonal(DVec3::new(y + z, z + x, x + y))
}

pub(super) fn turned(inertia: DMat3, rotation: DQuat) -> DMat3 {
    DMat3::from_quat(rotation) * inertia * DMat3::from_quat(rotation.inverse())
}

#[test]
fn hulls_and_meshes_of_either_winding_weigh_as_their_closed_forms_from_a_millimetre_to_a_kilometre() {
    let (mut simulation, mut random) = (weightless(), RandomValues::new(1));
    for _ in 0..100 {
        let scale = random.size(1e-3, 1e3);
        let (size, rotation, centre) =
            (random.vector(0.2, 1.0) * scale, random.rotation(), random.vector(-3.0, 3.0) * scale);
        let corners = Extent { min: -size / 2.0, max: size / 2.0 }.corners().map(|corner| centre + rotation * corner);
        let hull = spawn(&mut simulation, Spawn::hull(corners).dynamic());
        let (mass, found) = (1000.0 * size.element_product(), properties(&simulation, hull));
        assert_near(found.mass / mass, 1.0, 1e-12);
        assert_agree(found.centre_of_mass, centre, 1e-12);
        assert_agree(found.inertia, turned(box_inertia(mass, size), rotation), 1e-11);

        // A pyramid on a base of sides a and c, of height h.
        let (DVec3 { x: a, y: h, z: c }, mass) = (size, mass / 3.0);
        let vertices = [[-0.5, 0.0, -0.5], [0.5, 0.0, -0.5], [0.5, 0.0, 0.5], [-0.5, 0.0, 0.5], [0.0, 1.0, 0.0]];
        let vertices = vertices.map(|vertex| centre + rotation * (DVec3::from(vertex) * size));
        let outward = [[0, 1, 2], [0, 2, 3], [0, 4, 1], [1, 4, 2], [2, 4, 3], [3, 4, 0]];
        let upright = 3.0 * h * h / 80.0;
        let moments = DVec3::new(c * c / 20.0 + upright, (a * a + c * c) / 20.0, a * a / 20.0 + upright) * mass;
        for triangles in [outward, outward.map(|[a, b, c]| [a, c, b])] {
            let mesh = spawn(&mut simulation, Spawn::mesh(vertices, triangles).dynamic());
            let found = properties(&simulation, mesh);
            assert_near(found.mass / mass, 1.0, 1e-12);
            assert_agree(found.centre_of_mass, centre + rotation * DVec3::Y * h / 4.0, 1e-12);
            assert_agree(found.inertia, turned(DMat3::from_diagonal(moments), rotation), 1e-11);
        }
    }
}

#[test]
fn an_impulse_turns_a_body_by_its_given_inertia_about_its_given_centre_at_any_scale() {
    let (mut simulation, mut random) = (weightless(), RandomValues::new(2));
    for trial in 0..200 {
        let (scale, rotation) = (random.size(1e-3, 1e3), random.rotation());
        let (mass, centre) = (scale.powi(3) * random.size(10.0, 1e4), random.vector(-1.0, 1.0) * scale);
        // Equal moments are the hard case for finding the axes.
        let size = if trial % 3 == 0 { DVec3::new(1.0, 1.0 + 1e-9, 0.3) } else { random.vector(0.01, 1.0) };
        let inertia = turned(box_inertia(mass, size * scale), random.rotation());
        let body = Spawn::sphere(scale).dynamic().rotated(rotation).mass(mass);
        let id = if trial % 2 == 0 {
            spawn(&mut simulation, body.centre_of_mass(centre).inertia(inertia))
        } else {
            let id = spawn(&mut simulation, body);
            simulation.world_mut().set_mass_properties(id, None, Some(centre), Some(inertia)).unwrap();
            id
        };
        let (impulse, point) = (random.direction() * mass, random.direction() * scale);
        simulation.world_mut().apply_impulse_at(id, impulse, point).unwrap();
        assert_agree(get(&simulation, id).velocity(), impulse / mass, 1e-14);
        let momentum = turned(inertia, rotation) * get(&simulation, id).spin();
        assert_agree(momentum, (point - rotation * centre).cross(impulse), 1e-10);
    }
}

#[test]
fn a_new_mass_scales_the_inertia_and_a_new_centre_keeps_the_velocity_of_every_point() {
    let mut simulation = weightless();
    let body = Spawn::cuboid([1.0, 2.0, 3.0]).dynamic().mass(12.0).at(FAR).turned(90.0, 0.0, 0.0);
    let id = spawn(&mut simulation, body.moving([1.0, 0.0, 0.0]).spinning([0.0, 2.0, 0.0]));
    simulation.world_mut().set_mass_properties(id, Some(6.0), None, None).unwrap();
    assert_agree(properties(&simulation, id).inertia, DMat3::from_diagonal(DVec3::new(6.5, 5.0, 2.5)), 1e-14);
    assert_eq!((get(&simulation, id).mass(), get(&simulation, id).velocity()), (Some(6.0), DVec3::X));

    // Its −Z lies along +X, where the spin moves it toward −Z.
    simulation.world_mut().set_mass_properties(id, None, Some(DVec3::NEG_Z), None).unwrap();
    assert_agree(get(&simulation, id).velocity(), DVec3::new(1.0, 0.0, -2.0), 1e-14);
    assert_eq!((get(&simulation, id).position(), get(&simulation, id).spin()), (FAR, DVec3::Y * 2.0));
}

#[test]
fn the_solver_takes_mass_properties_that_change_while_it_runs() {
    let mut simulation = weightless();
    let id = spawn(&mut simulation, crate_at(FAR).mass(1.0).sleepless());
    run(&mut simulation, 5);
    let (world, centre) = (simulation.world_mut(), DVec3::X * 2.0);
    world.set_mass_properties(id, Some(4.0), Some(centre), Some(DMat3::IDENTITY * 0.5)).unwrap();
    world.apply_force(id, DVec3::Y * 240.0, DVec3::Y * 30.0).unwrap();
    run(&mut simulation, 60);
    let body = get(&simulation, id);
    assert_agree(body.velocity(), DVec3::Y, 1e-6);
    assert_agree(body.spin(), DVec3::Y, 1e-6);
    assert_agree((offset(&simulation, id) + body.rotation() * centre).with_y(0.0), centre, 1e-6);
}

#[test]
fn changed_mass_properties_are_hashed_undone_saved_frozen_and_transferred() {
    let mut simulation = start::<()>(
        "world = { gravity = [0, 0, 0], live_radius = 300 }\n[[space]]\nname = 'yard'\nradius = 50\ntilt = 30\n\
         [[entity]]\nname = 'eye'\nobserver = true",
    );
    let (id, eye) =
        (spawn(&mut simulation, crate_at(DVec3::X).named("crate")), simulation.world().find("eye").unwrap());
    let (before, natural) = (simulation.hash(), properties(&simulation, id));
    let change = |simulation: &mut Simulation| {
        simulation.world_mut().set_mass_properties(id, Some(5.0), Some(DVec3::Y), Some(DMat3::IDENTITY))
    };
    let failed =
        simulation.atomically(|simulation| change(simulation).and(simulation.world_mut().remove(EntityId(99))));
    assert_eq!((failed, simulation.hash()), (Err(WorldError::NotLive(EntityId(99))), before));
    assert_eq!(properties(&simulation, id), natural);

    change(&mut simulation).unwrap();
    assert_ne!(simulation.hash(), before);
    let changed = properties(&simulation, id);
    assert_eq!((changed.mass, changed.centre_of_mass, changed.inertia), (5.0, DVec3::Y, DMat3::IDENTITY));
    simulation.world_mut().transfer(id, "yard").unwrap();
    for (place, is_frozen) in [(DVec3::X * 1e4, true), (DVec3::ZERO, false)] {
        simulation.world_mut().teleport(eye, place, DQuat::IDENTITY).unwrap();
        run(&mut simulation, 90);
        let hash = simulation.hash();
        simulation = reopened::<()>(&simulation);
        assert_eq!((get(&simulation, id).is_frozen(), simulation.hash()), (is_frozen, hash));
        assert_eq!(properties(&simulation, id), changed);
    }
    simulation.world_mut().apply_impulse(id, DVec3::X * 10.0, DVec3::Z).unwrap();
    assert_agree(get(&simulation, id).velocity(), DVec3::X * 2.0, 1e-9);
    assert_agree(get(&simulation, id).spin(), DVec3::Z, 1e-9);
}

#[test]
fn a_scattered_body_of_twice_the_size_has_its_given_properties_in_proportion() {
    let simulation = start::<()>(
        "[[scatter]]\narea = 20\ngrid.spacing = 10\n[scatter.entity]\nshape.box = 1\nbody = 'dynamic'\nmass = 3\n\
         centre_of_mass = [0, 0.25, 0]\ninertia = [1, 2, 2.5]\nvary.size = [2, 2]",
    );
    let found = simulation.world().entities().next().unwrap().mass_properties().unwrap();
    assert_eq!((found.mass, found.centre_of_mass), (24.0, DVec3::Y * 0.5));
    assert_agree(found.inertia, DMat3::from_diagonal(DVec3::new(32.0, 64.0, 80.0)), 1e-14);
}

#[test]
fn a_scene_gives_them_along_the_axes_of_its_convention() {
    let simulation = start::<()>(
        "convention = 'unreal'\n[[entity]]\nshape.box = 100\nbody = 'dynamic'\ncentre_of_mass = [10, 20, 30]\n\
         inertia = [4, 0.5, 0, 0.5, 5, 0, 0, 0, 6]",
    );
    let found = simulation.world().entities().next().unwrap().mass_properties().unwrap();
    assert_eq!((found.mass, found.centre_of_mass), (1000.0, DVec3::new(0.2, 0.3, -0.1)));
    assert_eq!(found.inertia.to_cols_array(), [5.0, 0.0, -0.5, 0.0, 6.0, 0.0, -0.5, 0.0, 4.0]);
}

#[test]
fn what_no_body_could_have_is_refused_with_the_cure_and_changes_nothing() {
    let mut simulation = floored();
    let (id, walker) = (spawn(&mut simulation, crate_at(FAR)), spawn(&mut simulation, Spawn::character().at(FAR)));
    let (before, world) = (simulation.hash(), simulation.world_mut());
    for scale in [1e-15, 1.0, 1e18] {
        for (numbers, cure) in [
            ([1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.001], "at most the sum of the other two"),
            ([1.0, 0.9, 0.0, 0.9, 1.0, 0.0, 0.0, 0.0, 1.0], "at most the sum of the other two"),
            ([1.0, 0.1, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0], "make its xy equal its yx"),
            ([1.0, 2.0, 0.0, 2.0, 1.0, 0.0, 0.0, 0.0, 1.0], "not all positive"),
            ([0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0], "use a number from 1e-30"),
            ([1.0, f64::NAN, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0], "NaN"),
        ] {
            let inertia = DMat3::from_cols_array(&numbers) * scale;
            let changed = world.set_mass_properties(id, Some(2.0), None, Some(inertia));
            for refusal in [changed, world.spawn(crate_at(FAR).inertia(inertia)).map(drop)].map(Result::unwrap_err) {
                assert!(refusal.to_string().contains(cure), "{refusal}");
            }
        }
    }
    assert!(world.set_mass_properties(id, Some(0.0), None, None).is_err());
    assert!(world.set_mass_properties(id, None, Some(DVec3::NAN), None).is_err());
    assert!(world.set_mass_properties(world.find("floor").unwrap(), Some(1.0), None, None).is_err());
    assert!(world.set_mass_properties(walker, None, Some(DVec3::Y), None).is_err());
    assert_eq!(simulation.hash(), before);

    let (world, plate) = (simulation.world_mut(), DMat3::from_diagonal(DVec3::new(1.0, 1.0, 2.0)));
    assert_eq!(world.set_mass_properties(id, None, None, Some(plate)), Ok(()));
    world.set_mass_properties(walker, Some(50.0), None, None).unwrap();
    assert_eq!(get(&simulation, walker).mass(), Some(50.0));
}
