//! Ray casts and shape casts.

use farfield_sim::content::Shape;
use farfield_sim::glam::DQuat;
use farfield_sim::world::Ray;

use super::*;

fn down_from(origin: DVec3) -> Ray {
    Ray::new(origin, DVec3::NEG_Y * 3.0, 100.0)
}

#[test]
fn a_ray_finds_the_nearest_solid_as_soon_as_it_is_spawned() {
    let mut simulation = floored();
    let ball = spawn(&mut simulation, Spawn::sphere(1.0).dynamic().at(at(0.0, 4.0, 0.0)));
    spawn(&mut simulation, Spawn::cuboid([3.0; 3]).sensor().at(at(0.0, 8.0, 0.0)));
    let world = simulation.world_mut();
    let ray = down_from(at(0.6, 10.0, 0.0));

    let hit = world.cast_ray(ray).unwrap().unwrap();
    assert_eq!(hit.entity, ball);
    assert_near(hit.distance, 5.2, 1e-6);
    assert_near(hit.normal.distance(DVec3::new(0.6, 0.8, 0.0)), 0.0, 1e-6);

    let past = world.cast_ray(ray.ignoring(ball)).unwrap().unwrap();
    assert_eq!(Some(past.entity), world.find("floor"));
    assert_near(past.point.distance(at(0.6, 0.0, 0.0)), 0.0, 1e-6);
    assert_eq!(world.cast_ray(Ray::new(ray.origin, ray.direction, 5.1)).unwrap(), None);
    assert!(world.cast_ray(Ray::new(FAR, DVec3::ZERO, 1.0)).is_err());
}

#[test]
fn a_shape_hits_what_a_ray_from_its_middle_misses() {
    let mut simulation = weightless();
    let post = spawn(&mut simulation, Spawn::cuboid([1.0; 3]).at(at(1.2, 0.0, 0.0)));
    let (world, ray) = (simulation.world_mut(), down_from(at(0.0, 10.0, 0.0)));
    assert_eq!(world.cast_ray(ray).unwrap(), None);
    let hit = world.cast_shape(&Shape::Box(DVec3::splat(2.0)), DQuat::IDENTITY, ray).unwrap().unwrap();
    assert_eq!(hit.entity, post);
    assert_near(hit.distance, 8.5, 1e-4);
    assert_near(hit.normal.y, 1.0, 1e-4);
}

#[test]
fn rays_follow_bodies_as_they_move_come_and_go_and_alter_nothing() {
    let [mut asked, mut left_alone] = [(); 2].map(|()| floored());
    let mut bodies = pile(&mut asked, FAR);
    pile(&mut left_alone, FAR);
    while let Some(last) = bodies.pop() {
        for &body in &bodies {
            let centre = get(&asked, body).position();
            assert_eq!(asked.world_mut().cast_ray(down_from(centre)).unwrap().map(|hit| hit.entity), Some(body));
        }
        for simulation in [&mut asked, &mut left_alone] {
            simulation.world_mut().remove(last).unwrap();
        }
        assert_eq!(hashes(&mut asked, 4), hashes(&mut left_alone, 4));
    }
}
