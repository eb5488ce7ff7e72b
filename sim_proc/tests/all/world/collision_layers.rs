//! Collision layers, in contacts and in casts.

use farfield_sim::content::{LayerMask, Shape};
use farfield_sim::glam::DQuat;
use farfield_sim::world::{Ray, Steering};

use super::*;

fn mask(layers: &[u32]) -> LayerMask {
    LayerMask::of(layers.iter().copied()).unwrap()
}

#[test]
fn two_collide_only_if_each_is_in_a_layer_that_the_other_collides_with() {
    let cases: [([&[u32]; 4], bool); 5] = [
        ([&[1], &[31], &[31], &[1]], true),
        ([&[1, 2], &[3], &[3, 4], &[2]], true),
        ([&[1], &[2], &[2], &[2]], false),
        ([&[1], &[1], &[2], &[1]], false),
        ([&[], &[0], &[0], &[0]], false),
    ];
    for ([own, meets, other, other_meets], collide) in cases {
        for (speed, is_dynamic) in [(5.0, false), (5.0, true), (3e4, false), (3e4, true)] {
            let mut simulation = weightless();
            let target = Spawn::cuboid([1.0; 3]).at(FAR).in_layers(mask(other)).collides_with(mask(other_meets));
            spawn(&mut simulation, if is_dynamic { target.dynamic() } else { target });
            let shot = crate_at(at(-3.0, 0.0, 0.0)).moving([speed, 0.0, 0.0]);
            let shot = spawn(&mut simulation, shot.in_layers(mask(own)).collides_with(mask(meets)));
            let events = run(&mut simulation, 60);
            let outcome = (get(&simulation, shot).velocity().x < 0.6 * speed, !events.is_empty());
            assert_eq!(outcome, (collide, collide), "{own:?} and {other:?} at {speed} m/s");
        }
    }
}

#[test]
fn terrain_is_in_layer_zero() {
    let body = |name, x, keys| {
        format!("[[entity]]\nname = '{name}'\nshape.box = 1\nbody = 'dynamic'\nposition = [{x}, 1, 0]\n{keys}\n")
    };
    let bodies = body("rests", 0, "layers = [7]\ncollides_with = [0]") + &body("falls", 3, "collides_with = [1, 2]");
    let mut simulation = start::<()>(&format!("terrain.noise.height = 0\n{bodies}"));
    run(&mut simulation, 120);
    let [rests, falls] = ["rests", "falls"].map(|name| get(&simulation, simulation.world().find(name).unwrap()));
    assert_near(rests.position().y, 0.5, 0.01);
    assert_near(falls.position().y, 1.0 - 9.81 * 2.0, 0.2);
    assert_eq!((rests.layers(), Vec::from_iter(falls.collides_with().iter())), (LayerMask(1 << 7), vec![1, 2]));
}

#[test]
fn what_sleeps_on_an_entity_falls_when_either_ones_layers_change() {
    for (change_shelf, is_dynamic, by_way_of_a_save) in (0..8).map(|bits| (bits & 1 != 0, bits & 2 != 0, bits & 4 != 0))
    {
        let mut simulation = floored();
        let shelf = Spawn::cuboid([3.0, 2.0, 3.0]).at(at(0.0, 1.0, 0.0)).in_layers(mask(&[1]));
        let shelf = spawn(&mut simulation, if is_dynamic { shelf.dynamic() } else { shelf });
        let load = spawn(&mut simulation, crate_at(at(0.0, 2.5, 0.0)).collides_with(mask(&[0, 1])));
        run(&mut simulation, 240);
        assert!(get(&simulation, load).is_asleep());
        if by_way_of_a_save {
            let save = Save { exact: Vec::new(), ..Save::of(&simulation) };
            simulation = save.open::<()>().unwrap().0;
            run(&mut simulation, 2);
        }
        let world = simulation.world_mut();
        if change_shelf { world.set_layers(shelf, mask(&[2])) } else { world.set_collides_with(load, mask(&[0])) }
            .unwrap();
        let events = run(&mut simulation, 120);
        assert_near(offset(&simulation, load).y, 0.5, 0.01);
        assert!(events.contains(&Event::ContactEnded { a: shelf, b: load }), "{events:?}");
    }
}

#[test]
fn a_character_and_a_sensor_go_by_layers() {
    for (collides_with, is_stopped) in [(&[0, 5], true), (&[0, 6], false)] {
        let mut simulation = floored();
        spawn(&mut simulation, Spawn::cuboid([1.0, 9.0, 9.0]).at(at(4.0, 0.0, 0.0)).in_layers(mask(&[5])));
        spawn(&mut simulation, Spawn::cuboid([1.0; 3]).sensor().at(at(2.0, 1.0, 0.0)).in_layers(mask(&[5])));
        let walker =
            spawn(&mut simulation, Spawn::character().at(at(0.0, 0.92, 0.0)).collides_with(mask(collides_with)));
        simulation.world_mut().steer(walker, Steering::new([4.0, 0.0, 0.0])).unwrap();
        let is_sensed = run(&mut simulation, 120).iter().any(|event| matches!(event, Event::SensorEntered { .. }));
        assert_eq!((offset(&simulation, walker).x < 3.5, is_sensed), (is_stopped, is_stopped));
    }
}

#[test]
fn a_cast_meets_what_is_in_its_layers_whatever_that_collides_with() {
    let mut simulation = start::<()>("terrain.noise.height = 0");
    let plate = |y, layers| Spawn::cuboid([1.0; 3]).at([0.0, y, 0.0]).in_layers(mask(layers));
    let high = spawn(&mut simulation, plate(6.0, &[1, 31]).collides_with(LayerMask::NONE));
    let low = spawn(&mut simulation, plate(3.0, &[2]));
    let (world, ray) = (simulation.world_mut(), Ray::new(DVec3::Y * 9.0, DVec3::NEG_Y, 20.0));
    assert_eq!(world.cast_ray(ray).unwrap().unwrap().entity, high);
    let cases: [(&[u32], _); 4] =
        [(&[31], Some(high)), (&[0, 2], Some(low)), (&[0], Some(EntityId::NONE)), (&[3], None)];
    for (layers, expected) in cases {
        let ray = ray.in_layers(mask(layers));
        let hits = [world.cast_ray(ray), world.cast_shape(&Shape::Sphere(0.2), DQuat::IDENTITY, ray)];
        assert_eq!(hits.map(|hit| hit.unwrap().map(|hit| hit.entity)), [expected; 2], "{layers:?}");
    }
}

#[test]
fn changed_layers_are_hashed_and_saved_and_changing_back_leaves_no_trace() {
    let mut simulation = floored();
    let (floor, before) = (simulation.world().find("floor").unwrap(), simulation.hash());
    simulation.world_mut().set_layers(floor, mask(&[3])).unwrap();
    assert_ne!(simulation.hash(), before);
    let mut copy = reopened::<()>(&simulation);
    assert_eq!((copy.hash(), get(&copy, floor).layers()), (simulation.hash(), LayerMask(8)));
    copy.world_mut().set_layers(floor, LayerMask::DEFAULT).unwrap();
    assert_eq!(copy.hash(), before);

    // Blueprints that differ only in which of the two masks they set are different kinds.
    let a = spawn(&mut copy, crate_at(FAR).in_layers(mask(&[3])));
    let b = spawn(&mut copy, crate_at(FAR).collides_with(mask(&[3])));
    assert_eq!([a, b].map(|id| get(&copy, id).layers()), [LayerMask(8), LayerMask::DEFAULT]);
    assert!(LayerMask::of([3, 32]).unwrap_err().to_string().contains("use layers from 0 to 31"));
}
